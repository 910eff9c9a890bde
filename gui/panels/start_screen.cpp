#include "gui/panels/panels.hpp"

#include "gui/model/course/course_model.hpp"
#include "gui/panels/chapter_cards.hpp"

namespace warpchalk::gui {
namespace {

constexpr float roomy_course_width = 1200;
constexpr const char* check_program_label = "Check your own program…";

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
    // Otherwise the first Esc would only take the keyboard from a button.
    const bool escapes = frame.live && !canvas.menu_open() && canvas.take_key("Esc");
    if (button(canvas, close, "close course", "Close (Esc)") || escapes) frame.commands.emplace_back(toggle_course);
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
    draw_course_header(canvas, rect.cut_top((phone ? 104.0F : 52.0F) + program_row, 10).inset(8, 0), model,
                       check_program, frame);
    paragraph(canvas, rect, model.problem, canvas.theme.note().in(canvas.theme.bad));
    draw_chapters(canvas, rect, model, frame);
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
