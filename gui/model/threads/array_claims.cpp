#include "gui/model/threads/array_claims.hpp"

#include <algorithm>
#include <functional>

namespace warpchalk::gui {
namespace {

using ArrayList = std::vector<const inspect::Array*>;

bool has_array(const ArrayList& arrays, const inspect::Array& array) {
    return std::ranges::any_of(arrays, [&](const inspect::Array* one) { return same_array(*one, array); });
}

void add_arrays(ArrayList& arrays, std::span<const TracedAccess> accesses) {
    for (const TracedAccess& access : accesses) {
        if (access.lanes.empty()) continue;
        for (const inspect::Array* array : {access.lanes.front().array, access.lanes.back().array}) {
            if (array != nullptr && !has_array(arrays, *array)) arrays.push_back(array);
        }
    }
}

// The accesses around one that are all `alike`.
template <typename Alike>
std::span<const TracedAccess> alike_around(std::span<const TracedAccess> accesses, std::size_t at, const Alike& alike) {
    std::size_t first = at;
    std::size_t end = at + 1;
    while (first > 0 && alike(accesses[first - 1])) --first;
    while (end < accesses.size() && alike(accesses[end])) ++end;
    return accesses.subspan(first, end - first);
}

}  // namespace

ArrayClaims::ArrayClaims(const ThreadsScene& scene) : scene_(scene) {
    // The caption and the source are about the step, even while another thread is followed.
    const std::vector<TracedAccess>& stepping = scene.trace.of(scene.moment.warp).accesses;
    add_line_and_loop(stepping.empty() ? scene.trace.of(scene.focus).accesses : stepping);
    for (const TracedAccess* access : scene.line) add_arrays(line_, {access, 1});
    if (!scene.launch.kernel->shared_arrays.empty()) tiles_ = tile_sources(scene.session, scene.focus.block);
    for (const TileSource& source : tiles_) {
        if (!source.own.empty() && has_array(loop_, *source.tile)) loop_.push_back(source.array);
    }
}

// A loop is known by the warp's coming back to a line, which holds through calls, inlining and unrolling.
void ArrayClaims::add_line_and_loop(std::span<const TracedAccess> accesses) {
    if (accesses.empty()) return;
    const auto later = std::ranges::upper_bound(accesses, scene_.moment.position, {}, &TracedAccess::position);
    const auto at = static_cast<std::size_t>(std::max<std::ptrdiff_t>(1, later - accesses.begin()) - 1);
    const TracedAccess& now = accesses[at];
    const auto on_line = [&](const TracedAccess& access) { return *access.where == *now.where; };
    const std::span line = alike_around(accesses, at, on_line);
    add_arrays(line_, line);
    loop_ = line_;
    const bool own_loop = line.size() >= 4 * line_.size() + 4;
    if (own_loop) return;

    const auto first = static_cast<std::size_t>(line.data() - accesses.data());
    const std::size_t end = first + line.size();
    const auto off_line = std::not_fn(on_line);
    const std::span before = first > 0 ? alike_around(accesses, first - 1, off_line) : line.first(0);
    const std::span after = end < accesses.size() ? alike_around(accesses, end, off_line) : line.first(0);
    const bool came_before = before.size() < first;
    const bool comes_again = end + after.size() < accesses.size();
    if (came_before || comes_again) {
        add_arrays(loop_, came_before && (!comes_again || before.size() < after.size()) ? before : after);
    } else {
        add_arrays(loop_, alike_around(accesses, at,
                                       [&](const TracedAccess& access) { return access.barriers == now.barriers; }));
    }
}

// Such colours tell of the whole run, and not of the step.
bool ArrayClaims::is_coloured(const inspect::Array& array) const {
    const Colouring colouring = scene_.options.colouring;
    if (colouring == Colouring::step || colouring == Colouring::value) return scene_.over();
    const ArrayAccesses* touches = scene_.touches(array);
    return touches != nullptr &&
           (colouring == Colouring::reads || colouring == Colouring::thread || touches->written());
}

Need ArrayClaims::need(const inspect::Array& array) const {
    const ShowOptions& options = scene_.options;
    const std::string key = inspect::array_title(array);
    if (is_listed(options.hidden, key)) return Need::hidden;
    const bool looked_at = options.around.contains(key) || options.spans.contains(key) ||
                           (options.images.contains(key) && options.images.at(key) != 0);
    if (is_listed(options.pinned, key) || looked_at) return Need::line;
    if (scene_.lights) {
        Light light = Light::none;
        for (const LitCell& lit : scene_.lights->cells) {
            if (lit.address - array.begin < array.bytes) light = std::max(light, lit.light);
        }
        return light == Light::followed ? Need::line : light == Light::source ? Need::loop : Need::idle;
    }
    if (has_array(line_, array) || line_.empty()) return Need::line;
    return has_array(loop_, array) || is_coloured(array) ? Need::loop : Need::idle;
}

const TileSource* ArrayClaims::tile_from(const inspect::Array& array) const {
    const auto found =
        std::ranges::find_if(tiles_, [&](const TileSource& source) { return same_array(*source.array, array); });
    return found == tiles_.end() ? nullptr : &*found;
}

void ArrayClaims::mark_tiles(const ShownArray& shown, FunctionRef<Cell*(s64 index, u64 block)> cell_at) const {
    const auto mark = [&](const ElementSet& elements, Cell::Tile part) {
        for (const auto& [first, end] : elements.runs()) {
            for (u64 element = first; element < end; ++element) {
                if (Cell* cell = cell_at(shown.first + static_cast<s64>(element), scene_.focus.block))
                    cell->tile = part;
            }
        }
    };
    for (const TileSource& source : tiles_) {
        if (same_array(*source.tile, shown.array)) mark(source.halo_in_tile, Cell::Tile::halo);
        if (!same_array(*source.array, shown.array)) continue;
        mark(source.loaded, source.own.empty() ? Cell::Tile::own : Cell::Tile::halo);
        mark(source.own, Cell::Tile::own);
    }
}

}  // namespace warpchalk::gui
