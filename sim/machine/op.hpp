// A decoded instruction, and the registers that it works on.
#pragma once

#include <array>

#include "sim/model/instruction_desc.hpp"

namespace warpchalk {

class Execution;

// One call frame of one warp. A register holds one cell per lane, lane after lane, 64-byte aligned: 32 cells, or 64
// on a machine with wider warps. Cells have 64 bits for 64-bit types and 32 bits for the others; above a 16-bit or
// 8-bit value they hold anything, so readers truncate. A predicate is a single LaneMask.
class Registers {
public:
    explicit Registers(std::byte* frame) : frame_(frame) {}

    template <class Cell>
    Cell* cells(Slot slot) const {
        return reinterpret_cast<Cell*>(frame_ + slot);
    }
    LaneMask& predicate(Slot slot) const { return *cells<LaneMask>(slot); }
    void set_predicate(Slot slot, LaneMask value, LaneMask active) const {
        predicate(slot) = (predicate(slot) & ~active) | (value & active);
    }

private:
    std::byte* frame_;
};

struct Op;

// Executes one instruction for the `active` lanes, of which there is at least one, and leaves the others' cells
// alone. The guard predicate is already applied. A destination may be the same slot as a source.
using Handler = void (*)(const Op& op, Registers registers, LaneMask active, Execution& execution);

// Whether a warp that goes straight on from an instruction leaves its line of the source.
enum class LineEnd : u8 { depends_on_calls, no, yes };

struct Op {
    Handler run = nullptr;
    std::array<Slot, 6> slots{};  // By convention the destination comes first.
    u32 mode = 0;                 // The family's own.
    u16 cell_count = 32;          // Cells in a register: 32 or 64.
    // How many instructions from this one on can run without a look at the warp's state: up to one that steers it,
    // or to just before a place where lanes rejoin.
    u16 straight = 1;
    const void* data = nullptr;  // The family's own, from Decoder::keep.
    Pc pc = 0;
    u32 guard = 0;                // The guard predicate's slot, plus 1 if it is negated.
    Handler unguarded = nullptr;  // With a guard, `run` applies it and then calls this.
    Handler fused = nullptr;      // Executes `covers` instructions from this one on. As decoded, it is `run`.
    u32 covers = 1;
    bool steers = false;     // It is a branch, a call, a barrier or the like.
    bool is_unread = false;  // No instruction reads its results.
    LineEnd line_end = LineEnd::depends_on_calls;

    Slot guard_slot() const { return guard & ~1U; }
    LaneMask guard_lanes(Registers registers) const {
        return registers.predicate(guard_slot()) ^ (LaneMask{0} - (guard & 1U));
    }
    // Those of the `active` lanes that execute it, whether or not it has a guard.
    LaneMask enabled_lanes(Registers registers, LaneMask active) const {
        return unguarded != nullptr ? active & guard_lanes(registers) : active;
    }

    template <class Data>
    const Data& data_as() const {
        return *static_cast<const Data*>(data);
    }
};

}  // namespace warpchalk
