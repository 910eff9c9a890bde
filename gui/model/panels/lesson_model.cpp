#include "gui/model/panels/lesson_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace warpchalk::gui {
namespace {

double slider_share(const Knob& knob, const KnobValue& value) {
    if (const bool* on = std::get_if<bool>(&value)) return *on ? 1 : 0;
    double number = 0;
    if (const s64* whole = std::get_if<s64>(&value)) number = static_cast<double>(*whole);
    if (const f64* fraction = std::get_if<f64>(&value)) number = *fraction;
    const double length = knob.range.most - knob.range.least;
    return length > 0 ? std::clamp((number - knob.range.least) / length, 0.0, 1.0) : 0;
}

}  // namespace

std::vector<KnobRow> knob_rows(const Session& session) {
    std::vector<KnobRow> rows;
    if (!session.target.scenario) return rows;
    for (const Knob& knob : session.target.scenario->knobs) {
        const auto set = session.knobs.find(knob.name);
        const KnobValue& value = set != session.knobs.end() ? set->second : knob.initial;
        rows.push_back({&knob, knob_text(value), slider_share(knob, value)});
    }
    return rows;
}

std::string slider_text(const Knob& knob, double share) {
    const double length = knob.range.most - knob.range.least;
    const double notches = std::round(std::clamp(share, 0.0, 1.0) * length / knob.step);
    const double value = std::min(knob.range.most, knob.range.least + notches * knob.step);
    return knob.kind() == KnobKind::integer ? fmt::format("{}", std::llround(value)) : fmt::format("{:.10g}", value);
}

LessonModel lesson_model(const Session& session) {
    LessonModel model{.page = session.current_page()};
    if (model.page == nullptr) return model;
    const std::size_t pages = session.target.scenario->pages.size();
    model.heading = fmt::format("Idea {} of {} · {}", session.page + 1, pages, model.page->title);
    model.has_previous = session.page > 0;
    model.has_next = session.page + 1 < pages;
    if (!session.reveal) return model;

    const Reveal& reveal = *session.reveal;
    const std::string answer = reveal.answer.text + (reveal.answer.text.ends_with('.') ? "" : ".");
    model.verdict = reveal.verdict;
    model.outcome = reveal.verdict == Verdict::right   ? "Right: " + answer
                    : reveal.verdict == Verdict::wrong ? "Not quite. The answer: " + answer
                                                       : "The answer: " + answer;
    return model;
}

}  // namespace warpchalk::gui
