#include "sim/model/access_cost.hpp"

#include <algorithm>

namespace warpchalk {
namespace {

constexpr u16 units_for(u64 bytes, u32 unit) {
    return static_cast<u16>((bytes + unit - 1) / unit);
}

bool partners_agree(const Request& request, u32 distance) {
    for (const u32 lane : Lanes{request.lanes}) {
        const u32 partner = lane ^ distance;
        if (has_lane(request.lanes, partner) && request.addresses[partner] != request.addresses[lane]) return false;
    }
    return true;
}

// Lanes are served in groups whose words would just fill the banks. Wide loads whose lanes pair up share the way.
u32 shared_group_size(const Machine& machine, const Request& request) {
    const u32 words = std::max(request.width / Machine::bank_bytes, 1U);
    const u32 size = std::max(machine.banks / words, 1U);
    const bool paired =
        words > 1 && request.kind == AccessKind::load && (partners_agree(request, 1) || partners_agree(request, 2));
    return std::min(paired ? 2 * size : size, machine.warp_size);
}

struct PassPlan {
    std::array<u8, max_lanes> pass_of_lane{};
    u16 passes = 0;
    u16 groups = 0;
};

// A wide access is aligned, so two lanes share either all of their banks or none: the first word stands for the rest.
PassPlan plan_passes(const Machine& machine, const Request& request) {
    PassPlan plan;
    const u32 group_size = shared_group_size(machine, request);
    const auto word_of = [&](u32 lane) { return request.addresses[lane] / Machine::bank_bytes; };
    for (u32 first = 0; first < machine.warp_size; first += group_size) {
        const LaneMask group = request.lanes & (first_lanes(group_size) << first);
        if (group == 0) continue;
        std::array<LaneMask, max_lanes> askers{};  // By bank: the first lane to want each distinct word.
        u32 depth = 0;
        for (const u32 lane : Lanes{group}) {
            LaneMask& bank = askers[word_of(lane) & (machine.banks - 1)];
            u32 turn = 0;
            for (const u32 earlier : Lanes{bank}) {
                if (word_of(earlier) == word_of(lane)) break;
                ++turn;
            }
            if (turn == lane_count(bank)) bank |= lane_bit(lane);
            plan.pass_of_lane[lane] = static_cast<u8>(plan.passes + turn);
            depth = std::max(depth, turn + 1);
        }
        plan.passes = static_cast<u16>(plan.passes + depth);
        ++plan.groups;
    }
    return plan;
}

}  // namespace

AccessCost global_cost(const Machine& machine, const Request& request) {
    std::array<Address, max_lanes> sorted;
    u32 count = 0;
    for (const u32 lane : Lanes{request.lanes}) sorted[count++] = request.addresses[lane];
    if (!std::is_sorted(sorted.begin(), sorted.begin() + count)) std::sort(sorted.begin(), sorted.begin() + count);

    AccessCost cost;
    for (u32 i = 0; i < count; ++i) {
        // Sizes are powers of two, so two addresses share a unit when they differ only below its size.
        const u64 difference = i == 0 ? ~u64{0} : sorted[i] ^ sorted[i - 1];
        if (difference != 0) cost.bytes += request.width;
        if (difference >= machine.sector_bytes) cost.transactions += units_for(request.width, machine.sector_bytes);
        if (difference >= machine.line_bytes) ++cost.lines;
    }
    cost.ideal = units_for(cost.bytes, machine.sector_bytes);
    cost.ideal_lines = units_for(cost.bytes, machine.line_bytes);
    return cost;
}

AccessCost shared_cost(const Machine& machine, const Request& request) {
    const PassPlan plan = plan_passes(machine, request);
    return {.transactions = plan.passes, .ideal = plan.groups};
}

std::vector<LaneMask> shared_passes(const Machine& machine, const Request& request) {
    const PassPlan plan = plan_passes(machine, request);
    std::vector<LaneMask> passes(plan.passes);
    for (const u32 lane : Lanes{request.lanes}) passes[plan.pass_of_lane[lane]] |= lane_bit(lane);
    return passes;
}

}  // namespace warpchalk
