// Where the variables of a -G function are at each instruction.
// The compiler's location lists follow the text, so in an `else` they give the register of the `if` before it. Here
// their starting points are followed through the flow of control instead.
#pragma once

#include "sim/machine/warp_view.hpp"
#include "sim/ptx/debug_info.hpp"
#include "sim/source/c_value.hpp"

namespace warpchalk::inspect {

// One lane at one instruction of one frame.
struct LanePoint {
    const WarpView& warp;
    StackFrame frame;
    u32 lane = 0;
    u32 instruction = 0;  // In the frame's function; the moment is just before it.
};

class VariablePlaces {
public:
    VariablePlaces(const Kernel& kernel, const KernelFunction& function, const ptx::DebugFunction& debug)
        : function_(*function.source),
          entry_(function.entry),
          code_(std::span(kernel.info).subspan(entry_, function_.instructions.size())),
          debug_(debug) {}

    const ptx::DebugFunction& debug() const { return debug_; }
    // Of the function, inlined or not, whose scope is `owner`. Line 0 stands for any line.
    const ptx::DebugVariable* find(std::string_view name, u32 line, u32 owner, u32 instruction) const;
    // False unless it has been given a value on every path to the instruction.
    bool has_value(const ptx::DebugVariable& variable, u32 instruction);
    // A variable in memory has only an address. A reference that is in a register comes back as what it refers to.
    Value read(const ptx::DebugVariable& variable, const LanePoint& point);
    std::optional<u32> register_of(const ptx::DebugVariable& variable, u32 instruction);

private:
    struct Flow {
        std::vector<const ptx::Placement*> places;
        std::vector<u32> registers;  // For each of those.
        std::vector<s32> place_at;   // By instruction; negative for none.
    };

    const Flow& flow_of(const ptx::DebugVariable& variable);
    std::vector<s32> starting_points(const ptx::DebugVariable& variable, Flow& flow) const;
    void mark_stores(const ptx::DebugVariable& variable, std::vector<s32>& starts) const;

    const ptx::Function& function_;
    Pc entry_;
    std::span<const OpInfo> code_;
    const ptx::DebugFunction& debug_;
    std::map<const ptx::DebugVariable*, Flow> flows_;
};

// The innermost frame that runs a function of the user's.
std::optional<StackFrame> user_frame(const Kernel& kernel, const std::vector<StackFrame>& stack);
// The instruction before which the frame stands, now that the warp's step is done.
u32 instruction_after(const WarpView& warp, const StackFrame& frame);

}  // namespace warpchalk::inspect
