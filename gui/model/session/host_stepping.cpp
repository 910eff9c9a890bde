#include "gui/model/session/host_stepping.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/run/host_trace.hpp"
#include "gui/model/session/navigation.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::gui {
namespace {

template <typename Test>
std::optional<u64> first_host_step(const HostTrace& trace, Test test) {
    const auto found = std::ranges::find_if(trace.steps, test);
    return found == trace.steps.end() ? std::nullopt : std::optional(static_cast<u64>(found - trace.steps.begin()) + 1);
}

std::optional<Tick> tick_of(const HostStep& step) {
    if (!step.findings.empty()) return Tick{0, Landmark::Kind::finding, step.findings.front()};
    if (step.kind == HostStep::Kind::launch) return Tick{0, Landmark::Kind::launch};
    if (step.kind != HostStep::Kind::copy) return std::nullopt;
    return Tick{0, step.to_device ? Landmark::Kind::write : Landmark::Kind::read};
}

}  // namespace

u64 host_step_count(const Session& session) {
    return host_trace(*session.run).steps.size();
}

u64 host_step(const Session& session) {
    const HostTrace& trace = host_trace(*session.run);
    const auto& place = session.host;
    const Moment& moment = session.moment;
    std::optional<u64> step;
    if (session.finding && (session.at_finding || session.finding != place.finding)) {
        step = first_host_step(
            trace, [&](const HostStep& each) { return std::ranges::count(each.findings, *session.finding) != 0; });
    }
    if (!step && moment.position != place.position && moment.step) {
        step = first_host_step(
            trace, [&](const HostStep& each) { return moment.launch->index - each.launch < each.launches; });
    }
    return step.value_or(std::min<u64>(place.step, trace.steps.size()));
}

u64 host_step_with(const Session& session, std::string_view text) {
    const std::optional<u64> found = first_host_step(host_trace(*session.run), [&](const HostStep& step) {
        const SourceFile* file = find_source(session.run->report().sources, step.where.file);
        return file != nullptr && file->line(step.where.line).find(text) != std::string_view::npos;
    });
    if (!found) throw InputError(fmt::format("The host takes no step on a line that has '{}' in it.", text));
    return *found;
}

HostLine host_line(const Session& session) {
    const HostTrace& trace = host_trace(*session.run);
    const u64 now = host_step(session);
    for (u64 number = now; number > 0; --number) {
        if (trace.step(number).where.known()) return {trace.step(number).where, number == now};
    }
    const std::optional<u64> first = first_host_step(trace, [](const HostStep& step) { return step.where.known(); });
    return {first ? trace.step(*first).where : SourceLine{}};
}

TimelineModel host_timeline(const Session& session) {
    constexpr u64 most_host_ticks = 250;
    const HostTrace& trace = host_trace(*session.run);
    const u64 count = trace.steps.size();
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
        std::optional<Tick> tick = tick_of(trace.step(number));
        if (!tick || (count > most_host_ticks && tick->kind != Landmark::Kind::finding)) continue;
        tick->share = share(number);
        model.ticks.push_back(*tick);
    }
    return model;
}

void move_to_host_step(Session& session, s64 number) {
    const auto step = static_cast<u64>(std::clamp<s64>(number, 0, static_cast<s64>(host_step_count(session))));
    session.host = {step, session.moment.position, session.finding};
    session.at_finding = false;
    session.playback.since_step = 0;
}

void open_host_step(Session& session, const Setup& setup) {
    session.host = {};
    if (!steps_host(session) || setup.step == Setup::measured_step) return;
    const u64 count = host_step_count(session);
    const auto call = setup.show.find("call");
    const u64 number = setup.step != 0 || call == setup.show.end() ? setup.step_number(count)
                       : call->second == "end"                     ? count
                                                                   : host_step_with(session, call->second);
    move_to(session, 0);
    move_to_host_step(session, static_cast<s64>(number));
}

void enter_launch(Session& session) {
    const HostTrace& trace = host_trace(*session.run);
    u64 number = std::max<u64>(host_step(session), 1);
    while (number <= trace.steps.size() && trace.step(number).launches == 0) ++number;
    if (number > trace.steps.size()) {
        session.notice = "No kernel runs from here on.";
        return;
    }
    Replay& replay = session.run->replay;
    const Span steps = replay.launches()[trace.step(number).launch].steps;
    const Position first = replay.position_of(session.unit, replay.number_at(session.unit, steps.begin) + 1);
    session.view = "threads";
    session.playback.playing = false;
    move_to(session, first > steps.begin && first <= steps.end ? first : std::min(steps.begin + 1, steps.end));
    move_to_host_step(session, static_cast<s64>(number));
}

}  // namespace warpchalk::gui
