#include "sim/machine/lines.hpp"

#include <algorithm>

namespace warpchalk {
namespace {

// The compiler strews such jumps between statements. They go with the line that follows, and make no step of their own.
bool only_skips_ahead(const OpInfo& info, Pc pc) {
    return info.kind == OpKind::branch && !info.instruction->guard && info.targets.size() == 1 && info.targets[0] > pc;
}

Pc past_skips(const std::vector<OpInfo>& info, Pc pc) {
    while (only_skips_ahead(info[pc], pc)) pc = info[pc].targets[0];
    return pc;
}

}  // namespace

// An instruction with no line has that of a call which led to it.
LineEnd line_end_of(const Kernel& kernel, Pc pc) {
    if (only_skips_ahead(kernel.info[pc], pc)) return LineEnd::no;
    const u32 own = kernel.info[pc].line_id;
    const u32 next = kernel.info[past_skips(kernel.info, pc + 1)].line_id;
    if (own == next) return LineEnd::no;
    return own != 0 && next != 0 ? LineEnd::yes : LineEnd::depends_on_calls;
}

bool has_left_line(const Kernel& kernel, const Warp& warp, u32 frame, Pc pc) {
    const std::vector<OpInfo>& info = kernel.info;
    const Path& next = warp.path;
    return !only_skips_ahead(info[pc], pc) &&
           info[warp.user_pc(kernel, frame, pc)].line_id !=
               info[warp.user_pc(kernel, next.frame, past_skips(info, next.pc))].line_id;
}

u64 run_within_line(const Kernel& kernel, Pc pc, u64 most) {
    const Pc last = pc + static_cast<Pc>(std::min<u64>(kernel.ops[pc].straight - 1U, most));
    Pc at = pc;
    while (at < last && kernel.ops[at].line_end == LineEnd::no) ++at;
    return at - pc;
}

}  // namespace warpchalk
