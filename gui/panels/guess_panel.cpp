#include "gui/panels/panels.hpp"

#include "gui/draw/diagram.hpp"
#include "gui/model/course/guess.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"

namespace warpchalk::gui {
namespace {

void draw_guessed_lanes(Canvas& canvas, const GuessQuestion& question, Rect row, Commands& commands) {
    const Theme& theme = canvas.theme;
    const bool picking = question.topic == GuessTopic::lanes;
    const LaneColumns columns(row, question.lanes, 110);
    for (u32 lane = 0; lane < question.lanes; ++lane) {
        const Rect box = columns.cell(lane, row);
        const bool takes_part = has_lane(question.taking_part, lane);
        const Touch touch = picking && takes_part ? canvas.touch(box, "lane", lane) : Touch{};
        const Colour face = has_lane(question.picked, lane) ? theme.chosen
                            : takes_part && !picking        ? mix(theme.panel, theme.accent, 0.4F)
                                                            : theme.raised;
        canvas.fill(box, mix(face, theme.text, touch.hovered ? 0.15F : 0), std::min(5.0F, box.w / 4));
        if (picking && takes_part) canvas.outline(box, theme.muted, std::min(5.0F, box.w / 4), 1);
        if (touch.clicked) commands.emplace_back(PickGuessedLane{lane});
    }
    columns.number(canvas, row, "lane", [&](u32 lane) {
        return has_lane(question.picked, lane)        ? theme.on_bright
               : has_lane(question.taking_part, lane) ? theme.text
                                                      : theme.muted;
    });
}

Rect centred_across(Rect row, float width) {
    return row.inset(std::max(0.0F, (row.w - width) / 2), 0);
}

void draw_question(Canvas& canvas, Rect area, const GuessQuestion& question, Commands& commands) {
    const Theme& theme = canvas.theme;
    const bool roomy = area.h > 400;
    heading(canvas, area.cut_top(22, 4), question.heading);
    draw_guessed_lanes(canvas, question, area.cut_top(roomy ? 34 : 26, roomy ? 20 : 8), commands);
    canvas.dashed_outline(area, theme.rule);
    const float unit = std::min(area.h / 12.5F, 26.0F);
    area = area.inset(12, 0).with_height(unit * 12);

    const TextStyle code = theme.figures();
    draw_excerpt(canvas, centred_across(area.cut_top(unit * 1.3F), canvas.width(question.line, code) + 1),
                 question.line, code);
    canvas.text_in(area.cut_top(unit * 2), question.question,
                   {Face::bold, std::min(unit * 1.2F, area.w / 22), theme.text}, Align::centre);
    const TextStyle hint = theme.note().sized(area.w > 450 ? 14.5F : 12.5F);
    draw_excerpt(canvas, centred_across(area.cut_top(unit * 1.2F, unit * 0.5F), canvas.width(question.hint, hint) + 1),
                 question.hint, hint);
    const Rect answer = centred_across(area.cut_top(unit * 2.7F, unit * 0.5F), 130);
    canvas.outline(answer, theme.chosen, 8, 2);
    canvas.text_in(answer, question.typed.empty() ? "?" : question.typed, {Face::bold, unit * 1.8F, theme.chosen},
                   Align::centre);

    Rect choices = centred_across(area.cut_top(unit * 1.5F, unit * 0.5F), real(question.choices.size()) * 56 - 6);
    const float pitch = (choices.w + 6) / real(question.choices.size());
    for (const u32 choice : question.choices) {
        const std::string number = std::to_string(choice);
        if (button(canvas, choices.cut_left(pitch - 6, 6), "guess " + number, number))
            commands.emplace_back(RevealGuess{choice});
    }
    Rect actions = centred_across(area.cut_top(unit * 1.5F), 300);
    if (button(canvas, actions.cut_left(150, 8), "reveal guess", "Reveal (Enter)", Emphasis::primary))
        commands.emplace_back(RevealGuess{});
    if (button(canvas, actions, "drop guess", "Cancel (Esc)")) commands.emplace_back(drop_guess);
}

void add_question_keys(Controls& controls) {
    KeyRow digits{"Predict", "Type the guess", {{"Backspace", TypeGuess{}}}, "0 to 9"};
    for (char digit = '0'; digit <= '9'; ++digit) digits.actions.push_back({std::string(1, digit), TypeGuess{digit}});
    KeyRow reveal{"Predict", "Reveal", {}, "Enter"};
    for (const char* key : {"Enter", "Right", "PageDown", "Space", "w"}) reveal.actions.push_back({key, RevealGuess{}});
    for (const KeyRow& row : {digits, reveal, {"Predict", "Drop the question", {{"Esc", drop_guess}}}})
        controls.take_keys(KeyRank::question, row);
}

Panel verdict_strip(const GuessVerdict& verdict) {
    const auto draw = [verdict](Canvas& canvas, Rect rect, const Frame& frame) {
        const Theme& theme = canvas.theme;
        const Colour colour = verdict.mark == GuessVerdict::Mark::right   ? theme.good
                              : verdict.mark == GuessVerdict::Mark::wrong ? theme.bad
                                                                          : theme.accent;
        canvas.fill(rect, mix(theme.panel, colour, 0.16F), 6);
        canvas.outline(rect, colour, 6);
        rect = rect.inset(4, 3);
        if (button(canvas, rect.cut_right(120, 8), "ask again", "Ask again (w)"))
            frame.commands.emplace_back(AskForGuess{});
        draw_excerpt(canvas, rect.inset(8, 0), verdict.text, {Face::bold, 16, theme.text});
    };
    return {draw, [](const Canvas&, float) { return 30.0F; }};
}

// The question is about the very run that is shown, and the user has only changed the view. To step, to turn a knob or
// to open a finding is to ask to see.
bool view_would_answer(const Session& session) {
    if (!session.question_open() || session.view == session.opened_in || session.finding || session.guess.topic)
        return false;
    const Page& page = *session.current_page();
    const Setup& asked = page.prediction->setup;
    if (session.knobs != asked.knobs ||
        session.settings.machine != session.target.settings.over(asked.settings).machine ||
        session.moment.position != session.opened_at)
        return false;
    if (session.window.lecture.walking) return true;
    // Whoever opened the lesson at a view or a step of their own is not on its page.
    if (session.opened_in != page.setup.view) return false;
    return page.setup.step == Setup::measured_step || page.setup.view == "scheduler" || page.setup.view == "host" ||
           page.setup.show.contains("launch") ||
           session.opened_at == opening_position(session.target.scenario.get(), page.setup, session.run->replay);
}

}  // namespace

std::optional<Stage> withheld_stage(const Session& session) {
    if (!view_would_answer(session)) return std::nullopt;
    Session asking = session;
    asking.view = session.opened_in;
    return Stage{
        "First make your prediction.", view_of(asking).prepare(asking).details,
        [](Canvas& canvas, Rect area, const Playback&, Commands& commands) {
            area = area.with_height(std::min(area.h, 100.0F));
            if (button(canvas, centred_across(area.cut_bottom(32, 8), 190), "reveal view", "Reveal the answer"))
                commands.emplace_back([](Session& changed) {
                    const std::string view = changed.view;
                    RevealAnswer{}(changed);
                    ShowView{view}(changed);
                });
            draw_reason(canvas, area, "This view would give the answer away.");
        }};
}

Stage question_over(const Session& session, Stage stage) {
    const std::optional<GuessQuestion> question = guess_question(session);
    if (!question) return stage;
    stage.details.explanations = {"Its working is hidden until the reveal."};
    stage.details.side_heading = "Whole launch";
    stage.details.side = {"hidden until the reveal"};
    return {question->caption, std::move(stage.details),
            [question](Canvas& canvas, Rect area, const Playback&, Commands& commands) {
                draw_question(canvas, area, *question, commands);
            }};
}

void add_guessing(const Session& session, Controls& controls) {
    controls.keys.push_back({"Predict",
                             "Ask for the next access's cost, or its lanes",
                             {{"w", AskForGuess{}}, {"W", AskForGuess{GuessTopic::lanes}}}});
    controls.tools_menu.add("Predict the next access's cost (w)", AskForGuess{GuessTopic::cost});
    controls.tools_menu.add("Predict its lanes (Shift+W)", AskForGuess{GuessTopic::lanes});
    if (guess_question(session)) add_question_keys(controls);
    if (const std::optional<GuessVerdict> verdict = guess_verdict(session))
        controls.strips.push_back(verdict_strip(*verdict));
}

}  // namespace warpchalk::gui
