// Which part of the user's line an instruction of the -G build carries out. PTX says neither that nor whether a sum
// was signed, so the line is worked out for one thread, and its parts are matched by their values.
#pragma once

#include "sim/explain/kernel_source.hpp"

namespace warpchalk::inspect {

// Every part of the user's line that the lane evaluates, operands first. In a library, the line is that of the call.
std::vector<Evaluated> evaluate_line(KernelSource& kernel, const WarpView& warp, u32 lane);
// What a part came to; nothing, if it was not evaluated.
Value value_in(const std::vector<Evaluated>& line, const Expr& part);

// What an instruction did in one lane.
struct Performed {
    char sign = '+';
    std::vector<u64> operands;
    u32 size = 4;
    bool floating = false;
};

struct WrittenOperation {
    std::string text;                   // "width * depth"
    std::vector<std::string> operands;  // In the instruction's order. Empty for a constant.
    std::string target;                 // Of `+=`, `++` and their kin.
    std::string type;                   // "int"; empty if unknown.
    bool is_signed = false;             // True only if every part that fits the instruction is.
    bool is_constant = false;           // Its operands are spelt out, or a divisor of 0 is.
};

// Their text is empty if no part fits.
WrittenOperation find_operator(KernelSource& kernel, const WarpView& warp, u32 lane, const Performed& performed);
WrittenOperation find_call(KernelSource& kernel, const WarpView& warp, u32 lane, std::string_view function,
                           std::span<const u64> arguments);

}  // namespace warpchalk::inspect
