#include "sim/accelerate/trace/trace_recorder.hpp"

#include <algorithm>
#include <optional>

#include "sim/accelerate/trace/trace_builder.hpp"
#include "sim/analysis/common/guards.hpp"
#include "sim/assembled/counting/loop_counts.hpp"
#include "sim/assembled/counting/shared_trips.hpp"
#include "sim/isa/memory/transfer.hpp"
#include "sim/machine/barrier.hpp"
#include "sim/machine/frames.hpp"
#include "sim/machine/memory_access.hpp"
#include "sim/machine/warp_sync.hpp"

namespace warpchalk {
namespace {

// It is one of the grid's observers for as long as it lives.
class TraceRecorder final : public FaultGuard {
public:
    explicit TraceRecorder(GridRun& grid)
        : FaultGuard(accesses | synchronisation | blocks),
          grid_(grid),
          kernel_(grid.execution().kernel()),
          others_(grid.execution().observers().begin(), grid.execution().observers().end()),
          fixed_counts_(kernel_.counted.size()),
          steps_count_(kernel_.counted.size()) {
        follow(true);
        std::vector<Observer*> all = others_;
        all.push_back(this);
        grid.execution().set_observers(std::move(all));
    }
    ~TraceRecorder() override { grid_.execution().set_observers(std::move(others_)); }

    void on_block_start(const BlockEvent& block) override {
        if (builder_ || block.place != 0) return give_up();
        builder_.emplace(grid_.execution().launch(), grid_.state().blocks[0]);
    }

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        if (access.region.space == Space::local) return give_up();
        if (!following()) return;
        builder_->move_to(origin_of(warp));
        const Op& op = kernel_.ops[warp.pc()];
        if (const std::optional<u32> delta = known_delta(op, access)) return add_known(op, access, *delta);
        if (access.region.space != Space::shared) {
            const std::pair use{access.region, access.kind};
            if (std::ranges::find(other_accesses_, use) == other_accesses_.end()) other_accesses_.push_back(use);
            return;
        }
        // Another listener could make nothing of some of a block's shared accesses without the others.
        if (std::popcount(grid_.execution().listeners_of(access.region, access.kind)) > 1) give_up();
    }

    void on_barrier_release(const WarpView& warp, u32 barrier) override {
        if (following()) builder_->add_sync_point({.origin = origin_of(warp), .pc = warp.pc(), .barrier = barrier});
    }

    void on_warp_sync(const WarpView& warp, const WarpSync& sync) override {
        if (sync.lanes != sync.present || (sync.named & ~sync.lanes) != 0) return give_up();
        if (!following() || !sync.orders_memory) return;
        BlockTrace::SyncPoint sync_point{
            .origin = origin_of(warp), .pc = warp.pc(), .lanes = sync.lanes, .live = warp.live()};
        std::ranges::copy(sync.masks, sync_point.masks.begin());
        builder_->add_sync_point(sync_point);
    }

    void on_executed(const WarpView& warp, const Executed& executed) override {
        const Op& op = kernel_.ops[warp.pc()];
        const OpInfo& info = kernel_.info[op.pc];
        builder_->move_to(origin_of(warp));
        if (!std::exchange(known_, false)) {
            builder_->add_check(op, executed.active, executed.enabled);
            if (executed.enabled != 0) add_instruction(op, info, executed.enabled);
        }
        const Registers registers = grid_.execution().warp().registers_of(0);
        if (info.clock || builder_->is_too_long() || (following() && assembled::counts_accesses(op, registers)))
            give_up();
    }

    // `before` are the grid's counts as the block started.
    std::unique_ptr<BlockTrace> finish(const std::vector<Counts>& before) {
        std::unique_ptr<BlockTrace> trace = builder_->finish();
        trace->may_fail = trace->may_fail || may_fail_;
        trace->other_accesses = std::move(other_accesses_);
        const std::vector<Counts>& after = grid_.execution().counts();
        for (u32 counter = 0; counter < after.size(); ++counter) {
            Counts& fixed = fixed_counts_[counter];
            fixed.branches = after[counter].branches - before[counter].branches;
            fixed.divergent_branches = after[counter].divergent_branches - before[counter].divergent_branches;
            if (fixed != Counts{}) trace->fixed_counts.emplace_back(counter, fixed);
            if (steps_count_[counter]) trace->counters.push_back(counter);
        }
        return trace;
    }

private:
    void give_up() override { follow(false); }

    static BlockTrace::Origin origin_of(const WarpView& warp) {
        const StepName step = warp.step();
        return {step.warp, static_cast<u32>(step.instruction)};
    }

