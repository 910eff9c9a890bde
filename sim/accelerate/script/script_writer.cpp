#include "sim/accelerate/script/script_writer.hpp"

#include <algorithm>
#include <optional>

#include "sim/accelerate/script/guards.hpp"
#include "sim/accelerate/script/script_draft.hpp"
#include "sim/isa/memory/transfer.hpp"
#include "sim/machine/barrier.hpp"
#include "sim/machine/frames.hpp"
#include "sim/machine/memory_access.hpp"
#include "sim/machine/warp_sync.hpp"

namespace warpchalk {
namespace {

// It is one of the grid's observers for as long as it lives.
class ScriptWriter final : public FaultGuard {
public:
    explicit ScriptWriter(GridRun& grid)
        : FaultGuard(accesses | synchronisation | blocks),
          grid_(grid),
          kernel_(grid.execution().kernel()),
          others_(grid.execution().observers().begin(), grid.execution().observers().end()),
          fixed_counts_(kernel_.counted.size()),
          steps_count_(kernel_.counted.size()),
          rules_(kernel_.ops.size()) {
        follow(true);
        std::vector<Observer*> all = others_;
        all.push_back(this);
        grid.execution().set_observers(std::move(all));
    }
    ~ScriptWriter() override { grid_.execution().set_observers(std::move(others_)); }

    void on_block_start(const BlockEvent& block) override {
        if (draft_ || block.place != 0) return give_up();
        draft_.emplace(grid_.execution().launch(), grid_.state().blocks[0]);
    }

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        if (access.region.space == Space::local) return give_up();
        if (!following()) return;
        draft_->move_to(origin_of(warp));
        const Op& op = kernel_.ops[warp.pc()];
        if (const std::optional<u32> drift = known_drift(op, access)) return add_known(op, access, *drift);
        if (access.region.space != Space::shared) return;
        // Another listener could make nothing of some of a block's shared accesses without the others.
        if (std::popcount(grid_.execution().listeners_of(access.region, access.kind)) > 1) give_up();
    }

    void on_barrier_release(const WarpView& warp, u32 barrier) override {
        if (following()) draft_->add_meeting({.origin = origin_of(warp), .pc = warp.pc(), .barrier = barrier});
    }

    void on_warp_sync(const WarpView& warp, const WarpSync& sync) override {
        if (sync.lanes != sync.present || (sync.named & ~sync.lanes) != 0) return give_up();
        if (!following() || !sync.orders_memory) return;
        BlockScript::Meeting meeting{
            .origin = origin_of(warp), .pc = warp.pc(), .lanes = sync.lanes, .live = warp.live()};
        std::ranges::copy(sync.masks, meeting.masks.begin());
        draft_->add_meeting(meeting);
    }

    void on_executed(const WarpView& warp, const Executed& executed) override {
        const Op& op = kernel_.ops[warp.pc()];
        const OpInfo& info = kernel_.info[op.pc];
        draft_->move_to(origin_of(warp));
        if (!std::exchange(known_, false)) {
            draft_->add_check(op, executed.active, executed.enabled);
            if (executed.enabled != 0) add_instruction(op, info, executed.enabled);
        }
        if (info.clock || draft_->is_too_long()) give_up();
    }

    // `before` are the grid's counts as the block started.
    std::unique_ptr<BlockScript> finish(const std::vector<Counts>& before) {
        std::unique_ptr<BlockScript> script = draft_->finish();
        script->may_stray = script->may_stray || may_stray_;
        const std::vector<Counts>& after = grid_.execution().counts();
        for (u32 counter = 0; counter < after.size(); ++counter) {
            Counts& fixed = fixed_counts_[counter];
            fixed.branches = after[counter].branches - before[counter].branches;
            fixed.divergent_branches = after[counter].divergent_branches - before[counter].divergent_branches;
            if (fixed != Counts{}) script->fixed_counts.emplace_back(counter, fixed);
            if (steps_count_[counter]) script->counters.push_back(counter);
        }
        return script;
    }

private:
    void give_up() override { follow(false); }

    static BlockScript::Origin origin_of(const WarpView& warp) {
        const StepName step = warp.step();
        return {step.warp, static_cast<u32>(step.instruction)};
    }

    // Empty unless every block that is within the limits of the drift makes this access, but for that drift.
    std::optional<u32> known_drift(const Op& op, const WarpAccess& access) {
        constexpr u64 widest_known_span = 1 << 20;
        const std::string_view opcode = kernel_.info[op.pc].instruction->opcode;
        if ((opcode != "ld" && opcode != "st") || access.semantics.ordering != Ordering::weak ||
            access.region.space == Space::param || access.span > widest_known_span ||
            !std::has_single_bit(access.width))
            return std::nullopt;
        Warp& warp = grid_.execution().warp();
        const LaneMask enabled = op.enabled_lanes(warp.registers_of(0), warp.path.lanes);
        const MemoryOperand& address = op.data_as<Transfer>().address;
        const std::optional<u32> drift =
            access.lanes == enabled ? draft_->drift_of(address.slot, enabled) : std::nullopt;
        if (!drift || *drift == 0) return drift;
        const auto keeps_alignment = [&](u64 rate) { return rate % access.width == 0; };
        const bool steady = access.region.space != Space::shared && address.mask == ~u64{0} &&
                            std::ranges::all_of(draft_->drifts().rates(*drift), keeps_alignment);
        return steady ? drift : std::nullopt;
    }

