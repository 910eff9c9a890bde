// Finds races in shared and global memory by CUDA's ordering rules, whatever order the threads happened to run in.
// docs/races.md has the rules. Races between launches, and with the host, are for sim/analysis/order.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "sim/analysis/common/analysis.hpp"
#include "sim/analysis/common/speculation.hpp"
#include "sim/analysis/common/texel_read.hpp"
#include "sim/analysis/race/async_copies.hpp"
#include "sim/analysis/race/disguises.hpp"
#include "sim/analysis/race/race_findings.hpp"
#include "sim/analysis/race/shared_log.hpp"
#include "sim/analysis/race/unmet_log.hpp"
#include "sim/analysis/race/writable_memory.hpp"

namespace warpchalk::race {
namespace {

// All that the blocks of a launch can learn of each other.
struct GridHistory {
    Shadow shadow;
    UnmetLog unmet;  // What the shadow has yet to hear of.
    Releases releases;

    void clear() {
        shadow.clear();
        unmet.clear();
        if (!releases.empty()) releases = Releases();
    }
};

class RaceWatcher : public Observer {
public:
    RaceWatcher(const Launch& launch, const KernelFacts& facts, const GlobalMemory& memory, GridHistory& grid,
                CallPlaces& places)
        : Observer(accesses | synchronisation | blocks),
          launch_(launch),
          facts_(facts),
          memory_(memory),
          grid_(grid),
          places_(places),
          has_copies_(facts.has_copies),
          writable_(launch, facts, memory),
          checker_(facts, conflicts_),
          owners_(launch) {}

    void on_access(const WarpView& warp, const WarpAccess& access) final {
        if (access.region.space == Space::shared) {
            if (quiet_blocks_ == live_blocks_ && access.semantics.ordering == Ordering::weak) {
                if (has_copies_) check_only_copies(warp, access);
                return;
            }
        } else if (!wants(access.region, access.kind)) {
            return;
        }
        follow_access(warp, access);
    }

    void on_uncounted(const WarpView& warp, const UncountedAccess& access) final {
        if (const std::optional<WarpAccess> read = texel_read(warp, access)) on_access(warp, *read);
    }

    bool wants(const Region& region, AccessKind kind) const final {
        if (region.space != Space::global) return region.space == Space::shared;
        if (kind == AccessKind::store) return true;
        if (kind == AccessKind::atomic ? !writable_.is_only_updated(region.id) : writable_.has(region.id)) return true;
        if (region.id >= unwatched_.size()) unwatched_.resize(region.id + 1);
        unwatched_[region.id] = true;
        return false;
    }

    void on_barrier_arrival(const WarpView& warp, const BarrierArrival& arrival) override {
        if (facts_.has_quiet_barriers && !facts_.sites[warp.pc()].quiet)
            residents_[warp.place()]->will_be_quiet = false;
        if (!facts_.has_counted_barriers) return;
        const bool counted = facts_.sites[warp.pc()].counted;
        Resident& block = *residents_[warp.place()];
        if (counted) block.shared.flush();
        block.order.arrive(warp.warp(), arrival, counted);
    }

    void on_barrier_release(const WarpView& warp, u32 barrier) override {
        Resident& block = *residents_[warp.place()];
        if (!facts_.has_counted_barriers) {
            block.shared.end_interval();
            set_quiet(block, std::exchange(block.will_be_quiet, true) && facts_.has_quiet_barriers);
            return block.order.pass_barrier();
        }
        if (block.order.holds_whole_block(barrier)) {
            block.shared.end_interval();
        } else {
            block.shared.flush();
        }
        block.order.release(barrier);
    }

    void on_warp_sync(const WarpView& warp, const WarpSync& sync) override {
        if (!sync.orders_memory) return;
        Resident& block = *residents_[warp.place()];
        const LaneMask exited = ~warp.live();
        // One instruction can hold several groups of lanes, each with a mask of its own.
        for (LaneMask left = sync.lanes; left != 0;) {
            const u32 mask = sync.masks[lowest_lane(left)];
            LaneMask group = mask & (sync.present | exited);
            for (const u32 lane : Lanes{left & ~group})
                if (sync.masks[lane] == mask) group |= lane_bit(lane);
            // Of several blocks, the one whose race ran first is named.
            if (live_blocks_ > 1 || !block.order.moves_only_standing(warp.warp(), group)) block.shared.flush();
            block.order.sync_lanes(warp.warp(), group);
            left &= ~group;
        }
    }

    void on_fence(const WarpView& warp, LaneMask lanes, Scope scope) override {
        Resident& block = *residents_[warp.place()];
        block.shared.flush();
        block.order.fence(warp.warp(), lanes, scope);
    }

