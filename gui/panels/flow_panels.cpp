#include "gui/panels/panels.hpp"

#include <algorithm>

#include "gui/model/debugging/differences.hpp"
#include "gui/model/debugging/turns.hpp"
#include "gui/model/debugging/value_trail.hpp"
#include "gui/model/debugging/witnesses.hpp"
#include "gui/model/session/navigation.hpp"

namespace warpchalk::gui {
namespace {

constexpr float flow_strip_height = 44;

Panel flow_strip(std::function<void(Canvas&, Rect, const Frame&)> draw) {
    return {std::move(draw), [](const Canvas&, float) { return flow_strip_height; }};
}

bool flow_strip_button(Canvas& canvas, Rect& row, std::string_view label, std::string_view tip) {
    const Rect rect = row.cut_right(canvas.width(label, canvas.theme.body()) + 20, 6).with_height(30);
    return button(canvas, rect, label, label, Emphasis::plain, tip);
}

// In a narrow strip the choices need all the room.
void flow_strip_title(Canvas& canvas, Rect& row, std::string_view first, std::string_view second) {
    if (row.w < 760) return;
    Rect lines = row.cut_left(94, 6).with_height(34);
    heading(canvas, lines.cut_top(17), first);
    heading(canvas, lines, second);
}

void draw_two_line_card(Canvas& canvas, Rect card, Colour colour, float strength, bool marked) {
    canvas.fill(card, mix(canvas.theme.panel, colour, strength), 6);
    canvas.outline(card, marked ? canvas.theme.chosen : colour.faded(std::min(1.0F, 4 * strength)), 6,
                   marked ? 2.5F : 1.2F);
}

void draw_warp_choice(Canvas& canvas, Rect card, const WarpChoice& choice, u64 index, Commands& commands) {
    const Theme& theme = canvas.theme;
    const Touch touch = canvas.touch(card, "warp to move", index);
    draw_two_line_card(canvas, card, theme.block(choice.warp.block),
                       !choice.can_move ? 0.05F
                       : touch.hovered  ? 0.45F
                                        : 0.25F,
                       choice.moved_last);
    Rect inner = card.inset(3);
    if (card.w >= 80) {
        const Rect key = inner.cut_left(18);
        if (choice.can_move) canvas.text_if_fits(key, std::to_string(index + 1), {Face::bold, 17, theme.text});
    }
    canvas.text_if_fits(inner.cut_top(inner.h / 2), choice.name,
                        theme.code().in(choice.can_move ? theme.text : theme.muted));
    canvas.text_if_fits(inner, choice.status, theme.note());
    if (touch.hovered) canvas.tooltip(choice.tip);
    if (touch.clicked) commands.emplace_back(ChooseTurn{choice.warp});
}

void draw_turns(Canvas& canvas, Rect row, const TurnsModel& model, Commands& commands) {
    flow_strip_title(canvas, row, "Who moves", "next?");
    if (flow_strip_button(canvas, row, "Close", "Stop choosing; the choices stay (u)"))
        commands.emplace_back(toggle_choosing_turns);
    if (model.chosen > 0 &&
        flow_strip_button(canvas, row, "Reset", "Forget " + counted(model.chosen, "chosen turn") + " (0)"))
        commands.emplace_back(forget_turns);
    if (model.has_more_pages && flow_strip_button(canvas, row, "More", "Show other warps (Shift+U)"))
        commands.emplace_back(next_page_of_warps);
    if (model.warps.empty()) {
        canvas.text_in(row, "No warp is left. Step back to choose again.", canvas.theme.body().in(canvas.theme.muted));
        return;
    }
    const float width = std::min(row.w / real(model.warps.size()), 124.0F) - 5;
    for (std::size_t i = 0; i < model.warps.size(); ++i)
        draw_warp_choice(canvas, row.cut_left(width, 5), model.warps[i], i, commands);
}

void draw_witnesses(Canvas& canvas, Rect row, const WitnessesModel& model, Commands& commands) {
    const Theme& theme = canvas.theme;
    if (model.cards.empty()) {
        if (button(canvas, row.cut_left(170, 14).with_height(32), "make it happen", "Make it happen", Emphasis::primary,
                   "j"))
            commands.emplace_back(ShowWitness{});
        canvas.text_in(row, "Find two orders that give different results.", theme.body().in(theme.muted));
        return;
    }
    flow_strip_title(canvas, row, "One race,", "two results");
    if (flow_strip_button(canvas, row, "Leave", "Go back to the first order (Shift+J)"))
        commands.emplace_back(leave_witnesses);
    const float width = std::min(row.w / 2.6F, 260.0F) - 8;
    const auto two_lines = [&](Rect rect, std::string_view above, std::string_view beneath) {
        rect = rect.inset(8, 3);
        canvas.text_in(rect.cut_top(rect.h / 2), above, theme.note(), Align::centre);
        canvas.text_in(rect, beneath, theme.figures(), Align::centre);
    };
    for (std::size_t i = 0; i < model.cards.size(); ++i) {
        const WitnessCard& card = model.cards[i];
        const Rect rect = row.cut_left(width, 8);
        const Touch touch = canvas.touch(rect, "witness", i);
        draw_two_line_card(canvas, rect, theme.write, card.shown || touch.hovered ? 0.22F : 0.08F, card.shown);
        two_lines(rect, card.order, card.outcome);
        if (touch.hovered) canvas.tooltip("Replay this order (j)");
        if (touch.clicked) commands.emplace_back(ShowWitness{i});
    }
    if (!model.now.empty()) two_lines(row.cut_left(width * 0.6F), "at this step", model.now);
}

void add_value_keys(const Session& session, Controls& controls) {
    using Way = WalkValues::Way;
    controls.tools_menu.add("Where did this value come from?", show_origin);
    controls.tools_menu.add("Why is my answer wrong? (Shift+D)", ShowView{difference_view_name});
    controls.keys.push_back({"Values", "Compare with a reference", {{"D", ShowView{difference_view_name}}}});
    controls.keys.push_back({"Values", "Where it came from, and back", {{"y", show_origin}}});
    const bool held = !session.held_value.trail.empty();
    if (held) controls.keys.push_back({"Values", "Stop following it", {{"Y", stop_following_value}}});
    if (!held || session.view != origin_view_name) return;
    controls.take_keys(KeyRank::tool, {"Values",
                                       "To a source, or to the result",
                                       {{"Up", WalkValues{Way::to_source}}, {"Down", WalkValues{Way::to_result}}}});
    controls.take_keys(
        KeyRank::tool,
        {"Values", "To another source", {{"Left", WalkValues{Way::to_previous}}, {"Right", WalkValues{Way::to_next}}}});
}

void add_turns(const Session& session, Controls& controls) {
    std::optional<TurnsModel> turns = turns_model(session);
    controls.run_menu.add("Choose which warp moves", toggle_choosing_turns, turns.has_value());
    if (!session.settings.turns.empty())
        controls.run_menu.add("Forget " + counted(session.settings.turns.size(), "chosen turn"), forget_turns);
    controls.keys.push_back({"Order", "Choose which warp moves", {{"u", toggle_choosing_turns}}});
    if (!turns) return;
    KeyRow digits{.group = "Order", .meaning = "Move that warp", .label = "1-8"};
    for (std::size_t i = 0; i < turns->warps.size(); ++i)
        digits.actions.push_back({std::to_string(i + 1), ChooseTurn{turns->warps[i].warp}});
    controls.take_keys(KeyRank::tool, std::move(digits));
    controls.keys.push_back({"Order", "Other warps", {{"U", next_page_of_warps}}});
    controls.keys.push_back({"Order", "Forget the choices", {{"0", forget_turns}}});
    controls.strips.push_back(flow_strip([model = std::move(*turns)](Canvas& canvas, Rect rect, const Frame& frame) {
        draw_turns(canvas, rect, model, frame.commands);
    }));
}

void add_witnesses(const Session& session, Controls& controls) {
    if (has_race(session)) controls.run_menu.add("Make the race happen", ShowWitness{});
    controls.keys.push_back({"Order", "Replay a race both ways", {{"j", ShowWitness{}}}});
    std::optional<WitnessesModel> witnesses = witnesses_model(session);
    if (!witnesses) return;
    if (!witnesses->cards.empty()) controls.keys.push_back({"Order", "Leave the race", {{"J", leave_witnesses}}});
    controls.strips.push_back(
        flow_strip([model = std::move(*witnesses)](Canvas& canvas, Rect rect, const Frame& frame) {
            draw_witnesses(canvas, rect, model, frame.commands);
        }));
}

}  // namespace

void add_flow(const Session& session, Controls& controls) {
    add_value_keys(session, controls);
    add_turns(session, controls);
    add_witnesses(session, controls);
}

}  // namespace warpchalk::gui