    // Empty unless every block that is within the limits of the delta makes this access, but for that delta.
    std::optional<u32> known_delta(const Op& op, const WarpAccess& access) {
        constexpr u64 widest_known_span = 1 << 20;
        if (!kernel_.info[op.pc].is_transfer() || access.semantics.ordering != Ordering::weak ||
            access.region.space == Space::param || access.span > widest_known_span ||
            !std::has_single_bit(access.width))
            return std::nullopt;
        Warp& warp = grid_.execution().warp();
        const LaneMask enabled = op.enabled_lanes(warp.registers_of(0), warp.path.lanes);
        const auto& transfer = op.data_as<Transfer>();
        // A trace works out the cost of global accesses from their own widths.
        if (access.region.space == Space::global && transfer.counted_width > transfer.width) return std::nullopt;
        const MemoryOperand& address = transfer.address;
        const std::optional<u32> delta =
            access.lanes == enabled ? builder_->delta_of(address.slot, enabled) : std::nullopt;
        if (!delta || *delta == 0) return delta;
        const auto keeps_alignment = [&](u64 stride) { return stride % access.width == 0; };
        const bool steady = access.region.space != Space::shared && address.mask == ~u64{0} &&
                            std::ranges::all_of(builder_->deltas().strides(*delta), keeps_alignment);
        return steady ? delta : std::nullopt;
    }

    void add_known(const Op& op, const WarpAccess& access, u32 delta) {
        const auto& transfer = op.data_as<Transfer>();
        builder_->add_check(op, grid_.execution().warp().path.lanes, access.lanes);
        const auto cells = std::span(transfer.cells.slots).first(transfer.cells.count);
        for (const SizedSlot& cell : cells)
            if (access.kind == AccessKind::store) builder_->read(cell.slot, access.lanes);
        builder_->add_known_transfer(op, access, delta);
        for (const Slot slot : kernel_.info[op.pc].writes) builder_->write(slot, access.lanes);
        if (access.region.space == Space::shared && assembled::is_counted_at(op, access.first))
            add_request(fixed_counts_[transfer.counter].*traffic_of(Space::shared, access.kind), access.cost);
        known_ = true;
    }

    void add_instruction(const Op& op, const OpInfo& info, LaneMask lanes) {
        const std::span<const OperandUse> sources = info.sources();
        const bool varies = std::ranges::any_of(sources, [&](Slot slot) { return !builder_->is_fixed(slot, lanes); });
        if (!can_be_traced(op, info, lanes, varies)) return give_up();
        std::optional<u32> delta;
        if (info.kind != OpKind::access) delta = varies ? delta_of_result(info, lanes, *builder_) : 0;
        if (delta) {
            for (const Slot slot : info.writes)
                builder_->fix(slot, lanes, *delta, grid_.execution().warp().registers.data());
            return;
        }
        const bool may_divide_by_zero = info.does({Operation::div, Operation::rem}) && !ptx::is_float(info.type) &&
                                        !builder_->is_fixed(info.reads[1], lanes);
        may_fail_ = may_fail_ || info.kind != OpKind::compute || may_divide_by_zero;
        for (const Slot slot : sources) builder_->read(slot, lanes);
        builder_->add_step(op.unguarded != nullptr ? op.unguarded : op.run, op, lanes);
        for (const Slot slot : info.writes) builder_->write(slot, lanes);
        if (info.kind == OpKind::access) steps_count_[info.counter] = true;
    }

    bool can_be_traced(const Op& op, const OpInfo& info, LaneMask lanes, bool varies) const {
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
                return builder_->is_fixed(op.data_as<Collective>().mask, lanes);
            case OpKind::call:
            case OpKind::ret:
                break;
        }
        return false;
    }

    GridRun& grid_;
    const Kernel& kernel_;
    std::vector<Observer*> others_;
    std::optional<TraceBuilder> builder_;
    std::vector<Counts> fixed_counts_;
    std::vector<bool> steps_count_;  // By counter.
    std::vector<std::pair<Region, AccessKind>> other_accesses_;
    bool may_fail_ = false;
    bool known_ = false;  // The instruction being executed already has its step.
};

}  // namespace

std::unique_ptr<BlockTrace> record_block_trace(GridRun& grid) {
    constexpr u64 slice = 1024;
    const u64 began = grid.state().executed;
    const u64 evidence = evidence_in(grid.execution());
    const std::vector<Counts> counts = grid.execution().counts();
    TraceRecorder recorder(grid);
    do {
        grid.run_residents(slice);
        if (!recorder.following() || grid.status() != GridRun::Status::running ||
            grid.state().executed - began >= long_turn_instructions)
            return nullptr;
    } while (!grid.is_between_blocks());

    // A warp that waited for memory to change gave up its turn because of what it read.
    const auto kept_its_turn = [](const Warp& warp) { return warp.spin.yield_at == long_turn_instructions; };
    if (evidence_in(grid.execution()) != evidence || !std::ranges::all_of(grid.state().blocks[0].warps, kept_its_turn))
        return nullptr;
    std::unique_ptr<BlockTrace> trace = recorder.finish(counts);
    trace->instructions = grid.state().executed - began;
    return trace;
}

}  // namespace warpchalk
