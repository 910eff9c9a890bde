#include "sim/timing/timed_instruction.hpp"

#include <algorithm>

#include "sim/machine/barrier.hpp"

namespace warpchalk::timing {
namespace {

using assembled::Pipe;
using assembled::PlacedInstruction;

// Of the shapes that SmTiming names.
constexpr double half_mma_operations = 2.0 * 16 * 8 * 16;
constexpr double tf32_mma_operations = 2.0 * 16 * 8 * 8;
constexpr double int8_mma_operations = 2.0 * 16 * 8 * 32;
constexpr double fp64_mma_operations = 2.0 * 8 * 8 * 4;

struct UnitUse {
    Unit unit = Unit::control;
    InstructionTiming timing{1, 1};
};

bool is_among(std::string_view opcode, std::initializer_list<std::string_view> opcodes) {
    return std::ranges::find(opcodes, opcode) != opcodes.end();
}

InstructionTiming tensor_timing(const PlacedInstruction& instruction, const SmTiming& sm) {
    const auto scaled = [&](InstructionTiming timing, double operations) {
        return InstructionTiming{timing.latency, timing.interval * instruction.tensor_operations / operations};
    };
    if (instruction.opcode == "DMMA") return scaled(sm.mma_fp64, fp64_mma_operations);
    if (instruction.opcode != "HMMA") return scaled(sm.mma_int8, int8_mma_operations);
    return instruction.wide ? scaled(sm.mma_tf32, tf32_mma_operations) : scaled(sm.mma_half, half_mma_operations);
}

double hit_latency(const PlacedInstruction& instruction, const MachineTiming& timing) {
    if (instruction.access && instruction.access->space != Space::shared) return timing.memory.l1_latency;
    const bool is_atomic = instruction.access && instruction.access->kind == AccessKind::atomic;
    return is_atomic ? timing.atomics.shared_latency : timing.memory.shared_latency;
}

UnitUse unit_use(const PlacedInstruction& instruction, const OpInfo* source, const MachineTiming& timing) {
    const SmTiming& sm = timing.sm;
    const std::string_view opcode = instruction.opcode;
    if (is_among(opcode, {"SHFL", "MOVM"}))
        return {Unit::memory, {sm.shuffle.latency, timing.memory.memory_issue_cycles}};
    if (opcode == "MATCH") return {Unit::system, sm.match};
    if (opcode == "REDUX") return {Unit::system, sm.reduce};
    if (opcode == "MEMBAR") {
        const bool leaves_sm = source != nullptr && source->semantics.scope == Scope::device;
        return {Unit::memory,
                {leaves_sm ? sm.fence_latency : timing.memory.l1_latency, timing.memory.memory_issue_cycles}};
    }
    switch (instruction.pipe) {
        case Pipe::alu:
            return {Unit::alu, sm.integer};
        case Pipe::fma:
            return {Unit::fp32, sm.fp32};
        case Pipe::imad:
            return {Unit::multiplier, instruction.wide ? sm.multiply_wide : sm.multiply};
        case Pipe::fp16:
            return {Unit::fp16, sm.half};
        case Pipe::fp64:
            return {Unit::fp64, sm.fp64};
        case Pipe::special:
            if (is_among(opcode, {"POPC", "FLO", "BREV"})) return {Unit::special, sm.bit_count};
            if (is_among(opcode, {"MUFU", "FCHK"})) return {Unit::special, sm.special};
            return {Unit::special, instruction.wide ? sm.convert_fp64 : sm.convert};
        case Pipe::tensor:
            return {Unit::tensor, tensor_timing(instruction, sm)};
        case Pipe::memory:
            return {Unit::memory, {hit_latency(instruction, timing), timing.memory.memory_issue_cycles}};
        case Pipe::constant:
            return {Unit::constant, {timing.memory.constant_latency, timing.memory.memory_issue_cycles}};
        case Pipe::texture:
            return {Unit::texture, {timing.memory.texture_latency, timing.memory.texture_interval * sm.schedulers}};
        case Pipe::uniform:
            return {Unit::uniform, sm.integer};
        case Pipe::system:
            if (is_among(opcode, {"S2R", "S2UR"}))
                return {Unit::constant, {sm.special_register.latency, timing.memory.memory_issue_cycles}};
            return {Unit::system, sm.vote};
        case Pipe::control:
            break;
    }
    return {};
}

// Warps that meet at a barrier for only some of the block's threads are not held up by each other here.
bool stops_whole_block(const Kernel& kernel, Pc pc) {
    return pc != no_pc && kernel.info[pc].kind == OpKind::barrier && kernel.ops[pc].data_as<BarrierUse>().waits &&
           kernel.info[pc].read_as(OperandRole::thread_count) == nullptr;
}

Role role_of(const Kernel& kernel, const PlacedInstruction& instruction) {
    if (instruction.opcode == "LDGSTS") return Role::copy;
    if (instruction.opcode == "LDGDEPBAR") return Role::commit_copies;
    if (instruction.opcode == "DEPBAR" && instruction.pc != no_pc &&
        kernel.info[instruction.pc].copy.action != CopyStep::Action::none)
        return Role::await_copies;
    if (instruction.flow == assembled::Flow::barrier && stops_whole_block(kernel, instruction.pc)) return Role::barrier;
    return instruction.access ? Role::access : Role::compute;
}

// Only the units of fixed latency must have their operands at once.
std::array<u8, 2> register_reads(const PlacedInstruction& instruction, const PlacedInstruction* before) {
    std::array<u8, 2> reads{};
    if (instruction.pipe > Pipe::fp16) return reads;
    for (u32 i = 0; i < instruction.sources.size(); ++i) {
        const u8 source = instruction.sources[i];
        const bool is_kept = before != nullptr && has_lane(before->control.reuse, i) && before->sources[i] == source;
        if (source != assembled::no_register && !is_kept) ++reads[source % reads.size()];
    }
    return reads;
}

// Code that has no line of its own goes with the nearest before it that has, or with the first.
std::vector<SourceLine> lines_by_instruction(const Kernel& kernel, const assembled::MachineKernel& code) {
    std::vector<SourceLine> lines;
    for (const PlacedInstruction& instruction : code.instructions) {
        const SourceLine* own = instruction.pc != no_pc ? &kernel.info[instruction.pc].where : nullptr;
        if (own != nullptr && own->known()) {
            const SourceLine line{own->file, own->line};
            if (!lines.empty() && !lines.back().known()) std::ranges::fill(lines, line);
            lines.push_back(line);
        } else {
            lines.push_back(lines.empty() ? SourceLine{} : lines.back());
        }
    }
    return lines;
}

}  // namespace

TimedCode time_code(const Kernel& kernel, const assembled::MachineKernel& code, const MachineTiming& timing) {
    const std::vector<SourceLine> lines = lines_by_instruction(kernel, code);
    TimedCode timed{.lines = lines};
    std::ranges::sort(timed.lines);
    timed.lines.erase(std::unique(timed.lines.begin(), timed.lines.end()), timed.lines.end());

    for (const PlacedInstruction& instruction : code.instructions) {
        const OpInfo* source = instruction.pc != no_pc ? &kernel.info[instruction.pc] : nullptr;
        const PlacedInstruction* before = timed.instructions.empty() ? nullptr : &instruction - 1;
        const bool has_register_banks = timing.sm.register_banks > 0;
        const UnitUse use = unit_use(instruction, source, timing);
        const auto line = std::ranges::lower_bound(timed.lines, lines[timed.instructions.size()]);
        const double stall = std::clamp<double>(instruction.control.stall, 1, timing.sm.longest_stall);
        timed.instructions.push_back({
            .unit = use.unit,
            .role = role_of(kernel, instruction),
            .awaits = instruction.control.awaits,
            .on_result = instruction.control.on_result.value_or(no_scoreboard),
            .on_read = instruction.control.on_read.value_or(no_scoreboard),
            .groups_left = static_cast<u8>(source != nullptr ? std::min(source->copy.groups_left, 255U) : 0),
            .is_spill = instruction.access && instruction.access->space == Space::local && !instruction.is_ptx_access,
            .converts_double = instruction.wide && instruction.opcode == "F2F",
            .reads = has_register_banks ? register_reads(instruction, nullptr) : std::array<u8, 2>{},
            .fresh_reads = has_register_banks ? register_reads(instruction, before) : std::array<u8, 2>{},
            .stall = static_cast<float>(stall),
            .interval = static_cast<float>(use.timing.interval),
            .latency = static_cast<float>(use.timing.latency),
            .line = static_cast<u32>(line - timed.lines.begin()),
            .pc = source != nullptr ? instruction.pc : 0,
            .opcode = instruction.opcode,
        });
    }
    return timed;
}

double tensor_operations_per_cycle(const SmTiming& sm) {
    return half_mma_operations / sm.mma_half.interval;
}

}  // namespace warpchalk::timing