    void on_copy_groups(const WarpView& warp, LaneMask lanes) override {
        residents_[warp.place()]->copies.commit_or_wait(warp.warp(), lanes, launch_.kernel->info[warp.pc()].copy,
                                                        places_.at(warp, warp.pc()));
    }

    void on_block_start(const BlockEvent& block) override {
        while (residents_.size() <= block.place)
            residents_.push_back(std::make_unique<Resident>(launch_, owners_, checker_, conflicts_));
        residents_[block.place]->order.start(block.block);
        if (has_copies_) residents_[block.place]->copies.clear();
        ++live_blocks_;
    }

    void on_block_end(const BlockEvent& block) override {
        residents_[block.place]->shared.end_interval();
        set_quiet(*residents_[block.place], false);
        --live_blocks_;
    }

    void report(Findings& findings) {
        // A launch that was cut short has blocks that never ended.
        for (const auto& block : residents_) block->shared.end_interval();
        if (conflicts_.all().empty()) return;
        for (Finding& finding : race_findings(launch_, facts_, places_, memory_, conflicts_, findings))
            findings.add(std::move(finding));
    }

    // The first access that was not foreseen, to an array whose earlier accesses were therefore passed over.
    std::optional<Pc> surprise() const { return surprise_; }

protected:
    struct Resident {
        Resident(const Launch& launch, SharedOwners& owners, Checker& checker, Conflicts& conflicts)
            : order(launch), shared(launch, order, owners, checker), copies(launch, order, conflicts) {}

        BlockOrder order;
        SharedLog shared;
        AsyncCopies copies;
        bool quiet = false;         // No thread can write shared memory before the next barrier.
        bool will_be_quiet = true;  // By the barriers that its threads have arrived at so far.
    };

    void set_quiet(Resident& block, bool quiet) {
        quiet_blocks_ = quiet_blocks_ - (block.quiet ? 1 : 0) + (quiet ? 1 : 0);
        block.quiet = quiet;
    }

    // Kept out of line, so that the accesses that cannot race cost only a few tests.
    [[gnu::noinline]] void follow_access(const WarpView& warp, const WarpAccess& access) {
        Resident& block = *residents_[warp.place()];
        const Pc pc = warp.pc();
        const Event event = event_of(warp, pc, access, block.order);
        if (access.semantics.ordering != Ordering::weak && facts_.publishes) {
            synchronise(block, event, pc, access);
        } else {
            record(block, event, access);
        }
        if (has_copies_) follow_copies(block, warp, event, access);
    }

    [[gnu::noinline]] void follow_copies(Resident& block, const WarpView& warp, const Event& event,
                                         const WarpAccess& access) {
        block.copies.check(warp, event, access);
        const CopyStep& step = launch_.kernel->info[warp.pc()].copy;
        // The toolkit's own kernels are its own affair.
        if (step.action == CopyStep::Action::none || (event.role.in_library && event.role.place == CallPlaces::nowhere))
            return;
        if (event.role.is_copy) return block.copies.start(event, access, step.ending);
        block.copies.signal(event, access, step.ending);
    }

    // Where no thread writes shared memory, a copy that started earlier still may.
    [[gnu::noinline]] void check_only_copies(const WarpView& warp, const WarpAccess& access) {
        Resident& block = *residents_[warp.place()];
        follow_copies(block, warp, event_of(warp, warp.pc(), access, block.order), access);
    }

    bool is_called_by_library(const WarpView& warp) const {
        for (const StackFrame& frame : warp.stack()) {
            if (facts_.sites[frame.pc].in_library) return true;
            if (facts_.sites[frame.pc].line_id != 0) break;
        }
        return false;
    }

    Event event_of(const WarpView& warp, Pc pc, const WarpAccess& access, const BlockOrder& order) const {
        const KernelFacts::Site& site = facts_.sites[pc];
        const Pc user_pc = site.line_id != 0 ? pc : warp.user_pc();
        Role role{.place = places_.at(warp, pc),
                  .reads = access.kind != AccessKind::store,
                  .writes = access.kind != AccessKind::load,
                  .in_library = site.in_library || (site.line_id == 0 && is_called_by_library(warp)),
                  .seeds_swap = site.seeds_swap,
                  .is_copy = site.is_copy && access.kind != AccessKind::atomic};
        if (const Ordering ordering = access.semantics.ordering;
            ordering != Ordering::weak || access.kind == AccessKind::atomic) {
            role.is_volatile = ordering == Ordering::volatile_;
            role.atomic = !role.is_volatile;
            role.block_scope = role.atomic && access.semantics.scope == Scope::block;
            const bool ignored = site.result_ignored || facts_.sites[user_pc].result_ignored;
            const bool acquires = ordering == Ordering::acquire || ordering == Ordering::acquire_release;
            role.observes = role.reads && (!role.writes || !ignored || acquires);
        }
        const StepName step = warp.step();
        return {step.block,
                step.instruction,
                order.now(),
                user_pc,
                role,
                static_cast<u8>(step.warp),
                static_cast<u8>(access.width)};
    }

