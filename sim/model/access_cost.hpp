// What one warp-wide access costs, by the rules measured on an H100 (docs/accuracy.md).
#pragma once

#include <array>
#include <vector>

#include "sim/model/machine.hpp"

namespace warpchalk {

enum class AccessKind : u8 { load, store, atomic };

// The bytes that a warp asks for: `width` at each of its lanes' addresses, naturally aligned.
struct Request {
    AccessKind kind = AccessKind::load;
    u32 width = 0;
    LaneMask lanes = 0;
    std::array<Address, max_lanes> addresses{};
};

struct AccessCost {
    u16 transactions = 0;  // Sectors of global memory, or wavefronts (passes) of shared memory.
    u16 ideal = 0;         // What the same bytes would take if they lay as well as they could.
    u16 lines = 0;         // Global memory only.
    u16 ideal_lines = 0;
    u32 bytes = 0;  // Distinct bytes asked for. Global memory only.
    bool operator==(const AccessCost&) const = default;
};

AccessCost global_cost(const Machine& machine, const Request& request);
AccessCost shared_cost(const Machine& machine, const Request& request);

// The lanes that each pass of a shared access serves, in order. There are `shared_cost().transactions` of them.
std::vector<LaneMask> shared_passes(const Machine& machine, const Request& request);

}  // namespace warpchalk
