#include "gui/model/session/side_by_side.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "gui/model/load_target.hpp"
#include "gui/model/session/navigation.hpp"
#include "sim/base/error.hpp"
#include "sim/machine/machine.hpp"

namespace warpchalk::gui {
namespace {

Position corresponding_position(const Session& session, Replay& other) {
    Replay& own = session.run->replay;
    const Position position = session.moment.position;
    if (position == 0) return 0;
    if (position == own.end()) return other.end();
    const u64 count = own.count(session.unit);
    const u64 other_count = other.count(session.unit);
    if (own.end() == other.end() && count == other_count) return position;
    const u64 number = own.number_at(session.unit, position);
    if (number == 0 || other_count == 0) return 0;
    // First step to first, and last to last.
    const double share = count > 1 ? static_cast<double>(number - 1) / static_cast<double>(count - 1) : 0;
    return other.position_of(session.unit,
                             1 + static_cast<u64>(std::llround(share * static_cast<double>(other_count - 1))));
}

bool has_same_source(const Target& one, const Target& other) {
    if (one.scenario && other.scenario) return one.scenario->source.text == other.scenario->source.text;
    return one.recording == other.recording;
}

std::vector<std::string> differences_from(const SideBySide& own, const SideBySide& other) {
    std::vector<std::string> parts;
    if (own.target.scenario) {
        const std::vector<Knob>& knobs = own.target.scenario->knobs;
        const KnobValues ours = completed(knobs, own.knobs);
        const KnobValues theirs = completed(knobs, other.knobs);
        for (const Knob& knob : knobs) {
            const KnobValue& value = ours.at(knob.name);
            if (value == theirs.at(knob.name)) continue;
            const bool* on = std::get_if<bool>(&value);
            parts.push_back(fmt::format("{}: {}", knob.label, on == nullptr ? knob_text(value) : *on ? "on" : "off"));
        }
    }
    const Settings& settings = own.settings;
    if (settings.machine != other.settings.machine) parts.emplace_back(machine_named(settings.machine).title);
    if (settings.build != other.settings.build) parts.emplace_back(name_of(settings.build));
    if (settings.schedule != other.settings.schedule) parts.emplace_back(name_of(settings.schedule));
    if (settings.seed != other.settings.seed) parts.push_back(fmt::format("seed {}", settings.seed));
    return parts;
}

SideBySide own_side(const Session& session) {
    return {session.target, session.knobs, session.settings, session.run};
}

}  // namespace

void show_beside(Session& session, const Setup* setup) {
    SideBySide side;
    if (setup != nullptr) {
        side = {session.target, setup->knobs, session.target.settings.over(setup->settings)};
        side.run = run_target(side.target, side.knobs, side.settings);
    }
    session.feature<SideBySide>() = std::move(side);
}

std::shared_ptr<const Setup> setup_with_knobs(const Session& session, Setup setup, const KnobValues& knobs) {
    if (!session.target.scenario) throw InputError(fmt::format("{} has no knobs to set side by side.", session.name()));
    for (const auto& [name, value] : knobs) setup.knobs[name] = value;
    setup.beside = nullptr;
    return std::make_shared<const Setup>(std::move(setup));
}

std::optional<Session> session_beside(const Session& session) {
    const auto& side = session.feature<SideBySide>();
    if (!side.run) return std::nullopt;
    Session other = session;
    other.target = side.target;
    other.knobs = side.knobs;
    other.settings = side.settings;
    other.run = side.run;
    other.finding.reset();
    other.failure.clear();
    other.features.on_new_run();
    other.feature<SideBySide>() = {};
    move_to(other, corresponding_position(session, side.run->replay));
    return other;
}

std::array<std::string, 2> side_labels(const Session& session) {
    const SideBySide own = own_side(session);
    const auto& other = session.feature<SideBySide>();
    std::vector<std::string> left = differences_from(own, other);
    std::vector<std::string> right = differences_from(other, own);
    if (own.settings.build == other.settings.build && !has_same_source(own.target, other.target)) {
        left.emplace_back("the source shown");
        right.emplace_back("the other source");
    }
    if (left.empty()) return {"Change a knob, a setting or the source", "Kept as it was"};
    return {fmt::to_string(fmt::join(left, " · ")), fmt::to_string(fmt::join(right, " · "))};
}

void ToggleSideBySide::operator()(Session& session) const {
    auto& side = session.feature<SideBySide>();
    side = side.run ? SideBySide{} : own_side(session);
}

void SwapSides::operator()(Session& session) const {
    std::optional<Session> other = session_beside(session);
    if (!other) return;
    other->feature<SideBySide>() = own_side(session);
    session = std::move(*other);
}

}  // namespace warpchalk::gui
