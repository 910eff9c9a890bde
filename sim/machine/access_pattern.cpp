#include "sim/machine/access_pattern.hpp"

#include <algorithm>

#include "sim/machine/memory_access.hpp"
#include "sim/machine/regions.hpp"

namespace warpchalk {

void AccessPattern::learn(const Request& request, Semantics semantics, u32 vector_lanes) {
    constexpr s64 farthest = s64{1} << 30;
    offsets = {};
    access = {.kind = request.kind, .semantics = semantics};
    describe_addresses(request, request.lanes, offsets, access);
    first_lane = lowest_lane(request.lanes);
    room = 0;
    costed.reset();
    regular = true;
    for (u32 lane = 0; lane < max_lanes; ++lane) {
        narrow_offsets[lane] = static_cast<s32>(offsets[lane]);
        regular = regular && offsets[lane] > -farthest && offsets[lane] < farthest &&
                  (offsets[lane] & (request.width - 1)) == 0;
    }
    uniform = regular && access.span == request.width;
    if (!regular || request.width != sizeof(u32) || request.kind != AccessKind::load) return;

    words_in_window = {};
    windows = {};
    for (u32 start = 0; start < max_lanes; start += vector_lanes) {
        const LaneMask lanes = request.lanes & (first_lanes(vector_lanes) << start);
        if (lanes == 0) continue;
        s32 low = narrow_offsets[lowest_lane(lanes)];
        s32 high = low;
        for (const u32 lane : Lanes{lanes}) {
            low = std::min(low, narrow_offsets[lane]);
            high = std::max(high, narrow_offsets[lane]);
        }
        const auto words = static_cast<u32>((high - low) / 4 + 1);
        windows[start / vector_lanes] = {low, words > vector_lanes ? 0 : words};
        for (const u32 lane : Lanes{lanes}) words_in_window[lane] = (narrow_offsets[lane] - low) / 4;
    }
}

bool AccessPattern::aim(Address first, const Execution& execution) {
    if (!regular) return false;
    const Space space = space_of(first);
    if (space != Space::global && space != Space::shared) return false;
    const std::optional<Region> region = region_near(execution, first);
    if (fault_of(execution, region, first, access.width, access.kind)) return false;
    if (!region->holds(first + static_cast<u64>(access.lowest), access.span)) return false;

    if (region->space != access.region.space) costed.reset();
    access.region = *region;
    room = region->size - access.span + 1;
    traffic = traffic_of(region->space, access.kind);
    listeners = execution.listeners_of(*region, access.kind);
    const bool shared = region->space == Space::shared;
    bytes = shared ? nullptr : execution.memory().bytes_of(region->id);
    shared_offset = shared ? execution.kernel().shared_arrays[region->id].offset : 0;
    phase_mask = (shared ? Machine::bank_bytes : execution.machine().line_bytes) - 1;
    return true;
}

void AccessPattern::learn_cost(Address first, const Machine& machine) {
    Request request{.kind = access.kind, .width = access.width, .lanes = access.lanes};
    for (const u32 lane : Lanes{access.lanes}) request.addresses[lane] = first + static_cast<u64>(offsets[lane]);
    const u32 phase = static_cast<u32>(first) & phase_mask;
    const Space space = access.region.space;
    costs[phase] = space == Space::global   ? global_cost(machine, request)
                   : space == Space::shared ? shared_cost(machine, request)
                                            : AccessCost{};
    costed.set(phase);
}

}  // namespace warpchalk
