#include "gui/model/debugging/value_trail.hpp"

#include <algorithm>
#include <tuple>

#include "gui/model/debugging/value_highlights.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/phrases.hpp"
#include "sim/base/error.hpp"
#include "sim/inspect/variables.hpp"
#include "sim/origin/fold.hpp"

namespace warpchalk::gui {
namespace {

struct LatestQuickOrigin {
    std::pair<Position, u32> position_and_lane;
    std::shared_ptr<const Origin> origin;
};

// Stepping in the Origin view must stay quick.
const OriginLimits quick_limits{.values = 3000, .effort = 1'500'000};

// Sources come array by array; a few by address, and many in the order in which they were read.
std::shared_ptr<const Origin> in_drawing_order(Origin origin) {
    constexpr std::size_t few = 4;
    for (TracedValue& value : origin.values) {
        const bool many = value.sources.size() > few;
        std::ranges::sort(value.sources, {}, [&](const ValueLink& link) {
            const TracedValue& source = origin.values[link.value];
            const std::string_view array = source.array != nullptr ? std::string_view(source.array->name) : "";
            return std::tuple(link.as_address, source.kind, array, many ? source.used.position : 0, source.address,
                              source.used.position, source.made.thread, link.value);
        });
    }
    return std::make_shared<const Origin>(std::move(origin));
}

struct AccessOnShow {
    Position position = 0;
    ThreadId thread;
    LaneAccess lane;
    u32 width = 0;
};

// The chosen thread's latest; if it has made none, one of the step's warp.
std::optional<AccessOnShow> access_on_show(const Session& session) {
    const Moment& moment = session.moment;
    if (!moment.step) return std::nullopt;
    const bool has_access = moment.access && moment.access->space() != Space::param;
    const auto of_step = [&](const LaneAccess& lane) {
        return AccessOnShow{moment.access->step.position, moment.thread(lane.lane), lane,
                            moment.access->request().width};
    };
    if (const LaneAccess* lane = has_access ? moment.chosen_access() : nullptr) return of_step(*lane);
    const ThreadId chosen = moment.chosen;
    const Trace& trace = session.run->trace(moment.launch->index, {chosen.block, chosen.block}, moment.position);
    const std::vector<TracedAccess>& accesses = trace.of({chosen.block, chosen.thread / moment.warp_size()}).accesses;
    for (auto access = accesses.rbegin(); access != accesses.rend(); ++access) {
        const auto lane = std::ranges::find(access->lanes, chosen.thread % moment.warp_size(), &LaneAccess::lane);
        if (access->position <= moment.position && lane != access->lanes.end())
            return AccessOnShow{access->position, chosen, *lane, access->width};
    }
    return has_access ? std::optional(of_step(moment.access->lanes.front())) : std::nullopt;
}

std::shared_ptr<const Origin> origin_of_access(Replay& replay, const AccessOnShow& access, const OriginLimits& limits) {
    const LaneAccess& lane = access.lane;
    if (space_of(lane.address) != Space::local) {
        const CellQuestion cell{lane.address, access.width, access.thread.block};
        return in_drawing_order(origin_of(replay, access.position, cell, limits));
    }
    replay.seek(access.position);
    const auto bytes = std::span(replay.step()->access->values[lane.lane]).first(access.width);
    const VariableQuestion local{.name = element_text(lane, access.width),
                                 .text = inspect::value_text(*lane.array, lane.address, bytes),
                                 .thread = access.thread,
                                 .address = lane.address,
                                 .width = access.width};
    return in_drawing_order(origin_of(replay, access.position, local, limits));
}

// Gives the trail to change. It is empty, and the notice says why, if there is no value to hold.
Trail& hold_trail(Session& session) {
    Trail& trail = session.held_value.trail;
    if (!trail.empty()) return trail;
    ShownTrail shown = shown_trail(session);
    session.notice = shown.reason;
    return trail = std::move(shown.trail);
}

void show_origin_view(Session& session) {
    if (session.view != origin_view_name) session.held_value.earlier_view = session.view;
    ShowView{origin_view_name}(session);
}

void trace_further(const Session& session, TrailStop& stop) {
    if (stop.traced_anew || stop.origin->whole) return;
    if (std::ranges::none_of(ancestry(stop.value()), [](ValueRef value) { return value->cut_short; })) return;
    stop.origin = in_drawing_order(origin_of(session.run->replay, *stop.value(), patient_limits(session)));
    stop.traced_anew = true;
}

}  // namespace

OriginLimits patient_limits(const Session& session) {
    return {.on_progress = [&session] { session.target.announce("Following the value back"); }};
}

const ThreadStep& step_of_value(const TracedValue& value) {
    return value.made.position != 0 ? value.made : value.used;
}

std::vector<u32> path_of(const Trail& trail) {
    std::vector<u32> path;
    for (const TrailStop& stop : std::span(trail).subspan(1)) path.push_back(stop.index);
    return path;
}

void show_value(Session& session, Origin origin) {
    session.held_value.trail = {{0, in_drawing_order(std::move(origin))}};
    WalkTo{}(session);
    show_origin_view(session);
}

ShownTrail shown_trail(const Session& session) {
    if (!session.held_value.trail.empty()) return {session.held_value.trail, true};
    if (session.moment.launch == nullptr) return {.reason = "No kernel ran, so there is no value to follow."};
    const std::optional<AccessOnShow> access = access_on_show(session);
    if (!access) return {.reason = "Step to a read or a write, or click a cell in Threads."};
    if (access->lane.faulted) return {.reason = "This access was refused, so it has no value."};
    LatestQuickOrigin& latest = session.run->cache<LatestQuickOrigin>();
    const std::pair wanted{access->position, access->lane.lane};
    if (!latest.origin || latest.position_and_lane != wanted)
        latest = {wanted, origin_of_access(session.run->replay, *access, quick_limits)};
    return {{{0, latest.origin}}};
}

std::vector<ValueRef> ancestry(ValueRef value) {
    std::vector<ValueRef> found;
    for (const u32 index : ancestry_of(*value.origin, value.index)) found.push_back({value.origin, index});
    return found;
}

void follow_cell_at(Session& session, Position position, const CellQuestion& cell) {
    Origin origin = origin_of(session.run->replay, position, cell, patient_limits(session));
    session.held_value.trail = {{0, in_drawing_order(std::move(origin))}};
}

void FollowCell::operator()(Session& session) const {
    const Trail& trail = session.held_value.trail;
    if (trail.size() == 1 && trail.front().value()->address == address &&
        (space_of(address) != Space::shared || trail.front().value()->block == block))
        return stop_following_value(session);
    try {
        follow_cell_at(session, session.moment.position, {address, width, block});
    } catch (const InputError& mistake) {
        session.notice = mistake.what();
    }
}

void FollowVariable::operator()(Session& session) const {
    Replay& replay = session.run->replay;
    replay.seek(position);
    if (replay.step() == nullptr) return;
    const u32 lane = thread.thread % replay.step()->launch->machine().warp_size;
    const std::optional<inspect::VariableHome> home = inspect::variable_home(replay.warp(), lane, name);
    if (!home) {
        session.notice = name + " has no value here that can be followed.";
        return;
    }
    if (!home->slot && space_of(home->address) != Space::local) {
        follow_cell_at(session, position, {home->address, home->size, thread.block});
    } else {
        const VariableQuestion variable{name, home->text, thread, home->depth, home->slot, home->address, home->size};
        Origin origin = origin_of(replay, position, variable, patient_limits(session));
        session.held_value.trail = {{0, in_drawing_order(std::move(origin))}};
    }
    show_origin_view(session);
}

void show_origin(Session& session) {
    const bool held = !session.held_value.trail.empty();
    if (held && session.view == origin_view_name) return ShowView{session.held_value.earlier_view}(session);
    Trail& trail = hold_trail(session);
    if (trail.empty()) return;
    if (!held && !trail.front().origin->whole)
        trail.front().origin =
            origin_of_access(session.run->replay, access_on_show(session).value(), patient_limits(session));
    session.playback.playing = false;
    show_origin_view(session);
}

void stop_following_value(Session& session) {
    session.held_value.trail.clear();
}

void WalkTo::operator()(Session& session) const {
    Trail& trail = hold_trail(session);
    if (trail.empty()) return;
    std::size_t depth = 1;
    for (const u32 index : path) {
        if (depth == trail.size() || trail[depth].index != index) {
            trail.resize(depth);
            // The click may have been made on the picture of another value.
            if (std::ranges::count(trail.back().value()->sources, index, &ValueLink::value) == 0) return;
            trail.push_back({index, trail.back().origin});
        }
        ++depth;
    }
    trail.resize(depth);
    if (depth > 1) trace_further(session, trail.back());
    trail.back().named_line = named_line;
    if (!session.source.editing) session.source.file.clear();

    const ThreadStep& thread_step = step_of_value(*trail.back().value());
    if (thread_step.position == 0) return;
    session.playback.playing = false;
    session.followed = thread_step.thread;
    move_to(session, thread_step.position);
}

void WalkValues::operator()(Session& session) const {
    const Trail& trail = hold_trail(session);
    if (trail.empty()) return;
    std::vector<u32> path = path_of(trail);
    if (way == Way::to_source) {
        const std::vector<ValueLink>& sources = trail.back().value()->sources;
        if (sources.empty()) {
            session.notice = "Nothing earlier is known to have gone into this value.";
            return;
        }
        path.push_back(sources.front().value);
    } else if (way == Way::to_result && !path.empty()) {
        path.pop_back();
    } else if (!path.empty()) {
        const std::vector<ValueLink>& siblings = trail[trail.size() - 2].value()->sources;
        const auto place =
            static_cast<std::size_t>(std::ranges::find(siblings, path.back(), &ValueLink::value) - siblings.begin());
        path.back() = siblings[(place + (way == Way::to_next ? 1 : siblings.size() - 1)) % siblings.size()].value;
    }
    WalkTo{std::move(path)}(session);
}

}  // namespace warpchalk::gui
