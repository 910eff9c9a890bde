// Decodes a kernel and the functions that it may call. Names become slots, addresses and handlers here, once.
#pragma once

#include <map>
#include <memory>

#include "sim/decode/instruction_set.hpp"
#include "sim/machine/kernel.hpp"

namespace warpchalk {

class KernelBuilder {
public:
    static std::unique_ptr<Kernel> build(const Program& program, Program::FunctionRef entry, const InstructionSet& isa);

    Kernel& kernel() const { return *kernel_; }
    const InstructionSet& isa() const { return isa_; }

    // Its index among the kernel's functions; it will be decoded in its turn.
    u32 include(Program::FunctionRef function);
    // For a call through a pointer, which may have come from another kernel.
    void include_functions_with_addresses();
    Address shared_array(const ptx::Variable& variable);
    u32 line_id(const SourceLine& where);

private:
    KernelBuilder(const Program& program, const InstructionSet& isa);

    void lay_out_parameters(const ptx::Function& entry);

    const InstructionSet& isa_;
    std::unique_ptr<Kernel> kernel_;
    std::map<const ptx::Function*, u32> functions_;
    std::map<const ptx::Variable*, u32> shared_;  // The dynamic array is under null.
    std::map<std::pair<std::string, u32>, u32> lines_;
    bool has_functions_with_addresses_ = false;
};

}  // namespace warpchalk
