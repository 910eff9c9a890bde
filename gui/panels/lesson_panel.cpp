#include "gui/panels/lesson_panel.hpp"

#include "gui/draw/widgets.hpp"
#include "gui/model/session/setup.hpp"

namespace warpchalk::gui {
namespace {

constexpr float lesson_top = 40;
constexpr float lesson_gap = 8;
constexpr float card_margin = 10;
constexpr float card_padding = 12;
constexpr float answer_height = 32;
constexpr float small_page_text = 15;
constexpr float large_page_text = 17;

// One walk both measures a page and draws it, so that the two cannot disagree.
class PageWriter {
public:
    // With no canvas to draw on, it only measures.
    PageWriter(const Canvas& ruler, Canvas* canvas, Rect area)
        : ruler_(ruler), canvas_(canvas), area_(area), top_(area.y) {}

    float used() const { return area_.y - top_; }
    float width() const { return area_.w; }

    Rect take(float height) {
        const Rect rect{area_.x, area_.y, area_.w, height};
        area_.y += height;
        return rect;
    }

    void write(std::string_view words, const TextStyle& style, float indent = 0) {
        Rect rect = take(paragraph_height(ruler_, words, style, area_.w - 2 * indent)).inset(indent, 0);
        if (canvas_ != nullptr) paragraph(*canvas_, rect, words, style);
    }

    void page(const Page& page, float size) {
        const Theme& theme = ruler_.theme;
        for (std::string_view rest = page.text; !rest.empty();) {
            const std::string_view words = rest.substr(0, rest.find('\n'));
            rest.remove_prefix(std::min(rest.size(), words.size() + 1));
            if (words.empty()) continue;
            write(words, theme.body().sized(size));
            take(lesson_gap);
        }
        for (const Excerpt& excerpt : page.excerpts) {
            const TextStyle style = theme.code().sized(13);
            const Rect label = take(excerpt.label.empty() ? 0 : heading_height + 2);
            if (canvas_ != nullptr) {
                heading(*canvas_, label, excerpt.label);
                const float height = paragraph_height(ruler_, excerpt.text, style, area_.w - 16) + 10;
                canvas_->fill({area_.x, area_.y, area_.w, height}, theme.raised, 6);
            }
            take(5);
            write(excerpt.text, style, 8);
            take(5 + lesson_gap);
        }
    }

    void question(const LessonModel& model, std::string& guess, Commands& commands) {
        const Theme& theme = ruler_.theme;
        const Prediction& prediction = *model.page->prediction;
        const Rect title = take(heading_height + 2);
        if (canvas_ != nullptr) heading(*canvas_, title, "Predict", theme.chosen);
        write(prediction.question, theme.body().sized(15));
        take(lesson_gap);
        if (model.verdict) {
            const Colour colour = model.verdict == Verdict::right   ? theme.good
                                  : model.verdict == Verdict::wrong ? theme.bad
                                                                    : theme.accent;
            write(model.outcome, {Face::bold, 15, colour});
            write(prediction.explanation, theme.body().sized(14));
        } else if (prediction.kind == Prediction::Kind::choice) {
            for (const std::string& choice : prediction.choices) offer(choice, commands);
        } else {
            ask(prediction.kind == Prediction::Kind::array, guess, commands);
        }
    }

private:
    void offer(const std::string& choice, Commands& commands) {
        const TextStyle style = ruler_.theme.body().sized(14.5F);
        const Rect box{area_.x, area_.y, area_.w, paragraph_height(ruler_, choice, style, area_.w - 20) + 6};
        if (canvas_ != nullptr) {
            const Touch touch = canvas_->touch(box, choice);
            canvas_->fill(box, mix(ruler_.theme.rule, ruler_.theme.accent, touch.hovered ? 0.3F : 0), 6);
            if (touch.clicked) commands.emplace_back(RevealAnswer{choice});
        }
        take(3);
        write(choice, style, 10);
        take(7);
    }

    void ask(bool wide, std::string& guess, Commands& commands) {
        Rect row = take(answer_height);
        if (canvas_ == nullptr) return;
        const bool entered = canvas_->text_field(row.cut_left(wide ? row.w - 102 : 90, 12), "guess", guess);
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
    writer.page(*model.page, size);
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

}  // namespace

float lesson_height(const Canvas& canvas, const LessonModel& model, float width) {
    if (model.page == nullptr) return 0;
    return lesson_top + page_height(canvas, model, width, small_page_text) + question_height(canvas, model, width) +
           card_margin + 1;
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
    heading(canvas, title, model.heading);

    rect.cut_bottom(card_margin);
    const float width = rect.w - (scrolls ? 10.0F : 0.0F);
    const float question = question_height(canvas, model, width);
    const bool roomy = page_height(canvas, model, width, large_page_text) + question <= rect.h;
    const float size = roomy ? large_page_text : small_page_text;
    const float height = page_height(canvas, model, width, size) + question;
    const auto reveal =
        model.verdict && !guess.empty() ? std::optional(Rect{0, height - question, 0, question}) : std::nullopt;
    canvas.scrolling(rect, model.heading, {0, height}, reveal, [&](Rect content) {
        content.w = width;
        PageWriter(canvas, &canvas, content.inset(panel_padding, 0)).page(*model.page, size);
        if (!model.page->prediction) return;
        const Rect card = content.cut_bottom(question).inset(card_margin, 0);
        canvas.fill(card, canvas.theme.raised, panel_radius);
        PageWriter(canvas, &canvas, card.inset(card_padding, card_padding - 2)).question(model, guess, commands);
    });
    if (model.verdict) guess.clear();
}

}  // namespace warpchalk::gui
