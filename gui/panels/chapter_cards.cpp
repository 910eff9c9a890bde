#include "gui/panels/chapter_cards.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "gui/draw/widgets.hpp"

namespace warpchalk::gui {
namespace {

// A desk has the whole course in sight, and tells of one row at its foot. A small screen, which may have no pointer,
// tells of each row beneath it.
class ChapterCards {
public:
    ChapterCards(Canvas& canvas, const CourseModel& model, Commands& commands)
        : canvas_(canvas), theme_(canvas.theme), model_(model), commands_(commands) {}

    void draw(Rect rect, bool moved) {
        const Rect foot = is_desk_ ? rect.cut_bottom(46, 8) : Rect{};
        const std::vector<Rect> cards = card_places(rect.w - scroll_bar, rect.h);
        std::optional<Rect> next;
        for (std::size_t i = 0; i < cards.size(); ++i) {
            visit_rows(cards[i], model_.groups[i], [&](const CourseRow& row, Rect place) {
                if (row.is_next && moved) next = place;
            });
        }
        const float height = std::ranges::max(cards, {}, &Rect::bottom).bottom();
        canvas_.scrolling(rect, "course", {0, height}, next, [&](Rect content) { draw_cards(cards, content); });
        if (is_desk_ && told_ != nullptr) draw_foot(foot, *told_);
    }

private:
    static constexpr float scroll_bar = 14;
    static constexpr float gap = 12;
    static constexpr float padding = 12;
    static constexpr float usual_width = 360;
    static constexpr float least_width = 295;
    static constexpr float title_height = 23;
    static constexpr float mark_width = 34;
    static constexpr float banner_height = 40;
    static constexpr float exercises_label_height = 21;

    TextStyle needs_style(const CourseNeeds& needs) const {
        return theme_.note().in(needs.are_met ? theme_.good : theme_.muted);
    }

    float words_height(const std::string& words, float width) const {
        return words.empty() ? 0 : paragraph_height(canvas_, words, theme_.note(), width);
    }

    bool is_told_beneath(const CourseRow& row) const { return !is_desk_ || row.is_extra; }

    // Gives the foot of the card, whose own height is not looked at.
    template <typename Visit>
    float visit_rows(Rect card, const CourseGroup& group, Visit visit) const {
        float top = card.y + banner_height + words_height(group.needs.text, card.w - 2 * padding) + 3;
        const float words_width = card.w - mark_width - padding - 4;
        bool among_exercises = false;
        for (const CourseRow& row : group.rows) {
            if (row.is_exercise && !std::exchange(among_exercises, true)) top += exercises_label_height;
            const float beneath =
                words_height(row.summary, words_width) + words_height(row.needs.text, words_width) + 12;
            const Rect place{card.x + 4, top, card.w - 8, title_height + (is_told_beneath(row) ? beneath : 0)};
            visit(row, place);
            top = place.bottom();
        }
        return top + 6;
    }

    // Cards stay whole and in order, in columns that are as short as can be.
    std::vector<Rect> in_columns(float width, float columns) const {
        const float pitch = (width + gap) / columns;
        std::vector<Rect> cards;
        for (const CourseGroup& group : model_.groups) {
            Rect& card = cards.emplace_back(Rect{0, 0, pitch - gap, 0});
            card.h = visit_rows(card, group, [](const CourseRow&, Rect) {});
        }
        const auto fits = [&](float most) {
            float column = 0;
            float top = 0;
            for (Rect& card : cards) {
                if (top > 0 && top + card.h > most) {
                    ++column;
                    top = 0;
                }
                card.x = column * pitch;
                card.y = top;
                top += card.h + gap;
            }
            return column < columns;
        };
        float most = 100;
        while (!fits(most)) most *= 1.02F;
        return cards;
    }

    // Columns are narrow only to spare the user scrolling. A small screen has to scroll far, so it has one.
    std::vector<Rect> card_places(float width, float height) const {
        std::vector<Rect> cards = in_columns(width, is_desk_ ? std::floor(width / usual_width) : 1);
        if (!is_desk_ || std::ranges::max(cards, {}, &Rect::bottom).bottom() <= height) return cards;
        return in_columns(width, std::floor(width / least_width));
    }

    void draw_cards(const std::vector<Rect>& cards, Rect content) {
        std::vector<std::pair<const CourseRow*, Rect>> rows;
        for (std::size_t i = 0; i < cards.size(); ++i) {
            const Rect card{content.x + cards[i].x, content.y + cards[i].y, cards[i].w, cards[i].h};
            canvas_.fill(card, theme_.raised, panel_radius);
            draw_banner(card.inset(padding, 0), model_.groups[i]);
            bool among_exercises = false;
            visit_rows(card, model_.groups[i], [&](const CourseRow& row, Rect place) {
                if (row.is_exercise && !std::exchange(among_exercises, true))
                    heading(canvas_, {card.x + padding, place.y - heading_height, card.w - 2 * padding, heading_height},
                            "Exercises");
                draw_row(place, row);
                rows.emplace_back(&row, place);
            });
        }
        if (!is_desk_ || pointed_ == nullptr) return;
        told_ = pointed_;
        for (const auto& [row, place] : rows) {
            if (!row->is_exercise && std::ranges::count(pointed_->needs.names, row->name) != 0)
                canvas_.outline(place, theme_.write, 6);
        }
    }