    void record(Resident& block, const Event& event, const WarpAccess& access) {
        if (access.region.space == Space::global) return check_global(block, event, access);
        block.shared.add(event, access);
    }

    void check_global(const Resident& block, const Event& event, const WarpAccess& access) {
        if (writable_.note(access.region.id, access.kind)) {
            want_more();
            if (!surprise_ && access.region.id < unwatched_.size() && unwatched_[access.region.id])
                surprise_ = event.pc;
        }
        if (grid_.unmet.take(event, access, block.order.standing(event.warp), block.order.has_clocks())) return;
        if (grid_.unmet.needs_flush()) check_unmet();
        Access checked{event, access.lanes, access.first, access.dense ? nullptr : access.offsets, access.values};
        checked.replaced = replaced_;
        if (access.kind == AccessKind::store && replaced_ == nullptr)
            checked.overwritten = memory_.bytes_of(access.region.id)->data() + (access.first - access.region.begin);
        checker_.check(checked, access.region, block.order, grid_.shadow);
    }

    [[gnu::noinline]] void check_unmet() {
        const auto place = static_cast<u32>(residents_.size());
        if (!spare_) spare_ = std::make_unique<Resident>(launch_, owners_, checker_, conflicts_);
        BlockOrder& order = residents_.emplace_back(std::move(spare_))->order;
        const auto check = [&](const Access& access, Standing standing) {
            order.start(access.event.block);
            order.recall(access.event.warp, standing);
            checker_.check(access, {}, order, grid_.shadow);
        };
        grid_.unmet.flush(check, [&](BlockFootprint& footprint, u64 block) { footprint.send(block, place, *this); });
        spare_ = std::move(residents_.back());
        residents_.pop_back();
    }

    // A volatile flag orders as an atomic one does, so that its own race is the only one reported.
    [[gnu::noinline]] void synchronise(Resident& block, Event event, Pc pc, const WarpAccess& access) {
        const bool spans_blocks = access.region.space == Space::global && !event.role.block_scope;
        Releases* grid = spans_blocks ? &grid_.releases : nullptr;
        const bool is_relaxed = facts_.sites[pc].never_acquires && event.role.place != CallPlaces::nowhere;
        const auto acquire = [&](u32 lane) {
            if (!is_relaxed) return block.order.acquire(event.warp, lane, access.address(lane), grid);
            block.order.read_relaxed(event.warp, lane, access.address(lane), grid, event.role.place);
        };
        block.shared.flush();
        if (event.role.observes)
            for (const u32 lane : Lanes{access.lanes}) acquire(lane);
        record(block, event, access);
        if (!event.role.writes) return;
        block.shared.flush();
        for (const u32 lane : Lanes{access.lanes}) {
            // It also reads what a lower lane has just left at its address.
            if (event.role.observes && !access.distinct) acquire(lane);
            block.order.publish(event.warp, lane, access.address(lane), access, grid);
        }
    }

    const Launch& launch_;
    const KernelFacts& facts_;
    const GlobalMemory& memory_;
    GridHistory& grid_;
    CallPlaces& places_;
    bool has_copies_;

    WritableMemory writable_;
    mutable std::vector<bool> unwatched_;  // By allocation.
    std::optional<Pc> surprise_;
    Conflicts conflicts_;
    Checker checker_;
    SharedOwners owners_;
    std::vector<std::unique_ptr<Resident>> residents_;  // By place.
    std::unique_ptr<Resident> spare_;
    u32 live_blocks_ = 0;
    u32 quiet_blocks_ = 0;
    const std::byte* replaced_ = nullptr;  // What the store being checked overwrote, if memory no longer shows it.
};

class SpeculativeRaceWatcher final : public RaceWatcher, public Speculation, public BlockJoiner, public Repeatable {
public:
    // With no `grid` and no `places`, each run of blocks is judged by itself.
    SpeculativeRaceWatcher(const Launch& launch, const KernelFacts& facts, const GlobalMemory& memory,
                           GridHistory* grid, CallPlaces* places)
        : RaceWatcher(launch, facts, memory, grid != nullptr ? *grid : own_grid_,
                      places != nullptr ? *places : own_places_),
          own_places_(*launch.kernel) {
        grid_.unmet.prepare(launch.machine().warp_size, facts.narrowest_global);
    }

