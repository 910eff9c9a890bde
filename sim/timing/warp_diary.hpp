// Writes down what each warp of an SM does in its first cycles.
#pragma once

#include "sim/timing/sm_job.hpp"

namespace warpchalk::timing {

class WarpDiary {
public:
    // Before one instruction. The warp waits for `cause` until it is `ready`, then for its unit, then for its turn.
    struct Wait {
        WarpState state = WarpState::result;
        u32 cause = 0;
        double ready = 0;
        double unit_free = 0;
        double until = 0;
    };

    explicit WarpDiary(const SmJob& job);

    u32 last_cycle() const { return last_cycle_; }
    // `turn` counts the SM's blocks. Gives the warp's number in the diary.
    u32 begin_warp(u64 turn, u32 warp, u32 scheduler, double start);
    void wait(u32 warp, u32 instruction, const Wait& wait);
    void issue(u32 warp, u32 instruction, double time, bool is_last);
    SchedulerSample finish();

private:
    // From where the warp's stretches end.
    void extend(u32 warp, u32 end, WarpState state, u32 instruction, std::optional<u32> cause = {});

    const SmJob& job_;
    u32 last_cycle_;
    SchedulerSample sample_;
    std::vector<u32> written_until_;  // By warp.
};

}  // namespace warpchalk::timing
