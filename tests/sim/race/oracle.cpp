#include "tests/sim/race/oracle.hpp"

#include <algorithm>

namespace warpchalk::testing {
namespace {

void raise_times(std::vector<u32>& times, const std::vector<u32>& other) {
    times.resize(std::max(times.size(), other.size()));
    u32* time = times.data();
    for (const u32 *next = other.data(), *end = next + other.size(); next != end; ++next, ++time)
        if (*next > *time) *time = *next;
}

}  // namespace

RaceOracle::RaceOracle(u32 block_count, u32 threads)
    : Observer(accesses | synchronisation), block_threads_(threads), threads_(std::size_t{block_count} * threads) {
    for (std::size_t thread = 0; thread < threads_.size(); ++thread) {
        threads_[thread].known.resize(threads_.size());
        threads_[thread].known[thread] = 1;
    }
}

u32 RaceOracle::thread_of(const WarpView& warp, u32 lane) const {
    return static_cast<u32>(warp.block()) * block_threads_ + warp.thread(lane).thread;
}

void RaceOracle::touch_byte(const Place& byte, const Touch& touch, bool observes) {
    const Moment now = touch.moments[0];
    const Times& known = threads_[now.thread].known;
    std::vector<Touch>& touches = touches_[byte];
    for (Touch& old : touches) {
        const bool one_block = old.moments[0].thread / block_threads_ == now.thread / block_threads_;
        if (old.atomic && touch.atomic && (one_block || (!old.block_scope && !touch.block_scope))) {
            if (observes && old.writes) old.moments.push_back(now);
            continue;
        }
        if (!old.writes && !touch.writes) continue;
        if (std::ranges::none_of(old.moments, [&](Moment then) { return then.time <= known[then.thread]; }))
            racing_lines_.insert({old.line, touch.line});
    }
    touches.push_back(touch);
}

// Of the atomic updates, `atom` is taken to use its result and `red` has none.
void RaceOracle::on_access(const WarpView& warp, const WarpAccess& access) {
    const bool shared = access.region.space == Space::shared;
    const Ordering ordering = access.semantics.ordering;
    const bool atomic = ordering >= Ordering::relaxed;
    const bool block_scope = atomic && access.semantics.scope == Scope::block;
    const bool observes = atomic && access.kind != AccessKind::store && !warp.kernel().info[warp.pc()].writes.empty();
    for (const u32 lane : Lanes{access.lanes}) {
        const u32 thread = thread_of(warp, lane);
        Knowledge& own = threads_[thread];
        Times& for_block = released_[{warp.block(), access.address(lane)}];
        Times unseen;
        Times& for_grid = shared || block_scope ? unseen : released_[{whole_grid, access.address(lane)}];
        if (observes) {
            const bool relaxed = warp.kernel().info[warp.pc()].says_relaxed;
            raise_times(relaxed ? own.seen_in_block : own.known, for_block);
            raise_times(relaxed ? own.seen_in_grid : own.known, for_grid);
        }
        const Touch touch{
            {{thread, own.known[thread]}}, warp.where().line, access.kind != AccessKind::load, atomic, block_scope};
        for (u32 byte = 0; byte < access.width; ++byte)
            touch_byte({shared ? warp.block() : whole_grid, access.address(lane) + byte}, touch, observes);
        if (!atomic || !touch.writes) continue;
        if (access.kind == AccessKind::store) for_block = for_grid = {};
        raise_times(for_block, ordering >= Ordering::release ? own.known : own.fenced_for_block);
        raise_times(for_grid, ordering >= Ordering::release ? own.known : own.fenced_for_grid);
        ++own.known[thread];
    }
}

void RaceOracle::Knowledge::join(const Knowledge& other) {
    for (Times Knowledge::* part : {&Knowledge::known, &Knowledge::fenced_for_block, &Knowledge::fenced_for_grid,
                                    &Knowledge::seen_in_block, &Knowledge::seen_in_grid})
        raise_times(this->*part, other.*part);
}

void RaceOracle::bring(Knowledge& into, u32 thread) {
    into.join(threads_[thread]);
    ++threads_[thread].known[thread];
}

void RaceOracle::meet(const std::vector<u32>& threads) {
    Knowledge all;
    for (const u32 thread : threads) bring(all, thread);
    for (const u32 thread : threads) {
        threads_[thread] = all;
        ++threads_[thread].known[thread];
    }
}

void RaceOracle::on_barrier_arrival(const WarpView& warp, const BarrierArrival& arrival) {
    if (arrival.barrier == 0) return;
    Gathering& gathering = barriers_[{warp.block(), arrival.barrier}];
    for (const u32 lane : Lanes{arrival.lanes}) {
        bring(gathering.brought, thread_of(warp, lane));
        if (arrival.waits) gathering.waiting.push_back(thread_of(warp, lane));
    }
}

// Barrier 0 is taken to be of the whole block, and the others to be counted.
void RaceOracle::on_barrier_release(const WarpView& warp, u32 barrier) {
    if (barrier == 0) {
        std::vector<u32> block(block_threads_);
        for (u32 thread = 0; thread < block_threads_; ++thread)
            block[thread] = static_cast<u32>(warp.block()) * block_threads_ + thread;
        return meet(block);
    }
    const Gathering gathering = barriers_.extract({warp.block(), barrier}).mapped();
    for (const u32 thread : gathering.waiting) threads_[thread].join(gathering.brought);
}

void RaceOracle::on_warp_sync(const WarpView& warp, const WarpSync& sync) {
    std::vector<u32> named;
    for (const u32 lane : Lanes{sync.masks[lowest_lane(sync.lanes)]})
        if (warp.thread(lane).thread < block_threads_) named.push_back(thread_of(warp, lane));
    meet(named);
}

void RaceOracle::on_fence(const WarpView& warp, LaneMask lanes, Scope scope) {
    for (const u32 lane : Lanes{lanes}) {
        Knowledge& own = threads_[thread_of(warp, lane)];
        raise_times(own.known, own.seen_in_block);
        if (scope == Scope::device) raise_times(own.known, own.seen_in_grid);
        own.fenced_for_block = own.known;
        if (scope == Scope::device) own.fenced_for_grid = own.known;
        ++own.known[thread_of(warp, lane)];
    }
}

}  // namespace warpchalk::testing
