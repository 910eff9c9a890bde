// The registers of a -G kernel that may hold a variable before it has a value, and the instructions that touch them.
#pragma once

#include "sim/analysis/objects/local_variables.hpp"

namespace warpchalk {

class UnsetRegisters {
public:
    struct Register {
        u32 index = 0;  // Among those of its function.
        Slot slot = 0;
        const LocalVariable* variable = nullptr;  // Null if only the line that reads it can tell.
    };
    struct Step {
        std::vector<Register> reads;
        std::vector<u32> writes;
        bool copies = false;  // It only moves a variable to its next register, which is no read in the source.
        const LocalVariable* folded_read = nullptr;
    };

    explicit UnsetRegisters(const Kernel& kernel);

    const LocalVariables& locals() const { return locals_; }
    bool any() const { return !steps_.empty(); }
    // The instructions that have a step, and the entries of functions that have variables.
    std::span<const Pc> followed() const { return followed_; }
    u32 count_in(u32 function) const { return counts_[function]; }
    // Null if it touches none of them.
    const Step* at(Pc pc) const { return places_[pc] != 0 ? &steps_[places_[pc] - 1] : nullptr; }

private:
    void add_function(const Kernel& kernel, u32 function);
    Step& step_at(Pc pc);

    LocalVariables locals_;
    std::vector<u32> counts_;
    std::vector<Step> steps_;
    std::vector<u32> places_;  // By Pc: one more than an index into `steps_`.
    std::vector<Pc> followed_;
};

}  // namespace warpchalk
