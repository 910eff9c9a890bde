// The window on a phone, or on a tablet that is held upright.
#include <utility>

#include "gui/panels/panels.hpp"

namespace warpchalk::gui {
namespace {

constexpr float column_gap = 8;
constexpr float column_bar_width = 10;

// In the content's coordinates.
struct ColumnLayout {
    std::vector<std::pair<Panel, Rect>> panels;
    Rect stage;
    Rect source;
    float height = 0;

    // Takes its room off the top of `column`.
    Rect place(const Canvas& canvas, Rect& column, const Panel& panel, float most) {
        if (!panel) return {};
        const Rect rect{column.x, column.y, column.w,
                        panel.height ? std::min(most, panel.height(canvas, column.w)) : most};
        panels.emplace_back(panel, rect);
        column.y += rect.h + column_gap;
        height = std::max(height, rect.bottom());
        return rect;
    }
};

// What the column was last scrolled for.
struct ColumnPlace {
    std::string page;
    std::optional<std::size_t> finding;
    bool editing = false;
};

Panel framed_stage(const Scene& scene) {
    return {[&scene](Canvas& canvas, Rect rect, const Frame& frame) {
        canvas.fill(rect, canvas.theme.panel, panel_radius);
        canvas.clipped(rect, [&] { draw_stage(canvas, rect.inset(10), scene, frame); });
    }};
}

float framed_stage_height(const Canvas& canvas, const Scene& scene, Rect area) {
    const bool phone = area.w < phone_width;
    float height = phone ? (scene.session.beside.run ? 740.0F : 470.0F) : std::clamp(area.h, 300.0F, 480.0F);
    for (const Panel& strip : scene.controls.strips) height += strip.height ? strip.height(canvas, area.w - 30) : 32;
    return height;
}

ColumnLayout column_layout(const Canvas& canvas, const Scene& scene, Rect area) {
    constexpr float unlimited = 1e6F;
    const bool phone = area.w < phone_width;
    ColumnLayout layout;
    Rect column{0, 0, area.w - column_bar_width, 0};
    // A page is read first, and its knobs stay next to the picture.
    if (phone) layout.place(canvas, column, scene.lesson, unlimited);
    const float most_source = std::clamp(area.h * 0.8F, 260.0F, 480.0F);
    const bool follows_task = phone && scene.lesson && scene.session.current_page() == nullptr;
    if (follows_task) layout.source = layout.place(canvas, column, scene.source, std::min(most_source, 320.0F));
    layout.stage = layout.place(canvas, column, framed_stage(scene), framed_stage_height(canvas, scene, area));
    Rect words = column;
    Rect code = phone ? column : words.cut_left((column.w - column_gap) / 2, column_gap);
    Rect& beside = phone ? code : words;
    layout.place(canvas, code, scene.knobs, unlimited);
    if (!phone) layout.place(canvas, beside, scene.lesson, unlimited);
    layout.place(canvas, beside, scene.findings, unlimited);
    if (!follows_task) layout.source = layout.place(canvas, code, scene.source, most_source);
    column.y = layout.height + column_gap;
    layout.place(canvas, column, scene.beneath, 180);
    return layout;
}

}  // namespace

void draw_column(Canvas& canvas, Rect area, const Scene& scene, const Frame& frame) {
    const Rect timeline = area.cut_bottom(44, column_gap);
    area.w += 5;  // The scroll bar lies in the margin.
    const ColumnLayout layout = column_layout(canvas, scene, area);
    const Session& session = scene.session;
    const ColumnPlace now{session.name() + std::to_string(session.page), session.finding, session.source.editing};
    const ColumnPlace before = std::exchange(canvas.kept<ColumnPlace>(), now);
    std::optional<Rect> reveal;
    if (now.page != before.page) reveal = Rect{};
    if (now.page == before.page && now.finding && now.finding != before.finding) reveal = layout.stage;
    if (now.editing && !before.editing) reveal = layout.source;
    canvas.scrolling(area, "column", {0, layout.height}, reveal, [&](Rect content) {
        for (const auto& [panel, rect] : layout.panels)
            panel.draw(canvas, {content.x + rect.x, content.y + rect.y, rect.w, rect.h}, frame);
    });
    scene.timeline.draw(canvas, timeline, frame);
}

}  // namespace warpchalk::gui
