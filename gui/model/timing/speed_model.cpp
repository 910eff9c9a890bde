#include "gui/model/timing/speed_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gui/model/run/quoted_code.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/model/session/side_by_side.hpp"
#include "gui/model/timing/launch_kinds.hpp"
#include "sim/base/text.hpp"
#include "sim/model/estimate_words.hpp"
#include "sim/report/contest.hpp"

namespace warpchalk::gui {
namespace {

using warpchalk::percent_text;

// Estimates that are closer than this do not say which is faster.
constexpr double least_telling_ratio = 1.05;

void add_kernels(SpeedModel& model, bool of_beside) {
    const std::vector<LaunchKind> kinds = launch_kinds(of_beside ? model.beside : model.timing);
    const std::string& side = model.sides[of_beside ? 1 : 0];
    for (const LaunchKind& kind : kinds) {
        const std::string label = side.empty() ? kind.label : kinds.size() == 1 ? side : side + " · " + kind.label;
        const Variant::Role own_role = kind.shown ? Variant::Role::shown : Variant::Role::other;
        model.variants.push_back({label, of_beside ? Variant::Role::beside : own_role, kind.estimate,
                                  of_beside ? Command(swap_sides) : Command(GoToLaunch{kind.index})});
    }
}

void add_beside(SpeedModel& model, const Session& session) {
    const std::optional<Session> other = session_beside(session);
    if (!other) return;
    model.beside = launch_timing(*other);
    model.sides = side_labels(session);
    for (std::string& side : model.sides) replace_each(side, ": ", " = ");
    if (model.sides[1] == "Kept as it was") model.sides = {"this run", "the kept run"};
}

// A sweep holds the answer to a question about another setting of its knob.
bool is_sweep_withheld(const Session& session) {
    const Page* page = session.current_page();
    return session.question_open() && page->setup.view == session.view && !page->setup.show.contains("sweep");
}

void add_sweep(SpeedModel& model, const Session& session, const ShowOptions& options) {
    const std::vector<const Knob*> knobs =
        is_sweep_withheld(session) ? std::vector<const Knob*>{} : sweepable_knobs(session);
    for (const Knob* knob : knobs) model.knobs.emplace_back(knob->name, knob->label);
    if (knobs.empty() || (options.sweep.empty() && options.part != SpeedPart::sweep)) return;
    const auto named = std::ranges::find(knobs, options.sweep, &Knob::name);
    if (named == knobs.end() && !options.sweep.empty()) return;
    model.sweep = sweep_of(session, named != knobs.end() ? **named : *knobs.front());
    for (const SweptValue& value : model.sweep->values) {
        if (value.longest == nullptr || value.current) continue;
        model.variants.push_back({fmt::format("{} = {}", model.sweep->name, value.text), Variant::Role::swept,
                                  value.longest, SetKnob{model.sweep->name, value.text}});
    }
}

void choose_part(SpeedModel& model, const ShowOptions& options) {
    model.parts = {SpeedPart::all, SpeedPart::roofline, SpeedPart::bytes, SpeedPart::lines};
    if (model.variants.size() > 1) model.parts.push_back(SpeedPart::kernels);
    if (!model.knobs.empty()) model.parts.push_back(SpeedPart::sweep);
    model.part = options.part.value_or(options.sweep.empty() ? SpeedPart::all : SpeedPart::sweep);
    if (std::ranges::count(model.parts, model.part) == 0) model.part = SpeedPart::all;
}

std::vector<TimedLine> timed_lines(const LaunchTiming& timing) {
    std::vector<TimedLine> lines;
    for (const LineTime& line : timing.estimate->lines) {
        if (line.seconds <= 0) continue;
        lines.push_back(
            {line.where.line,
             line.where.known() ? quoted_code(timing.run->report.sources, line.where) : "the compiler's own code",
             line.seconds});
    }
    return lines;
}

std::string time_sentence(const SpeedModel& model) {
    return fmt::format("{} takes an estimated {}.", brief_name(model.timing.launch->kernel),
                       time_text(model.timing.estimate->seconds));
}

// Empty until both runs have a time.
std::string sides_caption(const SpeedModel& model) {
    if (!model.beside.run || model.beside.pending) return {};
    constexpr std::size_t most_letters = 150;
    const Contest contest =
        hold_contest({model.sides[0], model.timing.run->report}, {model.sides[1], model.beside.run->report});
    std::string verdict = contest.verdict;
    // The bars leave them out.
    if (contest.counts_launching) replace_each(verdict, "times as fast", "times as fast, with launch costs");
    while (verdict.size() > most_letters && verdict.rfind(". ") != std::string::npos)
        verdict.resize(verdict.rfind(". ") + 1);
    return verdict;
}

std::string roofline_caption(const SpeedModel& model) {
    const Roofline& roofline = model.roofline;
    const auto point =
        std::ranges::find(roofline.points, Variant::Role::shown, [](const RoofPoint& one) { return one.variant.role; });
    if (point == roofline.points.end())
        return time_sentence(model) + " It does no floating-point arithmetic, so it has no place under a roof.";
    const std::string name = brief_name(model.timing.launch->kernel);
    const bool of_dram = roofline.per == RoofBytes::dram;
    const Roof& ceiling = roofline.ceilings.front();
    if (std::isinf(point->intensity))
        return fmt::format("{} {} no bytes, and reaches an estimated {} of the {} roof.", name,
                           of_dram ? "has DRAM move" : "asks for", percent_text(point->rate / ceiling.peak),
                           ceiling.label);
    const double slope = point->intensity * roofline.slopes.front().peak;
    const std::string opening =
        fmt::format("{} does {} operation{} for each byte {}", name, intensity_text(point->intensity),
                    point->intensity > 1 ? "s" : "", of_dram ? "of DRAM" : "that it asks for");
    if (slope < ceiling.peak && point->rate > slope) return opening + ". Caches lift its estimate above the DRAM roof.";
    return fmt::format("{}, so it is under the {} roof, at an estimated {} of it.", opening,
                       slope < ceiling.peak ? "DRAM" : ceiling.label,
                       percent_text(point->rate / std::min(slope, ceiling.peak)));
}

std::string lines_caption(const SpeedModel& model) {
    const auto worst = std::ranges::max_element(model.lines, {}, &TimedLine::seconds);
    if (worst == model.lines.end() || worst->line == 0) return time_sentence(model);
    return fmt::format("{} Line {} costs the most: {} of that.", time_sentence(model), worst->line,
                       percent_text(worst->seconds / model.timing.estimate->seconds));
}

std::string sweep_caption(const KnobSweep& sweep) {
    const auto waiting = std::ranges::count(sweep.values, nullptr, &SweptValue::run);
    if (waiting != 0)
        return fmt::format("Estimating {} of {}: {} to go.", counted(sweep.values.size(), "value"), sweep.label,
                           waiting);
    const SweptValue* least = nullptr;
    const SweptValue* most = nullptr;
    for (const SweptValue& value : sweep.values) {
        if (!value.seconds) continue;
        if (least == nullptr || *value.seconds < *least->seconds) least = &value;
        if (most == nullptr || *value.seconds > *most->seconds) most = &value;
    }
    if (least == nullptr) return fmt::format("No value of {} has an estimate.", sweep.label);
    if (*most->seconds <= *least->seconds * least_telling_ratio)
        return fmt::format("The estimate hardly changes with {}: it stays near {}.", sweep.label,
                           time_text(*least->seconds));
    return fmt::format("The estimate is least with {} = {}, at {}, and most with {}, at {}.", sweep.label, least->text,
                       time_text(*least->seconds), most->text, time_text(*most->seconds));
}

std::string speed_caption(const SpeedModel& model) {
    if (model.part == SpeedPart::sweep && model.sweep) return sweep_caption(*model.sweep);
    if (model.part == SpeedPart::roofline) return roofline_caption(model);
    if (model.part == SpeedPart::lines) return lines_caption(model);
    std::string sides = model.part == SpeedPart::bytes ? "" : sides_caption(model);
    return sides.empty() ? time_sentence(model) + " " + limit_sentence(*model.timing.estimate) : sides;
}

ThreadDetails speed_details(const LaunchTiming& timing) {
    const KernelEstimate& estimate = *timing.estimate;
    const Occupancy& held = estimate.residency;
    const double dram = estimate.dram.read_bytes + estimate.dram.written_bytes;
    const double operations = operations_of(estimate);
    const auto per_second = [&](double amount) { return estimate.seconds > 0 ? amount / estimate.seconds : 0; };
    return {.title = fmt::format("launch {} of {}", timing.index + 1, timing.run->report.launches.size()),
            .status = "all are estimates, for the optimised build",
            .explanations = {fmt::format("time   {}, or {} cycles, without the launch's own cost",
                                         time_text(estimate.seconds), with_commas(static_cast<u64>(estimate.cycles))),
                             fmt::format("DRAM   {}, at {} of {}", volume_text(dram), bandwidth_text(per_second(dram)),
                                         bandwidth_text(estimate.dram.peak_bytes_per_second)),
                             operations > 0 ? fmt::format("maths  {} of {}", flops_text(per_second(operations)),
                                                          flops_text(ceiling_of(estimate).peak))
                                            : "maths  none in floating point"},
            .side_heading = "On one SM",
            .side = {fmt::format("room for {} of {} warps", held.warps, held.most_warps),
                     fmt::format("limited by {}", name_of(held.limiter)),
                     counted(held.registers, "register") +
                         (held.spill_bytes > 0 ? fmt::format(", {} spilled", volume_text(held.spill_bytes)) : ""),
                     volume_text(held.shared_bytes) + " shared a block"}};
}

}  // namespace

double use_of(const LevelTraffic& level, double seconds) {
    const double most = seconds * level.peak_bytes_per_second;
    return most > 0 ? (level.read_bytes + level.written_bytes) / most : 0;
}

SpeedModel speed_model(LaunchTiming timing, const Session& session) {
    const ShowOptions options = show_options(session.show);
    SpeedModel model{.timing = std::move(timing)};
    add_beside(model, session);
    add_kernels(model, false);
    if (!model.beside.pending) add_kernels(model, true);
    add_sweep(model, session, options);
    choose_part(model, options);
    model.roofline = roofline_of(model.variants, options.per);
    model.lines = timed_lines(model.timing);
    model.caption = speed_caption(model);
    model.details = speed_details(model.timing);
    return model;
}

}  // namespace warpchalk::gui
