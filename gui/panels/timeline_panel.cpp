#include "gui/panels/panels.hpp"

#include <fmt/format.h>

#include "gui/model/session/navigation.hpp"
#include "gui/model/session/timeline_model.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

void draw_transport(Canvas& canvas, Rect& row, bool playing, Commands& commands) {
    const auto offer = [&](std::string_view id, std::string_view label, std::string_view key, Command command) {
        if (button(canvas, row.cut_left(62, 6), id, label, id == "play" ? Emphasis::primary : Emphasis::plain, key)) {
            commands.push_back(std::move(command));
        }
    };
    offer("start", "Start", "Home", ScrubTo{0});
    offer("back", "Back", "Left arrow", step_back);
    offer("play", playing ? "Pause" : "Play", "Space", toggle_play);
    offer("step", "Step", "Right arrow", step_forward);
    offer("end", "End", "End", ScrubTo{1});
}

CommandMenu unit_menu(const TimelineModel& model) {
    CommandMenu menu;
    menu.add_heading("STEP BY");
    menu.add("Memory access", SetUnit{Unit::access}, model.unit == Unit::access);
    menu.add("Source line", SetUnit{Unit::line}, model.unit == Unit::line);
    menu.add("Instruction", SetUnit{Unit::instruction}, model.unit == Unit::instruction);
    menu.add_heading("STEP THROUGH");
    menu.add("Only the followed thread", toggle_only_followed, model.only_followed);
    return menu;
}

CommandMenu speed_menu(double speed) {
    CommandMenu menu;
    menu.add_heading("STEPS A SECOND");
    for (const double each : playback_speeds) menu.add(fmt::format("{}", each), SetSpeed{each}, each == speed);
    return menu;
}

void draw_track(Canvas& canvas, Rect rect, const TimelineModel& model, Commands& commands) {
    const Theme& theme = canvas.theme;
    const Rect track = rect.with_height(6);
    const auto x_of = [&](double share) { return track.x + track.w * real(share); };
    canvas.fill(track, theme.rule, 3);
    canvas.fill({track.x, track.y, x_of(model.share) - track.x, track.h}, theme.muted, 3);
    const float width = model.ticks.size() > 120 ? 1.5F : 3;
    for (const Tick& tick : model.ticks) {
        const float x = x_of(tick.share);
        if (tick.kind == Landmark::Kind::finding) {
            const Rect flag{x - 7, rect.y - 12, 14, 12};
            canvas.triangle({flag.x, flag.y}, {flag.right(), flag.y}, flag.bottom_centre(), theme.bad);
            if (canvas.touch(flag, "finding flag", tick.finding).clicked)
                commands.emplace_back(GoToFinding{tick.finding});
            continue;
        }
        const std::array colours{theme.read, theme.write, theme.text, theme.good};
        Rect mark =
            Rect{x - width / 2, rect.y, width, rect.h}.with_height(tick.kind == Landmark::Kind::launch ? 34 : 24);
        // Reads stand above the track and writes hang below it, so that colour is not all that tells them apart.
        if (tick.kind == Landmark::Kind::read) mark.cut_bottom(9);
        if (tick.kind == Landmark::Kind::write) mark.cut_top(9);
        canvas.fill(mark, colours[static_cast<std::size_t>(tick.kind)]);
    }
    const Touch touch = canvas.touch(rect.inset(-9, 0), "timeline", 0);
    canvas.disc({x_of(model.share), track.centre().y}, touch.hovered || touch.held ? 10.5F : 9, theme.text);
    if (touch.held) commands.emplace_back(Latest{"scrub", ScrubTo{(canvas.pointer().x - track.x) / track.w}});
}

void draw_small_timeline(Canvas& canvas, Rect rect, const TimelineModel& model, const Playback& playback,
                         Commands& commands) {
    if (arrow_button(canvas, rect.cut_left(44, 4), "back", false, true, "Step back")) commands.emplace_back(step_back);
    if (button(canvas, rect.cut_left(56, 4), "play", playback.playing ? "Pause" : "Play", Emphasis::primary))
        commands.emplace_back(toggle_play);
    if (arrow_button(canvas, rect.cut_left(44, 14), "step", true, true, "Step")) commands.emplace_back(step_forward);
    const Rect more = rect.cut_right(40, 14);
    canvas.text_in(rect.cut_bottom(15), model.label, canvas.theme.note().sized(12.5F), Align::centre);
    draw_track(canvas, rect, model, commands);
    CommandMenu menu = unit_menu(model);
    menu.append(speed_menu(playback.speed));
    draw_command_menu(canvas, more, "unit", "", menu, commands);
}

void draw_timeline(Canvas& canvas, Rect rect, const TimelineModel& model, const Playback& playback,
                   Commands& commands) {
    if (rect.w < 900) return draw_small_timeline(canvas, rect, model, playback, commands);
    draw_transport(canvas, rect, playback.playing, commands);
    draw_command_menu(canvas, rect.cut_left(model.unit == Unit::instruction ? 112 : 88, 6), "unit",
                      capitalised(std::string(unit_word(model.unit))), unit_menu(model), commands);
    draw_command_menu(canvas, rect.cut_left(70, 22), "pace", fmt::format("{}×", playback.speed),
                      speed_menu(playback.speed), commands);
    const TextStyle style = canvas.theme.note().sized(14.5F);
    canvas.text_in(rect.cut_right(canvas.width(model.widest_label, style) + 4, 16), model.label, style, Align::right);
    draw_track(canvas, rect, model, commands);
}

}  // namespace

Panel timeline_panel(const TimelineModel& model) {
    return {[model](Canvas& canvas, Rect rect, const Frame& frame) {
        draw_timeline(canvas, rect, model, frame.playback, frame.commands);
    }};
}

}  // namespace warpchalk::gui
