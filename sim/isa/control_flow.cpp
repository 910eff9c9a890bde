// PTX ISA, control flow: bra, brx.idx, call, ret, exit; and trap and nanosleep.
#include <fmt/format.h>

#include <algorithm>

#include "sim/decode/function_builder.hpp"
#include "sim/isa/call_site.hpp"
#include "sim/isa/families.hpp"
#include "sim/isa/vector/handlers.hpp"
#include "sim/machine/branch_counts.hpp"
#include "sim/ptx/names.hpp"

namespace warpchalk {
namespace {

// How a branch's Op uses its slots. Its `mode` is the target.
constexpr std::size_t branch_counter_slot = 0;
constexpr std::size_t branch_index_slot = 1;
// Of a part of a condition: where its outcomes lie in Warp::outcomes_reached, and the bit that each way sets there.
constexpr std::size_t branch_shift_slot = 2;
constexpr std::size_t branch_taken_slot = 3;
constexpr std::size_t branch_not_taken_slot = 4;
constexpr u32 uncounted_branch = ~u32{0};

[[gnu::always_inline]] inline void count_branch(const Op& op, bool diverged, Execution& execution) {
    if (op.slots[branch_counter_slot] == uncounted_branch) return;
    Counts& counts = execution.counts_of(op, op.slots[branch_counter_slot]);
    ++counts.branches;
    counts.divergent_branches += diverged ? 1 : 0;
}

// Lanes that only return go first, so that nobody waits for them; otherwise the order is the source's.
[[gnu::noinline]] void part_ways(const Op& op, LaneMask taken, Execution& execution) {
    Warp& warp = execution.warp();
    const std::vector<OpInfo>& info = execution.kernel().info;
    const Pc target = op.mode;
    warp.join_at(info[op.pc].rejoin, op.pc);
    execution.steered();
    if (!info[target].in_epilogue && op.pc + 1 != warp.path.rejoin_pc) {
        warp.park(taken, target);
        return;
    }
    warp.park(warp.path.lanes & ~taken, op.pc + 1);
    warp.path.since = target;
    execution.jump(op, target);
}

[[gnu::always_inline]] inline void take_branch(const Op& op, LaneMask active, LaneMask taken, Execution& execution) {
    Path& path = execution.warp().path;
    path.decided_at = op.pc;
    path.since = taken == active ? op.mode : op.pc + 1;
    if (taken != 0 && taken != active) {
        part_ways(op, taken, execution);
    } else if (taken != 0) {
        execution.jump(op, op.mode);
    }
}

void branch_if(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const LaneMask taken = active & op.guard_lanes(registers);
    count_branch(op, taken != 0 && taken != active, execution);
    take_branch(op, active, taken, execution);
}

template <bool begins>
void branch_within_condition(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    constexpr u64 both = 3;
    const LaneMask taken = active & op.guard_lanes(registers);
    const u32 shift = op.slots[branch_shift_slot];
    u64& reached = execution.warp().outcomes_reached;
    const u64 before = begins ? 0 : reached >> shift & both;
    const u64 after = before | (taken != 0 ? op.slots[branch_taken_slot] : 0) |
                      (taken != active ? op.slots[branch_not_taken_slot] : 0);
    reached = (reached & ~(both << shift)) | after << shift;
    Counts& counts = execution.counts_of(op, op.slots[branch_counter_slot]);
    counts.branches += begins ? 1 : 0;
    counts.divergent_branches += after == both && before != both ? 1 : 0;
    take_branch(op, active, taken, execution);
}

void branch_always(const Op& op, Registers /*registers*/, LaneMask /*active*/, Execution& execution) {
    execution.jump(op, op.mode);
}

void branch_by_index(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    const OpInfo& info = execution.kernel().info[op.pc];
    const LaneMask enabled = op.enabled_lanes(registers, active);
    std::map<Pc, LaneMask, std::greater<>> ways;
    for (const u32 lane : Lanes{active}) {
        const u32 index = registers.cells<u32>(op.slots[branch_index_slot])[lane];
        if (has_lane(enabled, lane) && index >= info.targets.size())
            execution.unsupported(op, "a branch's index is outside its table");
        ways[has_lane(enabled, lane) ? info.targets[index] : op.pc + 1] |= lane_bit(lane);
    }
    count_branch(op, ways.size() > 1, execution);
    Warp& warp = execution.warp();
    warp.path.decided_at = op.pc;
    if (ways.size() > 1) warp.join_at(info.rejoin, op.pc);
    for (const auto& [target, lanes] : ways)
        if (lanes != warp.path.lanes) warp.park(lanes, target);
    execution.steered();
    warp.path.since = ways.rbegin()->first;
    execution.jump(op, ways.rbegin()->first);
}

// A library's branches are not the user's to mend, so they are not counted.
u32 begin_branch(Decoder& decoder, std::span<const ptx::Operand> labels, bool conditional) {
    FunctionBuilder& builder = decoder.builder();
    decoder.take("uni");
    for (const ptx::Operand& label : labels) {
        if (label.kind != ptx::Operand::Kind::label) decoder.refuse("its target is not a label");
        builder.info().targets.push_back(builder.entry() + label.index);
    }
    builder.info().kind = OpKind::branch;
    return conditional && !builder.info().in_library ? builder.counter() : uncounted_branch;
}

void decode_bra(Decoder& decoder) {
    decoder.expect_operands(1);
    const bool conditional = decoder.instruction().guard.has_value();
    const u32 counter = begin_branch(decoder, {&decoder.operand(0), 1}, conditional);
    decoder.emit(conditional ? branch_if : branch_always, {counter}).mode = decoder.builder().info().targets[0];
}

void decode_brx(Decoder& decoder) {
    decoder.take("idx");
    decoder.expect_operands(2);
    if (decoder.operand(1).elements.empty()) decoder.refuse("it has no table of targets");
    const Slot index = decoder.source(decoder.operand(0), ptx::Type::u32);
    decoder.emit(branch_by_index, {begin_branch(decoder, decoder.operand(1).elements, true), index});
}

void call_directly(const Op& op, Registers /*registers*/, LaneMask active, Execution& execution) {
    narrow_path(op, active, execution);
    call_function(op, op.mode, execution);
}

// Lanes that want another function than the first lane does execute the call again, later.
void call_by_pointer(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    narrow_path(op, active, execution);
    const u64* pointers = registers.cells<u64>(op.slots[0]);
    const Address pointer = pointers[lowest_lane(active)];
    LaneMask others = 0;
    for (const u32 lane : Lanes{active})
        if (pointers[lane] != pointer) others |= lane_bit(lane);
    if (others != 0) {
        execution.warp().join_at(op.pc + 1, op.pc);
        execution.warp().park(others, op.pc);
    }
    const std::vector<KernelFunction>& functions = execution.kernel().functions;
    const std::optional<Program::FunctionRef> target = execution.kernel().program->function_at(pointer);
    const auto found = std::ranges::find(functions, target ? target->function : nullptr, &KernelFunction::source);
    if (found != functions.end() && found != functions.begin()) {
        call_function(op, static_cast<u32>(found - functions.begin()), execution);
        return;
    }
    const LaneMask lanes = active & ~others;
    Request request{.kind = AccessKind::load, .lanes = lanes};
    request.addresses.fill(pointer);
    const WarpView view = execution.view(op);
    execution.effects().illegal_address = true;
    execution.notify(Observer::faults, [&](Observer& observer) {
        observer.on_fault(view, {FaultKind::not_a_function, &request, lanes});
    });
    exit_lanes(op, lanes, execution);
}

std::size_t callee_index(const Decoder& decoder) {
    return decoder.operand(0).kind == ptx::Operand::Kind::list ? 1 : 0;
}

void decode_call(Decoder& decoder) {
    FunctionBuilder& builder = decoder.builder();
    decoder.take("uni");
    decoder.describe(Operation::call);
    const ptx::Operand& callee = decoder.operand(callee_index(decoder));
    Op* op = nullptr;
    if (callee.kind == ptx::Operand::Kind::symbol) {
        const std::optional<Program::FunctionRef> function =
            builder.program().find_function(callee.name, builder.module());
        if (!function || !function->function->has_body) {
            const InstructionSet::Decode builtin = builder.kernel_builder().isa().builtin(callee.name);
            if (builtin == nullptr)
                decoder.refuse(fmt::format("the function {} is not supported", ptx::function_name(callee.name)));
            builtin(decoder);
            return;
        }
        if (function->function->is_kernel) decoder.refuse("a kernel can be launched, but not called");
        op = &decoder.emit(call_directly);
        op->mode = builder.kernel_builder().include(*function);
    } else {
        op = &decoder.emit(call_by_pointer, {decoder.source(callee, ptx::Type::u64)});
        builder.kernel_builder().include_functions_with_addresses();
    }
    op->data = decoder.keep(decode_call_site(decoder));
    builder.info().kind = OpKind::call;
}

void exit_active(const Op& op, Registers /*registers*/, LaneMask active, Execution& execution) {
    exit_lanes(op, active, execution);
}

void return_active(const Op& op, Registers /*registers*/, LaneMask active, Execution& execution) {
    Warp& warp = execution.warp();
    if (active != warp.path.lanes) warp.park(warp.path.lanes & ~active, op.pc + 1);
    return_from_function(execution);
}

void decode_exit(Decoder& decoder) {
    decoder.describe(Operation::leave);
    decoder.desc().kind = OpKind::exit;
    decoder.emit(exit_active);
}

void decode_ret(Decoder& decoder) {
    FunctionBuilder& builder = decoder.builder();
    decoder.take("uni");
    if (builder.source().is_kernel) {
        decode_exit(decoder);
        return;
    }
    for (const ParamSlots& result : builder.frame().layout().results)
        for (u32 word = 0; word < result.words; ++word) builder.reading({builder.frame().word_of(result, word)});
    decoder.describe(Operation::leave);
    builder.info().kind = OpKind::ret;
    decoder.emit(return_active);
}

void decode_trap(Decoder& decoder) {
    decoder.desc().kind = OpKind::exit;
    decoder.emit(
        [](const Op& op, Registers, LaneMask active, Execution& execution) { abort_lanes(op, active, {}, execution); });
}

void sleep_warp(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    constexpr u32 longest_nanoseconds = 1'000'000;
    execution.warp().idle_cycles +=
        std::min(registers.cells<u32>(op.slots[0])[lowest_lane(active)], longest_nanoseconds);
}

void decode_nanosleep(Decoder& decoder) {
    decoder.take("u32");
    decoder.emit(sleep_warp, {decoder.source(decoder.operand(0), ptx::Type::u32)});
}

}  // namespace

void count_as_part(Op& branch, const ConditionPart& part) {
    constexpr u32 conditions_told_apart = 32;
    branch.run = branch.unguarded = part.begins ? branch_within_condition<true> : branch_within_condition<false>;
    branch.slots[branch_counter_slot] = part.counter;
    branch.slots[branch_shift_slot] = 2 * (part.condition % conditions_told_apart);
    branch.slots[branch_taken_slot] = part.if_taken ? 1U << *part.if_taken : 0;
    branch.slots[branch_not_taken_slot] = part.if_not_taken ? 1U << *part.if_not_taken : 0;
}

void leave_uncounted(Op& branch) {
    branch.slots[branch_counter_slot] = uncounted_branch;
}

CallSite decode_call_site(Decoder& decoder) {
    FunctionBuilder& builder = decoder.builder();
    const auto params_of = [&](const ptx::Operand& list, bool written) {
        std::vector<ParamSlots> params;
        for (const ptx::Operand& element : list.elements) {
            if (element.kind != ptx::Operand::Kind::variable || builder.space_of(element) != Space::param)
                decoder.refuse("its arguments and results must be .param variables");
            const ParamSlots slots = params.emplace_back(builder.frame().of_param(element.index));
            for (u32 word = 0; word < slots.words; ++word) {
                const OperandUse use{builder.frame().word_of(slots, word), &element};
                written ? builder.writing(use) : builder.reading(use);
            }
        }
        return params;
    };
    CallSite site{.move = vectorized::integer(Operation::move, ptx::Type::b32)};
    const std::size_t callee = callee_index(decoder);
    if (callee == 1) site.results = params_of(decoder.operand(0), true);
    if (callee + 1 < decoder.operand_count() && decoder.operand(callee + 1).kind == ptx::Operand::Kind::list)
        site.arguments = params_of(decoder.operand(callee + 1), false);
    builder.counter();
    return site;
}

void define_control_flow(InstructionSet& isa) {
    isa.add("bra", decode_bra);
    isa.add("brx", decode_brx);
    isa.add("call", decode_call);
    isa.add("ret", decode_ret);
    isa.add("exit", decode_exit);
    isa.add("trap", decode_trap);
    isa.add("brkpt", decode_trap);
    isa.add("nanosleep", decode_nanosleep);
}

}  // namespace warpchalk
