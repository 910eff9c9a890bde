// Decodes one function of a kernel, and resolves the operands that the Decoder and the families ask about.
#pragma once

#include <optional>
#include <string>

#include "sim/decode/frame_builder.hpp"
#include "sim/decode/kernel_builder.hpp"
#include "sim/decode/local_layout.hpp"

namespace warpchalk {

// Thrown by Decoder::refuse, and caught here.
struct Refusal {
    std::string reason;
};

class FunctionBuilder {
public:
    FunctionBuilder(KernelBuilder& kernel, u32 function);

    void build();

    KernelBuilder& kernel_builder() const { return builder_; }
    Kernel& kernel() const { return builder_.kernel(); }
    const Program& program() const { return *kernel().program; }
    const ptx::Function& source() const { return source_; }
    u32 module() const { return module_; }
    Pc entry() const { return entry_; }
    FrameBuilder& frame() { return frame_; }

    // Of the instruction being decoded.
    OpInfo& info() const { return kernel().info[pc_]; }
    // Gives the instruction counts of its own; returns OpInfo::counter.
    u32 counter();
    Slot reading(const OperandUse& use) const { return info().reads.emplace_back(use); }
    Slot writing(const OperandUse& use) const { return info().writes.emplace_back(use); }

    // The slot that holds an operand's value: any kind but a vector, list, pair or address.
    Slot slot_of(const ptx::Operand& operand, ptx::Type type);
    // The space of the variable or symbol that an operand names, if it names one.
    std::optional<Space> space_of(const ptx::Operand& operand) const;
    // Where a kernel's parameter lies in its arguments. Empty for any other variable.
    std::optional<KernelParameter> kernel_parameter(u32 variable) const;

private:
    void decode(const ptx::Instruction& instruction);
    void locate_instructions();
    void measure_straight_runs();
    Slot special_slot(const ptx::Operand& operand, u8 cell_bytes);
    Preset variable_address(u32 variable);
    Address symbol_address(const std::string& symbol);

    KernelBuilder& builder_;
    u32 function_;
    const ptx::Function& source_;
    u32 module_;
    Pc entry_;
    Pc end_;
    Pc pc_ = 0;
    FrameBuilder frame_;
    LocalLayout locals_;
};

}  // namespace warpchalk
