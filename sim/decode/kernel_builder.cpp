#include "sim/decode/kernel_builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/decode/function_builder.hpp"
#include "sim/machine/array_addresses.hpp"
#include "sim/model/machine.hpp"
#include "sim/ptx/names.hpp"

namespace warpchalk {
namespace {

constexpr u64 max_parameter_bytes = 32764;
// Where the assembler puts a shared array is not in the PTX. This alignment raises no false alarm.
constexpr u32 shared_array_alignment = 16;

AssembledFunction assembled_form(const MachineCode& code, const std::string& kernel, const std::string& function) {
    const std::string own_copy = '$' + kernel + '$' + function;
    for (const std::string& name : {own_copy, function}) {
        const auto found = std::ranges::lower_bound(code.functions, name, {}, &AssembledFunction::name);
        if (found != code.functions.end() && found->name == name) return *found;
    }
    return {};
}

}  // namespace

KernelBuilder::KernelBuilder(const Program& program, const InstructionSet& isa)
    : isa_(isa), kernel_(std::make_unique<Kernel>()) {
    kernel_->program = &program;
}

std::unique_ptr<Kernel> KernelBuilder::build(const Program& program, Program::FunctionRef entry,
                                             const InstructionSet& isa) {
    KernelBuilder builder(program, isa);
    Kernel& kernel = builder.kernel();
    kernel.name = ptx::function_name(entry.function->name);
    builder.lay_out_parameters(*entry.function);
    builder.include(entry);
    for (u32 function = 0; function < kernel.functions.size(); ++function) FunctionBuilder(builder, function).build();
    for (Op& op : kernel.ops) op.fused = op.run;

    kernel.shared_storage_bytes = static_cast<u32>(round_up(kernel.shared_storage_bytes, shared_array_alignment));
    for (SharedArray& array : kernel.shared_arrays)
        if (array.dynamic) array.offset = kernel.shared_storage_bytes;
    return std::move(builder.kernel_);
}

void KernelBuilder::lay_out_parameters(const ptx::Function& entry) {
    u64 bytes = 0;
    for (const u32 index : entry.parameters) {
        const ptx::Variable& parameter = entry.variables[index];
        bytes = round_up(bytes, std::max(parameter.alignment, 1U));
        if (parameter.size > max_parameter_bytes || bytes + parameter.size > max_parameter_bytes)
            throw Unsupported(fmt::format("the parameters of kernel {} take more than the {} bytes that CUDA allows",
                                          kernel_->name, max_parameter_bytes));
        kernel_->parameters.push_back({static_cast<u32>(bytes), static_cast<u32>(parameter.size)});
        bytes += parameter.size;
    }
    kernel_->parameter_bytes = static_cast<u32>(bytes);
}

u32 KernelBuilder::include(Program::FunctionRef function) {
    std::vector<KernelFunction>& functions = kernel_->functions;
    const auto [place, added] = functions_.try_emplace(function.function, static_cast<u32>(functions.size()));
    if (added) {
        const auto entry = static_cast<Pc>(
            functions.empty() ? 0 : functions.back().entry + functions.back().source->instructions.size() + 1);
        functions.push_back({.module = function.module, .source = function.function, .entry = entry});
        functions.back().assembled = assembled_form(kernel_->program->image(function.module).machine_code,
                                                    functions.front().source->name, function.function->name);
    }
    return place->second;
}

void KernelBuilder::include_functions_with_addresses() {
    if (std::exchange(has_functions_with_addresses_, true)) return;
    const Program& program = *kernel_->program;
    for (u32 module = 0; module < program.modules().size(); ++module) {
        const auto include_named = [&](const std::string& symbol) {
            const std::optional<Program::FunctionRef> found = program.find_function(symbol, module);
            if (found && found->function->has_body && !found->function->is_kernel) include(*found);
        };
        for (const ptx::Variable& variable : program.modules()[module].variables)
            for (const ptx::Relocation& relocation : variable.relocations) include_named(relocation.symbol);
        for (const ptx::Function& function : program.modules()[module].functions)
            for (const ptx::Instruction& instruction : function.instructions)
                if (instruction.opcode == "mov" && instruction.operands.size() == 2 &&
                    instruction.operands[1].kind == ptx::Operand::Kind::symbol)
                    include_named(instruction.operands[1].name);
    }
}

Address KernelBuilder::shared_array(const ptx::Variable& variable) {
    const bool dynamic = variable.size == 0;
    std::vector<SharedArray>& arrays = kernel_->shared_arrays;
    const auto [place, added] = shared_.try_emplace(dynamic ? nullptr : &variable, static_cast<u32>(arrays.size()));
    if (!added) return arrays[place->second].address;

    const u64 alignment = std::max(variable.alignment, 1U);
    const u64 offset =
        dynamic ? 0 : round_up(kernel_->shared_storage_bytes, std::max<u64>(alignment, shared_array_alignment));
    const u64 limit = kernel_->program->machine().limits.shared_bytes_per_multiprocessor;
    if (arrays.size() >= shared_address::max_arrays || variable.size > limit || offset + variable.size > limit)
        throw Unsupported(fmt::format("kernel {} declares more shared memory than a GPU has", kernel_->name));
    if (!dynamic) {
        kernel_->shared_storage_bytes = static_cast<u32>(offset + variable.size);
        kernel_->static_shared_bytes =
            static_cast<u32>(round_up(kernel_->static_shared_bytes, alignment) + variable.size);
    }
    arrays.push_back({.symbol = variable.name,
                      .address = shared_address::of(place->second, static_cast<u32>(offset)),
                      .offset = static_cast<u32>(offset),
                      .size = static_cast<u32>(variable.size),
                      .dynamic = dynamic});
    return arrays.back().address;
}

u32 KernelBuilder::line_id(const SourceLine& where) {
    if (!where.known()) return 0;
    return lines_.try_emplace({where.file, where.line}, static_cast<u32>(lines_.size() + 1)).first->second;
}

}  // namespace warpchalk
