// What surrounds each picture of the Registers view, and what they draw alike.
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/phrases.hpp"
#include "gui/model/threads/threads_commands.hpp"
#include "gui/views/registers/register_painters.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

constexpr float em_of_letter = 0.61F;  // In the monospaced face.

void draw_registers_controls(const RegistersScene& scene, Rect row) {
    Canvas& canvas = scene.canvas;
    const RegistersModel& model = scene.model;
    for (const std::string& choice : model.choices) {
        const std::string label = choice == "auto" ? "This step" : capitalised(choice);
        if (button(canvas, row.cut_left(canvas.width(label, {Face::bold, 15}) + 22, 4), "registers " + choice, label,
                   choice == model.choice ? Emphasis::primary : Emphasis::plain))
            scene.commands.emplace_back(SetShown{"registers", choice});
    }
    if (arrow_button(canvas, row.cut_right(30, 4), "next exchange", true, true, "Next shuffle, vote or fragment (])"))
        scene.commands.emplace_back(GoToExchange{Way::forwards});
    if (arrow_button(canvas, row.cut_right(30, 12), "previous exchange", false, true, "The one before ([)"))
        scene.commands.emplace_back(GoToExchange{Way::backwards});
    const auto* fragments = std::get_if<FragmentPicture>(&model.picture);
    if (fragments != nullptr &&
        small_button(canvas, row, "fragment values", "Values", "Values in place of lanes (o)", fragments->shows_values))
        scene.commands.emplace_back(toggle_fragment_values);
}

}  // namespace

bool RegistersScene::offer_lane(Rect box, u32 lane, std::string_view id, u64 index) const {
    if (!canvas.hovering(box)) return false;
    if (canvas.touch(box, id, index).clicked)
        commands.emplace_back(Follow{ThreadId{model.block, model.first_thread + lane}});
    return true;
}

void RegistersScene::draw_lanes(Rect row, const std::function<Colour(u32)>& face, u32 first,
                                std::optional<u32> count) const {
    const Theme& theme = canvas.theme;
    const LaneColumns columns(row, count.value_or(model.lanes), row.w);
    const auto ink = [&](u32 lane) { return has_lane(model.working, lane) ? theme.text : theme.muted; };
    for (u32 lane = first; lane < std::min(first + columns.lanes(), model.lanes); ++lane) {
        const Rect box = columns.cell(lane - first, row);
        const Touch touch = canvas.touch(box, "lane", lane);
        const Colour colour = !has_lane(model.working, lane) ? theme.raised
                              : face                         ? face(lane)
                                                             : mix(theme.panel, theme.block(model.hue), 0.4F);
        canvas.fill(box, mix(colour, theme.text, touch.hovered ? 0.12F : 0), std::min(4.0F, box.w / 4));
        if (lane == model.chosen_lane) canvas.outline(box, theme.chosen, std::min(4.0F, box.w / 4), 2);
        if (touch.clicked) commands.emplace_back(Follow{ThreadId{model.block, model.first_thread + lane}});
        if (columns.lanes() == model.lanes) continue;
        const std::array labels{"lane " + std::to_string(lane), std::to_string(lane)};
        draw_fitting_label(canvas, box, std::span(labels).subspan(box.w > 70 ? 0 : 1), theme.code().in(ink(lane)));
    }
    if (columns.lanes() == model.lanes) columns.number(canvas, row, "lane", ink);
}

float RegistersScene::size_to_fill(Rect box, std::size_t letters) {
    return std::min(box.h * 0.8F, box.w / (em_of_letter * real(std::max<std::size_t>(letters, 1))));
}

void RegistersScene::draw_value(Rect box, const LaneValue& value, Colour face, float size) const {
    const Theme& theme = canvas.theme;
    const float corner = std::min(box.w, box.h) >= 16 ? 3 : 0;
    if (value.exact.empty()) return canvas.outline(box.inset(0.5F), theme.raised, corner, 1);
    canvas.fill(box, value.changed ? mix(theme.raised, theme.write, 0.65F + 0.35F * travel) : face, corner);
    if (box.h < theme.smallest) return;
    const auto letters = static_cast<std::size_t>(box.w / (em_of_letter * theme.smallest));
    const std::string words = brief_number(value.brief, letters);
    const std::string_view shown = !words.empty() ? std::string_view(words) : letters > 0 ? "…" : "";
    canvas.text(
        box.centre(), shown,
        {Face::mono, std::min(size, size_to_fill(box, words.size())), value.changed ? theme.on_bright : theme.text},
        Align::centre);
}

void draw_registers(Canvas& canvas, const RegistersModel& model, Rect area, const Playback& playback, bool presenting,
                    Commands& commands) {
    const RegistersScene scene{canvas, model, commands, model.current ? playback.travel() : 1, area.h > 420};
    if (!presenting && !model.choices.empty() && area.w > 560 && area.h >= 300)
        draw_registers_controls(scene, area.cut_top(26, 8));
    if (const auto* none = std::get_if<NoRegisters>(&model.picture)) {
        if (model.lanes != 0) scene.draw_lanes(area.cut_top(26));
        return draw_reason(canvas, area, none->reason);
    }
    draw_titled_code(canvas, area.cut_top(20, scene.roomy ? 6 : 2), model.heading, model.code);
    if (const auto* variables = std::get_if<VariablesPicture>(&model.picture)) draw_variables(scene, *variables, area);
    if (const auto* shuffle = std::get_if<ShufflePicture>(&model.picture)) draw_shuffle(scene, *shuffle, area);
    if (const auto* vote = std::get_if<VotePicture>(&model.picture)) draw_vote(scene, *vote, area);
    if (const auto* fragments = std::get_if<FragmentPicture>(&model.picture)) draw_fragments(scene, *fragments, area);
}

}  // namespace warpchalk::gui
