// How one function's registers, constants and parameters lie in a frame.
#pragma once

#include <vector>

#include "sim/machine/op.hpp"
#include "sim/ptx/type.hpp"

namespace warpchalk {

// 0 for a predicate.
constexpr u8 cell_bytes_of(ptx::Type type) {
    using ptx::Type;
    if (type == Type::pred) return 0;
    return type == Type::b64 || type == Type::u64 || type == Type::s64 || type == Type::f64 ? 8 : 4;
}

// A slot that has its value from the moment the frame is made.
struct Preset {
    enum class Kind : u8 {
        constant,       // `value`
        argument,       // `size` bytes of the launch's arguments from offset `value`, zero-extended.
        local_address,  // `value`, moved to this frame's place on the stack.
        special,        // The SpecialRegister numbered `value`.
    };

    Kind kind = Kind::constant;
    u8 cell_bytes = 4;  // 0 for a predicate.
    u8 size = 0;
    Slot slot = 0;
    u64 value = 0;
};

// A `.param` variable of a call, kept in registers: `words` consecutive slots of 32-bit cells.
struct ParamSlots {
    Slot first = 0;
    u32 words = 0;

    Slot slot_of(u32 word, u32 cell_count) const { return first + word * u32{sizeof(u32)} * cell_count; }
};

// A parameter whose address is taken is copied to local memory on entry.
struct SpilledParam {
    ParamSlots slots;
    u32 local_offset = 0;
};

struct SlotSize {
    Slot slot = 0;
    u8 cell_bytes = 0;  // 0 for a predicate.
};

struct FrameLayout {
    static constexpr Slot no_slot = ~Slot{0};

    u32 bytes = 0;
    bool cleared = false;         // Zeroed whenever it is made, so that a debugger's view of it never shows leftovers.
    u32 local_bytes = 0;          // Per thread.
    std::vector<Slot> registers;  // By index into ptx::Function::registers; `no_slot` if no instruction names it.
    std::vector<SlotSize> slots;  // All of them.
    std::vector<Preset> presets;
    std::vector<Preset> block_presets;  // Those that differ from block to block, or that the code may overwrite.
    std::vector<ParamSlots> parameters;
    std::vector<ParamSlots> results;
    std::vector<SpilledParam> spilled;
};

}  // namespace warpchalk
