#include "sim/machine/execution.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/machine/frames.hpp"
#include "sim/machine/warp_sync.hpp"

namespace warpchalk {
namespace {

constexpr u32 repeats_that_mean_spinning = 6;
// A loop that polls nothing may still wait for another thread, so now and then a long one is treated as if it did.
constexpr u32 long_turns_that_mean_spinning = 16;

// The compiler strews such jumps between statements. They go with the line that follows, and make no step of their own.
bool only_skips_ahead(const OpInfo& info, Pc pc) {
    return info.kind == OpKind::branch && !info.instruction->guard && info.targets.size() == 1 && info.targets[0] > pc;
}

Pc past_skips(const std::vector<OpInfo>& info, Pc pc) {
    while (only_skips_ahead(info[pc], pc)) pc = info[pc].targets[0];
    return pc;
}

// How many instructions from `pc` on, and at most `most`, go straight to another one of the same line.
u64 run_within_line(const Kernel& kernel, Pc pc, u64 most) {
    const std::vector<OpInfo>& info = kernel.info;
    const Pc last = pc + static_cast<Pc>(std::min<u64>(kernel.ops[pc].straight - 1U, most));
    Pc at = pc;
    while (at < last && info[at + 1].line_id == info[pc].line_id && !only_skips_ahead(info[at + 1], at + 1)) ++at;
    return at - pc;
}

}  // namespace

Execution::Execution(const Launch& launch, GlobalMemory& memory, GridEffects& effects,
                     std::span<Observer* const> observers)
    : launch_(launch),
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
    for (const Observer* observer : observers_) interests_ |= observer->interests();
    forget_regions();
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
    followed_ = std::ranges::any_of(observers_, &Observer::following);
    while (budget > 0 && turn_end_ == TurnEnd::none) {
        const u64 before = warp.executed;
        const u64 straight = followed_ ? 0 : turn_per_line ? run_within_line(kernel(), warp.path.pc, budget) : budget;
        if (straight == 0) {
            step(turn_per_line);
        } else {
            run_straight(straight);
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
    if (followed_) {
        const Op& last = end_[-1];
        looped_ = false;
        finish_step(last, {.active = lanes, .enabled = last.enabled_lanes(registers, lanes), .live = live}, false);
    }
}

void Execution::step(bool turn_per_line) {
    Warp& warp = *warp_;
    const Op& op = ops_[warp.path.pc];
    frame_ = warp.path.frame;
    const Registers registers = warp.registers_of(frame_);
    const LaneMask lanes = warp.path.lanes;
    const Executed executed{.active = lanes, .enabled = op.enabled_lanes(registers, lanes), .live = warp.live};
    end_ = &op + 1;
    ++warp.path.pc;
    ++warp.executed;
    looped_ = false;
    op.run(op, registers, lanes, *this);
    settle();
    finish_step(op, executed, turn_per_line);
}

void Execution::finish_step(const Op& op, Executed executed, bool turn_per_line) {
    const Path& next = warp_->path;
    const std::vector<OpInfo>& info = kernel().info;
    const auto leaves_line = [&] {
        return !only_skips_ahead(info[op.pc], op.pc) &&
               info[user_pc(frame_, op.pc)].line_id != info[user_pc(next.frame, past_skips(info, next.pc))].line_id;
    };
    executed.ends_line = turn_end_ != TurnEnd::none || (looped_ && !info[op.pc].in_library) || leaves_line();
    if (turn_per_line && executed.ends_line && turn_end_ == TurnEnd::none) turn_end_ = TurnEnd::yielded;
    op_ = &op;
    if (!followed_) return;
    followed_ = false;
    for (Observer* observer : observers_) {
        if (observer->following()) observer->on_executed(WarpView(*this), executed);
        followed_ = followed_ || observer->following();
    }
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

void Execution::begin_following() {
    followed_ = true;
    steered_ = true;
    // An event of the last instruction may be about another path, whose place must not be disturbed.
    if (op_ == nullptr || kernel().info[op_->pc].kind >= OpKind::branch) return;
    const auto unexecuted = static_cast<u32>(end_ - (op_ + 1));
    warp_->path.pc -= unexecuted;
    warp_->executed -= unexecuted;
    end_ = op_ + 1;
}

u64 Execution::instructions_before_current() const {
    const bool last = kernel().info[op_->pc].kind >= OpKind::branch;
    return warp_->executed - (last ? 1 : static_cast<u64>(end_ - op_));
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
