#include "sim/analysis/progress/loop_watch.hpp"

#include <algorithm>

namespace warpchalk {

LoopWatch::LoopWatch(const Kernel& kernel, const CodePaths& paths, const Loop& loop)
    : kernel_(kernel), paths_(paths), loop_(loop), function_(kernel.info[loop.head].function) {
    for (const SlotSize& size : kernel.functions[function_].frame.slots) cell_bytes_[size.slot] = size.cell_bytes;
    slice_.emplace(kernel_, paths_, loop_, hints_);
}

SliceHints LoopWatch::hints_learnt() const {
    SliceHints hints = hints_;
    hints.met_equalities.insert(met_equalities_.begin(), met_equalities_.end());
    for (const auto& [store, array] : arrays_written_)
        if (arrays_read_.contains(array)) hints.feeding_stores.insert(store);
    return hints;
}

void LoopWatch::begin_epoch() {
    if (SliceHints hints = hints_learnt(); hints != hints_) {
        hints_ = std::move(hints);
        slice_.emplace(kernel_, paths_, loop_, hints_);
    }
    low_bits_ = std::exchange(distinguishing_bits_, 0) | slice_->kept_low_bits();
    trips_.clear();
    words_read_.clear();
}

std::optional<Pc> LoopWatch::place_of(const WarpView& warp) const {
    if (loop_.body[warp.pc()]) return warp.pc();
    if (kernel_.info[warp.pc()].function == 0) return std::nullopt;
    for (const StackFrame& frame : warp.stack())
        if (loop_.body[frame.pc]) return frame.pc;
    return std::nullopt;
}

void LoopWatch::on_access(const WarpView& warp, const WarpAccess& access, std::span<const MemoryWord> words) {
    const std::optional<Pc> pc = place_of(warp);
    if (!pc || !slice_->reads_memory()) return;
    if (access.kind != AccessKind::load) arrays_written_.emplace(*pc, access.region.begin);
    // An atomic update is in the slice for its result, or because it feeds a load that is.
    if (access.kind == AccessKind::store || slice_->need_of(*pc) == ExitSlice::Need::none) return;
    arrays_read_.insert(access.region.begin);
    words_read_.insert(words.begin(), words.end());
    if (access.semantics.ordering == Ordering::weak && access.kind == AccessKind::load) return;
    polls_ = true;
    polls_global_ = polls_global_ || access.region.space == Space::global;
}

void LoopWatch::on_service(const WarpView& warp) {
    const std::optional<Pc> pc = place_of(warp);
    uses_driver_ = uses_driver_ || (pc && slice_->need_of(*pc) != ExitSlice::Need::none);
}

void LoopWatch::on_executed(const WarpView& warp, Registers registers, const Executed& executed) {
    const Pc pc = warp.pc();
    if (kernel_.info[pc].function != function_) return;
    if (slice_->compares_low_bits(pc)) note_comparison(warp, executed.enabled);
    if (pc == loop_.head) note_trip(trips_[{warp.block(), warp.warp()}], registers, executed.active);
    if (loop_.body[pc] && kernel_.info[pc].kind != OpKind::ret && kernel_.info[pc].kind != OpKind::exit) return;
    if (const auto trips = trips_.find({warp.block(), warp.warp()}); trips != trips_.end()) {
        const LaneMask gone = loop_.body[pc] ? executed.enabled : executed.active;
        trips->second.begun &= ~gone;
        trips->second.returned &= ~gone;
    }
}

void LoopWatch::note_comparison(const WarpView& warp, LaneMask lanes) {
    const StackFrame frame = warp.innermost();
    const OpInfo& info = kernel_.info[frame.pc];
    const u64 width = first_lanes(8 * ptx::size_of(info.type));
    for (const u32 lane : Lanes{lanes}) {
        const u64 differing = (warp.operand_bits(frame, *info.reads[0].operand, lane) ^
                               warp.operand_bits(frame, *info.reads[1].operand, lane)) &
                              width;
        if (differing == 0) met_equalities_.insert(frame.pc);
        if (differing != 0) distinguishing_bits_ |= differing ^ (differing - 1);
    }
}

void LoopWatch::note_trip(Trips& trips, Registers registers, LaneMask lanes) const {
    std::array<Digest, 64> states;
    for (const auto& [slot, need] : slice_->registers()) {
        const u8 bytes = cell_bytes_.at(slot);
        const u64 mask = need == ExitSlice::Need::low_bits ? low_bits_ : ~u64{0};
        for (const u32 lane : Lanes{lanes})
            states[lane].add(mask & (bytes == 0             ? registers.predicate(slot) >> lane & 1
                                     : bytes == sizeof(u64) ? registers.cells<u64>(slot)[lane]
                                                            : registers.cells<u32>(slot)[lane]));
    }
    for (const u32 lane : Lanes{lanes & ~trips.begun}) trips.first_state[lane] = states[lane].value();
    for (const u32 lane : Lanes{lanes & trips.begun})
        (trips.first_state[lane] == states[lane].value() ? trips.returned : trips.varied) |= lane_bit(lane);
    trips.begun |= lanes;
}

// Every thread goes round and round, or has waited all the while for those that do: so none will change anything.
bool LoopWatch::accounts_for_all(const Epoch& epoch, std::span<const Block> blocks) const {
    for (const Block& block : blocks) {
        for (const Warp& warp : block.warps) {
            LaneMask settled = warp.path.wait != Wait::none ? warp.path.lanes : 0;
            for (const Path& path : warp.parked) settled |= path.wait != Wait::none ? path.lanes : 0;
            if (const auto moved = epoch.moved.find({block.index, warp.index}); moved != epoch.moved.end())
                settled &= ~moved->second;
            if (const auto trips = trips_.find({block.index, warp.index}); trips != trips_.end())
                settled |= trips->second.returned & ~(slice_->reads_other_lanes() ? trips->second.varied : 0);
            if ((warp.live & ~settled) != 0) return false;
        }
    }
    return true;
}

std::optional<EndlessLoop> LoopWatch::verdict(const Epoch& epoch, std::span<const Block> blocks, bool alone) const {
    if (slice_->reads_clock() || uses_driver_ || (distinguishing_bits_ & ~low_bits_) != 0 || hints_learnt() != hints_)
        return std::nullopt;
    if (slice_->reads_memory() || slice_->reads_other_lanes()) {
        // Another block could end the wait of a plain read only by a race.
        if ((polls_global_ && !alone) || !accounts_for_all(epoch, blocks)) return std::nullopt;
        if (std::ranges::any_of(words_read_, [&](const MemoryWord& word) { return epoch.changed.contains(word); }))
            return std::nullopt;
    }
    EndlessLoop endless{.where = loop_.where, .polls = polls_};
    for (const auto& [warp, trips] : trips_)
        if (trips.returned != 0) endless.threads.add(warp.first, warp.second, trips.returned);
    return endless.threads.empty() ? std::nullopt : std::optional(std::move(endless));
}

}  // namespace warpchalk
