#include "gui/model/threads/array_shape.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "scenarios/scenario/preview.hpp"
#include "scenarios/scenario/show_options.hpp"

namespace warpchalk::gui {
namespace {

using ArrayName = std::pair<Space, u32>;

struct KnownShapes {
    std::map<u32, std::vector<inspect::Array>> arrays;  // By launch, like the next.
    std::map<u32, std::map<ArrayName, u64>> pitches;
    std::map<std::string, std::vector<u64>> buffers;
};

// What one instruction did to one array: each thread's first element, and how far a thread moved on its second visit.
struct FirstVisits {
    u64 count = 0;
    std::map<u32, s64> elements;
    u64 loop = 0;

    u64 distance(u32 threads_apart, u32 row) const {
        for (const auto& [thread, element] : elements) {
            const auto next = elements.find(thread + threads_apart);
            if (next == elements.end() || (threads_apart == 1 && next->first % row == 0)) continue;
            return static_cast<u64>(std::abs(next->second - element));
        }
        return 0;
    }

    bool is_pitch(u64 apart) const { return apart > 1 && apart < count && count % apart == 0; }
};

void add_pitches(const Launch& launch, const Trace& trace, u64 block, std::map<ArrayName, u64>& pitches) {
    std::map<std::pair<ArrayName, Pc>, FirstVisits> visits;
    const u32 warp_size = launch.machine().warp_size;
    for (u32 warp = 0; warp * warp_size < std::min<u64>(launch.block.count(), u64{3} * launch.block.x); ++warp) {
        for (const TracedAccess& access : trace.of({block, warp}).accesses) {
            const inspect::Array* array = access.lanes.empty() ? nullptr : access.lanes.front().array;
            if (array == nullptr) continue;
            FirstVisits& seen = visits[{{array->space, array->id}, access.pc}];
            seen.count = array->bytes / array->element_size(access.width);
            for (const LaneAccess& lane : access.lanes) {
                if (lane.array != array) continue;
                const s64 element = inspect::element_index(*array, lane.address, access.width);
                const auto [first, added] = seen.elements.try_emplace(warp * warp_size + lane.lane, element);
                if (added) continue;
                if (seen.loop == 0) seen.loop = static_cast<u64>(std::abs(element - first->second));
                break;
            }
        }
    }
    for (const auto& [where, seen] : visits) {
        const u64 across = std::max(seen.distance(1, launch.block.x), seen.distance(launch.block.x, launch.block.x));
        if (seen.is_pitch(across)) pitches.try_emplace(where.first, across);
    }
    for (const auto& [where, seen] : visits) {
        if (seen.is_pitch(seen.loop)) pitches.try_emplace(where.first, seen.loop);
    }
}

// From the start and the end of the first block, so that the answer is the same at every step.
u64 pitch_in_use(Run& run, const Launch& launch, const inspect::Array& array) {
    const auto [known, added] = run.cache<KnownShapes>().pitches.try_emplace(launch.index);
    std::map<ArrayName, u64>& pitches = known->second;
    if (added) {
        const Span span = run.replay.span_of_blocks(launch.index, 0, 0);
        for (const Position around : {span.begin, span.end})
            add_pitches(launch, run.trace(launch.index, {0, 0}, around), 0, pitches);
    }
    const auto found = pitches.find({array.space, array.id});
    return found == pitches.end() ? 0 : found->second;
}

std::vector<u64> declared_extents(const Session& session, const inspect::Array& array) {
    const std::vector<Allocation>& allocations = session.run->replay.allocations();
    if (!array.extents.empty() || !session.target.scenario || array.space != Space::global ||
        array.id >= allocations.size()) {
        return array.extents;
    }
    const auto [known, added] = session.run->cache<KnownShapes>().buffers.try_emplace(allocations[array.id].name);
    if (added) known->second = buffer_shape(*session.target.scenario, session.knobs, known->first);
    return known->second;
}

}  // namespace

bool is_flat(const Launch& launch) {
    return launch.block.count() == launch.block.x && launch.grid.count() == launch.grid.x;
}

const std::vector<inspect::Array>& named_arrays(const Session& session) {
    const Launch& launch = *session.moment.launch;
    const auto [known, added] = session.run->cache<KnownShapes>().arrays.try_emplace(launch.index);
    if (added) {
        session.run->replay.seek(session.moment.position);
        known->second = inspect::launch_arrays(launch, session.run->replay.allocations());
    }
    return known->second;
}

ArrayShape shape_of(const Session& session, const inspect::Array& array) {
    using Source = ArrayShape::Source;
    const Launch* launch = session.moment.launch;
    if (array.scalar || launch == nullptr) return {};
    const ByArray widths = show_options(session.show).widths;
    if (const auto own = widths.find(array.name); own != widths.end() && !array.name.empty())
        return {own->second, 0, Source::chosen};
    const auto common = widths.find("");
    // A width for all is not meant for arrays whose type gives them one.
    if (common != widths.end() && array.extents.size() < 2 && array.bytes > common->second * array.element_size(1))
        return {common->second, 0, Source::chosen};

    const std::vector<u64> extents = declared_extents(session, array);
    if (extents.size() > 1 && extents.back() > 0)
        return {extents.back(), extents.size() > 2 ? extents[extents.size() - 2] : 0, Source::declared};
    if (is_flat(*launch)) return {};
    u64 pitch = pitch_in_use(*session.run, *launch, array);
    // At an edge, neighbouring threads may read the same row; then an array of the same size may tell.
    for (const inspect::Array& other : named_arrays(session)) {
        if (pitch == 0 && array.space == Space::global &&
            other.bytes / other.element_size(1) == array.bytes / array.element_size(1))
            pitch = pitch_in_use(*session.run, *launch, other);
    }
    return {pitch, 0, pitch == 0 ? Source::none : Source::accesses};
}

std::optional<u64> matrix_width(const Session& session, const inspect::Array& array) {
    const u64 width = shape_of(session, array).width;
    return width == 0 ? std::nullopt : std::optional(width);
}

std::vector<u64> likely_widths(const Launch& launch, u64 count) {
    constexpr std::size_t most = 10;
    std::set<u64> widths;
    const auto offer = [&](u64 width) {
        if (width > 1 && width < count && count % width == 0 && widths.size() < most) widths.insert(width);
    };
    for (const KernelParameter& parameter : launch.kernel->parameters) {
        if (parameter.size <= sizeof(u64) && parameter.offset + parameter.size <= launch.arguments.size())
            offer(inspect::bits_of(std::span(launch.arguments).subspan(parameter.offset, parameter.size)));
    }
    const auto side = static_cast<u64>(std::llround(std::sqrt(static_cast<double>(count))));
    for (const u64 width : {side, u64{launch.block.x}, u64{launch.block.x} * launch.grid.x}) offer(width);
    for (u64 width = std::bit_ceil(side) * 4; width > 1; width /= 2) offer(width);
    return {widths.begin(), widths.end()};
}

}  // namespace warpchalk::gui
