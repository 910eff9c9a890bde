#include "gui/model/debugging/witnesses.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gui/model/debugging/value_trail.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"

namespace warpchalk::gui {
namespace {

const Finding* race_in_view(const Session& session) {
    const std::vector<Finding>& findings = session.run->report().findings;
    return session.finding && can_have_witness(findings[*session.finding]) ? &findings[*session.finding] : nullptr;
}

std::string order_words(const Settings& settings) {
    if (!settings.turns.empty()) return "your order";
    std::string words(name_of(settings.schedule));
    return settings.schedule == Schedule::shuffled ? fmt::format("{}, seed {}", words, settings.seed) : words;
}

// The notice says why if there are none.
FoundWitnesses search_witnesses(Session& session) {
    const Report& report = session.run->report();
    const Finding* race = race_in_view(session);
    if (race == nullptr && has_race(session)) race = &*std::ranges::find_if(report.findings, can_have_witness);
    if (race == nullptr) {
        session.notice = "This run has no race, so there is none to replay.";
        return {};
    }
    session.target.announce("Trying other orders of execution");
    RunControl control = session.target.control;
    control.on_output = nullptr;
    const u32 launch = race->step->launch;
    WitnessSearchResult result = search_for_witness(session.run->replay.recording(), control, report, launch);
    session.target.check_cancelled();
    if (!result.found) {
        session.notice = fmt::format("No two of {} tried left different memory. It is a race all the same.",
                                     counted(result.schedules_tried, "order"));
    }
    return {std::move(result.found), launch};
}

// With the launches that its threads made, as the search compared them.
Position end_of_host_launch(const Replay& replay, u32 launch) {
    const std::vector<LaunchSpan>& launches = replay.launches();
    if (launch >= launches.size()) return replay.end();
    return std::prev(std::ranges::upper_bound(launches, launches[launch].event, {}, &LaunchSpan::event))->steps.end;
}

}  // namespace

bool has_race(const Session& session) {
    return !session.withholding() && std::ranges::any_of(session.run->report().findings, can_have_witness);
}

std::optional<WitnessesModel> witnesses_model(const Session& session) {
    const auto& witnesses = session.witnesses;
    if (!witnesses.found) {
        return session.at_finding && race_in_view(session) != nullptr ? std::optional(WitnessesModel{}) : std::nullopt;
    }
    const Disagreement& found = *witnesses.found;
    WitnessesModel model;
    for (std::size_t i = 0; i < found.settings.size(); ++i)
        model.cards.push_back(
            {order_words(found.settings[i]), found.element + " = " + found.values[i], i == witnesses.shown});
    Replay& replay = session.run->replay;
    replay.seek(session.moment.position);
    std::vector<std::byte> bytes(found.width);
    if (replay.read(found.address, bytes)) model.now = inspect::value_text(found.array, found.address, bytes);
    return model;
}

void ShowWitness::operator()(Session& session) const {
    FoundWitnesses witnesses = session.witnesses;
    if (!witnesses.found) witnesses = search_witnesses(session);
    if (!witnesses.found) return;
    const Disagreement& found = *witnesses.found;
    witnesses.shown = which.value_or(1 - witnesses.shown) % found.settings.size();
    if (session.settings != found.settings[witnesses.shown]) {
        session.settings = found.settings[witnesses.shown];
        run_again(session);
    }
    session.witnesses = witnesses;
    const Position end = end_of_host_launch(session.run->replay, witnesses.launch);
    move_to(session, end);
    follow_cell_at(session, end, {found.address, found.width});
    WalkTo{}(session);
}

void leave_witnesses(Session& session) {
    const std::optional<Disagreement> found = std::exchange(session.witnesses.found, std::nullopt);
    if (!found) return;
    stop_following_value(session);
    if (session.settings == found->settings.front()) return;
    session.settings = found->settings.front();
    run_again(session);
}

}  // namespace warpchalk::gui
