#include "sim/accelerate/trace/compiled_trace.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "sim/accelerate/trace/interleaving.hpp"

namespace warpchalk {
namespace {

// Making a run's code takes as long as calling its handlers so many times.
constexpr u64 runs_that_repay_code = 256;
constexpr std::size_t most_compiled_instructions = 1 << 14;
// A run ends where a loop goes round, so that the next is like it; but not if it would be shorter than this.
constexpr std::size_t shortest_looping_run = 32;

// The lanes of each register that a later step reads. It goes through a trace backwards.
class LiveLanes {
public:
    LiveLanes(const Kernel& kernel, std::size_t warps)
        : kernel_(kernel), slots_(kernel.functions[0].frame.bytes / sizeof(LaneMask)), lanes_(slots_ * warps) {}

    void turn_to(u32 warp) { first_ = warp * slots_; }

    void pass(const TraceStep& step) {
        if (step.kind != TraceStep::Kind::instruction && step.kind != TraceStep::Kind::transfer) return;
        for (const OperandUse& read : kernel_.info[step.op->pc].reads)
            if (step.kind == TraceStep::Kind::instruction || read.role != OperandRole::address)
                read_in(read, ~LaneMask{0});
    }

    // Sets what it must keep.
    void pass(FusedRun& run) {
        // A store takes its cells from the frame.
        for (const FusedInstruction& instruction : run.instructions)
            if (is_store(instruction.operation)) read_in(instruction.slots[1], *run.lanes);
        for (FusedInstruction& instruction : run.instructions | std::views::reverse)
            if (makes_cells(instruction.operation)) instruction.kept = write_in(instruction.slots[0], *run.lanes);
        for (const FusedInstruction& instruction : run.instructions | std::views::reverse) {
            if (makes_cells(instruction.operation)) write_in(instruction.slots[0], *run.lanes);
            for (const Slot slot : instruction.sources()) read_in(slot, *run.lanes);
        }
    }

private:
    // The fixed values after the frame are never written.
    void read_in(Slot slot, LaneMask lanes) {
        if (slot / sizeof(LaneMask) < slots_) lanes_[first_ + slot / sizeof(LaneMask)] |= lanes;
    }
    // True if any of them is read later.
    bool write_in(Slot slot, LaneMask lanes) {
        LaneMask& live = lanes_[first_ + slot / sizeof(LaneMask)];
        return (std::exchange(live, live & ~lanes) & lanes) != 0;
    }

    const Kernel& kernel_;
    std::size_t slots_;
    std::vector<LaneMask> lanes_;
    std::size_t first_ = 0;
};

}  // namespace

class CompiledTrace::Planner {
public:
    Planner(CompiledTrace& compiled, const BlockTrace& trace, const Launch& launch, const Watched& watched)
        : compiled_(compiled), trace_(trace), launch_(launch), kernel_(*launch.kernel), watched_(watched) {}

    void plan() {
        for (const BlockTrace::Turn& turn : trace_.turns) divide(turn);
        number_runs();
        generate();
        interleave_warps(compiled_.stages_, trace_, kernel_, watched_);
    }

private:
    struct Uses {
        u64 count = 0;
        FusedFunction code = nullptr;
    };

    // An access moves each of its cells by an instruction of its own.
    std::vector<FusedInstruction> translate_transfer(const Op& op) const {
        const auto& pattern = op.data_as<AccessPattern>();
        const TransferCells& cells = kernel_.ops[op.pc].data_as<Transfer>().cells;
        const u32 base = op.slots[1];
        const bool loads = pattern.access.kind == AccessKind::load;
        const bool wide = cells.element_bytes == sizeof(u64);
        if ((loads ? watched_[base].first : watched_[base].second) || cells.element_bytes < sizeof(u32)) return {};
        // Its handler interleaves whole vectors, where the code would go lane by lane.
        if (!loads && cells.count > 1) return {};
        std::vector<FusedInstruction> parts;
        for (u32 i = 0; i < cells.count; ++i) {
            if (cells.slots[i].wide != wide) return {};
            FusedInstruction& part =
                parts.emplace_back(FusedInstruction{.mode = static_cast<u32>(trace_.deltas.size()) + base,
                                                    .pattern = &pattern,
                                                    .skip = i * cells.element_bytes});
            part.operation =
                loads ? (wide ? Fusable::wide_load : Fusable::load) : (wide ? Fusable::wide_store : Fusable::store);
            part.slots[loads ? 0 : 1] = cells.slots[i].slot;
        }
        return parts;
    }

