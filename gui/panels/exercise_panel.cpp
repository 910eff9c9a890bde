#include "gui/panels/panels.hpp"

#include <fmt/format.h>

#include "gui/draw/marked_text.hpp"
#include "gui/model/course/course_model.hpp"
#include "gui/model/course/exercise_model.hpp"
#include "gui/model/session/marked_run.hpp"
#include "scenarios/grading/exercise/failure_place.hpp"

namespace warpchalk::gui {
namespace {

using CriterionResult = grading::CriterionMark::Result;

constexpr float exercise_top = 34;
constexpr float exercise_foot = 46;
constexpr float criterion_height = 24;
constexpr float criterion_indent = 24;
constexpr float exercise_gap = 6;

// A tick, a struck tick, a cross or a dash, so that colour is not the only sign.
void draw_result_sign(Canvas& canvas, Point at, const CriterionRow& row) {
    const Theme& theme = canvas.theme;
    const auto stroke = [&](Point from, Point to, Colour colour) {
        canvas.line({at.x + from.x, at.y + from.y}, {at.x + to.x, at.y + to.y}, colour, 2.2F);
    };
    if (row.result == CriterionResult::passed || row.earns_part) {
        const Colour colour = row.earns_part ? theme.write : theme.good;
        stroke({-6, 0}, {-1.5F, 5}, colour);
        stroke({-2, 5}, {6, -5}, colour);
        if (row.earns_part) stroke({-1, -4}, {6, 2}, colour);
    } else if (row.result == CriterionResult::failed) {
        stroke({-5, -5}, {5, 5}, theme.bad);
        stroke({-5, 5}, {5, -5}, theme.bad);
    } else {
        stroke({-5, 0}, {5, 0}, theme.muted);
    }
}

// The body's pieces from the top, each of which knows its height before it is drawn.
struct ExercisePiece {
    float height = 0;
    std::function<void(Canvas&, Rect, Commands&)> draw;
};

ExercisePiece words_piece(const Canvas& ruler, const std::string& words, const TextStyle& style, float width) {
    return {prose_height(ruler, words, style, width) + exercise_gap,
            [words, style](Canvas& canvas, Rect rect, Commands&) { draw_prose(canvas, rect, words, style); }};
}

void draw_criterion_line(Canvas& canvas, Rect line, const CriterionRow& row) {
    const Theme& theme = canvas.theme;
    const bool waits =
        !row.earns_part && (row.result == CriterionResult::waiting || row.result == CriterionResult::unseen);
    draw_result_sign(canvas, {line.x + 8, line.y + line.h / 2}, row);
    line.cut_left(criterion_indent);
    if (!row.why_pending.empty() && canvas.hovering(line)) canvas.tooltip(row.why_pending);
    canvas.text_in(line.cut_right(70), row.points, theme.note(), Align::right);
    canvas.text_in(line, row.name, {Face::bold, 14.5F, waits ? theme.muted : theme.text});
}

ExercisePiece criterion_piece(const Canvas& ruler, const CriterionRow& row, std::size_t index, float width) {
    const TextStyle why = ruler.theme.body().sized(13.5F);
    const TextStyle hint = ruler.theme.note();
    const float room = width - criterion_indent;
    float height = criterion_height;
    if (!row.why.empty()) height += prose_height(ruler, row.why, why, room) + exercise_gap;
    if (!row.hint.empty()) height += prose_height(ruler, row.hint, hint, room);
    return {height, [&row, index, why, hint](Canvas& canvas, Rect rect, Commands& commands) {
                if (row.result == CriterionResult::failed) {
                    const Touch touch = canvas.touch(rect, "criterion", index);
                    if (touch.hovered || !row.why.empty()) canvas.fill(rect.inset(-6, 0), canvas.theme.raised, 6);
                    if (touch.hovered) canvas.tooltip("Go to the step that fails (q)");
                    if (touch.clicked) commands.emplace_back(GoToFailure{index});
                }
                draw_criterion_line(canvas, rect.cut_top(criterion_height), row);
                rect.cut_left(criterion_indent);
                if (!row.why.empty()) draw_prose(canvas, rect, row.why, why);
                if (!row.hint.empty()) draw_prose(canvas, rect, row.hint, hint);
            }};
}

std::vector<ExercisePiece> exercise_pieces(const Canvas& ruler, const ExerciseModel& model, float panel_width) {
    const Theme& theme = ruler.theme;
    const float width = panel_width - 2 * panel_padding;
    std::vector<ExercisePiece> pieces;
    if (!model.task.empty()) pieces.push_back(words_piece(ruler, model.task, theme.body().sized(14.5F), width));
    if (!model.advice.empty()) pieces.push_back(words_piece(ruler, model.advice, theme.note().in(theme.accent), width));
    if (!model.trouble.empty()) pieces.push_back(words_piece(ruler, model.trouble, theme.note().in(theme.bad), width));
    for (std::size_t i = 0; i < model.rows.size(); ++i)
        pieces.push_back(criterion_piece(ruler, model.rows[i], i, width));
    if (!model.hints.empty()) pieces.back().height += exercise_gap;
    for (std::size_t i = 0; i < model.hints.size(); ++i)
        pieces.push_back(words_piece(ruler, fmt::format("Hint {}: {}", i + 1, model.hints[i]),
                                     theme.note().in(theme.accent), width));
    return pieces;
}

float pieces_height(const std::vector<ExercisePiece>& pieces) {
    float height = 0;
    for (const ExercisePiece& piece : pieces) height += piece.height;
    return height;
}

void draw_exercise_foot(Canvas& canvas, Rect foot, const ExerciseModel& model, Commands& commands) {
    if (model.inputs.empty()) return;
    if (model.next) {
        const std::string kind = model.next_is_lesson ? "lesson" : "exercise";
        if (button(canvas, foot.cut_right(130, 8), "next " + kind, "Next " + kind, Emphasis::primary,
                   model.next->title))
            commands.emplace_back(OpenLesson{model.next->folder});
    } else if (button(canvas, foot.cut_right(80, 8), "hint", "Hint",
                      model.has_more_hints ? Emphasis::plain : Emphasis::disabled, "Show the next hint (Shift+Q)")) {
        commands.emplace_back(show_next_hint);
    }
    std::vector<MenuItem> items;
    items.reserve(model.inputs.size());
    for (std::size_t i = 0; i < model.inputs.size(); ++i) items.push_back({model.inputs[i], i == model.input});
    if (const auto chosen = dropdown(canvas, foot, "input", "Input: " + model.inputs[model.input], items))
        commands.emplace_back(ShowInput{*chosen});
}

void draw_exercise(Canvas& canvas, Rect rect, const ExerciseModel& model, const Frame& frame) {
    const Theme& theme = canvas.theme;
    canvas.fill(rect, theme.panel, panel_radius);
    Rect title = rect.cut_top(exercise_top).inset(panel_padding, 6);
    heading(canvas, title.cut_left(100), "Exercise");
    canvas.text_in(title, model.verdict, {Face::bold, 15, model.passed ? theme.good : theme.text}, Align::right);
    draw_exercise_foot(canvas, rect.cut_bottom(exercise_foot).inset(panel_padding, 9), model, frame.commands);

    const std::vector<ExercisePiece> pieces = exercise_pieces(canvas, model, rect.w);
    const float height = pieces_height(pieces);
    const auto newest_hint =
        frame.moved && !model.hints.empty() ? std::optional(Rect{0, height - 1, 0, 1}) : std::nullopt;
    canvas.scrolling(rect, "exercise", {0, height}, newest_hint, [&](Rect content) {
        content = Rect{content.x, content.y, rect.w, height}.inset(panel_padding, 0);
        for (const ExercisePiece& piece : pieces) piece.draw(canvas, content.cut_top(piece.height), frame.commands);
    });
}

Panel failure_note(const Session& session, Controls& controls) {
    const std::shared_ptr<const grading::FailurePlace> failure = session.target.failure;
    const Command go_back = [failure](Session& changed) { go_to_fault(changed, failure->fault); };
    controls.keys.push_back({"Exercise", "Go to the step that lost the mark", {{"q", go_back}}});
    const auto style = [](const Canvas& canvas) { return canvas.theme.body().sized(14.5F); };
    return {[=](Canvas& canvas, Rect rect, const Frame& frame) {
                canvas.fill(rect, canvas.theme.panel, panel_radius);
                if (canvas.touch(rect, "failure").clicked) frame.commands.push_back(go_back);
                heading(canvas, rect.cut_top(exercise_top).inset(panel_padding, 6), "Why the mark was lost",
                        canvas.theme.bad);
                rect = rect.inset(panel_padding, 0);
                draw_prose(canvas, rect, failure->fault.reason, style(canvas));
            },
            [=](const Canvas& canvas, float width) {
                return exercise_top + panel_padding +
                       prose_height(canvas, failure->fault.reason, style(canvas), width - 2 * panel_padding);
            }};
}

}  // namespace

Panel exercise_panel(const Session& session, Controls& controls) {
    if (session.target.failure) return failure_note(session, controls);
    std::optional<ExerciseModel> made = exercise_model(session);
    if (!made) return {};
    const auto model = std::make_shared<const ExerciseModel>(std::move(*made));
    controls.keys.push_back({"Exercise", "Go to the next criterion that fails", {{"q", go_to_next_failure}}});
    controls.keys.push_back({"Exercise", "Show the next hint", {{"Q", show_next_hint}}});
    return {[model](Canvas& canvas, Rect rect, const Frame& frame) { draw_exercise(canvas, rect, *model, frame); },
            [model](const Canvas& canvas, float width) {
                return exercise_top + pieces_height(exercise_pieces(canvas, *model, width)) + exercise_foot + 1;
            }};
}

}  // namespace warpchalk::gui
