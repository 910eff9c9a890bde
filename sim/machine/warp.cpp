#include "sim/machine/warp.hpp"

#include <algorithm>

namespace warpchalk {

Pc Warp::user_pc(const Kernel& kernel, u32 frame, Pc pc) const {
    Pc at = pc;
    for (; kernel.info[at].line_id == 0; frame = frames[frame].caller) {
        if (frame == 0) return pc;
        at = frames[frame].call_pc;
    }
    return at;
}

void Warp::enter(Path& entering, u32 join) const {
    entering.join = join;
    entering.rejoin_pc = join == no_join ? no_pc : joins[join].pc;
}

// The lanes that have arrived at a join, as a path that goes on from it.
Path Warp::leave(u32 join) {
    Join& place = joins[join];
    Path leaving{
        .lanes = place.arrived, .pc = place.pc, .frame = place.frame, .decided_at = place.parted_at, .since = place.pc};
    enter(leaving, place.parent);
    place.expected &= ~place.arrived;
    place.arrived = 0;
    return leaving;
}

void Warp::join_at(Pc pc, Pc parted_at) {
    if (pc == no_pc || (pc == path.rejoin_pc && joins[path.join].frame == path.frame)) return;
    const auto unused = std::ranges::find(joins, LaneMask{0}, &Join::expected);
    const auto join = static_cast<u32>(unused - joins.begin());
    if (unused == joins.end()) joins.emplace_back();
    joins[join] = {.expected = path.lanes, .pc = pc, .parted_at = parted_at, .frame = path.frame, .parent = path.join};
    enter(path, join);
}

void Warp::park(LaneMask lanes, Pc pc) {
    path.lanes &= ~lanes;
    // Lanes that leave a loop go straight to its join.
    if (pc == path.rejoin_pc && joins[path.join].frame == path.frame) {
        joins[path.join].arrived |= lanes;
        return;
    }
    Path& other = parked.emplace_back(path);
    other.lanes = lanes;
    other.pc = pc;
    other.since = pc;
}

void Warp::skip_joins(u32 outer) {
    for (u32 join = path.join; join != outer; join = joins[join].parent) {
        Join& place = joins[join];
        place.expected &= ~path.lanes;
        if (place.expected != 0 && place.arrived == place.expected) parked.push_back(leave(join));
    }
    enter(path, outer);
}

bool Warp::unpark() {
    for (std::size_t i = parked.size(); i-- > 0;) {
        if (parked[i].wait != Wait::none) continue;
        const Path chosen = parked[i];
        parked.erase(parked.begin() + static_cast<std::ptrdiff_t>(i));
        // At the front, so that it waits longest.
        if (path.lanes != 0) parked.insert(parked.begin(), path);
        path = chosen;
        return true;
    }
    return false;
}

bool Warp::settle() {
    while (true) {
        if (path.lanes == 0 || path.wait != Wait::none) {
            if (!unpark()) return false;
        }
        if (path.pc != path.rejoin_pc || joins[path.join].frame != path.frame) return true;
        Join& place = joins[path.join];
        place.arrived |= path.lanes;
        path.lanes = 0;
        if (place.arrived == place.expected) path = leave(path.join);
    }
}

bool Warp::rotate() {
    return unpark();
}

bool Warp::break_join() {
    for (std::size_t join = joins.size(); join-- > 0;) {
        if (joins[join].arrived == 0) continue;
        parked.push_back(leave(static_cast<u32>(join)));
        return true;
    }
    return false;
}

void Warp::merge_paths() {
    const auto absorb = [](Path& into, Path& from) {
        if (into.lanes == 0 || into.wait != Wait::none || from.wait != Wait::none) return;
        if (into.pc != from.pc || into.frame != from.frame || into.join != from.join) return;
        into.lanes |= from.lanes;
        from.lanes = 0;
    };
    for (std::size_t i = 0; i < parked.size(); ++i) {
        absorb(path, parked[i]);
        for (std::size_t earlier = 0; earlier < i; ++earlier) absorb(parked[earlier], parked[i]);
    }
    std::erase_if(parked, [](const Path& other) { return other.lanes == 0; });
}

void Warp::add_to(Digest& digest) const {
    const auto add_path = [&](const Path& one) {
        digest.add(one.lanes).add(one.pc).add(one.join).add(one.frame).add(static_cast<u64>(one.wait));
    };
    digest.add(live).add(registers.view()).add(local.view());
    add_path(path);
    for (const Path& other : parked) add_path(other);
    for (const Join& join : joins) digest.add(join.expected).add(join.arrived).add(join.pc);
    for (const Frame& frame : frames) digest.add(frame.lanes).add(frame.function).add(frame.call_pc);
}

}  // namespace warpchalk
