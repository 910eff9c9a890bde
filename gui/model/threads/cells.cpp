#include "gui/model/threads/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gui/model/session/breakpoints.hpp"
#include "gui/model/threads/access_log.hpp"
#include "gui/model/threads/odd_elements.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk::gui {
namespace {

constexpr std::size_t most_cells_in_words = 1100;
constexpr u64 largest_struct_in_one_cell = 64;

bool is_device_wide(const inspect::Array& array) {
    return array.space == Space::global || array.space == Space::constant;
}

bool is_unwritten_local(const ThreadsScene& scene, Address address) {
    const WarpTrace& warp = scene.trace.of(scene.focus);
    const u32 own = scene.moment.chosen_lane().value_or(0);
    return warp.saw_start && std::ranges::none_of(warp.local_stores, [&](const TracedAccess& store) {
               return store.position <= scene.moment.position &&
                      std::ranges::any_of(store.lanes, [&](const LaneAccess& lane) {
                          return lane.lane == own && address - lane.address < store.width;
                      });
           });
}

// A block's shared memory is seen through one of its own warps, so go back to its latest access. False if it has none.
bool stand_in_block(const ThreadsScene& scene, u64 block, Position now) {
    const Moment& moment = scene.moment;
    Position latest = moment.step && moment.warp.block == block && now == moment.position ? now : 0;
    const auto& warps = scene.trace.warps;
    for (auto warp = warps.lower_bound({block, 0}); warp != warps.end() && warp->first.block == block; ++warp) {
        const std::vector<TracedAccess>& accesses = warp->second.accesses;
        const auto later = std::ranges::upper_bound(accesses, now, {}, &TracedAccess::position);
        if (later != accesses.begin()) latest = std::max(latest, std::prev(later)->position);
    }
    if (latest != 0) scene.session.run->replay.seek(latest);
    return latest != 0;
}

std::string rounded_value(const std::string& text, const inspect::ElementType& type, std::optional<double> number) {
    constexpr std::size_t longest = 5;
    if (text.size() <= longest || !number || type.kind != inspect::ElementType::Kind::floating) return text;
    const double size = std::abs(*number);
    return size >= 100 && size < 1e5 ? fmt::format("{:.0f}", *number)
                                     : fmt::format("{:.{}g}", *number, size < 1 ? 2 : 3);
}

std::string times_text(u64 count) {
    return count == 1 ? "once" : count == 2 ? "twice" : with_commas(count) + " times";
}

std::string history_text(const ShownArray& shown, const CellTally& tally) {
    std::string text;
    if (tally.writes > 0) {
        const u64 threads = shown.block.count();
        text = fmt::format(
            "\nWritten {}by thread {} of block {}", tally.writes == 1 ? "" : times_text(tally.writes) + ", last ",
            index_text(tally.writer % threads, shown.block), index_text(tally.writer / threads, shown.grid));
    }
    return tally.reads == 0 ? text : fmt::format("{}\nRead {} in this launch", text, times_text(tally.reads));
}

std::string folded_tip(const ShownArray& shown, const Cell& cell, const std::string& name) {
    const CellTally& tally = cell.tally;
    std::string tip = fmt::format("{}, from {}", counted(tally.elements, "element"), name);
    if (shown.counted && shown.written && tally.unwritten > 0)
        tip += fmt::format("\n{} not written", with_commas(tally.unwritten));
    if (shown.counted && tally.rewritten > 0)
        tip += fmt::format("\n{} written more than once", with_commas(tally.rewritten));
    if (cell.odd > Oddity::unwritten) tip += "\n" + odd_element_text(shown, cell.odd, cell.odd_element);
    return tip + "\nClick to see them";
}

}  // namespace

ShownArray shown_array(const ThreadsScene& scene, const inspect::Array& declared, const TracedAccess* sample,
                       u64 block) {
    inspect::Array array = declared;
    // One struct that holds whole arrays would be one cell for every thread, so it is shown word by word.
    if (array.bytes == array.element.size && array.bytes > largest_struct_in_one_cell) {
        array.element = {};
        array.scalar = false;
    }
    const u32 access_width = sample != nullptr ? sample->width : 4;
    const u32 size = array.element_size(access_width);
    const ArrayAccesses* touches = scene.touches(array);
    ShownArray shown{.array = array,
                     .name = inspect::array_title(array),
                     .size = size,
                     .width = size,
                     .first = inspect::element_index(array, array.begin, size),
                     .count = array.bytes / size,
                     .grid = scene.launch.grid,
                     .block = scene.launch.block,
                     .written = touches != nullptr ? touches->written() : !array.read_only,
                     .counted = scene.knows_all_of(array, block)};
    if (sample == nullptr || access_width >= size || array.element.kind != inspect::ElementType::Kind::record)
        return shown;
    const auto lane = std::ranges::find_if(
        sample->lanes, [&](const LaneAccess& one) { return one.array != nullptr && same_array(*one.array, array); });
    if (lane == sample->lanes.end()) return shown;
    shown.field = static_cast<u32>(lane->address - shown.address(shown.index_of(lane->address)));
    shown.width = access_width;
    const std::string name = inspect::element_name(array, lane->address, access_width);
    if (const std::size_t path = name.find("]."); path != std::string::npos) shown.name += "[ " + name.substr(path);
    return shown;
}

