#include "gui/panels/panels.hpp"

#include <cmath>

#include "gui/model/course/course_model.hpp"

namespace warpchalk::gui {
namespace {

constexpr float least_course_column = 360;
constexpr float course_column_gap = 14;
constexpr float course_heading_height = 36;
constexpr float course_title_height = 22;
constexpr float course_mark_width = 34;
constexpr float roomy_course_width = 1200;
constexpr const char* check_program_label = "Check your own program…";

// An exercise's summary is its tooltip, so that the whole course fits on one screen.
float course_row_height(const Canvas& canvas, const CourseRow& row, float width) {
    const float summary =
        row.is_exercise ? 0 : paragraph_height(canvas, row.summary, canvas.theme.note(), width - course_mark_width - 8);
    return course_title_height + summary + (is_small(canvas.bounds()) ? 14.0F : 6.0F);
}

// In the content's coordinates: groups stay whole and in order, in columns that are as short as can be.
std::vector<Rect> course_group_places(const Canvas& canvas, const CourseModel& model, float width) {
    const float columns = std::max(1.0F, std::floor(width / least_course_column));
    const float pitch = (width + course_column_gap) / columns;
    std::vector<Rect> places;
    for (const CourseGroup& group : model.groups) {
        Rect& place = places.emplace_back(Rect{0, 0, pitch - course_column_gap, course_heading_height});
        for (const CourseRow& row : group.rows) place.h += course_row_height(canvas, row, place.w);
    }
    const auto fits = [&](float most) {
        float column = 0;
        float top = 0;
        for (Rect& place : places) {
            if (top > 0 && top + place.h > most) {
                ++column;
                top = 0;
            }
            place.x = column * pitch;
            place.y = top;
            top += place.h;
        }
        return column < columns;
    };
    float most = 100;
    while (!fits(most)) most *= 1.02F;
    return places;
}

void draw_progress_mark(Canvas& canvas, Point at, const CourseRow& row) {
    const Theme& theme = canvas.theme;
    if (row.is_extra)
        return canvas.triangle({at.x - 5, at.y - 7}, {at.x + 7, at.y}, {at.x - 5, at.y + 7}, theme.accent);
    if (row.share >= 1) {
        canvas.disc(at, 9, theme.good);
        canvas.line({at.x - 4.5F, at.y}, {at.x - 1, at.y + 3.5F}, theme.on_bright, 2);
        canvas.line({at.x - 1, at.y + 3.5F}, {at.x + 4.5F, at.y - 3.5F}, theme.on_bright, 2);
        return;
    }
    canvas.outline({at.x - 8, at.y - 8, 16, 16}, row.status.empty() ? theme.rule : theme.accent, 8, 2);
    if (!row.status.empty()) canvas.disc(at, 2 + 4 * real(row.share), theme.accent);
}

void draw_course_row(Canvas& canvas, Rect rect, const CourseRow& row, Commands& commands) {
    const Theme& theme = canvas.theme;
    const Touch touch = canvas.touch(rect, (row.is_exercise ? "exercise " : "lesson ") + row.name);
    if (touch.hovered || touch.focused) canvas.fill(rect, theme.raised, 6);
    if (touch.hovered && row.is_exercise) canvas.tooltip(row.summary);
    if (touch.clicked) commands.emplace_back(row.open);
    rect = rect.inset(0, 3);
    draw_progress_mark(canvas, rect.cut_left(course_mark_width).cut_top(course_title_height).centre(), row);
    rect.cut_right(8);
    Rect title = rect.cut_top(course_title_height);
    const TextStyle status = theme.note().in(row.share >= 1 ? theme.good : theme.accent);
    if (!row.status.empty())
        canvas.text_in(title.cut_right(canvas.width(row.status, status) + 1, 8), row.status, status);
    canvas.text_in(title, row.title, {row.is_exercise ? Face::sans : Face::bold, 15.5F, theme.text});
    if (!row.is_exercise) paragraph(canvas, rect, row.summary, theme.note());
}

void draw_course_header(Canvas& canvas, Rect rect, const CourseModel& model, const Command& check_program,
                        const Frame& frame) {
    const Theme& theme = canvas.theme;
    const bool phone = canvas.bounds().w < phone_width;
    const bool shares_row = check_program && canvas.bounds().w >= roomy_course_width;
    Rect program = check_program && !shares_row ? rect.cut_bottom(40, 6) : Rect{};
    Rect buttons = phone ? rect.cut_bottom(40, 6)
                         : rect.cut_right(std::min(rect.w * 0.62F, shares_row ? 810.0F : 600.0F), 12).with_height(34);
    const Rect totals = rect.cut_bottom(22);
    Rect& corner = phone ? rect : buttons;
    const Rect close = corner.cut_right(104, 8);
    const Rect glossary = corner.cut_right(96, 8);
    if (shares_row) program = buttons.cut_right(200, 8);
    if (!model.next_label.empty()) {
        if (frame.moved) canvas.focus("continue");
        if (button(canvas, buttons, "continue", model.next_label, Emphasis::primary))
            frame.commands.emplace_back(model.next);
    }
    if (check_program && button(canvas, program, "check program", check_program_label))
        frame.commands.push_back(check_program);
    if (button(canvas, glossary, "open glossary", "Glossary")) frame.commands.emplace_back(OpenGlossary{});
    if (button(canvas, close, "close course", "Close (Esc)")) frame.commands.emplace_back(toggle_course);
    canvas.text_in(rect, "The course", theme.caption().sized(22));
    canvas.text_in(totals, model.totals, theme.note().sized(14.5F));
}

void draw_start_screen(Canvas& canvas, Rect rect, const CourseModel& model, const Command& check_program,
                       const Frame& frame) {
    const bool phone = canvas.bounds().w < phone_width;
    if (!phone) rect.cut_bottom(14);
    canvas.fill(rect, canvas.theme.panel, panel_radius);
    rect = rect.inset(phone ? 4 : 18, 12);
    const float program_row = check_program && canvas.bounds().w < roomy_course_width ? 46 : 0;
    draw_course_header(canvas, rect.cut_top((phone ? 104.0F : 52.0F) + program_row, 4).inset(8, 0), model,
                       check_program, frame);
    paragraph(canvas, rect, model.problem, canvas.theme.note().in(canvas.theme.bad));
    const std::vector<Rect> places = course_group_places(canvas, model, rect.w - 14);
    const float height = std::ranges::max(places, {}, &Rect::bottom).bottom();
    canvas.scrolling(rect, "course", {0, height}, std::nullopt, [&](Rect content) {
        for (std::size_t i = 0; i < places.size(); ++i) {
            Rect place{content.x + places[i].x, content.y + places[i].y, places[i].w, places[i].h};
            heading(canvas, place.cut_top(course_heading_height).cut_bottom(26).inset(8, 0), model.groups[i].heading,
                    canvas.theme.accent);
            for (const CourseRow& row : model.groups[i].rows)
                draw_course_row(canvas, place.cut_top(course_row_height(canvas, row, place.w)), row, frame.commands);
        }
    });
}

}  // namespace

Panel start_screen(const Session& session, Controls& controls) {
    const std::shared_ptr<const CourseModel> model = course_model(session);
    controls.open_menu.add("The course and your progress (Ctrl+H)", toggle_course);
    Command check_program;
    if (session.files().ask_for_program) {
        check_program = [](Session& asking) { asking.files().ask_for_program(); };
        controls.open_menu.add(check_program_label, check_program);
    }
    if (model) controls.take_keys(KeyRank::course, {"The course", "Back to what was open", {{"Esc", toggle_course}}});
    controls.keys.push_back(
        {"The course", "The start screen: lessons, exercises and progress", {{"Ctrl+H", toggle_course}}});
    if (!model) return {};
    return {[model, check_program](Canvas& canvas, Rect rect, const Frame& frame) {
        draw_start_screen(canvas, rect, *model, check_program, frame);
    }};
}

}  // namespace warpchalk::gui