    void draw_banner(Rect rect, const CourseGroup& group) {
        Rect banner = rect.cut_top(banner_height);
        banner.cut_top(7);
        Rect title = banner.cut_top(24, 2);
        if (group.number != 0) {
            const std::string tally = fmt::format("{} of {}", group.finished, group.rows.size());
            canvas_.text_in(title.cut_right(canvas_.width(tally, theme_.note()) + 1, 8), tally, theme_.note());
            Rect bar = banner.cut_top(3);
            canvas_.fill(bar, theme_.rule);
            bar.w *= real(group.finished) / real(group.rows.size());
            if (group.finished != 0) canvas_.fill(bar, theme_.good);
        }
        canvas_.text_in(title, group.number == 0 ? group.heading : fmt::format("{}  {}", group.number, group.heading),
                        {Face::bold, 17, theme_.accent});
        paragraph(canvas_, rect, group.needs.text, needs_style(group.needs));
    }

    // A lesson's is round, and an exercise's square.
    void draw_mark(Point at, const CourseRow& row) {
        if (row.is_extra)
            return canvas_.triangle({at.x - 5, at.y - 7}, {at.x + 7, at.y}, {at.x - 5, at.y + 7}, theme_.accent);
        const Rect box{at.x - 8, at.y - 8, 16, 16};
        const float radius = row.is_exercise ? 3 : 8;
        if (row.standing.share >= 1) {
            canvas_.fill(box, theme_.good, radius);
            canvas_.line({at.x - 4.5F, at.y}, {at.x - 1, at.y + 3.5F}, theme_.on_bright, 2);
            canvas_.line({at.x - 1, at.y + 3.5F}, {at.x + 4.5F, at.y - 3.5F}, theme_.on_bright, 2);
            return;
        }
        const bool is_begun = !row.standing.status.empty();
        canvas_.outline(box, is_begun || row.needs.are_met ? theme_.accent : theme_.muted.faded(0.55F), radius, 2);
        if (is_begun) canvas_.disc(at, 2 + 4 * real(row.standing.share), theme_.accent);
    }

    void draw_row(Rect rect, const CourseRow& row) {
        const Touch touch = canvas_.touch(rect, (row.is_exercise ? "exercise " : "lesson ") + row.name);
        if (touch.hovered || touch.focused) canvas_.fill(rect, theme_.rule, 6);
        if (touch.hovered || (touch.focused && pointed_ == nullptr)) pointed_ = &row;
        if (row.is_next) told_ = &row;
        if (touch.clicked) commands_.emplace_back(row.open);
        if (is_told_beneath(row)) rect.cut_top(5);
        draw_mark(rect.cut_left(mark_width).cut_top(title_height).centre(), row);
        rect.cut_right(padding - 4);
        Rect title = rect.cut_top(title_height);
        const bool is_ready = row.standing.status.empty() && row.needs.are_met && !row.is_extra;
        const std::string status = is_ready ? "Ready" : row.standing.status;
        const TextStyle style = theme_.note().in(row.standing.share >= 1 ? theme_.good : theme_.accent);
        if (!status.empty()) canvas_.text_in(title.cut_right(canvas_.width(status, style) + 1, 8), status, style);
        canvas_.text_in(title, row.title, {is_told_beneath(row) ? Face::bold : Face::sans, 15.5F, theme_.text});
        if (!is_told_beneath(row)) return;
        paragraph(canvas_, rect, row.summary, theme_.note());
        paragraph(canvas_, rect, row.needs.text, needs_style(row.needs));
    }

    void draw_foot(Rect rect, const CourseRow& row) {
        rect = rect.inset(padding, 0);
        Rect line = rect.cut_top(rect.h / 2);
        const TextStyle bold{Face::bold, 15.5F, theme_.text};
        canvas_.text_in(line.cut_left(std::min(canvas_.width(row.title, bold) + 1, line.w / 2), 12), row.title, bold);
        canvas_.text_in(line, row.summary, theme_.body());
        canvas_.text_in(rect, row.needs.text, theme_.body().in(row.needs.are_met ? theme_.good : theme_.write));
    }

    Canvas& canvas_;
    const Theme& theme_;
    const CourseModel& model_;
    Commands& commands_;
    const bool is_desk_ = !is_small(canvas_.bounds());
    const CourseRow* pointed_ = nullptr;  // Under the pointer, or else with the keyboard.
    const CourseRow* told_ = nullptr;     // At the foot: that one, or else the next to take.
};

}  // namespace

void draw_chapters(Canvas& canvas, Rect rect, const CourseModel& model, const Frame& frame) {
    ChapterCards(canvas, model, frame.commands).draw(rect, frame.moved);
}

}  // namespace warpchalk::gui
