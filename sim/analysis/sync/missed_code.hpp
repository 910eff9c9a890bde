// Tells a thread that returned early, which is legal, from one that went round a barrier and carried on.
//
// All that is known of a thread that has exited is its last branch and the straight code after it. That is enough
// for a barrier in the kernel itself. One in a called function is judged by the call.
#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "sim/analysis/flow/code_paths.hpp"
#include "sim/machine/observer.hpp"

namespace warpchalk {

// How some lanes came to exit.
struct ExitPath {
    Pc decided_at = no_pc;
    Pc since = 0;
    Pc exit = 0;
    auto operator<=>(const ExitPath&) const = default;
};

struct ExitedLanes {
    ExitedLanes(const WarpView& view, const Exit& exit)
        : warp(view.warp()), lanes(exit.lanes), way{exit.decided_at, exit.since, view.pc()} {}

    u32 warp;
    LaneMask lanes;
    ExitPath way;
};

// The instruction being executed or, in a called function, the kernel's own call.
Pc pc_in_kernel(const WarpView& warp);
bool kernel_has(const Kernel& kernel, OpKind kind);

class MissedCode {
public:
    explicit MissedCode(const Launch& launch) : launch_(launch), kernel_(*launch.kernel) {}

    // An instruction that the lanes ran, and that those who wait at `sync_point` come to only after it.
    std::optional<Pc> ran_past(Pc sync_point, const ExitPath& way);
    // Whether a thread can come to `later` by going round `sync_point`, rather than the other way about.
    bool comes_first(Pc sync_point, Pc later);
    bool is_in_loop(Pc sync_point) { return paths().after(sync_point)[sync_point]; }

private:
    const CodePaths& paths();
    std::optional<Pc> judge(Pc sync_point, const ExitPath& way);
    std::vector<Pc> straight_code(const ExitPath& way) const;
    bool does_work(Pc pc) const;
    bool loops_round(Pc sync_point, Pc last_branch);

    const Launch& launch_;
    const Kernel& kernel_;
    std::optional<CodePaths> paths_;
    std::map<std::pair<Pc, ExitPath>, std::optional<Pc>> verdicts_;
};

}  // namespace warpchalk
