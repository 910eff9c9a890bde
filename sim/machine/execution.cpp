#include "sim/machine/execution.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/machine/frames.hpp"
#include "sim/machine/lines.hpp"
#include "sim/machine/warp_sync.hpp"

namespace warpchalk {
namespace {

constexpr u32 repeats_that_mean_spinning = 6;
// A loop that polls nothing may still wait for another thread, so now and then a long one is treated as if it did.
constexpr u32 long_turns_that_mean_spinning = 16;

}  // namespace

Execution::Execution(const Launch& launch, GlobalMemory& memory, GridEffects& effects,
                     std::span<Observer* const> observers)
    : Whereabouts(launch),
      machine_(launch.machine()),
      ops_(launch.kernel->ops.data()),
      memory_(memory),
      effects_(effects),
      counts_(launch.kernel->counted.size()),
      patterns_(launch.kernel->access_sites) {
    set_observers({observers.begin(), observers.end()});
}

void Execution::set_observers(std::vector<Observer*> observers) {
    observers_ = std::move(observers);
    interests_ = 0;
    followers_anyway_.clear();
    for (u32 number = 0; number < observers_.size(); ++number) {
        interests_ |= observers_[number]->interests();
        for (const Pc pc : observers_[number]->followed_anyway()) {
            followers_anyway_.resize(kernel().ops.size());
            followers_anyway_[pc] |= 1U << number;
        }
    }
    find_followers();
    forget_regions();
}

inline void Execution::find_followers() {
    followers_ = 0;
    for (u32 number = 0; number < observers_.size(); ++number)
        followers_ |= static_cast<u32>(observers_[number]->following()) << number;
}

u32 Execution::listeners_of(const Region& region, AccessKind kind) const {
    u32 listeners = 0;
    for (u32 i = 0; i < observers_.size(); ++i)
        if ((observers_[i]->interests() & Observer::accesses) != 0 && observers_[i]->wants(region, kind))
            listeners |= 1U << i;
    return listeners;
}

TurnEnd Execution::run(Block& block, Warp& warp, u64& budget, bool turn_per_line) {
    block_ = &block;
    warp_ = &warp;
    turn_end_ = TurnEnd::none;
    find_followers();
    while (budget > 0 && turn_end_ == TurnEnd::none) {
        const u64 before = warp.executed;
        if (followers_ != 0 || !followers_anyway_.empty()) {
            run_stepwise(budget, turn_per_line);
        } else if (const u64 straight = turn_per_line ? run_within_line(kernel(), warp.path.pc, budget) : budget) {
            run_straight(straight);
        } else {
            run_stepwise(1, turn_per_line);
        }
        budget -= warp.executed - before;
    }
    return turn_end_;
}

// Executes the current path for as long as it only computes, accesses memory and branches as one.
void Execution::run_straight(u64 most) {
    Warp& warp = *warp_;
    Path& path = warp.path;
    frame_ = path.frame;
    const Registers registers = warp.registers_of(frame_);
    const LaneMask lanes = path.lanes;
    const LaneMask live = warp.live;
    const u64 limit = warp.executed + most;
    steered_ = false;
    do {
        const Op* op = ops_ + path.pc;
        const auto count = static_cast<u32>(std::min<u64>(op->straight, limit - warp.executed));
        end_ = op + count;
        path.pc += count;
        warp.executed += count;
        const bool whole = count == op->straight;
        do {
            (whole ? op->fused : op->run)(*op, registers, lanes, *this);
            op += whole ? op->covers : 1;
        } while (op != end_);
    } while (!steered_ && path.pc != path.rejoin_pc && warp.executed < limit);
    settle();
    if (followers_ != 0) {
        const Op& last = end_[-1];
        looped_ = false;
        finish_step(last, {.active = lanes, .enabled = last.enabled_lanes(registers, lanes), .live = live}, followers_,
                    false);
    }
}

[[gnu::always_inline]] inline void Execution::finish_step(const Op& op, Executed executed, u32 followers,
                                                          bool turn_per_line) {
    const auto leaves_line = [&] {
        const Path& next = warp_->path;
        const bool is_known = op.line_end != LineEnd::depends_on_calls && next.pc == op.pc + 1 && next.frame == frame_;
        return is_known ? op.line_end == LineEnd::yes : has_left_line(kernel(), *warp_, frame_, op.pc);
    };
    executed.ends_line = turn_end_ != TurnEnd::none || (looped_ && !kernel().info[op.pc].in_library) || leaves_line();
    if (turn_per_line && executed.ends_line && turn_end_ == TurnEnd::none) turn_end_ = TurnEnd::yielded;
    op_ = &op;
    for (const u32 number : Lanes{followers}) {
        Observer& observer = *observers_[number];
        // It may have stopped during the instruction.
        if (observer.following() || (!followers_anyway_.empty() && has_lane(followers_anyway_[op.pc], number)))
            observer.on_executed(WarpView(*this), executed);
        followers_ = (followers_ & ~(1U << number)) | static_cast<u32>(observer.following()) << number;
    }
}

// Goes on for as long as some observer may want to hear of single instructions.
void Execution::run_stepwise(u64 most, bool turn_per_line) {
    Warp& warp = *warp_;
    Path& path = warp.path;
    const u64 limit = warp.executed + most;
    const u32* const anyway = followers_anyway_.empty() ? nullptr : followers_anyway_.data();
    do {
        const Op& op = ops_[path.pc];
        frame_ = path.frame;
        const Registers registers = warp.registers_of(frame_);
        const Executed executed{
            .active = path.lanes, .enabled = op.enabled_lanes(registers, path.lanes), .live = warp.live};
        op_ = &op;
        end_ = &op + 1;
        ++path.pc;
        ++warp.executed;
        looped_ = steered_ = false;
        op.run(op, registers, executed.active, *this);
        if (steered_ || path.pc == path.rejoin_pc) settle();
        const u32 followers = followers_ | (anyway != nullptr ? anyway[op.pc] : 0);
        if (followers != 0 || turn_per_line) finish_step(op, executed, followers, turn_per_line);
    } while (turn_end_ == TurnEnd::none && warp.executed < limit && (followers_ != 0 || anyway != nullptr));
}

void Execution::settle() {
    Warp& warp = *warp_;
    // Lanes that wait for others may be waiting for some that a join holds back.
    while (!warp.settle()) {
        if (warp.break_join() || give_up_on_absent_lanes(*this)) continue;
        warp.ready = false;
        turn_end_ = TurnEnd::yielded;
        return;
    }
}

void Execution::begin_following(u32 number) {
    if (std::exchange(followers_, followers_ | 1U << number) != 0) return;
    steered_ = true;
    // An event of the last instruction may be about another path, whose place must not be disturbed.
    if (op_ == nullptr || op_->steers) return;
    const auto unexecuted = static_cast<u32>(end_ - (op_ + 1));
    warp_->path.pc -= unexecuted;
    warp_->executed -= unexecuted;
    end_ = op_ + 1;
}

void Execution::note_poll(u64 what_it_saw) {
    if (effects_.polls.wanted()) effects_.polls.note(block_->index, warp_->index, what_it_saw);
    SpinDetector& spin = warp_->spin;
    if (std::ranges::find(spin.recent_polls, what_it_saw) == spin.recent_polls.end()) {
        spin.recent_polls[spin.polls++ % spin.recent_polls.size()] = what_it_saw;
        spin.repeats = 0;
        spin.spinning = false;
    } else if (++spin.repeats >= repeats_that_mean_spinning) {
        spin.yield_at = 0;
    }
}

void Execution::preempt() {
    SpinDetector& spin = warp_->spin;
    const bool polled = spin.yield_at == 0;
    spin.yield_at = warp_->executed + long_turn_instructions;
    spin.repeats = 0;
    warp_->rotate();
    end_turn();
    if (polled || ++spin.long_turns % long_turns_that_mean_spinning == 0) turn_end_ = TurnEnd::spinning;
}

Counts& Execution::counts_in_call(const Op& op) {
    return counts_[kernel().info[user_pc(frame_, op.pc)].counter];
}

void Execution::forget_regions() {
    for (PatternCache& cache : patterns_) cache.forget_regions();
}

void Execution::unsupported(const Op& op, std::string_view what) {
    const SourceLine& where = view(op).where();
    if (where.known())
        throw Unsupported(fmt::format("{}:{}: in kernel {}: {}", where.file, where.line, kernel().name, what));
    const ptx::Instruction* instruction = kernel().info[op.pc].instruction;
    throw Unsupported(fmt::format("in kernel {}, at line {} of its PTX: {}", kernel().name,
                                  instruction != nullptr ? instruction->ptx_line : 0, what));
}

}  // namespace warpchalk