TallyQuery tally_query(const ThreadsScene& scene, const ShownArray& shown, u64 block) {
    const u64 threads = scene.launch.block.count();
    const ThreadId chosen = scene.moment.chosen;
    return {.now = scene.moment.position,
            .size = shown.size,
            .field = shown.field,
            .block_threads = threads,
            .chosen = chosen.block * threads + chosen.thread,
            .only_block = shown.array.space == Space::shared ? std::optional(block) : std::nullopt};
}

bool was_empty(const ThreadsScene& scene, const ShownArray& shown) {
    if (!shown.counted || shown.array.space != Space::global)
        return shown.counted && shown.array.space == Space::shared;
    const EarlierWrites& earlier = earlier_writes(*scene.session.run, scene.launch.index, shown.array);
    return earlier.known && !earlier.by_host;
}

bool stand_at_array(const ThreadsScene& scene, const inspect::Array& array, u64 block, Position now) {
    if (!is_device_wide(array)) return stand_in_block(scene, block, now);
    scene.session.run->replay.seek(now);
    return true;
}

bool read_array(const ThreadsScene& scene, const inspect::Array& array, Address address, std::span<std::byte> bytes) {
    const Replay& replay = scene.session.run->replay;
    return is_device_wide(array) ? replay.read(address, bytes)
                                 : replay.warp().read(scene.moment.chosen_lane().value_or(0), address, bytes);
}

void read_values(const ThreadsScene& scene, const ShownArray& shown, std::span<Cell> cells, Position now) {
    const inspect::Array& array = shown.array;
    const inspect::ElementType type = inspect::type_at(array, shown.address(shown.first), shown.width);
    if (array.space == Space::global) scene.session.run->replay.seek(now);
    const EarlierWrites* earlier =
        array.space == Space::global ? &earlier_writes(*scene.session.run, scene.launch.index, array) : nullptr;
    const bool empty_at_first = was_empty(scene, shown);
    std::vector<std::byte> bytes(shown.width);
    std::optional<u64> block;
    bool readable = true;
    std::size_t longest = 0;
    for (Cell& cell : cells) {
        if (!shown.holds(cell.index)) continue;
        const Address address = shown.address(cell.index);
        cell.inherited = earlier != nullptr && earlier->kernel_wrote(address);
        cell.blank = array.space == Space::local ? is_unwritten_local(scene, address)
                                                 : empty_at_first && cell.tally.writes == 0 && !cell.inherited;
        if (cell.blank) continue;
        if (block != cell.block) readable = stand_at_array(scene, array, block.emplace(cell.block), now);
        if (!readable || !read_array(scene, array, address, bytes)) continue;
        cell.number = inspect::numeric_value(type, bytes);
        if (cell.number && cell.tally.elements == 1) cell.odd = oddity_of(*cell.number);
        if (cells.size() > most_cells_in_words || cell.tally.elements > 1) continue;
        cell.exact = inspect::value_text(array, address, bytes);
        cell.value = rounded_value(cell.exact, type, cell.number);
        longest = std::max(longest, cell.value.size());
    }
    for (Cell& cell : cells) cell.longest_value = longest;
}

void fill_cells(const ThreadsScene& scene, ShownArray& shown, std::span<Cell> cells) {
    read_values(scene, shown, cells, scene.moment.position);
    colour_cells(scene, shown, cells);
    mark_cells_in_flight(scene, shown, cells);
}

void mark_cells(const ThreadsScene& scene, const ShownArray& shown, FunctionRef<Cell*(s64 index, u64 block)> cell_at) {
    const inspect::Array& array = shown.array;
    if (scene.lights && array.space != Space::local) {
        for (const LitCell& lit : scene.lights->cells) {
            if (lit.address - array.begin >= array.bytes) continue;
            for (s64 index = shown.index_of(lit.address); index <= shown.index_of(lit.address + lit.width - 1);
                 ++index) {
                if (Cell* cell = cell_at(index, lit.block)) cell->flow = std::max(cell->flow, lit.light);
            }
        }
    }
    for (const WatchedCell& watched : scene.session.breakpoints.cells) {
        const bool this_kernel = array.space != Space::shared || watched.kernel == scene.launch.kernel->name;
        if (watched.space != array.space || watched.array != array.id || !this_kernel) continue;
        if (!watched.tile.empty() && watched.tile != array.name) continue;
        if (Cell* cell = cell_at(shown.index_of(array.begin + watched.offset), watched.block)) cell->breakpoint = true;
    }
}

std::string cell_tip(const ShownArray& shown, const Cell& cell) {
    const std::string name = inspect::element_name(shown.array, shown.address(cell.index), shown.width);
    if (!shown.holds(cell.index)) return name + " is outside the array";
    if (cell.tally.elements > 1) return folded_tip(shown, cell, name);
    const std::string value = !cell.exact.empty() ? " = " + cell.exact
                              : cell.number       ? fmt::format(" = {:.7g}", *cell.number)
                              : cell.blank        ? " has not been written"
                                                  : "";
    const std::string part = cell.tile == Cell::Tile::halo ? "\nIn the halo of the block's tile"
                             : cell.padding                ? "\nPadding, past the data of its row"
                                                           : "";
    return name + value + part + (shown.counted ? history_text(shown, cell.tally) : "");
}

}  // namespace warpchalk::gui
