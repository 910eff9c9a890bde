#include "sim/decode/function_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "sim/base/error.hpp"
#include "sim/decode/conditions.hpp"
#include "sim/decode/decoder.hpp"
#include "sim/decode/liveness.hpp"
#include "sim/decode/rejoin.hpp"
#include "sim/machine/execution.hpp"
#include "sim/machine/frames.hpp"
#include "sim/machine/lines.hpp"
#include "sim/machine/reserved_shared.hpp"
#include "sim/machine/special_registers.hpp"

namespace warpchalk {
namespace {

void run_guarded(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    if (const LaneMask enabled = active & op.guard_lanes(registers); enabled != 0)
        op.unguarded(op, registers, enabled, execution);
}

void run_refused(const Op& op, Registers /*registers*/, LaneMask /*active*/, Execution& execution) {
    execution.unsupported(op, op.data_as<std::string>());
}

// Reads the clock into the slot that the instruction takes it from. Reading it often makes it run faster, so that a
// loop which waits for a time to pass comes to an end.
void run_with_clock(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    constexpr u32 longest_tick = 1 << 16;
    Warp& warp = execution.warp();
    const ClockRead& read = *execution.kernel().info[op.pc].clock;
    warp.clock_reads = std::min(warp.clock_reads + 1, longest_tick);
    warp.idle_cycles += warp.clock_reads;
    warp.cycles = 4 * execution.view(op).step().instruction + warp.idle_cycles;
    apply_presets(execution.launch(), execution.block(), warp, execution.current_frame(), {&read.preset, 1});
    read.then(op, registers, active, execution);
}

u64 immediate_bits(const ptx::Operand& operand, ptx::Type type) {
    using Kind = ptx::Operand::Kind;
    if (type == ptx::Type::f32 && operand.kind == Kind::f64)
        return std::bit_cast<u32>(static_cast<f32>(std::bit_cast<f64>(operand.bits)));
    if (type == ptx::Type::f64 && operand.kind == Kind::f32)
        return std::bit_cast<u64>(static_cast<f64>(std::bit_cast<f32>(static_cast<u32>(operand.bits))));
    return operand.bits;
}

}  // namespace

FunctionBuilder::FunctionBuilder(KernelBuilder& kernel, u32 function)
    : builder_(kernel),
      function_(function),
      source_(*kernel.kernel().functions[function].source),
      module_(kernel.kernel().functions[function].module),
      entry_(kernel.kernel().functions[function].entry),
      end_(static_cast<Pc>(entry_ + source_.instructions.size() + 1)),
      frame_(source_, cell_count_of(kernel.kernel().program->machine())),
      locals_(kernel.kernel(), function) {}

void FunctionBuilder::build() {
    Kernel& built = kernel();
    built.ops.resize(end_);
    built.info.resize(end_);
    FrameLayout& layout = frame_.layout();
    if (!source_.is_kernel) {
        for (const u32 variable : source_.parameters) layout.parameters.push_back(frame_.of_param(variable));
        for (const u32 variable : source_.results) layout.results.push_back(frame_.of_param(variable));
    }
    locate_instructions();
    static const ptx::Instruction final_return{.opcode = "ret"};
    for (pc_ = entry_; pc_ < end_; ++pc_) decode(pc_ + 1 < end_ ? source_.instructions[pc_ - entry_] : final_return);

    const FlowGraph graph(built, function_);
    find_rejoins(graph, built);
    measure_straight_runs();
    find_unread_results(built, entry_, end_);
    const bool as_written = program().modules()[module_].debug != nullptr;
    as_written ? count_conditions_as_written(graph, built) : count_optimised_conditions(graph, built);
    layout.cleared = as_written;
    if (!layout.cleared) frame_.clear_on_entry(live_on_entry(graph, built));
    layout.local_bytes = locals_.bytes();
    built.functions[function_].frame = std::move(layout);
}

// In the user's own function, an instruction with no line belongs to the line before it.
void FunctionBuilder::locate_instructions() {
    const ptx::Module& module = program().modules()[module_];
    SourceLine latest;
    for (const ptx::Instruction& instruction : source_.instructions) {
        latest = program().user_line(module_, instruction.location);
        if (latest.known()) break;
    }
    for (Pc pc = entry_; pc < end_; ++pc) {
        OpInfo& located = kernel().info[pc];
        located.function = function_;
        if (pc + 1 < end_) {
            located.instruction = &source_.instructions[pc - entry_];
            const u32 location = located.instruction->location;
            if (SourceLine where = program().user_line(module_, location); where.known()) latest = std::move(where);
            located.in_library = location != 0 && !program().is_user_file(module_, module.locations[location].file);
        }
        located.in_library = located.in_library || (!latest.known() && !source_.is_kernel);
        located.where = latest;
        located.line_id = builder_.line_id(latest);
    }
}

void FunctionBuilder::decode(const ptx::Instruction& instruction) {
    Op& op = kernel().ops[pc_];
    op.pc = pc_;
    op.cell_count = static_cast<u16>(cell_count_of(program().machine()));
    try {
        Decoder decoder(*this, instruction, op);
        builder_.isa().decode(decoder);
        decoder.finish();
    } catch (const Refusal& refusal) {
        const auto message = std::make_shared<const std::string>(
            fmt::format("cannot run the PTX instruction `{}`: {}", instruction.spelling(), refusal.reason));
        kernel().kept.push_back(message);
        op.run = run_refused;
        op.data = message.get();
        static_cast<InstructionDesc&>(info()) = {};
        info().targets.clear();
    }
    if (info().clock) info().clock->then = std::exchange(op.run, run_with_clock);
    if (!instruction.guard) return;
    if (source_.registers[instruction.guard->reg].type != ptx::Type::pred)
        throw InputError(fmt::format("line {} of the PTX: the guard is not a predicate", instruction.ptx_line));
    const Slot guard = frame_.of_register(instruction.guard->reg);
    op.guard = reading({guard, nullptr, ptx::Type::pred, OperandRole::guard}) + (instruction.guard->negated ? 1 : 0);
    op.unguarded = op.run;
    // A branch applies its own guard, since it counts the lanes that do not jump too.
    if (info().kind != OpKind::branch) op.run = run_guarded;
}

void FunctionBuilder::measure_straight_runs() {
    Kernel& built = kernel();
    std::vector<bool> rejoins(end_ - entry_ + 1);
    for (Pc pc = entry_; pc < end_; ++pc)
        if (built.info[pc].rejoin != no_pc) rejoins[built.info[pc].rejoin - entry_] = true;
    for (Pc pc = end_; pc-- > entry_;) {
        Op& op = built.ops[pc];
        op.steers = built.info[pc].kind >= OpKind::branch;
        const bool last = op.steers || rejoins[pc + 1 - entry_] || pc + 1 == end_ ||
                          built.ops[pc + 1].straight == std::numeric_limits<u16>::max();
        op.straight = last ? 1 : static_cast<u16>(built.ops[pc + 1].straight + 1);
        if (pc + 1 != end_) op.line_end = line_end_of(built, pc);
    }
}

u32 FunctionBuilder::counter() {
    std::vector<Pc>& counted = kernel().counted;
    if (counted.empty() || counted.back() != pc_) counted.push_back(pc_);
    return info().counter = static_cast<u32>(counted.size() - 1);
}

Slot FunctionBuilder::slot_of(const ptx::Operand& operand, ptx::Type type) {
    using Kind = ptx::Operand::Kind;
    const u8 cell_bytes = cell_bytes_of(type);
    Preset preset;
    switch (operand.kind) {
        case Kind::reg:
            return frame_.of_register(operand.index);
        case Kind::special:
            return special_slot(operand, cell_bytes);
        case Kind::integer:
        case Kind::f32:
        case Kind::f64:
            preset.value = immediate_bits(operand, type) + locals_.retag(*info().instruction);
            break;
        case Kind::variable:
            preset = variable_address(operand.index);
            preset.value += static_cast<u64>(operand.offset);
            break;
        case Kind::symbol:
            preset.value = symbol_address(operand.name) + static_cast<u64>(operand.offset);
            break;
        default:
            throw Refusal{"one of its operands is not a single value"};
    }
    preset.cell_bytes = cell_bytes;
    return frame_.of_preset(preset);
}

Slot FunctionBuilder::special_slot(const ptx::Operand& operand, u8 cell_bytes) {
    if (operand.name == "%reserved_smem_offset_1") {
        static const ptx::Variable reserved{
            .name = std::string{reserved_shared_symbol}, .space = Space::shared, .size = reserved_shared_bytes};
        const u32 users_bytes = kernel().static_shared_bytes;
        const Address address = builder_.shared_array(reserved);
        kernel().static_shared_bytes = users_bytes;
        return frame_.of_preset({.cell_bytes = cell_bytes, .value = address - shared_window});
    }
    const std::optional<u32> special = find_special_register(operand.name);
    if (!special) throw Refusal{fmt::format("the special register {} is not modelled", operand.name)};
    Preset preset{.kind = Preset::Kind::special, .cell_bytes = cell_bytes, .value = *special};
    preset.slot = frame_.of_preset(preset);
    if (special_register(*special).varies == SpecialRegister::Varies::by_time) info().clock = ClockRead{preset};
    return preset.slot;
}

std::optional<KernelParameter> FunctionBuilder::kernel_parameter(u32 variable) const {
    const auto found = std::ranges::find(source_.parameters, variable);
    if (function_ != 0 || found == source_.parameters.end()) return std::nullopt;
    return kernel().parameters[static_cast<std::size_t>(found - source_.parameters.begin())];
}

// As `mov` gives it: a shared address is within its window, and the others are generic already.
Preset FunctionBuilder::variable_address(u32 variable) {
    const ptx::Variable& declared = source_.variables[variable];
    if (declared.space == Space::shared) return {.value = builder_.shared_array(declared) - shared_window};
    if (const std::optional<KernelParameter> parameter = kernel_parameter(variable))
        return {.value = param_window + parameter->offset};
    if (declared.space == Space::param) {
        if (std::ranges::find(source_.parameters, variable) == source_.parameters.end())
            throw Refusal{"it takes the address of an argument or a result of a call"};
        const ParamSlots slots = frame_.of_param(variable);
        std::vector<SpilledParam>& spilled = frame_.layout().spilled;
        if (std::ranges::none_of(spilled, [&](const SpilledParam& other) { return other.slots.first == slots.first; }))
            spilled.push_back({slots, locals_.place(variable)});
    } else if (declared.space != Space::local) {
        throw Refusal{fmt::format("{} is a global or constant variable declared inside a function", declared.name)};
    }
    return {.kind = Preset::Kind::local_address, .value = locals_.address_of(variable)};
}

Address FunctionBuilder::symbol_address(const std::string& symbol) {
    if (const std::optional<Program::VariableRef> found = program().find_variable(symbol, module_)) {
        if (found->variable->space == Space::shared) return builder_.shared_array(*found->variable) - shared_window;
        if (found->address != 0) return found->address;
    }
    if (const std::optional<Program::FunctionRef> found = program().find_function(symbol, module_))
        return program().address_of(*found);
    throw Refusal{fmt::format("{} is not defined", symbol)};
}

std::optional<Space> FunctionBuilder::space_of(const ptx::Operand& operand) const {
    if (operand.kind == ptx::Operand::Kind::variable) return source_.variables[operand.index].space;
    if (operand.kind != ptx::Operand::Kind::symbol) return std::nullopt;
    const std::optional<Program::VariableRef> found = program().find_variable(operand.name, module_);
    return found ? std::optional(found->variable->space) : std::nullopt;
}

}  // namespace warpchalk
