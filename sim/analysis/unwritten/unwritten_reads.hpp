// Watches a launch for reads of global and shared memory that nothing has written.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "sim/analysis/common/occurrence.hpp"
#include "sim/analysis/unwritten/written_bytes.hpp"

namespace warpchalk {

// One instruction's reads of unwritten bytes in one array.
struct UnwrittenRead {
    struct Use {
        Occurrence occurrence;  // At the read.
        Address address = 0;
        Occurrence used;
    };

    Pc pc = 0;
    Pc user_pc = 0;
    Region region;
    AccessKind kind = AccessKind::load;
    u32 width = 0;
    ThreadSet threads;
    std::optional<Use> use;      // Empty as long as no such value has been used.
    bool written_later = false;  // In shared memory: the bytes of `use`, by the end of its block.
};

// What a launch did.
struct UnwrittenLog {
    std::vector<UnwrittenRead> reads;                // In the order in which they first happened.
    std::set<u32> stored_to;                         // Allocations that were not complete.
    std::set<std::pair<Space, u32>> refused_stores;  // Arrays that a refused store was meant for.
    bool lost_pointer = false;  // An access was refused, and it is not known what it was meant for.
};

std::unique_ptr<Observer> watch_unwritten_reads(const Launch& launch, WrittenMemory& written, UnwrittenLog& log);

}  // namespace warpchalk
