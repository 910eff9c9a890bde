#include "sim/machine/access_pattern.hpp"

#include <algorithm>

#include "sim/machine/memory_access.hpp"
#include "sim/machine/regions.hpp"

namespace warpchalk {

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

bool LocalAim::aim(Address address, AccessKind kind, const Execution& execution) {
    const std::optional<Region> found =
        space_of(address) == Space::local ? region_near(execution, address) : std::nullopt;
    if (!found) return false;
    region = *found;
    start = stack_offset(execution.kernel(), region, region.begin);
    listeners = execution.listeners_of(region, kind);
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
