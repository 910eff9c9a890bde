#include "gui/model/timing/scheduler_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "gui/model/run/quoted_code.hpp"
#include "gui/model/session/phrases.hpp"
#include "sim/base/text.hpp"
#include "sim/model/estimate_words.hpp"

namespace warpchalk::gui {
namespace {

constexpr u32 most_counted_cycles = 48;
constexpr u32 cycles_up_close = 14;
constexpr u32 most_columns = 300;
constexpr std::size_t few_warps = 8;

struct StateWords {
    std::string_view title;
    std::string_view wait;  // After "waits".
};

// By WarpState.
constexpr std::array<StateWords, warp_states> state_words{{
    {"", ""},
    {"issues", ""},
    {"ready", "for a turn"},
    {"a result", "for a result"},
    {"global memory", "for global memory"},
    {"shared memory", "for shared memory"},
    {"a barrier", "at a barrier"},
    {"a busy unit", "for a busy unit"},
}};

constexpr std::size_t index_of(WarpState state) {
    return static_cast<std::size_t>(state);
}

using SmPlace = std::vector<std::size_t>;  // Its warps, one after another.

Range life_of(const WarpLife& warp, const SchedulerSample& sample) {
    Range life{sample.cycles, 0};
    for (const WarpStretch& stretch : warp.stretches) {
        if (stretch.state == WarpState::absent) continue;
        life = {std::min<s64>(life.first, stretch.first_cycle), s64{end_of(warp, stretch, sample)} - 1};
    }
    return life;
}

std::vector<SmPlace> places_on_sm(const SchedulerSample& sample) {
    std::vector<Range> lives;
    lives.reserve(sample.warps.size());
    for (const WarpLife& warp : sample.warps) lives.push_back(life_of(warp, sample));
    std::vector<std::size_t> order(lives.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(
        order, {}, [&](std::size_t warp) { return std::pair(sample.warps[warp].scheduler, lives[warp].first); });
    std::vector<SmPlace> places;
    for (const std::size_t warp : order) {
        if (lives[warp].first > lives[warp].last) continue;
        const auto vacant = std::ranges::find_if(places, [&](const SmPlace& place) {
            return sample.warps[place.back()].scheduler == sample.warps[warp].scheduler &&
                   lives[place.back()].last < lives[warp].first;
        });
        (vacant != places.end() ? *vacant : places.emplace_back()).push_back(warp);
    }
    return places;
}

// Where a column has many cycles, one in which the warp issues counts for `issue_weight`, or none would be seen.
std::vector<StateRun> whole_runs(const SchedulerSample& sample, const SmPlace& place, u32 width, u32 issue_weight) {
    std::vector<std::array<u32, warp_states>> columns((sample.cycles + width - 1) / width);
    for (const std::size_t index : place) {
        const WarpLife& warp = sample.warps[index];
        for (const WarpStretch& stretch : warp.stretches) {
            const u32 weight = stretch.state == WarpState::absent    ? 0
                               : stretch.state == WarpState::issuing ? issue_weight
                                                                     : 1;
            const u32 end = end_of(warp, stretch, sample);
            for (u32 cycle = stretch.first_cycle; cycle < end;) {
                const u32 next = std::min(end, (cycle / width + 1) * width);
                columns[cycle / width][index_of(stretch.state)] += (next - cycle) * weight;
                cycle = next;
            }
        }
    }
    std::vector<StateRun> runs;
    for (u32 column = 0; column < columns.size(); ++column) {
        const auto state = static_cast<WarpState>(std::ranges::max_element(columns[column]) - columns[column].begin());
        if (runs.empty() || runs.back().state != state) runs.push_back({.first = column * width, .state = state});
        runs.back().end = std::min(sample.cycles, (column + 1) * width);
    }
    return runs;
}

std::vector<StateRun> cycle_runs(const SchedulerSample& sample, const SmPlace& place, u32 first, u32 count) {
    std::vector<StateRun> runs;
    for (u32 cycle = first; cycle < first + count; ++cycle)
        for (const std::size_t warp : place)
            if (const WarpStretch* stretch = stretch_at(sample.warps[warp], cycle))
                runs.push_back({cycle, cycle + 1, stretch->state, stretch->where.line});
    return runs;
}

std::string warp_name(const SchedulerSample& sample, const WarpLife& warp, bool briefly) {
    if (std::ranges::count(sample.warps, warp.block, &WarpLife::block) == std::ssize(sample.warps))
        return fmt::format("warp {}", warp.warp);
    return briefly ? fmt::format("b{} w{}", warp.block, warp.warp)
                   : fmt::format("warp {} of block {}", warp.warp, warp.block);
}

void add_warp_rows(SchedulerModel& model) {
    const SchedulerSample& sample = model.moment.cycles->sample;
    const u32 cycle = model.moment.cycle.value_or(0);
    const std::vector<SmPlace> places = places_on_sm(sample);
    const u32 issue_weight = places.size() <= few_warps ? model.cycles_a_column : std::min(4U, model.cycles_a_column);
    for (const SmPlace& place : places) {
        WarpRow row{.scheduler = sample.warps[place.front()].scheduler, .warp = place.front()};
        for (const std::size_t warp : place) {
            if (stretch_at(sample.warps[warp], cycle) != nullptr) row.warp = warp;
            row.chosen = row.chosen || &sample.warps[warp] == model.moment.warp;
        }
        row.label = warp_name(sample, sample.warps[row.warp], true);
        row.whole = model.close_cycles == 0 ? cycle_runs(sample, place, 0, sample.cycles)
                                            : whole_runs(sample, place, model.cycles_a_column, issue_weight);
        row.close = cycle_runs(sample, place, model.first_close, model.close_cycles);
        model.rows.push_back(std::move(row));
    }
}

void count_states(SchedulerModel& model) {
    const SchedulerSample& sample = model.moment.cycles->sample;
    for (const WarpLife& warp : sample.warps) {
        for (const WarpStretch& stretch : warp.stretches)
            if (stretch.state != WarpState::absent && stretch.first_cycle < sample.cycles)
                model.totals[index_of(stretch.state)] += end_of(warp, stretch, sample) - stretch.first_cycle;
        if (const WarpStretch* now = model.moment.cycle ? stretch_at(warp, *model.moment.cycle) : nullptr)
            ++model.now[index_of(now->state)];
    }
    model.slots_used = static_cast<double>(model.totals[index_of(WarpState::issuing)]) /
                       (static_cast<double>(sample.cycles) * sample.schedulers);
}

// The waits that there are, the commonest first.
template <typename Count>
std::vector<std::size_t> waits_among(const std::array<Count, warp_states>& counts) {
    std::vector<std::size_t> waits;
    for (std::size_t state = index_of(WarpState::ready); state < warp_states; ++state)
        if (counts[state] != 0) waits.push_back(state);
    std::ranges::stable_sort(waits, std::greater{}, [&](std::size_t state) { return counts[state]; });
    return waits;
}

std::string instruction_words(const WarpStretch& stretch) {
    const std::string name(stretch.opcode.empty() ? "an instruction" : stretch.opcode);
    return stretch.where.known() ? fmt::format("{} of line {}", name, stretch.where.line) : name;
}

// "waits for global memory, which line 5 reads"
std::string wait_words(const WarpStretch& stretch) {
    const std::string wait = fmt::format("waits {}", state_words[index_of(stretch.state)].wait);
    const bool has_cause =
        stretch.cause.known() && stretch.state >= WarpState::result && stretch.state <= WarpState::shared_memory;
    return has_cause ? fmt::format("{}, from line {}", wait, stretch.cause.line) : wait;
}

// "5 wait for global memory and 1 at a barrier"
std::string waits_sentence(const SchedulerModel& model) {
    constexpr std::size_t most_named = 2;
    std::vector<std::string> parts;
    for (const std::size_t state : waits_among(model.now)) {
        const u32 count = model.now[state];
        const std::string lead =
            parts.empty() ? counted(count, "warp") + (count == 1 ? " waits" : " wait") : std::to_string(count);
        if (parts.size() < most_named) parts.push_back(fmt::format("{} {}", lead, state_words[state].wait));
    }
    return parts.empty() ? "" : " " + listed(parts) + ".";
}

std::string summary_caption(const SchedulerModel& model) {
    const std::vector<std::size_t> waits = waits_among(model.totals);
    const bool alone = model.rows.size() == 1;
    std::string caption = fmt::format("{} fill{} {} of the SM's issue slots.", counted(model.rows.size(), "warp"),
                                      alone ? "s" : "", warpchalk::percent_text(model.slots_used));
    if (!waits.empty())
        caption += fmt::format(" {} mostly {}.", alone ? "It waits" : "They wait", state_words[waits.front()].wait);
    return caption;
}

std::string cycle_caption(const SchedulerModel& model) {
    const SchedulerMoment& moment = model.moment;
    const SmCycles& cycles = *moment.cycles;
    const u32 cycle = *moment.cycle;
    const std::string opening = fmt::format("Cycle {}:", with_commas(cycle));
    const u32 issuing = cycles.issued[cycle];
    const std::string name = moment.warp != nullptr ? warp_name(cycles.sample, *moment.warp, false) : "";
    if (issuing == 0) {
        const auto rest = cycles.issued.begin() + static_cast<std::ptrdiff_t>(cycle);
        const auto idle =
            static_cast<u64>(std::find_if(rest, cycles.issued.end(), [](u32 count) { return count != 0; }) - rest);
        const bool alone = std::accumulate(model.now.begin(), model.now.end(), 0U) == 1 && moment.stretch != nullptr;
        return fmt::format(
            "{} nothing issues{}.{}", opening, idle > 1 ? " for " + counted(idle, "cycle") : "",
            alone ? fmt::format(" {} {}.", capitalised(name), wait_words(*moment.stretch)) : waits_sentence(model));
    }
    if (moment.stretch == nullptr || moment.stretch->state != WarpState::issuing)
        return fmt::format("{} {} issue{}.{}", opening, counted(issuing, "warp"), issuing == 1 ? "s" : "",
                           waits_sentence(model));
    const std::string others =
        issuing > 1 ? fmt::format(", and {} more issue{} too", issuing - 1, issuing == 2 ? "s" : "") : "";
    return fmt::format("{} {} issues {}{}.{}", opening, name, instruction_words(*moment.stretch), others,
                       waits_sentence(model));
}

ThreadDetails scheduler_details(const SchedulerModel& model) {
    const SchedulerMoment& moment = model.moment;
    const SchedulerSample& sample = moment.cycles->sample;
    ThreadDetails details{
        .title = "one SM", .status = brief_name(moment.timing.launch->kernel), .side_heading = "The warps' cycles"};
    const u64 all = std::max<u64>(1, std::accumulate(model.totals.begin(), model.totals.end(), u64{0}));
    std::vector<std::size_t> states = waits_among(model.totals);
    states.insert(states.begin(), index_of(WarpState::issuing));
    for (const std::size_t state : states)
        details.side.push_back(
            fmt::format("{:<14} {}", state_words[state].title,
                        warpchalk::percent_text(static_cast<double>(model.totals[state]) / static_cast<double>(all))));
    const WarpStretch* stretch = moment.stretch;
    if (stretch == nullptr) {
        const Occupancy& held = moment.timing.estimate->residency;
        details.explanations = {
            fmt::format("{}, each issuing at most one instruction a cycle", counted(sample.schedulers, "scheduler")),
            fmt::format("room for {} of this kernel, limited by {}", counted(held.warps, "warp"),
                        title_of(held.limiter)),
            "click a warp to follow it, or a cycle to go there"};
        return details;
    }
    details.title = warp_name(sample, *moment.warp, false);
    details.status = fmt::format("on scheduler {}", moment.warp->scheduler);
    if (stretch->state == WarpState::issuing) {
        details.explanations = {"issues " + instruction_words(*stretch)};
    } else {
        const u32 end = end_of(*moment.warp, *stretch, sample);
        details.explanations = {wait_words(*stretch),
                                fmt::format("for {}, from cycle {}", counted(end - stretch->first_cycle, "cycle"),
                                            with_commas(stretch->first_cycle)),
                                "to issue " + instruction_words(*stretch)};
    }
    return details;
}

}  // namespace

std::string_view state_title(WarpState state) {
    return state_words.at(index_of(state)).title;
}

SchedulerModel scheduler_model(SchedulerMoment moment, const Session& session) {
    const u32 cycles = moment.cycles->sample.cycles;
    SchedulerModel model{.moment = std::move(moment),
                         .cycles_a_column = (cycles + most_columns - 1) / most_columns,
                         .close_cycles = cycles > most_counted_cycles ? cycles_up_close : 0,
                         .came_from = std::min(session.scheduler.came_from, cycles - 1),
                         .turned = session.show.contains("warps")};
    const u32 before = model.close_cycles / 2;
    model.first_close =
        std::min(std::max(model.moment.cycle.value_or(0), before) - before, cycles - model.close_cycles);
    count_states(model);
    add_warp_rows(model);
    model.caption = model.moment.cycle ? cycle_caption(model) : summary_caption(model);
    model.details = scheduler_details(model);
    return model;
}

}  // namespace warpchalk::gui
