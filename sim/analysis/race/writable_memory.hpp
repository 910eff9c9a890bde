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
        : facts_(facts),
          memory_(memory),
          allocations_(reached_by(launch, facts.written)),
          plain_(reached_by(launch, facts.plain)) {}

    bool has(u32 allocation) const { return includes(facts_.written, allocations_, allocation); }
    // Only atomics of the whole device reach it, and they order nothing. So they cannot race either.
    bool is_only_updated(u32 allocation) const {
        return !facts_.publishes && has(allocation) && !includes(facts_.plain, plain_, allocation);
    }

    // Of an access that was not foreseen, as through a pointer that was put together from pieces.
    bool is_news(u32 allocation, AccessKind kind) const {
        return has(allocation) ? kind != AccessKind::atomic && is_only_updated(allocation) : kind != AccessKind::load;
    }
    // True if it is news.
    bool note(u32 allocation, AccessKind kind) {
        if (!is_news(allocation, kind)) return false;
        allocations_.push_back(allocation);
        plain_.push_back(allocation);
        return true;
    }

private:
    std::vector<u32> reached_by(const Launch& launch, const KernelFacts::Pointers& pointers) const {
        std::vector<u32> allocations;
        for (const u32 index : pointers.parameters) {
            const KernelParameter& parameter = launch.kernel->parameters[index];
            for (u32 at = 0; at + sizeof(Address) <= parameter.size; at += sizeof(Address)) {
                Address pointer = 0;
                std::memcpy(&pointer, launch.arguments.data() + parameter.offset + at, sizeof pointer);
                if (const std::optional<Region> region = memory_.region_near(pointer))
                    allocations.push_back(region->id);
            }
        }
        return allocations;
    }

    bool includes(const KernelFacts::Pointers& pointers, std::span<const u32> reached, u32 allocation) const {
        return pointers.anywhere || std::ranges::find(reached, allocation) != reached.end() ||
               (pointers.variables && memory_.allocations()[allocation].kind != AllocationKind::device);
    }

    const KernelFacts& facts_;
    const GlobalMemory& memory_;
    std::vector<u32> allocations_;
    std::vector<u32> plain_;
};

}  // namespace warpchalk::race
