#include "sim/analysis/sync/missed_code.hpp"

#include <algorithm>
#include <set>

#include "sim/analysis/common/source_text.hpp"

namespace warpchalk {
namespace {

// An `if` whose body ends in `return`, and has no barrier.
bool begins_with_early_return(const Excerpt& code) {
    if (code[0].text != "if") return false;
    const Excerpt rest = code.part(closing_bracket(code.tokens(), code.find("(")) + 1);
    if (rest[0].text != "{") return rest[0].text == "return";
    const Excerpt body = rest.within(0);
    return !body.mentions("__syncthreads") && body[body.size() - 2].text == "return";
}

}  // namespace

Pc pc_in_kernel(const WarpView& warp) {
    const Pc pc = warp.pc();
    return warp.kernel().info[pc].function == 0 ? pc : warp.stack().back().pc;
}

bool kernel_has(const Kernel& kernel, OpKind kind) {
    return std::ranges::find(kernel.info, kind, &OpInfo::kind) != kernel.info.end();
}

const CodePaths& MissedCode::paths() {
    if (!paths_) paths_.emplace(kernel_);
    return *paths_;
}

std::optional<Pc> MissedCode::ran_past(Pc sync_point, const ExitPath& way) {
    const auto [verdict, added] = verdicts_.try_emplace({sync_point, way});
    if (added) verdict->second = judge(sync_point, way);
    return verdict->second;
}

bool MissedCode::comes_first(Pc sync_point, Pc later) {
    const bool forward = paths().after(sync_point)[later];
    if (forward != paths().after(later)[sync_point]) return forward;
    const auto repeats_without = [&](Pc pc, Pc other) -> bool {
        return paths().after(pc, [&](Pc at) { return at == other; })[pc];
    };
    const bool avoidable = repeats_without(later, sync_point);
    if (avoidable != repeats_without(sync_point, later)) return avoidable;
    return kernel_.info[sync_point].where < kernel_.info[later].where;
}

std::vector<Pc> MissedCode::straight_code(const ExitPath& way) const {
    std::vector<Pc> code;
    for (Pc pc = way.since; pc != way.exit && pc < kernel_.info.size() && code.size() < kernel_.info.size();) {
        code.push_back(pc);
        pc = kernel_.info[pc].kind == OpKind::branch ? kernel_.info[pc].targets[0] : pc + 1;
    }
    return code;
}

bool MissedCode::does_work(Pc pc) const {
    const OpInfo& info = kernel_.info[pc];
    return !info.in_epilogue && !info.is_move() && (info.kind != OpKind::branch || info.instruction->guard);
}

// A loop in which an `if` guards the barrier, so that lanes can do all their trips while the others wait in the first.
bool MissedCode::loops_round(Pc sync_point, Pc last_branch) {
    for (Pc guard = 0; guard < kernel_.info.size(); ++guard) {
        const Pc rejoin = kernel_.info[guard].rejoin;
        if (rejoin == no_pc || rejoin == sync_point || kernel_.info[guard].function != 0) continue;
        if (!paths().after(guard, [&](Pc pc) { return pc == rejoin; })[sync_point]) continue;
        const CodeSet around =
            paths().after(guard, [&](Pc pc) { return pc == sync_point || kernel_.info[pc].kind == OpKind::barrier; });
        if (around[guard] && around[rejoin] && around[last_branch] && guard != last_branch) return true;
    }
    return false;
}

std::optional<Pc> MissedCode::judge(Pc sync_point, const ExitPath& way) {
    constexpr u32 longest_early_return = 40;  // Lines.
    const OpInfo& exit = kernel_.info[way.exit];
    if (exit.operation != Operation::leave || exit.function != 0 || way.decided_at == no_pc) return std::nullopt;
    const CodeSet after = paths().after(sync_point);
    const CodeSet before = paths().before(sync_point);
    if (after[way.decided_at] && !before[way.decided_at]) return way.decided_at;

    // The optimiser may merge the last statements of an early return with the kernel's own.
    const SourceLine& branch = kernel_.info[way.decided_at].where;
    const Excerpt code = code_leading_to(launch_, branch);
    if (code.has("__global__") && begins_with_early_return(code.lines(branch.line, branch.line + longest_early_return)))
        return std::nullopt;

    // It may also give each way through an `if` its own copy of the statements that follow.
    std::set<u32> later_lines;
    for (Pc pc = 0; pc < kernel_.info.size(); ++pc)
        if (after[pc] && !before[pc] && kernel_.info[pc].kind == OpKind::access)
            later_lines.insert(kernel_.info[pc].line_id);
    std::optional<Pc> found;
    for (const Pc pc : straight_code(way)) {
        const bool accesses = kernel_.info[pc].kind == OpKind::access;
        const bool copied = accesses && later_lines.contains(kernel_.info[pc].line_id) &&
                            kernel_.info[pc].where.line > kernel_.info[sync_point].where.line;
        if (before[pc] || !(after[pc] || copied) || !does_work(pc)) continue;
        if (accesses) return pc;
        if (!found) found = pc;
    }
    if (!found && after[way.decided_at] && loops_round(sync_point, way.decided_at)) return way.decided_at;
    return found;
}

}  // namespace warpchalk
