#include "gui/model/session/navigation.hpp"

#include <algorithm>
#include <cmath>

#include "gui/model/session/breakpoints.hpp"
#include "gui/model/session/own_steps.hpp"
#include "gui/model/session/view_stops.hpp"

namespace warpchalk::gui {
namespace {

void pause_at(Session& session, Position position) {
    session.playback.playing = false;
    move_to(session, position);
}

Span span_of_followed(const Session& session) {
    const u64 block = session.moment.chosen.block;
    return session.run->replay.span_of_blocks(session.moment.launch->index, block, block);
}

WarpChoice warp_of_followed(const Session& session) {
    const Moment& moment = session.moment;
    return WarpChoice::of(moment.launch->index, moment.chosen.block, moment.chosen.thread / moment.warp_size());
}

bool is_followed_step(const Session& session, const Step& step) {
    return (counts_as(step, session.unit) || stops_at(session, step.launch->kernel->info[step.pc])) &&
           takes_part(session.moment.chosen, step);
}

bool steps_with_followed(const Session& session) {
    return session.only_followed && session.moment.launch != nullptr;
}

std::optional<Position> next_step(Session& session) {
    Replay& replay = session.run->replay;
    const Position now = session.moment.position;
    if (now == replay.end()) return std::nullopt;
    if (!steps_with_followed(session)) {
        const u64 number = replay.number_at(session.unit, now);
        const Position next =
            number < replay.count(session.unit) ? replay.position_of(session.unit, number + 1) : replay.end();
        return stop_within(session, {now, next}, Way::forwards).value_or(next);
    }
    const Span span = span_of_followed(session);
    std::optional<Position> found;
    replay.play({std::clamp(now, span.begin, span.end), span.end}, warp_of_followed(session),
                [&](const Step& step, const WarpView&) {
                    if (is_followed_step(session, step)) found = step.position;
                    return !found;
                });
    return found;
}

std::optional<Position> previous_step(Session& session) {
    Replay& replay = session.run->replay;
    const Position now = session.moment.position;
    if (now == 0) return std::nullopt;
    if (!steps_with_followed(session)) {
        const Position previous = replay.position_of(session.unit, replay.number_at(session.unit, now - 1));
        return stop_within(session, {previous, now - 1}, Way::backwards).value_or(previous);
    }

    // A run plays only forwards, so search it backwards in stretches.
    constexpr u64 stretch = 40'000;
    const Span span = span_of_followed(session);
    std::optional<Position> found;
    for (Position end = std::min(now - 1, span.end); !found && end > span.begin;) {
        const Position begin = end - std::min(stretch, end - span.begin);
        replay.play({begin, end}, warp_of_followed(session), [&](const Step& step, const WarpView&) {
            if (is_followed_step(session, step)) found = step.position;
            return true;
        });
        end = begin;
    }
    return found;
}

void pause_at_step(Session& session, std::optional<Position> step, std::string_view which) {
    session.playback.playing = false;
    if (step) {
        move_to(session, *step);
    } else if (steps_with_followed(session)) {
        session.notice = "The followed thread has no " + std::string(which) + " step in this launch.";
    }
}

double timeline_length(const Session& session) {
    return static_cast<double>(session.run->replay.count(session.unit)) + 0.5;
}

}  // namespace

void move_to(Session& session, Position position) {
    session.moment = moment_at(*session.run, position, session.followed);
    session.pass.reset();
    session.at_finding = false;
    if (session.moment.accessed() || shows_more_than_accesses(session)) session.playback.since_step = 0;
}

void advance(Session& session, double seconds) {
    Playback& playback = session.playback;
    playback.since_step += seconds;
    if (!playback.playing || playback.since_step * playback.speed < 1) return;
    apply(session, [](Session& playing) {
        if (const OwnSteps* own = own_steps(playing)) return own->play(playing);
        const std::optional<Position> next = next_step(playing);
        const Position now = playing.moment.position;
        if (const auto hit = breakpoint_between(playing, now, next.value_or(now))) return stop_at(playing, *hit);
        if (next) move_to(playing, *next);
        playing.playback.since_step = 0;
        playing.playback.playing = next && *next < playing.run->replay.end();
    });
}

double timeline_share(const Session& session, double steps) {
    return steps / timeline_length(session);
}

double timeline_share(const Session& session) {
    const Moment& moment = session.moment;
    if (!moment.step) return 0;
    if (moment.position == session.run->replay.end()) return 1;
    const u64 number = session.run->replay.number_at(session.unit, moment.position);
    return timeline_share(session, steps_taken(number, &*moment.step, session.unit));
}

void step_forward(Session& session) {
    if (const OwnSteps* own = own_steps(session)) return own->step(session, 1);
    pause_at_step(session, next_step(session), "later");
}

void step_back(Session& session) {
    if (const OwnSteps* own = own_steps(session)) return own->step(session, -1);
    pause_at_step(session, previous_step(session), "earlier");
}

void ScrubTo::operator()(Session& session) const {
    if (const OwnSteps* own = own_steps(session)) return own->scrub(session, share);
    Replay& replay = session.run->replay;
    const auto number = static_cast<u64>(std::llround(std::clamp(share, 0.0, 1.0) * timeline_length(session)));
    const Position position =
        number > replay.count(session.unit) ? replay.end() : replay.position_of(session.unit, number);
    session.playback.playing = false;
    if (position != session.moment.position) move_to(session, position);
}

void ScrubBy::operator()(Session& session) const {
    if (const OwnSteps* own = own_steps(session)) return own->scrub_by(session, share);
    const double at_least_a_step = std::max(std::abs(share), timeline_share(session, 1));
    ScrubTo{timeline_share(session) + std::copysign(at_least_a_step, share)}(session);
}

void GoToLaunch::operator()(Session& session) const {
    const std::vector<LaunchSpan>& launches = session.run->replay.launches();
    if (index >= launches.size()) return;
    const Span steps = launches[index].steps;
    session.playback.playing = false;
    move_to(session, std::min(steps.begin + 1, steps.end));
    session.scheduler = {};
}

void GoToWarp::operator()(Session& session) const {
    const Moment& moment = session.moment;
    if (moment.launch == nullptr) return;
    const u64 progress = moment.step ? moment.step->name.instruction : 0;
    Position counted_step = 0;
    Position any_step = 0;
    Replay& replay = session.run->replay;
    replay.play(replay.span_of_blocks(moment.launch->index, warp.block, warp.block),
                WarpChoice::of(moment.launch->index, warp.block, warp.warp),
                [&](const Step& step, const WarpView& view) {
                    any_step = step.position;
                    if (!counts_as(step, session.unit)) return view.live() != 0;
                    counted_step = step.position;
                    return step.name.instruction < progress;
                });
    if (any_step == 0) {
        session.notice = "The run stopped before that warp began.";
        return;
    }
    pause_at(session, counted_step != 0 ? counted_step : any_step);
}

void GoToFinding::operator()(Session& session) const {
    const std::vector<Finding>& findings = session.run->report().findings;
    if (index >= findings.size()) return;
    const Finding& finding = findings[index];
    if (finding.thread) session.followed = finding.thread;
    const auto position = finding.step ? session.run->replay.find(*finding.step) : std::nullopt;
    pause_at(session, position.value_or(session.moment.position));
    session.finding = index;
    session.at_finding = true;
}

void go_to_next_finding(Session& session) {
    const std::size_t count = session.run->report().findings.size();
    if (count == 0) {
        session.notice = "Nothing was found in this run.";
        return;
    }
    GoToFinding{session.finding ? (*session.finding + 1) % count : 0}(session);
}

void toggle_play(Session& session) {
    Playback& playback = session.playback;
    playback.playing = !playback.playing;
    if (!playback.playing) return;
    const OwnSteps* own = own_steps(session);
    if (own != nullptr && own->now(session) == own->count(session)) own->move(session, 0);
    if (own == nullptr && !next_step(session)) move_to(session, 0);
    playback.since_step = 1 / playback.speed;
}

void ChangeSpeed::operator()(Session& session) const {
    const auto index = std::ranges::lower_bound(playback_speeds, session.playback.speed) - playback_speeds.begin();
    const auto next = std::clamp<std::ptrdiff_t>(index + by, 0, std::ssize(playback_speeds) - 1);
    session.playback.speed = playback_speeds[static_cast<std::size_t>(next)];
}

void Follow::operator()(Session& session) const {
    session.followed = thread;
    if (!thread) session.only_followed = false;
    session.moment = moment_at(*session.run, session.moment.position, thread);
    session.pass.reset();
}

void FollowNeighbour::operator()(Session& session) const {
    const Moment& moment = session.moment;
    if (moment.launch == nullptr) return;
    const u64 per_block = moment.launch->block.count();
    const u64 number = moment.chosen.block * per_block + moment.chosen.thread + static_cast<u64>(by);
    if (number / per_block >= moment.launch->grid.count()) return;
    Follow{ThreadId{number / per_block, static_cast<u32>(number % per_block)}}(session);
}

void toggle_only_followed(Session& session) {
    session.only_followed = !session.only_followed;
    if (session.only_followed) session.followed = session.moment.chosen;
}

}  // namespace warpchalk::gui
