#include "gui/model/session/side_by_side.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"
#include "sim/base/error.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk::gui {
namespace {

// Looking through more instructions than this would make a step slow.
constexpr u64 most_steps_searched = 200'000;

bool is_like(const Step& step, const Step& model, Unit unit) {
    if (step.launch->index != model.launch->index || step.name.block != model.name.block ||
        step.name.warp != model.name.warp || step.where->line != model.where->line) {
        return false;
    }
    if (!model.is_access_step) return counts_as(step, unit);
    return step.is_access_step && step.access->space == model.access->space &&
           step.access->request.kind == model.access->request.kind;
}

std::optional<Position> like_step(const Session& session, Replay& other) {
    const Step& model = *session.moment.step;
    const u32 launch = model.launch->index;
    if (launch >= other.launches().size() || model.name.block >= other.launches()[launch].launch->grid.count())
        return std::nullopt;
    Replay& own = session.run->replay;
    const Span before{own.span_of_blocks(launch, model.name.block, model.name.block).begin, model.position};
    const Span there = other.span_of_blocks(launch, model.name.block, model.name.block);
    if (before.end - before.begin + there.end - there.begin > most_steps_searched) return std::nullopt;
    u64 times = 0;
    own.play(before, [&](const Step& step, const WarpView&) {
        times += is_like(step, model, session.unit) ? 1 : 0;
        return true;
    });
    std::optional<Position> found;
    if (times == 0) return found;
    other.play(there, [&](const Step& step, const WarpView&) {
        if (is_like(step, model, session.unit) && --times == 0) found = step.position;
        return !found;
    });
    return found;
}

Position corresponding_position(const Session& session, const SideBySide& side) {
    if (side.opening && side.anchor == session.moment.position) return *side.opening;
    Replay& other = side.run->replay;
    Replay& own = session.run->replay;
    const Position position = session.moment.position;
    if (position == 0) return 0;
    if (position == own.end()) return other.end();
    const u64 count = own.count(session.unit);
    const u64 other_count = other.count(session.unit);
    if (own.end() == other.end() && count == other_count) return position;
    if (const std::optional<Position> like = like_step(session, other)) return *like;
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

struct RunTotal {
    std::string_view noun;
    u64 count = 0;
};

std::array<RunTotal, 4> totals_of(const Run& run) {
    Counts all;
    u64 instructions = 0;
    for (const LaunchReport& launch : run.report().launches) {
        all += launch.counts;
        instructions += launch.instructions;
    }
    return {{{"sector", all.global_load.transactions + all.global_store.transactions + all.global_atomic.transactions},
             {"pass", all.shared_load.transactions + all.shared_store.transactions + all.shared_atomic.transactions},
             {"split", all.divergent_branches},
             {"instruction", instructions}}};
}

SideBySide own_side(const Session& session) {
    return {session.target, session.knobs, session.settings, session.run};
}

}  // namespace

void show_beside(Session& session, const Setup* setup) {
    SideBySide side;
    if (setup != nullptr) {
        side = {session.target, setup->knobs, session.target.settings.over(setup->settings)};
        side.run = run_target(*session.platform, side.target, side.knobs, side.settings);
        if (setup->step != 0) side.opening = opening_position(side.target.scenario.get(), *setup, side.run->replay);
    }
    session.beside = std::move(side);
}

std::shared_ptr<const Setup> setup_with_knobs(const Session& session, Setup setup, const KnobValues& knobs) {
    if (!session.target.scenario) throw InputError(fmt::format("{} has no knobs to set side by side.", session.name()));
    for (const auto& [name, value] : knobs) setup.knobs[name] = value;
    setup.beside = nullptr;
    setup.step = 0;
    return std::make_shared<const Setup>(std::move(setup));
}

std::optional<Session> session_beside(const Session& session) {
    const auto& side = session.beside;
    if (!side.run) return std::nullopt;
    Session other = session;
    other.target = side.target;
    other.knobs = side.knobs;
    other.settings = side.settings;
    other.set_run(side.run);
    other.beside = {};
    move_to(other, corresponding_position(session, side));
    return other;
}

std::array<std::string, 2> side_labels(const Session& session) {
    const SideBySide own = own_side(session);
    const auto& other = session.beside;
    std::vector<std::string> left = differences_from(own, other);
    std::vector<std::string> right = differences_from(other, own);
    if (own.settings.build == other.settings.build && !has_same_source(own.target, other.target)) {
        left.emplace_back("the source shown");
        right.emplace_back("the other source");
    }
    if (left.empty()) return {"Change a knob, a setting or the source", "Kept as it was"};
    return {fmt::to_string(fmt::join(left, " · ")), fmt::to_string(fmt::join(right, " · "))};
}

std::array<std::string, 2> side_totals(const Session& session) {
    if (session.question_open() || session.withholding()) return {};
    const std::array totals{totals_of(*session.run), totals_of(*session.beside.run)};
    std::array<std::string, 2> texts;
    for (std::size_t i = 0; i < totals[0].size(); ++i) {
        if (totals[0][i].count == totals[1][i].count) continue;
        for (const std::size_t side : {0U, 1U})
            texts[side] +=
                (texts[side].empty() ? "In all: " : " · ") + counted(totals[side][i].count, totals[side][i].noun);
    }
    return texts;
}

void toggle_side_by_side(Session& session) {
    auto& side = session.beside;
    side = side.run ? SideBySide{} : own_side(session);
}

void swap_sides(Session& session) {
    std::optional<Session> other = session_beside(session);
    if (!other) return;
    auto& side = other->beside;
    side = own_side(session);
    side.opening = session.moment.position;
    side.anchor = other->moment.position;
    session = std::move(*other);
}

}  // namespace warpchalk::gui
