#include "sim/machine/memory_access.hpp"

#include <algorithm>
#include <cstring>

#include "sim/machine/regions.hpp"

namespace warpchalk {
namespace {

// The lanes of an access that fare alike.
struct LaneGroup {
    std::optional<Region> region;
    std::optional<FaultKind> fault;
    LaneMask lanes = 0;
};

using LaneGroups = std::vector<LaneGroup>;

LaneGroups group_lanes(const Request& request, const Execution& execution) {
    LaneGroups groups;
    const u64 misalignment = std::has_single_bit(request.width) ? request.width - 1 : 0;
    for (const u32 lane : Lanes{request.lanes}) {
        const Address address = request.addresses[lane];
        if (!groups.empty() && !groups.back().fault && groups.back().region->holds(address, request.width) &&
            (address & misalignment) == 0) {
            groups.back().lanes |= lane_bit(lane);
            continue;
        }
        const std::optional<Region> region = region_near(execution, address);
        const std::optional<FaultKind> fault = fault_of(execution, region, address, request.width, request.kind);
        auto group = std::ranges::find_if(
            groups, [&](const LaneGroup& other) { return other.region == region && other.fault == fault; });
        if (group == groups.end()) group = groups.insert(group, {region, fault});
        group->lanes |= lane_bit(lane);
    }
    return groups;
}

// A GPU maps memory in large pages, and does not notice an overrun that stays near an allocation.
void note_what_hardware_notices(const LaneGroup& group, const Request& request, GridEffects& effects) {
    constexpr u64 page_bytes = u64{2} << 20;
    if (group.fault == FaultKind::misaligned) effects.misaligned_address = true;
    for (const u32 lane : Lanes{group.lanes})
        if (!group.region ||
            request.addresses[lane] - (group.region->begin - page_bytes) > group.region->size + 2 * page_bytes)
            effects.illegal_address = true;
}

AccessCost count_request(const Op& op, const Request& request, const LaneGroups& groups, Space space, u32 width,
                         Execution& execution) {
    const auto traffic = traffic_of(space, request.kind);
    if (traffic == nullptr || width == 0) return {};
    Request served = request;
    served.width = width;
    served.lanes = 0;
    for (const LaneGroup& group : groups)
        if (!group.fault && group.region->space == space) served.lanes |= group.lanes;
    const AccessCost cost =
        space == Space::global ? global_cost(execution.machine(), served) : shared_cost(execution.machine(), served);
    add_request(execution.counts_of(op, execution.kernel().info[op.pc].counter).*traffic, cost);
    return cost;
}

// Does everything but move the bytes.
LaneGroups admit_lanes(const Op& op, const Request& request, Semantics semantics, const std::byte* values,
                       Execution& execution, std::optional<u32> counted_width = {}) {
    LaneGroups groups = group_lanes(request, execution);
    const WarpView view = execution.view(op);
    u32 counted_spaces = 0;
    for (const LaneGroup& group : groups) {
        if (group.fault) {
            note_what_hardware_notices(group, request, execution.effects());
            const MemoryFault fault{*group.fault, &request, group.lanes, group.region};
            execution.notify(Observer::faults, [&](Observer& observer) { observer.on_fault(view, fault); });
            continue;
        }
        WarpAccess access{.kind = request.kind, .semantics = semantics, .region = *group.region, .values = values};
        const u32 space_bit = 1U << static_cast<u32>(group.region->space);
        if ((counted_spaces & space_bit) == 0)
            access.cost = count_request(op, request, groups, group.region->space, counted_width.value_or(request.width),
                                        execution);
        counted_spaces |= space_bit;
        if (!execution.observed(Observer::accesses)) continue;
        std::array<s64, max_lanes> offsets{};
        describe_addresses(request, group.lanes, offsets, access);
        execution.notify(Observer::accesses, [&](Observer& observer) { observer.on_access(view, access); });
    }
    return groups;
}

template <class Move>
LaneMask move_lanes(const LaneGroups& groups, const Move& move) {
    LaneMask served = 0;
    for (const LaneGroup& group : groups) {
        if (group.fault) continue;
        for (const u32 lane : Lanes{group.lanes}) move(*group.region, lane);
        served |= group.lanes;
    }
    return served;
}

}  // namespace

Traffic Counts::* traffic_of(Space space, AccessKind kind) {
    constexpr std::array global{&Counts::global_load, &Counts::global_store, &Counts::global_atomic};
    constexpr std::array shared{&Counts::shared_load, &Counts::shared_store, &Counts::shared_atomic};
    if (space != Space::global && space != Space::shared) return nullptr;
    return (space == Space::global ? global : shared)[static_cast<std::size_t>(kind)];
}

void describe_addresses(const Request& request, LaneMask lanes, std::span<s64, max_lanes> offsets, WarpAccess& access) {
    const u32 first_lane = lowest_lane(lanes);
    access.width = request.width;
    access.lanes = lanes;
    access.first = request.addresses[first_lane];
    access.offsets = offsets.data();
    access.dense = lanes >> first_lane == first_lanes(lane_count(lanes));
    access.lowest = 0;
    s64 highest = 0;
    bool rising = true;
    for (const u32 lane : Lanes{lanes}) {
        const auto offset = static_cast<s64>(request.addresses[lane] - access.first);
        offsets[lane] = offset;
        access.dense = access.dense && offset == s64{lane - first_lane} * request.width;
        rising = rising && (lane == first_lane || offset > highest);
        access.lowest = std::min(access.lowest, offset);
        highest = std::max(highest, offset);
    }
    access.span = static_cast<u64>(highest) - static_cast<u64>(access.lowest) + request.width;
    access.distinct = rising;
}

LaneMask load_lanes(const Op& op, const Request& request, Semantics semantics, std::byte* values, Execution& execution,
                    std::optional<u32> counted_width) {
    const u32 width = request.width;
    const LaneMask served = move_lanes(
        admit_lanes(op, request, semantics, nullptr, execution, counted_width), [&](const Region& region, u32 lane) {
            read_region(execution, region, lane, request.addresses[lane], {values + lane * width, width});
        });
    for (const u32 lane : Lanes{request.lanes & ~served}) std::memset(values + lane * width, 0, width);
    return served;
}

LaneMask store_lanes(const Op& op, const Request& request, Semantics semantics, const std::byte* values,
                     Execution& execution, std::optional<u32> counted_width) {
    const u32 width = request.width;
    return move_lanes(
        admit_lanes(op, request, semantics, values, execution, counted_width), [&](const Region& region, u32 lane) {
            write_region(execution, region, lane, request.addresses[lane], {values + lane * width, width});
        });
}

LaneMask update_lanes(const Op& op, const Request& request, Semantics semantics,
                      FunctionRef<void(u32 lane, std::byte* bytes)> update, Execution& execution) {
    return move_lanes(admit_lanes(op, request, semantics, nullptr, execution), [&](const Region& region, u32 lane) {
        std::array<std::byte, max_access_width> bytes;
        read_region(execution, region, lane, request.addresses[lane], {bytes.data(), request.width});
        update(lane, bytes.data());
        write_region(execution, region, lane, request.addresses[lane], {bytes.data(), request.width});
    });
}

}  // namespace warpchalk
