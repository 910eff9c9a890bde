// The allocations that a launch may write. Reads of the others cannot race.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "sim/analysis/race/kernel_facts.hpp"
#include "sim/machine/global_memory.hpp"

namespace warpchalk::race {

class WritableMemory {
public:
    WritableMemory(const Launch& launch, const KernelFacts& facts, const GlobalMemory& memory)
        : facts_(facts), memory_(memory) {
        for (const u32 index : facts.written_parameters) {
            const KernelParameter& parameter = launch.kernel->parameters[index];
            for (u32 at = 0; at + sizeof(Address) <= parameter.size; at += sizeof(Address)) {
                Address pointer = 0;
                std::memcpy(&pointer, launch.arguments.data() + parameter.offset + at, sizeof pointer);
                if (const std::optional<Region> region = memory.region_near(pointer)) add(region->id);
            }
        }
    }

    bool has(u32 allocation) const {
        return facts_.writes_anywhere || std::ranges::find(allocations_, allocation) != allocations_.end() ||
               (facts_.writes_variables && memory_.allocations()[allocation].kind != AllocationKind::device);
    }
    // Also for a write that was not foreseen, as through a pointer that was put together from pieces. True if it is
    // new.
    bool add(u32 allocation) {
        if (has(allocation)) return false;
        allocations_.push_back(allocation);
        return true;
    }

private:
    const KernelFacts& facts_;
    const GlobalMemory& memory_;
    std::vector<u32> allocations_;
};

}  // namespace warpchalk::race
