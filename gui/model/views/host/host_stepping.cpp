#include "gui/model/views/host/host_stepping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gui/model/session/navigation.hpp"
#include "gui/model/views/host/host_story.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::gui {
namespace {

// It holds for as long as the moment and the finding are what they were.
struct HostPlace {
    u64 step = 0;
    Position position = 0;
    std::optional<std::size_t> finding;
};

template <typename Test>
std::optional<u64> first_host_step(const HostStory& story, Test test) {
    const auto found = std::ranges::find_if(story.steps, test);
    return found == story.steps.end() ? std::nullopt : std::optional(static_cast<u64>(found - story.steps.begin()) + 1);
}

std::optional<Tick> tick_of(const HostStep& step) {
    if (!step.findings.empty()) return Tick{0, Landmark::Kind::finding, step.findings.front()};
    if (step.kind == HostStep::Kind::launch) return Tick{0, Landmark::Kind::launch};
    if (step.kind != HostStep::Kind::copy) return std::nullopt;
    return Tick{0, step.to_device ? Landmark::Kind::write : Landmark::Kind::read};
}

}  // namespace

u64 host_step_count(const Session& session) {
    return host_story(*session.run).steps.size();
}

u64 host_step(const Session& session) {
    const HostStory& story = host_story(*session.run);
    const auto& place = session.feature<HostPlace>();
    const Moment& moment = session.moment;
    std::optional<u64> step;
    if (session.finding && (session.at_finding || session.finding != place.finding)) {
        step = first_host_step(
            story, [&](const HostStep& each) { return std::ranges::count(each.findings, *session.finding) != 0; });
    }
    if (!step && moment.position != place.position && moment.step) {
        step = first_host_step(
            story, [&](const HostStep& each) { return moment.launch->index - each.launch < each.launches; });
    }
    return step.value_or(std::min<u64>(place.step, story.steps.size()));
}

u64 host_step_with(const Session& session, std::string_view text) {
    const std::optional<u64> found = first_host_step(host_story(*session.run), [&](const HostStep& step) {
        const SourceFile* file = find_source(session.run->report().sources, step.where.file);
        return file != nullptr && file->line(step.where.line).find(text) != std::string_view::npos;
    });
    if (!found) throw InputError(fmt::format("The host takes no step on a line that has '{}' in it.", text));
    return *found;
}

HostLine host_line(const Session& session) {
    const HostStory& story = host_story(*session.run);
    const u64 now = host_step(session);
    for (u64 number = now; number > 0; --number) {
        if (story.step(number).where.known()) return {story.step(number).where, number == now};
    }
    const std::optional<u64> first = first_host_step(story, [](const HostStep& step) { return step.where.known(); });
    return {first ? story.step(*first).where : SourceLine{}};
}

TimelineModel host_timeline(const Session& session) {
    constexpr u64 most_host_ticks = 250;
    const HostStory& story = host_story(*session.run);
    const u64 count = story.steps.size();
    const u64 now = host_step(session);
    const auto share = [&](u64 number) {
        return static_cast<double>(number) / static_cast<double>(std::max<u64>(count, 1));
    };
    const auto label = [&](u64 number) {
        return fmt::format("host step {} of {}", with_commas(number), with_commas(count));
    };
    TimelineModel model;
    model.share = share(now);
    model.label = now == 0 ? "start · " + counted(count, "host step") : label(now);
    model.widest_label = "  " + label(count);
    model.unit = session.unit;
    if (session.withholding()) return model;
    for (u64 number = 1; number <= count && model.ticks.size() < most_host_ticks; ++number) {
        std::optional<Tick> tick = tick_of(story.step(number));
        if (!tick || (count > most_host_ticks && tick->kind != Landmark::Kind::finding)) continue;
        tick->share = share(number);
        model.ticks.push_back(*tick);
    }
    return model;
}

void move_to_host_step(Session& session, s64 number) {
    const auto step = static_cast<u64>(std::clamp<s64>(number, 0, static_cast<s64>(host_step_count(session))));
    session.feature<HostPlace>() = {step, session.moment.position, session.finding};
    session.at_finding = false;
    session.playback.since_step = 0;
}

void open_host_step(Session& session, const Setup& setup) {
    session.feature<HostPlace>() = {};
    if (!steps_host(session) || setup.step == Setup::measured_step) return;
    const u64 count = host_step_count(session);
    const auto call = setup.show.find("call");
    const u64 number = setup.step != 0 || call == setup.show.end() ? setup.step_number(count)
                       : call->second == "end"                     ? count
                                                                   : host_step_with(session, call->second);
    move_to(session, 0);
    move_to_host_step(session, static_cast<s64>(number));
}

void step_host(Session& session, s64 by) {
    session.playback.playing = false;
    move_to_host_step(session, static_cast<s64>(host_step(session)) + by);
}

void scrub_host(Session& session, double share) {
    const s64 by = std::llround(std::clamp(share, 0.0, 1.0) * static_cast<double>(host_step_count(session))) -
                   static_cast<s64>(host_step(session));
    session.playback.playing = false;
    if (by != 0) step_host(session, by);
}

void scrub_host_by(Session& session, double share) {
    const double steps = std::max(1.0, std::abs(share) * static_cast<double>(host_step_count(session)));
    step_host(session, std::llround(std::copysign(steps, share)));
}

void play_host_step(Session& session) {
    step_host(session, 1);
    session.playback.playing = host_step(session) < host_step_count(session);
}

void EnterLaunch::operator()(Session& session) const {
    const HostStory& story = host_story(*session.run);
    u64 number = std::max<u64>(host_step(session), 1);
    while (number <= story.steps.size() && story.step(number).launches == 0) ++number;
    if (number > story.steps.size()) {
        session.notice = "No kernel runs from here on.";
        return;
    }
    Replay& replay = session.run->replay;
    const Span steps = replay.launches()[story.step(number).launch].steps;
    const Position first = replay.position_of(session.unit, replay.number_at(session.unit, steps.begin) + 1);
    session.view = "threads";
    session.playback.playing = false;
    move_to(session, first > steps.begin && first <= steps.end ? first : std::min(steps.begin + 1, steps.end));
    move_to_host_step(session, static_cast<s64>(number));
}

}  // namespace warpchalk::gui
