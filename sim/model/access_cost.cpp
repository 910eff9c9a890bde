#include "sim/model/access_cost.hpp"

#include <algorithm>
#include <optional>

namespace warpchalk {
namespace {

constexpr u16 units_for(u64 bytes, u32 unit) {
    return static_cast<u16>((bytes + unit - 1) / unit);
}

// How many of each the lanes come to.
struct Units {
    u32 addresses = 0;
    u32 sectors = 0;
    u32 lines = 0;

    // Sizes are powers of two, so two addresses share a unit when they differ only below its size.
    void add(u64 least_difference, const Machine& machine) {
        addresses += least_difference != 0 ? 1 : 0;
        sectors += least_difference >= machine.sector_bytes ? 1 : 0;
        lines += least_difference >= machine.line_bytes ? 1 : 0;
    }
};

// Empty if an address is below the one before it.
std::optional<Units> units_in_order(const Machine& machine, const Request& request) {
    if (request.lanes == 0) return Units{};
    Units units{1, 1, 1};
    Address before = request.addresses[lowest_lane(request.lanes)];
    for (const u32 lane : Lanes{request.lanes}) {
        const Address address = request.addresses[lane];
        if (address < before) return std::nullopt;
        units.add(address ^ before, machine);
        before = address;
    }
    return units;
}

// Each lane is held against the earlier ones whose lines have its hash.
Units units_in_any_order(const Machine& machine, const Request& request) {
    constexpr u32 hash_bits = 9;
    std::array<u8, 1U << hash_bits> latest{};  // A lane plus 1, as in `earlier`.
    std::array<u8, max_lanes> earlier;
    Units units;
    for (const u32 lane : Lanes{request.lanes}) {
        const Address address = request.addresses[lane];
        u8& head = latest[(address & ~u64{machine.line_bytes - 1}) * 0x9e37'79b9'7f4a'7c15 >> (64 - hash_bits)];
        u64 least = ~u64{0};
        for (u32 other = head; other != 0; other = earlier[other - 1])
            least = std::min(least, address ^ request.addresses[other - 1]);
        units.add(least, machine);
        if (least == 0) continue;
        earlier[lane] = head;
        head = static_cast<u8>(lane + 1);
    }
    return units;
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
    const std::optional<Units> in_order = units_in_order(machine, request);
    const Units units = in_order ? *in_order : units_in_any_order(machine, request);
    AccessCost cost{.transactions = static_cast<u16>(units.sectors * units_for(request.width, machine.sector_bytes)),
                    .lines = static_cast<u16>(units.lines),
                    .bytes = units.addresses * request.width};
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
