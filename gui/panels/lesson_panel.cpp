#include "gui/panels/panels.hpp"

#include <utility>

#include "gui/draw/marked_text.hpp"
#include "gui/model/course/lesson_model.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/panels/words.hpp"

namespace warpchalk::gui {
namespace {

constexpr float lesson_top = 40;
constexpr float lesson_gap = 8;
constexpr float card_margin = 10;
constexpr float card_padding = 12;
constexpr float answer_height = 32;
constexpr float small_page_text = 15;
constexpr float large_page_text = 17;
constexpr float tallest_page_picture = 220;

// One walk both measures a page and draws it, so that the two cannot disagree.
class PageWriter {
public:
    // With no canvas to draw on, it only measures.
    PageWriter(const Canvas& ruler, Canvas* canvas, Rect area)
        : ruler_(ruler), canvas_(canvas), area_(area), top_(area.y) {}

    float used() const { return area_.y - top_; }

    Rect take(float height) {
        const Rect rect{area_.x, area_.y, area_.w, height};
        area_.y += height;
        return rect;
    }

    void write(const markdown::Document& words, const TextStyle& style, Commands& commands) {
        const Typeset set = set_markdown(ruler_, words, {style, area_.w, tallest_page_picture});
        const Rect rect = take(set.height());
        if (canvas_ != nullptr) draw_words(*canvas_, {rect.x, rect.y}, set, commands);
    }

    void page(const LessonModel& model, float size, Commands& commands) {
        write(model.words.text, ruler_.theme.body().sized(size), commands);
        if (!model.words.text.empty()) take(lesson_gap);
    }

    void question(const LessonModel& model, std::string& guess, Commands& commands) {
        const Theme& theme = ruler_.theme;
        const Prediction& prediction = *model.page->prediction;
        Rect title = take(heading_height + 2);
        if (canvas_ != nullptr && model.verdict) offer_again(title.cut_right(70), commands);
        if (canvas_ != nullptr) heading(*canvas_, title, model.page->is_check ? "Question" : "Predict", theme.chosen);
        write(model.words.question, theme.body().sized(model.page->is_check ? large_page_text : 15), commands);
        if (!model.caveat.empty()) write({markdown::plain_block(model.caveat)}, theme.note(), commands);
        take(lesson_gap);
        if (model.verdict) {
            const Colour colour = model.verdict == Verdict::right   ? theme.good
                                  : model.verdict == Verdict::wrong ? theme.bad
                                                                    : theme.accent;
            write(model.outcome, {Face::bold, 15, colour}, commands);
            write(model.reply, theme.body().sized(14).in(theme.chosen), commands);
            write(model.words.explanation, theme.body().sized(14), commands);
        } else if (prediction.kind == Prediction::Kind::choice) {
            for (std::size_t i = 0; i < prediction.choices.size(); ++i)
                offer(prediction.choices[i], model.words.choices[i], commands);
        } else {
            ask(prediction.kind == Prediction::Kind::array, guess, commands);
        }
    }

private:
    void offer_again(Rect rect, Commands& commands) {
        const Touch touch = canvas_->touch(rect, "ask again");
        const Theme& theme = ruler_.theme;
        canvas_->text_in(rect, "Ask again", theme.note().in(touch.hovered ? theme.text : theme.muted), Align::right);
        if (touch.hovered) canvas_->tooltip("Back to the page's own run, before the answer");
        if (touch.clicked) commands.emplace_back(TurnPage{0});
    }

    void offer(const std::string& choice, const markdown::Document& words, Commands& commands) {
        const Typeset set =
            set_markdown(ruler_, words, {ruler_.theme.body().sized(14.5F), area_.w - 20, tallest_page_picture / 2});
        const Rect box = take(set.height() + 6);
        take(4);
        if (canvas_ == nullptr) return;
        const Touch touch = canvas_->touch(box, choice);
        canvas_->fill(box, mix(ruler_.theme.rule, ruler_.theme.accent, touch.hovered ? 0.3F : 0), 6);
        if (touch.clicked) commands.emplace_back(RevealAnswer{choice});
        draw_words(*canvas_, {box.x + 10, box.y + 3}, set, commands);
    }

    void ask(bool wide, std::string& guess, Commands& commands) {
        Rect row = take(answer_height);
        if (canvas_ == nullptr) return;
        const Rect field = row.cut_left(wide ? row.w - 102 : 110, 12);
        const bool entered = canvas_->text_field(field, "guess", guess);
        if (guess.empty())
            canvas_->text_in(field.inset(11, 0), wide ? "Your guess, with spaces between" : "Your guess",
                             ruler_.theme.note());
        if (button(*canvas_, row.cut_left(90), "reveal", "Reveal", Emphasis::primary) || entered) {
            commands.emplace_back(RevealAnswer{guess});
        }
    }

