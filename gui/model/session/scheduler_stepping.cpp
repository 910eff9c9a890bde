#include "gui/model/session/scheduler_stepping.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/timing/scheduler_sample.hpp"

namespace warpchalk::gui {
namespace {

// A class can count this many cycles in which nothing issues.
constexpr u32 longest_counted_wait = 12;

struct CachedCycles {
    std::shared_ptr<const TimedRun> run;
    std::size_t launch = 0;
    std::optional<u32> warps;
    std::shared_ptr<const SmCycles> cycles;
};

u32 most_resident(const SchedulerSample& sample) {
    u32 most = 0;
    for (const WarpLife& arriving : sample.warps) {
        if (arriving.stretches.empty()) continue;
        const auto first = std::ranges::find_if(arriving.stretches,
                                                [](const WarpStretch& one) { return one.state != WarpState::absent; });
        if (first == arriving.stretches.end()) continue;
        const auto is_there = [&](const WarpLife& warp) { return stretch_at(warp, first->first_cycle) != nullptr; };
        most = std::max(most, static_cast<u32>(std::ranges::count_if(sample.warps, is_there)));
    }
    return most;
}

std::shared_ptr<const SmCycles> shown_cycles(const Session& session, const LaunchTiming& timing) {
    if (timing.estimate == nullptr || timing.estimate->sample.cycles == 0) return nullptr;
    const std::optional<u32> warps = show_options(session.show).warps;
    CachedCycles& cached = session.run->cache<CachedCycles>();
    if (cached.run == timing.run && cached.launch == timing.index && cached.warps == warps) return cached.cycles;
    const SchedulerSample own = whole_sample(timing.estimate->sample);
    SmCycles cycles = cycles_of(warps ? sample_with_warps(own, *warps) : own);
    cycles.own_warps = most_resident(own);
    cached = {timing.run, timing.index, warps, std::make_shared<const SmCycles>(std::move(cycles))};
    return cached.cycles;
}

std::optional<u32> cycle_of_step(const SmCycles& cycles, s64 step) {
    const u64 number = Setup{.step = step}.step_number(cycles.steps.size());
    return number == 0 ? std::nullopt : std::optional(cycles.steps[static_cast<std::size_t>(number - 1)]);
}

void choose_warp(SchedulerMoment& moment, std::optional<std::size_t> clicked) {
    const std::vector<WarpLife>& warps = moment.cycles->sample.warps;
    if (clicked && *clicked < warps.size()) {
        moment.warp = &warps[*clicked];
        moment.stretch = moment.cycle ? stretch_at(*moment.warp, *moment.cycle) : nullptr;
        return;
    }
    if (!moment.cycle) return;
    u32 soonest = ~u32{0};
    for (const WarpLife& warp : warps) {
        const WarpStretch* now = stretch_at(warp, *moment.cycle);
        if (now == nullptr) continue;
        const WarpStretch* const end = warp.stretches.data() + warp.stretches.size();
        const WarpStretch* next = std::ranges::find(now, end, WarpState::issuing, &WarpStretch::state);
        const u32 when = next != end ? next->first_cycle : moment.cycles->sample.cycles;
        if (when >= soonest) continue;
        soonest = when;
        moment.warp = &warp;
        moment.stretch = now;
    }
}

u64 step_at(const SchedulerMoment& moment) {
    const std::vector<u32>& steps = moment.cycles->steps;
    return moment.cycle ? static_cast<u64>(std::ranges::upper_bound(steps, *moment.cycle) - steps.begin()) : 0;
}

void stand_at(Session& session, const SchedulerMoment& from, std::optional<u32> cycle) {
    session.scheduler = {.cycle = cycle, .came_from = from.cycle.value_or(0), .warp = session.scheduler.warp};
    session.at_finding = false;
    session.playback.since_step = 0;
}

}  // namespace

const WarpStretch* stretch_at(const WarpLife& warp, u32 cycle) {
    const auto after = std::ranges::upper_bound(warp.stretches, cycle, {}, &WarpStretch::first_cycle);
    return after == warp.stretches.begin() || std::prev(after)->state == WarpState::absent ? nullptr
                                                                                           : &*std::prev(after);
}

u32 end_of(const WarpLife& warp, const WarpStretch& stretch, const SchedulerSample& sample) {
    return &stretch == &warp.stretches.back() ? sample.cycles : std::min((&stretch + 1)->first_cycle, sample.cycles);
}

SmCycles cycles_of(SchedulerSample sample) {
    SmCycles cycles{.sample = std::move(sample)};
    std::vector<u32>& issued = cycles.issued;
    issued.resize(cycles.sample.cycles);
    for (const WarpLife& warp : cycles.sample.warps) {
        for (const WarpStretch& stretch : warp.stretches) {
            if (stretch.state != WarpState::issuing) continue;
            for (u32 cycle = stretch.first_cycle; cycle < end_of(warp, stretch, cycles.sample); ++cycle)
                ++issued[cycle];
        }
    }
    for (u32 cycle = 0, busy = 0; cycle < issued.size(); ++cycle) {
        cycles.steps.push_back(cycle);
        if (cycle < busy) continue;
        for (busy = cycle; busy < issued.size() && issued[busy] == 0;) ++busy;
        if (busy - cycle > longest_counted_wait) cycle = busy - 1;
    }
    return cycles;
}

SchedulerMoment scheduler_moment(const Session& session) {
    SchedulerMoment moment{launch_timing(session)};
    moment.cycles = shown_cycles(session, moment.timing);
    if (!moment.cycles) return moment;
    const SchedulerPlace& place = session.scheduler;
    moment.cycle = place.wanted_step != 0 ? cycle_of_step(*moment.cycles, place.wanted_step) : place.cycle;
    if (moment.cycle) moment.cycle = std::min(*moment.cycle, moment.cycles->sample.cycles - 1);
    choose_warp(moment, place.warp);
    return moment;
}

SourceLine scheduler_line(const Session& session) {
    const SchedulerMoment moment = scheduler_moment(session);
    return moment.stretch != nullptr && !moment.timing.pending ? moment.stretch->where : SourceLine{};
}

u64 scheduler_step(const Session& session) {
    const SchedulerMoment moment = scheduler_moment(session);
    const bool is_known = moment.cycles && !(moment.timing.pending && session.scheduler.wanted_step != 0);
    return is_known ? step_at(moment) : static_cast<u64>(std::max<s64>(0, session.scheduler.wanted_step));
}

u64 scheduler_step_count(const Session& session) {
    const SchedulerMoment moment = scheduler_moment(session);
    const u64 count = moment.cycles ? moment.cycles->steps.size() : 0;
    return moment.timing.pending || !moment.cycles ? std::max(count, scheduler_step(session)) : count;
}

void move_to_scheduler_step(Session& session, s64 number) {
    const SchedulerMoment moment = scheduler_moment(session);
    if (moment.cycles) stand_at(session, moment, cycle_of_step(*moment.cycles, std::max<s64>(0, number)));
}

TimelineModel scheduler_timeline(const Session& session) {
    const SchedulerMoment moment = scheduler_moment(session);
    TimelineModel model{.label = "no cycles", .widest_label = "start · 00,000 cycles", .unit = session.unit};
    if (!moment.cycles) return model;
    const u32 count = moment.cycles->sample.cycles;
    model.share = static_cast<double>(step_at(moment)) / static_cast<double>(moment.cycles->steps.size());
    model.label = moment.cycle ? fmt::format("cycle {} of {}", with_commas(*moment.cycle), with_commas(count))
                               : "start · " + counted(count, "cycle");
    model.widest_label = fmt::format("  cycle {0} of {0}", with_commas(count));
    return model;
}

void GoToCycle::operator()(Session& session) const {
    session.playback.playing = false;
    stand_at(session, scheduler_moment(session), cycle);
}

void ChooseWarp::operator()(Session& session) const {
    std::optional<std::size_t>& chosen = session.scheduler.warp;
    chosen = chosen == index ? std::nullopt : std::optional(index);
}

void SetWarps::operator()(Session& session) const {
    const SchedulerMoment moment = scheduler_moment(session);
    if (moment.cycles) session.scheduler = {.cycle = moment.cycle};
    session.show.erase("warps");
    if (warps) session.show["warps"] = std::to_string(std::clamp(*warps, 1U, most_shown_warps));
}

}  // namespace warpchalk::gui
