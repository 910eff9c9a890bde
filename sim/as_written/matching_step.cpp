#include "sim/as_written/matching_step.hpp"

#include <cstdlib>

#include "sim/as_written/trial.hpp"

namespace warpchalk {
namespace {

// A thread's access, in terms that both builds share.
struct Touch {
    Space space = Space::global;
    u64 offset = 0;
    AccessKind kind = AccessKind::load;
    bool operator==(const Touch&) const = default;
};

// Watches one thread, in a trial of its block.
class ThreadWatcher : public Observer {
public:
    ThreadWatcher(u32 warp, u32 lane) : Observer(accesses), warp_(warp), lane_(lane) {}

    void watch(const Launch& launch, GlobalMemory& memory, u64 block, u64 budget) {
        Trial trial(launch, memory, {this});
        trial.turn_to(block, 1);
        trial.run(budget);
    }

    void on_access(const WarpView& warp, const WarpAccess& access) final {
        if (includes_thread(warp, access.lanes))
            on_touch(warp, {access.region.space, access.address(lane_) - access.region.begin, access.kind});
    }

protected:
    bool includes_thread(const WarpView& warp, LaneMask lanes) const {
        return warp.warp() == warp_ && has_lane(lanes, lane_);
    }
    virtual void on_touch(const WarpView& warp, const Touch& touch) = 0;

private:
    u32 warp_;
    u32 lane_;
};

struct TouchAtStep final : ThreadWatcher {
    TouchAtStep(StepName wanted, u32 lane) : ThreadWatcher(wanted.warp, lane), step(wanted) {}

    void on_touch(const WarpView& warp, const Touch& made) override {
        if (warp.step() == step) touch = made;
    }

    StepName step;
    std::optional<Touch> touch;
};

struct NearestStep final : ThreadWatcher {
    NearestStep(StepName name, u32 lane, SourceLine line, std::optional<Touch> wanted)
        : ThreadWatcher(name.warp, lane),
          where(std::move(line)),
          touch(wanted),
          best{name.launch, name.block, name.warp} {
        follow(true);
    }

    void on_touch(const WarpView& warp, const Touch& made) override {
        if (made == touch && warp.where().line == where.line) consider(warp, -1);
    }
    void on_executed(const WarpView& warp, const Executed& executed) override {
        if (includes_thread(warp, executed.active)) consider(warp, std::abs(s64{warp.where().line} - where.line));
    }
    void consider(const WarpView& warp, s64 distance) {
        if (distance >= least || warp.where().file != where.file) return;
        least = distance;
        best = warp.step();
    }

    SourceLine where;
    std::optional<Touch> touch;
    StepName best;
    s64 least = s64{1} << 32;
};

}  // namespace

StepName matching_step(const Launch& replay, const Launch& real, GlobalMemory& memory, StepName step, ThreadId thread,
                       const SourceLine& where, u64 budget) {
    const u32 lane = thread.thread % real.machine().warp_size;
    TouchAtStep as_written(step, lane);
    as_written.watch(replay, memory, step.block, budget);
    NearestStep optimised(step, lane, where, as_written.touch);
    optimised.watch(real, memory, step.block, budget);
    return optimised.best;
}

}  // namespace warpchalk
