// A decoded `ld` or `st`, and its slow but general forms.
#pragma once

#include "sim/isa/memory/memory_operand.hpp"
#include "sim/machine/memory_access.hpp"

namespace warpchalk {

// The registers of an `ld` or `st`, and how their cells map to bytes in memory.
struct TransferCells {
    u32 element_bytes = 0;
    u32 count = 0;
    bool sign_extends = false;
    std::array<SizedSlot, 8> slots{};

    u32 width() const { return element_bytes * count; }
    // Between the cells of `lanes` and `width()` bytes for each lane, from lane 0.
    void pack(Registers registers, LaneMask lanes, std::byte* values) const;
    void unpack(Registers registers, LaneMask lanes, const std::byte* values) const;
};

struct Transfer {
    MemoryOperand address;
    u32 width = 0;
    u32 counted_width = 0;  // As assembled: more if it stands for its neighbours too, and 0 if it is not counted.
    u32 site = 0;           // Of its PatternCache.
    u32 counter = 0;
    Space space = Space::generic;  // As the instruction names it.
    Semantics semantics;
    TransferCells cells;
    Handler load = nullptr;  // What a load that polls does first.
};

void load_lane_by_lane(const Op& op, Registers registers, LaneMask active, Execution& execution);
void store_lane_by_lane(const Op& op, Registers registers, LaneMask active, Execution& execution);

// An access that has been checked, counted and sent to the observers. No `bytes` if it needs the general way.
struct Admitted {
    const AccessPattern* pattern = nullptr;
    std::byte* bytes = nullptr;  // Those of the first lane.
};

// For the other instructions that use memory. `cells` stand for those of the address, and are aligned as a register.
using Admit = Admitted (*)(const Op& op, const Transfer& transfer, const void* cells, LaneMask active,
                           const std::byte* values, Execution& execution);

// Gives the instruction a PatternCache. It leaves out the cells.
Transfer make_transfer(Decoder& decoder, const MemoryOperand& address, u32 width, Semantics semantics = {});

namespace vectorized {
// Handlers for a Transfer that try its remembered patterns first.
Handler load(const Transfer& transfer);
Handler store(const Transfer& transfer);
Admit admission(const Transfer& transfer);
void learn(AccessPattern& pattern, const Request& request);
// In a vector, and so in a window of an AccessPattern.
u32 word_lanes();
}  // namespace vectorized

}  // namespace warpchalk