    const Canvas& ruler_;
    Canvas* canvas_;
    Rect area_;
    float top_;
};

float page_height(const Canvas& canvas, const LessonModel& model, float width, float size) {
    PageWriter writer(canvas, nullptr, {0, 0, width - 2 * panel_padding, 0});
    Commands commands;
    writer.page(model, size, commands);
    return writer.used();
}

float question_height(const Canvas& canvas, const LessonModel& model, float width) {
    if (!model.page->prediction) return 0;
    PageWriter writer(canvas, nullptr, {0, 0, width - 2 * (card_margin + card_padding), 0});
    std::string guess;
    Commands commands;
    writer.question(model, guess, commands);
    return writer.used() + 2 * card_padding - 2;
}

struct GuessInProgress {
    std::string page;
    std::string text;
};

// Only the drawing thread can move the keyboard, so it watches this count.
struct AnswerRequests {
    u64 count = 0;
};

struct VisitLastSent {
    PageVisit visit;
};

// Only a page that the window draws counts as seen: an export turns pages too.
void send_visit(Canvas& canvas, const std::optional<PageVisit>& visit, const Frame& frame) {
    if (!visit || !frame.live || canvas.kept<VisitLastSent>().visit == *visit) return;
    canvas.kept<VisitLastSent>().visit = *visit;
    frame.commands.emplace_back(*visit);
}

// Takes their room off the foot of `rect`.
void draw_sequels(Canvas& canvas, Rect& rect, const std::vector<NextLink>& next_links, Commands& commands) {
    if (next_links.empty()) return;
    Rect rows = rect.cut_bottom(real(next_links.size()) * (answer_height + lesson_gap)).inset(card_margin, 0);
    for (const NextLink& link : next_links) {
        rows.cut_top(lesson_gap);
        const Emphasis emphasis = &link == &next_links.back() ? Emphasis::primary : Emphasis::plain;
        if (button(canvas, rows.cut_top(answer_height), link.id, link.label, emphasis))
            commands.emplace_back(link.open);
    }
}

// The height at which it would need no scrolling.
float lesson_height(const Canvas& canvas, const LessonModel& model, float width) {
    if (model.page == nullptr) return 0;
    return lesson_top + page_height(canvas, model, width, small_page_text) + question_height(canvas, model, width) +
           card_margin + 1 + real(model.next_links.size()) * (answer_height + lesson_gap);
}

void draw_lesson(Canvas& canvas, Rect rect, const LessonModel& model, std::string& guess, Commands& commands) {
    canvas.fill(rect, canvas.theme.panel, panel_radius);
    const bool scrolls = lesson_height(canvas, model, rect.w) > rect.h + 1;
    Rect title = rect.cut_top(lesson_top).inset(card_margin, 8);
    if (arrow_button(canvas, title.cut_right(28, 4), "next page", true, model.has_next, "Next page (Page Down)")) {
        commands.emplace_back(TurnPage{1});
    }
    if (arrow_button(canvas, title.cut_right(28, 6), "previous page", false, model.has_previous,
                     "Previous page (Page Up)")) {
        commands.emplace_back(TurnPage{-1});
    }
    title.cut_left(panel_padding - card_margin);
    heading(canvas, title, read_prose(model.heading).text);

    rect.cut_bottom(card_margin);
    draw_sequels(canvas, rect, model.next_links, commands);
    const float width = rect.w - (scrolls ? 10.0F : 0.0F);
    const float question = question_height(canvas, model, width);
    const bool roomy = page_height(canvas, model, width, large_page_text) + question <= rect.h;
    const float size = roomy ? large_page_text : small_page_text;
    const float height = page_height(canvas, model, width, size) + question;
    const auto reveal =
        model.verdict && !guess.empty() ? std::optional(Rect{0, height - question, 0, question}) : std::nullopt;
    canvas.scrolling(rect, model.heading, {0, height}, reveal, [&](Rect content) {
        content.w = width;
        PageWriter(canvas, &canvas, content.inset(panel_padding, 0)).page(model, size, commands);
        if (!model.page->prediction) return;
        // A check has no text, so its question starts where the eye does.
        const bool alone = model.words.text.empty();
        const Rect card = (alone ? content.cut_top(question) : content.cut_bottom(question)).inset(card_margin, 0);
        canvas.fill(card, canvas.theme.raised, panel_radius);
        PageWriter(canvas, &canvas, card.inset(card_padding, card_padding - 2)).question(model, guess, commands);
    });
    if (model.verdict) guess.clear();
}

// Enter alone goes through a lesson, unless something else has a use for it.
void add_enter_key(const Session& session, const LessonModel& model, Controls& controls) {
    if (session.look.present) return;
    const Command go_to_answer = [](Session& changed) { ++changed.answer_requests; };
    if (session.question_open()) {
        controls.keys.push_back({"Teaching", "Answer the question", {{"Enter", go_to_answer}}});
    } else if (!model.next_links.empty()) {
        controls.keys.push_back({"Teaching", "Go on with the course", {{"Enter", model.next_links.back().open}}});
    }
}

void meet_answer_request(Canvas& canvas, const Page& page, u64 requests) {
    if (requests <= std::exchange(canvas.kept<AnswerRequests>().count, requests) || !page.prediction) return;
    canvas.focus(page.prediction->choices.empty() ? "guess" : page.prediction->choices.front());
}

}  // namespace

Panel lesson_panel(const Session& session, Controls& controls) {
    const auto model = std::make_shared<const LessonModel>(lesson_model(session));
    add_glossary(session, controls, model->terms);
    if (model->page == nullptr) return {};
    add_enter_key(session, *model, controls);
    const u64 requests = session.answer_requests;
    return {[model, requests, visit = visit_to_save(session), page = session.name() + model->heading](
                Canvas& canvas, Rect rect, const Frame& frame) {
                GuessInProgress& guess = canvas.kept<GuessInProgress>();
                if (guess.page != page) guess = {page, ""};
                send_visit(canvas, visit, frame);
                meet_answer_request(canvas, *model->page, requests);
                draw_lesson(canvas, rect, *model, guess.text, frame.commands);
            },
            [model](const Canvas& canvas, float width) { return lesson_height(canvas, *model, width); }};
}

}  // namespace warpchalk::gui
