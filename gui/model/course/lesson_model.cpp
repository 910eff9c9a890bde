#include "gui/model/course/lesson_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gui/model/session/setup.hpp"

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

bool page_offers(const Page* page, const Knob& knob, const KnobValue& value) {
    if (page == nullptr || !page->knobs || std::ranges::count(*page->knobs, knob.name) != 0) return true;
    const auto set = page->setup.knobs.find(knob.name);
    return set == page->setup.knobs.end() || set->second != value;
}

// Ideas and checks are counted apart.
std::string page_heading(const std::vector<Page>& pages, std::size_t index) {
    const Page& page = pages[index];
    const auto among = [&](std::size_t first) {
        return std::ranges::count(std::span(pages).first(first), page.is_check, &Page::is_check);
    };
    if (page.is_check) return fmt::format("{} · {} of {}", page.title, among(index + 1), among(pages.size()));
    return fmt::format("Idea {} of {} · {}", among(index + 1), among(pages.size()), page.title);
}

markdown::Document outcome_of(Verdict verdict, const std::vector<markdown::Inline>& answer) {
    markdown::Document outcome{{.inlines = answer}};
    markdown::lead_with(outcome, {{.text = verdict == Verdict::right   ? "Right:"
                                           : verdict == Verdict::wrong ? "Not quite. The answer:"
                                                                       : "The answer:"}});
    return outcome;
}

// The field is gone by now, so the guess is repeated.
markdown::Document reply_to_guess(const Session& session, const Prediction& prediction) {
    const std::string& guess = session.reveal->guess;
    markdown::Document reply = lesson_words(session, reply_to(prediction, guess), markdown::Form::page);
    if (prediction.kind != Prediction::Kind::choice)
        markdown::lead_with(reply, {{.text = fmt::format("(You said {}.)", guess)}});
    return reply;
}

// A page's words lead up to its own picture, but a check stands beside the scenario's defaults.
bool asks_of_another_run(const Page& page) {
    const Prediction& check = *page.prediction;
    return page.is_check && check.kind != Prediction::Kind::choice &&
           (check.setup.knobs != page.setup.knobs || check.setup.settings.machine != page.setup.settings.machine);
}

}  // namespace

std::vector<KnobRow> knob_rows(const Session& session) {
    std::vector<KnobRow> rows;
    if (!session.target.scenario) return rows;
    for (const Knob& knob : session.target.scenario->knobs) {
        const auto set = session.knobs.find(knob.name);
        const KnobValue& value = set != session.knobs.end() ? set->second : knob.initial;
        if (page_offers(session.current_page(), knob, value))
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
    const std::vector<Page>& pages = session.target.scenario->pages;
    model.heading = page_heading(pages, session.page);
    model.has_previous = session.page > 0;
    model.has_next = session.page + 1 < pages.size();
    if (!session.question_open())
        model.next_links =
            model.has_next ? std::vector<NextLink>{{"go on", "Next", TurnPage{1}}} : links_after(session);

    model.words = page_words(session);
    if (session.question_open() && asks_of_another_run(*model.page))
        model.caveat = "The picture changes to this case when you answer.";
    if (model.page->prediction && session.reveal) {
        model.verdict = session.reveal->verdict;
        model.outcome = outcome_of(*model.verdict, model.words.answer);
        if (model.verdict == Verdict::wrong) model.reply = reply_to_guess(session, *model.page->prediction);
    }
    TermLinker linker(session);
    for (auto* words : {&model.words.text, &model.words.question, &model.reply, &model.words.explanation})
        linker.link(*words);
    model.terms = linker.linked();
    return model;
}

}  // namespace warpchalk::gui