    u64 evidence() const override { return conflicts_.pairs_added(); }

    bool can_defer(const WarpAccess& access) const override {
        return has_plain_order() && !writable_.is_news(access.region.id, access.kind);
    }
    void on_deferred(const WarpView& warp, const WarpAccess& access, const std::byte* replaced) override {
        replaced_ = replaced;
        on_access(warp, access);
        replaced_ = nullptr;
    }

    bool can_ever_join(BlockFootprint& footprint) const override {
        for (const BlockFootprint::Part& part : footprint.parts()) {
            if (writable_.is_news(part.region.id, part.stored_bytes != 0 ? AccessKind::store : AccessKind::load))
                return false;
        }
        return has_plain_order() && footprint.parts().size() <= 64;
    }

    bool can_join(const TracedBlock& block) override {
        checked_parts_ = 0;
        for (u32 part = 0; const BlockFootprint::Part& known : block.footprint->parts())
            checked_parts_ |= u64{wants(known.region, AccessKind::load)} << part++;
        return grid_.unmet.can_take(block, checked_parts_);
    }

    void on_whole_block(const TracedBlock& block) override { grid_.unmet.take(block, checked_parts_); }

    std::unique_ptr<Observer> fork() override {
        return std::make_unique<SpeculativeRaceWatcher>(launch_, facts_, memory_, nullptr, nullptr);
    }
    void list_touched(TouchVisitor visit) override {
        check_unmet();
        grid_.shadow.for_each_run([&](Address line, const Run& run, const Event& event) {
            visit(line + run.first_byte, run.last_byte + 1U - run.first_byte, event.role.writes);
        });
    }
    void begin_run() override { grid_.clear(); }

private:
    bool has_plain_order() const { return !facts_.has_counted_barriers && !facts_.publishes && !has_copies_; }

    u64 checked_parts_ = 0;  // Of the block that is being joined.
    GridHistory own_grid_;
    CallPlaces own_places_;
};

Unchecked unwatched_races(const Kernel& kernel, Pc pc) {
    const SourceLine& where = kernel.info[pc].where;
    return {
        fmt::format("some races in {}", kernel.name),
        fmt::format("In {}, line {} reached an array that its pointer does not belong to, as happens when an index is "
                    "the distance between two arrays. The accesses to that array before it were not checked for "
                    "races. Give that line a pointer to the array itself.",
                    kernel.name, where.line),
        where};
}

class Races final : public Analysis {
public:
    explicit Races(const GlobalMemory& memory) : memory_(memory) {}

    Observer* begin_launch(const Launch& launch) override {
        const KernelFacts& facts = facts_for(launch);
        CallPlaces& places = places_.try_emplace(launch.kernel, *launch.kernel).first->second;
        return &watcher_.emplace(launch, facts, memory_, &grid_, &places);
    }

    void end_launch(const Launch& launch, const LaunchReport& /*counts*/, Findings& findings) override {
        watcher_->report(findings);
        if (const std::optional<Pc> pc = watcher_->surprise()) {
            surprising_.insert(launch.kernel);
            findings.add_unchecked(unwatched_races(*launch.kernel, *pc));
        }
        watcher_.reset();
        grid_.clear();
    }

private:
    const KernelFacts& facts_for(const Launch& launch) {
        const KernelFacts& of_code = facts_.try_emplace({launch.kernel, false, false}, *launch.kernel).first->second;
        const bool surprises = surprising_.contains(launch.kernel);
        const bool written = surprises || are_disguised(of_code.written, of_code, launch, memory_);
        const bool plain = surprises || are_disguised(of_code.plain, of_code, launch, memory_);
        KernelFacts& facts = facts_.try_emplace({launch.kernel, written, plain}, of_code).first->second;
        facts.written.anywhere = facts.written.anywhere || written;
        facts.plain.anywhere = facts.plain.anywhere || plain;
        return facts;
    }

    const GlobalMemory& memory_;
    // By kernel, and whether its `written` and its `plain` pointers are disguised.
    std::map<std::tuple<const Kernel*, bool, bool>, KernelFacts> facts_;
    std::set<const Kernel*> surprising_;
    std::map<const Kernel*, CallPlaces> places_;
    GridHistory grid_;
    std::optional<SpeculativeRaceWatcher> watcher_;
};

}  // namespace
}  // namespace warpchalk::race

namespace warpchalk {

std::unique_ptr<Analysis> make_races(const GlobalMemory& memory) {
    return std::make_unique<race::Races>(memory);
}

}  // namespace warpchalk
