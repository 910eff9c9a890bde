#include "gui/panels/panels.hpp"

#include "gui/model/session/side_by_side.hpp"

namespace warpchalk::gui {
namespace {

struct StageHalf {
    std::string label;
    std::string place;
    std::string totals;
    Stage stage;
};

TextStyle half_caption_style(const Theme& theme) {
    return {Face::bold, theme.smallest > 10 ? theme.smallest : 15.5F, theme.text};
}

void draw_half(Canvas& canvas, Rect rect, std::string_view id, const StageHalf& half, float caption_height,
               const Playback& playback, Commands& commands) {
    const Theme& theme = canvas.theme;
    Rect title = rect.cut_top(24, 2);
    const TextStyle label{Face::bold, half_caption_style(theme).size + 1.5F, theme.chosen};
    const float place = canvas.width(half.place, theme.note()) + 2;
    if (canvas.width(half.label, label) + place + 10 < title.w)
        canvas.text_in(title.cut_right(place, 10), half.place, theme.note(), Align::right);
    canvas.text_in(title, half.label, label);
    if (!half.totals.empty()) canvas.text_in(rect.cut_bottom(20, 4), half.totals, theme.note().sized(14.5F));
    Rect caption = rect.cut_top(caption_height, 6);
    paragraph(canvas, caption, half.stage.caption, half_caption_style(theme));
    // Each has an area of its own, since both name their controls alike.
    canvas.scrolling(rect.inset(-6), id, {}, std::nullopt,
                     [&](Rect) { half.stage.draw(canvas, rect, playback, commands); });
}

}  // namespace

Stage side_by_side(const Session& session, Stage stage, Controls& controls) {
    const std::optional<Session> beside = session_beside(session);
    controls.keys.push_back({"Teaching", "Keep this run side by side, or close it", {{"s", toggle_side_by_side}}});
    controls.tools_menu.add("Side by side: keep this run to compare with (s)", toggle_side_by_side, beside.has_value());
    if (!beside) return stage;
    controls.keys.push_back({"Teaching", "Swap the two sides", {{"S", swap_sides}}});
    controls.tools_menu.add("Swap the two sides (Shift+S)", swap_sides);
    if (stage.shows_both_sides) return stage;

    const auto other = std::make_shared<const Session>(*beside);
    const std::array<std::string, 2> labels = side_labels(session);
    // Present mode has no room for them.
    const std::array<std::string, 2> totals =
        session.look.present ? std::array<std::string, 2>{} : side_totals(session);
    const StageHalf left{labels[0], timeline_model(session).label, totals[0], stage};
    const StageHalf right{labels[1], timeline_model(*other).label, totals[1], prepare_stage(*other)};
    stage.caption.clear();
    stage.own_captions = left.label + ": " + left.stage.caption + "\n" + right.label + ": " + right.stage.caption;
    // It holds the other session, and so the run that its stage points into.
    stage.draw = [left, right, other](Canvas& canvas, Rect area, const Playback& playback, Commands& commands) {
        constexpr float gap = 24;
        const bool stacked = area.w < phone_width && area.h > area.w;
        const Rect own = stacked ? area.cut_top((area.h - gap) / 2, gap) : area.cut_left((area.w - gap) / 2, gap);
        const auto height = [&](const StageHalf& half) {
            return paragraph_height(canvas, half.stage.caption, half_caption_style(canvas.theme), own.w);
        };
        const float two_lines = paragraph_height(canvas, "1\n2", half_caption_style(canvas.theme), own.w);
        const float caption = std::max({height(left), height(right), two_lines});
        if (stacked) {
            canvas.line({area.x, area.y - gap / 2}, {area.right(), area.y - gap / 2}, canvas.theme.rule, 1.5F);
        } else {
            canvas.line({area.x - gap / 2, area.y}, {area.x - gap / 2, area.bottom()}, canvas.theme.rule, 1.5F);
        }
        draw_half(canvas, own, "own side", left, caption, playback, commands);
        Commands on_other;
        draw_half(canvas, area, "other side", right, caption, playback, on_other);
        if (on_other.empty()) return;
        commands.emplace_back([on_other](Session& changed) {
            swap_sides(changed);
            for (const Command& command : on_other) command(changed);
            swap_sides(changed);
        });
    };
    return stage;
}

}  // namespace warpchalk::gui
