// The interpreter's inner loop, and all that a handler can reach beyond its registers.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/machine/access_pattern.hpp"
#include "sim/machine/block.hpp"
#include "sim/machine/global_memory.hpp"
#include "sim/machine/observer.hpp"
#include "sim/machine/polls.hpp"
#include "sim/model/report.hpp"

namespace warpchalk {

struct UpdateLog;

// A thread's cudaMemcpyAsync, or with no source its cudaMemsetAsync.
struct DeviceCopy {
    Address to = 0;
    std::optional<Address> from;
    u64 size = 0;
    u8 value = 0;
};

// A launch made by a thread. It runs once its parent grid has finished.
struct ChildLaunch {
    Launch launch;
    std::optional<DeviceCopy> copy;  // Done in place of the launch, which then has only `where` and `order`.
};

// What a grid leaves behind besides memory.
struct GridEffects {
    std::string output;
    std::vector<ChildLaunch> children;
    u32 child_launches = 0;                 // Among them.
    u32 tail_launches = 0;                  // Among those.
    std::optional<ThreadId> lone_launcher;  // While one thread has made them all.
    std::map<u64, ChildClock> handles;      // The streams and events that its threads use, and what each comes after.
    // What a real GPU would have stopped at.
    bool illegal_address = false;
    bool misaligned_address = false;
    bool assertion_failed = false;
    bool trapped = false;
    Polls polls;
};

enum class TurnEnd : u8 {
    none,  // The budget ran out first.
    yielded,
    spinning,  // It waits in a loop for memory to change.
};

class Execution : public Whereabouts {
public:
    Execution(const Launch& launch, GlobalMemory& memory, GridEffects& effects, std::span<Observer* const> observers);

    // Executes a ready warp until it gives up its turn or has used `budget`, which is reduced by what it executed.
    // How a turn is cut into budgets never changes what happens.
    TurnEnd run(Block& block, Warp& warp, u64& budget, bool turn_per_line);

    const Launch& launch() const { return launch_; }
    const Kernel& kernel() const { return *launch_.kernel; }
    const Machine& machine() const { return machine_; }
    GlobalMemory& memory() const { return memory_; }
    GridEffects& effects() const { return effects_; }
    Block& block() const { return *block_; }
    Warp& warp() const { return *warp_; }

    // Null unless some atomics are put off.
    UpdateLog* update_log() const { return update_log_; }
    void set_update_log(UpdateLog* log) { update_log_ = log; }

    // A handler calls this before it sends an event or asks where it is.
    WarpView view(const Op& op) {
        op_ = &op;
        return WarpView(*this);
    }
    // To the observers that have this interest: `notify(Observer::faults, [&](Observer& o) { o.on_fault(...); })`.
    template <class Send>
    void notify(Observer::Interest interest, const Send& send) {
        if ((interests_ & interest) == 0) return;
        for (u32 number = 0; number < observers_.size(); ++number) {
            if ((observers_[number]->interests() & interest) == 0) continue;
            send(*observers_[number]);
            apply_requests(number);
        }
    }
    // A bit for each observer that wants such accesses.
    u32 listeners_of(const Region& region, AccessKind kind) const;
    void notify_access(const Op& op, u32 listeners, const WarpAccess& access) {
        const WarpView warp = view(op);
        for (const u32 listener : Lanes{listeners}) {
            observers_[listener]->on_access(warp, access);
            apply_requests(listener);
        }
    }
    void note_service() {
        notify(Observer::faults, [](Observer& observer) { observer.on_service(); });
    }
    void note_unseen_read(Address address, u64 bytes) {
        notify(Observer::faults, [&](Observer& observer) { observer.on_unseen_read(address, bytes); });
    }
    std::span<Observer* const> observers() const { return observers_; }
    void set_observers(std::vector<Observer*> observers);
    bool observed(Observer::Interest interest) const { return (interests_ & interest) != 0; }

    // Ends the run with an error that names the instruction's source line.
    [[noreturn]] void unsupported(const Op& op, std::string_view what);

    // The warp read memory that another thread may be about to change. Reading the same again and again is spinning.
    void note_poll(u64 what_it_saw);
    // The current path has changed its lanes or its frame, waits, or has had its turn.
    void steered() { steered_ = true; }
    void end_turn() {
        steered_ = true;
        turn_end_ = TurnEnd::yielded;
    }
    void jump(const Op& op, Pc target) {
        warp_->path.pc = target;
        if (target <= op.pc) looped();
    }

    // Counts belong to the user's instruction: this one, or the call that led to it.
    Counts& counts_of(const Op& op, u32 counter) { return frame_ == 0 ? counts_[counter] : counts_in_call(op); }
    // By OpInfo::counter.
    const std::vector<Counts>& counts() const { return counts_; }
    std::vector<Counts>& counts() { return counts_; }
    PatternCache& patterns(u32 site) { return patterns_[site]; }
    // After an allocation is freed.
    void forget_regions();

    // Where it stands.
    const Op& current_op() const { return *op_; }
    u32 current_frame() const { return frame_; }
    // Lets an event be sent for a path that waits in another frame.
    void look_from(u32 frame) { frame_ = frame; }
    Pc user_pc(u32 frame, Pc pc) const { return warp_->user_pc(kernel(), frame, pc); }

protected:
    // For a loop other than `run` that calls handlers.
    bool steered_ = false;

private:
    void find_followers();
    void run_straight(u64 most);
    void run_stepwise(u64 most, bool turn_per_line);
    void finish_step(const Op& op, Executed executed, u32 followers, bool turn_per_line);
    void settle();
    void looped() {
        looped_ = true;
        if (warp_->executed >= warp_->spin.yield_at) preempt();
    }
    void preempt();
    void apply_requests(u32 number) {
        Observer& observer = *observers_[number];
        if (observer.following() && !has_lane(followers_, number)) begin_following(number);
        if (observer.take_request_for_more()) forget_regions();
    }
    void begin_following(u32 number);
    Counts& counts_in_call(const Op& op);

    const Machine& machine_;
    const Op* ops_;
    GlobalMemory& memory_;
    GridEffects& effects_;
    UpdateLog* update_log_ = nullptr;
    std::vector<Observer*> observers_;
    u32 interests_ = 0;
    std::vector<Counts> counts_;
    std::vector<PatternCache> patterns_;

    // These two have a bit for each observer. The second is by Pc, and empty if it would have none.
    u32 followers_ = 0;
    std::vector<u32> followers_anyway_;
    bool looped_ = false;
    TurnEnd turn_end_ = TurnEnd::none;
};

}  // namespace warpchalk