    // Empty if it keeps its handler.
    std::vector<FusedInstruction> translate(const TraceStep& step) const {
        const Op& op = *step.op;
        if (step.kind == TraceStep::Kind::transfer) return translate_transfer(op);
        if (step.kind == TraceStep::Kind::check)
            return {{.operation = Fusable::check,
                     .slots = {0, op.guard_slot()},
                     .mode = op.guard == op.guard_slot() ? op.slots[0] : ~op.slots[0]}};
        for (const bool wide : {false, true})
            if (step.run == affine_move(wide))
                return {{.operation = wide ? Fusable::wide_add_term : Fusable::add_term,
                         .slots = {op.slots[0], op.slots[1]},
                         .mode = op.mode}};
        return step.kind == TraceStep::Kind::restore ? forms_.of(op, step.run)
                                                     : forms_.of(op, step.run, kernel_.info[op.pc]);
    }

    const std::vector<FusedInstruction>& instructions_of(const TraceStep& step) {
        const auto [place, is_new] = translations_.try_emplace(step.op);
        if (is_new && can_fuse(kernel_)) place->second = translate(step);
        return place->second;
    }

    void append(FusedRun& run, u32& accesses, const TraceStep& step) {
        for (const FusedInstruction& instruction : instructions_of(step))
            run.instructions.emplace_back(instruction).offset = step.kind == TraceStep::Kind::transfer ? accesses : 0;
        if (step.kind == TraceStep::Kind::transfer) ++accesses;
    }

    // A stage that is to have code is given its lanes.
    void divide(const BlockTrace::Turn& turn) {
        std::vector<Stage>& stages = compiled_.stages_;
        FusedRun run;
        u32 accesses = 0;
        Pc latest = 0;
        for (u32 number = 0; number < turn.steps; ++number) {
            const TraceStep& step = trace_.steps[turn.first_step + number];
            const std::vector<FusedInstruction>& instructions = instructions_of(step);
            const LaneMask lanes = instructions.empty() ? 0 : step.lanes;
            const bool has_pc = step.kind == TraceStep::Kind::instruction || step.kind == TraceStep::Kind::transfer;
            const bool goes_round = has_pc && step.op->pc <= std::exchange(latest, step.op->pc);
            if (number == 0 || lanes != stages.back().lanes || (lanes != 0 && !run.has_room_for(instructions[0])) ||
                (goes_round && run.instructions.size() >= shortest_looping_run)) {
                stages.push_back(
                    {.lanes = lanes, .warp = turn.warp, .first_offset = static_cast<u32>(compiled_.offsets_.size())});
                run.instructions.clear();
            }
            const std::size_t length = stages.back().steps.size();
            stages.back().steps = {&step - length, length + 1};
            append(run, accesses, step);
            if (lanes != 0 && step.kind == TraceStep::Kind::transfer) compiled_.offsets_.push_back(step.offset);
        }
    }

    void number_runs() {
        LiveLanes live(kernel_, trace_.block.warps.size());
        FusedRun run;
        for (const Stage& stage : compiled_.stages_ | std::views::reverse) {
            live.turn_to(stage.warp);
            Uses*& uses = uses_.emplace_back();
            if (stage.lanes == 0) {
                for (const TraceStep& step : stage.steps) live.pass(step);
                continue;
            }
            run.instructions.clear();
            run.lanes = stage.lanes;
            for (u32 accesses = 0; const TraceStep& step : stage.steps) append(run, accesses, step);
            live.pass(run);
            uses = &runs_[run];
            ++uses->count;
        }
        std::ranges::reverse(uses_);
    }

    void generate() {
        std::vector<const FusedRun*> chosen;
        std::size_t instructions = 0;
        for (const auto& [run, uses] : runs_) {
            if (launch_.grid.count() < runs_that_repay_code / uses.count || instructions > most_compiled_instructions)
                continue;
            chosen.push_back(&run);
            instructions += run.instructions.size();
        }
        const FusedCode code = generate_fused_code(chosen);
        compiled_.code_ = code.owner;
        for (std::size_t i = 0; i < code.entries.size(); ++i)
            runs_[*chosen[i]].code = reinterpret_cast<FusedFunction>(code.entries[i]);
        for (std::size_t i = 0; i < uses_.size(); ++i)
            if (uses_[i] != nullptr) compiled_.stages_[i].code = uses_[i]->code;
    }

    CompiledTrace& compiled_;
    const BlockTrace& trace_;
    const Launch& launch_;
    const Kernel& kernel_;
    const Watched& watched_;
    FusableForms forms_;
    std::unordered_map<const Op*, std::vector<FusedInstruction>> translations_;
    std::map<FusedRun, Uses> runs_;
    std::vector<Uses*> uses_;  // By stage.
};

CompiledTrace::CompiledTrace(const BlockTrace& trace, const Launch& launch, const Watched& watched) {
    Planner(*this, trace, launch, watched).plan();
}

bool CompiledTrace::run(TraceExecution& execution, Block& block) const {
    for (const Stage& stage : stages_) {
        Warp& warp = block.warps[stage.warp];
        const bool fits = stage.code != nullptr ? stage.code(offsets_.data() + stage.first_offset,
                                                             warp.registers.data(), stage.lanes, execution.terms) == 0
                                                : execution.run_steps(block, warp, stage.steps);
        if (!fits) return false;
    }
    return true;
}

}  // namespace warpchalk
