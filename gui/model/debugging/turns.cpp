#include "gui/model/debugging/turns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/session/navigation.hpp"
#include "gui/model/session/phrases.hpp"
#include "gui/model/session/setup.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

constexpr std::size_t warps_on_a_page = 8;

WarpChoice warp_choice(const WarpStatus& standing, const Launch& launch) {
    using State = WarpStatus::State;
    const std::string who = fmt::format("warp {} of {}", standing.warp, block_text(launch, standing.block));
    const std::string line =
        standing.where != nullptr && standing.where->known() ? fmt::format("line {}", standing.where->line) : "ready";
    WarpChoice choice{{standing.block, standing.warp},
                      fmt::format("b{} w{}", standing.block, standing.warp),
                      line,
                      "Let " + who + " move next",
                      standing.can_move()};
    if (standing.state == State::not_started) choice.status = "new";
    if (standing.state == State::waiting) {
        choice.status = "waits";
        choice.tip = capitalised(who) + " waits for other threads.";
    } else if (standing.state == State::finished) {
        choice.status = "done";
        choice.tip = capitalised(who) + " has finished.";
    }
    return choice;
}

// The warp's next step of the session's unit, or else its last before it gives up the turn.
Position end_of_move(const Session& session, Position start, WarpId warp) {
    Replay& replay = session.run->replay;
    Position end = start;
    replay.play({start, replay.end()}, [&](const Step& step, const WarpView& view) {
        if (WarpId{step.name.block, step.name.warp} != warp) return false;
        end = step.position;
        return !counts_as(step, session.unit) && view.live() != 0;
    });
    return end;
}

}  // namespace

std::optional<TurnsModel> turns_model(const Session& session) {
    const auto& choosing = session.choosing_turns;
    if (!choosing.on) return std::nullopt;
    TurnsModel model{.chosen = session.settings.turns.size()};
    Replay& replay = session.run->replay;
    const std::optional<NextTurn> next = replay.next_turn(session.moment.position);
    if (!next || next->warps.empty()) return model;
    const std::size_t pages = (next->warps.size() + warps_on_a_page - 1) / warps_on_a_page;
    const auto rest = std::span(next->warps).subspan(choosing.page % pages * warps_on_a_page);
    model.has_more_pages = pages > 1;
    for (const WarpStatus& standing : rest.first(std::min(rest.size(), warps_on_a_page))) {
        WarpChoice& choice = model.warps.emplace_back(warp_choice(standing, *replay.launches()[next->launch].launch));
        choice.moved_last = next->after > 0 && choice.warp == session.moment.warp;
    }
    return model;
}

void toggle_choosing_turns(Session& session) {
    auto& choosing = session.choosing_turns;
    choosing = {.on = !choosing.on};
    session.playback.playing = false;
}

void next_page_of_warps(Session& session) {
    ++session.choosing_turns.page;
}

void ChooseTurn::operator()(Session& session) const {
    const Position now = session.moment.position;
    const std::optional<NextTurn> next = session.run->replay.next_turn(now);
    const auto is_it = [&](const WarpStatus& one) { return WarpId{one.block, one.warp} == warp && one.can_move(); };
    if (!next || std::ranges::none_of(next->warps, is_it)) {
        session.notice = "That warp cannot move now.";
        return;
    }
    std::vector<ChosenTurn>& turns = session.settings.turns;
    std::erase_if(turns, [&](const ChosenTurn& turn) {
        return std::pair(turn.launch, turn.after) >= std::pair(next->launch, next->after);
    });
    turns.push_back({next->launch, next->after, warp.block, warp.warp});
    run_again(session);
    session.playback.playing = false;
    session.followed.reset();
    session.only_followed = false;
    move_to(session, end_of_move(session, now, warp));
}

void forget_turns(Session& session) {
    if (session.settings.turns.empty()) return;
    const ChosenTurn first = session.settings.turns.front();
    session.settings.turns.clear();
    run_again(session);
    const std::vector<LaunchSpan>& launches = session.run->replay.launches();
    if (first.launch >= launches.size()) return;
    const Span steps = launches[first.launch].steps;
    move_to(session, std::min(steps.begin + first.after, steps.end));
}

}  // namespace warpchalk::gui