    void add_known(const Op& op, const WarpAccess& access, u32 drift) {
        const auto& transfer = op.data_as<Transfer>();
        draft_->add_check(op, grid_.execution().warp().path.lanes, access.lanes);
        const auto cells = std::span(transfer.cells.slots).first(transfer.cells.count);
        for (const SizedSlot& cell : cells)
            if (access.kind == AccessKind::store) draft_->read(cell.slot, access.lanes);
        draft_->add_known_transfer(op, access, drift);
        for (const Slot slot : kernel_.info[op.pc].writes) draft_->write(slot, access.lanes);
        if (access.region.space == Space::shared)
            add_request(fixed_counts_[transfer.counter].*traffic_of(Space::shared, access.kind), access.cost);
        known_ = true;
    }

    // What the instruction works on, which is all that it reads but its guard.
    std::span<const Slot> sources_of(const Op& op) const {
        const std::vector<Slot>& reads = kernel_.info[op.pc].reads;
        return std::span(reads).first(reads.size() - (op.unguarded != nullptr ? 1 : 0));
    }

    const DriftRule& rule_of(const Op& op) {
        std::optional<DriftRule>& rule = rules_[op.pc];
        return rule ? *rule : rule.emplace(*kernel_.info[op.pc].instruction);
    }

    void add_instruction(const Op& op, const OpInfo& info, LaneMask lanes) {
        const std::span<const Slot> sources = sources_of(op);
        const bool varies = std::ranges::any_of(sources, [&](Slot slot) { return !draft_->is_fixed(slot, lanes); });
        if (!can_be_scripted(op, info, lanes, varies)) return give_up();
        std::optional<u32> drift;
        if (info.kind != OpKind::access) drift = varies ? rule_of(op).apply(info, lanes, *draft_) : 0;
        if (drift) {
            for (const Slot slot : info.writes)
                draft_->fix(slot, lanes, *drift, grid_.execution().warp().registers.data());
            return;
        }
        may_stray_ = may_stray_ || info.kind != OpKind::compute;
        for (const Slot slot : sources) draft_->read(slot, lanes);
        draft_->add_step(op.unguarded != nullptr ? op.unguarded : op.run, op, lanes);
        for (const Slot slot : info.writes) draft_->write(slot, lanes);
        if (info.kind == OpKind::access) steps_count_[info.counter] = true;
    }

    bool can_be_scripted(const Op& op, const OpInfo& info, LaneMask lanes, bool varies) const {
        switch (info.kind) {
            case OpKind::compute:
            case OpKind::access:
            case OpKind::fence:
            case OpKind::exit:
                return true;
            case OpKind::branch:
                return !varies;
            case OpKind::barrier:
                return !varies && op.data_as<BarrierUse>().result == BarrierUse::Result::none;
            case OpKind::warp_sync:
                return draft_->is_fixed(op.data_as<Collective>().mask, lanes);
            case OpKind::call:
            case OpKind::ret:
                break;
        }
        return false;
    }

    GridRun& grid_;
    const Kernel& kernel_;
    std::vector<Observer*> others_;
    std::optional<ScriptDraft> draft_;
    std::vector<Counts> fixed_counts_;
    std::vector<bool> steps_count_;                // By counter.
    std::vector<std::optional<DriftRule>> rules_;  // By Pc.
    bool may_stray_ = false;
    bool known_ = false;  // The instruction being executed already has its step.
};

}  // namespace

std::unique_ptr<BlockScript> write_script(GridRun& grid) {
    constexpr u64 slice = 1024;
    const u64 began = grid.state().executed;
    const u64 evidence = evidence_in(grid.execution());
    const std::vector<Counts> counts = grid.execution().counts();
    ScriptWriter writer(grid);
    do {
        grid.run_residents(slice);
        if (!writer.following() || grid.status() != GridRun::Status::running ||
            grid.state().executed - began >= long_turn_instructions)
            return nullptr;
    } while (!grid.is_between_blocks());

    // A warp that waited for memory to change gave up its turn because of what it read.
    const auto kept_its_turn = [](const Warp& warp) { return warp.patience.yield_at == long_turn_instructions; };
    if (evidence_in(grid.execution()) != evidence || !std::ranges::all_of(grid.state().blocks[0].warps, kept_its_turn))
        return nullptr;
    std::unique_ptr<BlockScript> script = writer.finish(counts);
    script->instructions = grid.state().executed - began;
    return script;
}

}  // namespace warpchalk
