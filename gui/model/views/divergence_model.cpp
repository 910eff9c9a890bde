#include "gui/model/views/divergence_model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/run/block_hue.hpp"
#include "gui/model/run/quoted_code.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/phrases.hpp"
#include "gui/model/views/lane_history.hpp"

namespace warpchalk::gui {
namespace {

// How many rows have begun.
std::size_t rows_begun(const LaneHistory& history, Position position) {
    return static_cast<std::size_t>(std::ranges::upper_bound(history.rows, position, {}, &LineTurn::first) -
                                    history.rows.begin());
}

const BarrierWait* wait_at(const LaneHistory& history, Position position) {
    const auto wait =
        std::ranges::find_if(history.waits, [&](const BarrierWait& each) { return each.covers(position); });
    return wait == history.waits.end() ? nullptr : &*wait;
}

WarpChip standing_of(const LaneHistory& history, Position position, bool from_start) {
    using State = WarpChip::State;
    const std::size_t begun = rows_begun(history, position);
    if (begun == 0) return {State::unseen, from_start ? "not begun" : "earlier"};
    if (history.finished != 0 && history.finished <= position) return {State::finished, "done"};
    if (const BarrierWait* wait = wait_at(history, position)) return {State::waiting, "waits", wait->lanes};
    const LineTurn& row = history.rows[begun - 1];
    return {State::running, fmt::format("line {}", row.where->line), row.active};
}

void add_standings(const Moment& moment, const BlockHistory& block, DivergenceModel& model) {
    u64 waiting = 0;
    u32 line = 0;
    for (const LaneHistory& history : block.warps) {
        const u32 lanes = moment.lanes_in(static_cast<u32>(model.warps.size()));
        model.warps.emplace_back(standing_of(history, moment.position, block.from_start)).lanes = lanes;
        if (const BarrierWait* wait = wait_at(history, moment.position)) {
            ++waiting;
            line = wait->line;
        }
    }
    if (waiting > 0) {
        model.waiters = fmt::format("{} of {} {} at the barrier on line {}", waiting,
                                    counted(block.warps.size(), "warp"), waiting == 1 ? "waits" : "wait", line);
    }
    model.block_title = block_text(*moment.launch, block.block);
    model.hue = block_hue(moment.launch->grid, block.block);
    if (block.block > 0) model.block_before = WarpId{block.block - 1, moment.warp.warp};
    if (block.block + 1 < moment.launch->grid.count()) model.block_after = WarpId{block.block + 1, moment.warp.warp};
}

DivergenceRow plain_row(const LineTurn& row, const Sources& sources, u32 lanes) {
    const u32 active = lane_count(row.active);
    return {.lanes = row,
            .number = std::to_string(row.where->line),
            .code = quoted_code(sources, *row.where),
            .note = row.split_off != 0 ? "splits"
                    : row.barrier      ? "barrier"
                    : row.rejoins      ? "rejoin"
                                       : fmt::format("{} of {}", active, lanes)};
}

DivergenceRow folded_row(std::span<const LineTurn> rows, u64 trips, u32 lanes) {
    DivergenceRow fold{.lanes = rows.front(), .note = "× " + with_commas(trips), .shares = std::vector<float>(lanes)};
    u32 first = ~0U;
    u32 last = 0;
    for (const LineTurn& row : rows) {
        for (const u32 lane : Lanes{row.active}) fold.shares[lane] += 1;
        if (row.where->file != rows.front().where->file) continue;
        first = std::min(first, row.where->line);
        last = std::max(last, row.where->line);
    }
    for (float& share : fold.shares) share /= static_cast<float>(rows.size());
    fold.code = fmt::format("{}, {} more times",
                            first == last ? fmt::format("line {}", first) : fmt::format("lines {} to {}", first, last),
                            with_commas(trips));
    return fold;
}

void add_lane_rows(std::span<const LineTurn> rows, std::size_t begun, const Sources& sources, DivergenceModel& model) {
    constexpr std::size_t reach = 200;
    const std::vector<RowGroup> groups = fold_loops(rows, begun == 0 ? rows.size() : begun - 1);
    const auto now =
        static_cast<std::size_t>(std::ranges::lower_bound(groups, begun, {}, &RowGroup::end) - groups.begin());
    for (std::size_t i = now - std::min(now, reach); i < std::min(groups.size(), now + reach); ++i) {
        const RowGroup& group = groups[i];
        if (begun > 0 && i == now) model.current = model.rows.size();
        model.rows.push_back(group.trips == 0 ? plain_row(rows[group.begin], sources, model.lanes)
                                              : folded_row(rows.subspan(group.begin, group.end - group.begin),
                                                           group.trips, model.lanes));
        model.rows.back().future = group.begin >= begun;
    }
}

std::string lane_summary(std::span<const LineTurn> rows, bool whole, u32 lanes) {
    u64 issued = 0;
    u64 used = 0;
    u64 splits = 0;
    for (const LineTurn& row : rows) {
        issued += row.instructions * lanes;
        used += row.instructions * lane_count(row.active);
        splits += row.split_off != 0 ? 1 : 0;
    }
    return fmt::format("{}: {} · lanes {} busy", whole ? "this warp" : "this stretch",
                       splits == 0 ? "no split" : counted(splits, "split"), percent_text(used, issued));
}

std::string barrier_caption(const Moment& moment, const DivergenceModel& model, const LineTurn& row) {
    const std::string who = warp_text(moment, true);
    const auto late = static_cast<u64>(std::ranges::count_if(model.warps, [](const WarpChip& warp) {
        return warp.state == WarpChip::State::running || warp.state == WarpChip::State::unseen;
    }));
    if (model.warps[moment.warp.warp].state != WarpChip::State::waiting)
        return fmt::format("{} is the last to reach the barrier on line {}, so the block goes on.", who,
                           row.where->line);
    if (row.active != row.live) {
        return fmt::format("{} has {} at the barrier on line {}, and {} elsewhere.", who,
                           counted(lane_count(row.active), "lane"), row.where->line,
                           lane_count(row.live & ~row.active));
    }
    return fmt::format("{} waits at the barrier on line {}, for {}.", who, row.where->line,
                       late == 0 ? "the rest of the block" : counted(late, "more warp"));
}

std::string lane_caption(const Moment& moment, const DivergenceModel& model, const LineTurn& row) {
    const std::string who = warp_text(moment, true);
    const u32 active = lane_count(row.active);
    const u32 idle = lane_count(row.live & ~row.active);
    const bool ended = moment.position >= row.last;
    if (ended && row.barrier) return barrier_caption(moment, model, row);
    if (ended && row.split_off != 0) {
        const u32 one_way = lane_count(row.split_off);
        if (row.condition.empty()) {
            return fmt::format("{} splits on line {}: {} one way, {} the other.", who, row.where->line,
                               counted(one_way, "lane"), active - one_way);
        }
        return fmt::format("{} splits: {} is true for {} and false for {}.", who, row.condition,
                           counted(one_way, "lane"), active - one_way);
    }
    if (ended && !row.condition.empty() && !row.rejoins) {
        return fmt::format("{} does not split: {} is {} for {}.", who, row.condition, row.held != 0,
                           active == 1 ? "its one active lane" : fmt::format("all {} active lanes", active));
    }
    if (row.rejoins)
        return fmt::format("{} rejoins on line {}: {} lanes run together again.", who, row.where->line, active);
    if (const u32 finished = model.lanes - active; idle == 0 && finished > 0) {
        return fmt::format("{} runs line {} with {}; {} {} finished.", who, row.where->line, counted(active, "lane"),
                           finished, finished == 1 ? "has" : "have");
    }
    if (idle == 0) {
        return fmt::format("{} runs line {} with {}.", who, row.where->line,
                           active == 1 ? "its one lane" : fmt::format("{} lanes in step", active));
    }
    return fmt::format("{} runs line {} with {}, while {} {} idle.", who, row.where->line, counted(active, "lane"),
                       idle, idle == 1 ? "sits" : "sit");
}

}  // namespace

DivergenceModel divergence_model(const Session& session) {
    const Moment& moment = session.moment;
    DivergenceModel model{.caption = step_caption(session), .warp = moment.warp, .position = moment.position};
    if (moment.launch == nullptr) {
        model.reason = "Lanes appear here once a launch succeeds.";
        return model;
    }
    const BlockHistory& block = block_history(*session.run, *moment.launch, moment.warp.block, moment.position);
    const LaneHistory& history = block.warps[moment.warp.warp];
    model.lanes = moment.lanes_in(moment.warp.warp);
    model.first_thread = moment.thread(0).thread;
    model.chosen_lane = moment.chosen_lane();
    add_standings(moment, block, model);

    // What is still to come would answer an open question.
    const bool hidden = session.withholding() || session.question_open();
    const std::size_t begun = rows_begun(history, moment.position);
    const std::span rows = std::span(history.rows).first(hidden ? begun : history.rows.size());
    add_lane_rows(rows, begun, session.run->report().sources, model);
    if (rows.empty()) {
        model.reason = history.rows.empty() && moment.step
                           ? "This code has no source lines: it is a library's, or was built without them."
                           : "Nothing has run yet. Press Step to see the first line.";
        return model;
    }
    if (begun > 0) model.caption = lane_caption(moment, model, rows[begun - 1]);
    if (hidden) return model;
    model.summary = lane_summary(rows, history.saw_start && history.finished != 0, model.lanes);
    const Counts& counts = session.run->report().launches[moment.launch->index].counts;
    model.totals = {"branches   " + with_commas(counts.branches),
                    fmt::format("divergent  {}   ({})", with_commas(counts.divergent_branches),
                                percent_text(counts.divergent_branches, counts.branches)),
                    "each counted once for a warp"};
    return model;
}

void GoToLineTurn::operator()(Session& session) const {
    session.playback.playing = false;
    move_to(session, position);
}

void go_to_next_split(Session& session) {
    constexpr u64 farthest = 400'000;
    Replay& replay = session.run->replay;
    std::optional<Position> found;
    Position from = session.moment.position;
    for (const LaunchSpan& launch : replay.launches()) {
        if (launch.steps.end <= from || replay.report().launches[launch.launch->index].counts.divergent_branches == 0)
            continue;
        from = std::max(from, launch.steps.begin);
        replay.play({from, std::min(launch.steps.end, from + farthest)}, [&](const Step& step, const WarpView&) {
            if (step.conditional && step.taken != 0 && step.taken != step.active) found = step.position;
            return !found;
        });
        if (found) return GoToLineTurn{*found}(session);
        if (launch.steps.end > from + farthest) {
            GoToLineTurn{from + farthest}(session);
            session.notice = fmt::format("No warp split in the last {} instructions. Ask again to look further.",
                                         with_commas(farthest));
            return;
        }
    }
    session.notice = "No warp splits after this.";
}

}  // namespace warpchalk::gui
