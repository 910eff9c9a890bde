#include "gui/views/memory_view.hpp"

#include "gui/draw/diagram.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/views/memory_waiting.hpp"
#include "gui/views/threads/painters.hpp"
#include "gui/views/view.hpp"

namespace warpchalk::gui {
namespace {

void draw_lanes(MemoryScene& scene, Rect row) {
    Canvas& canvas = scene.canvas;
    const Theme& theme = canvas.theme;
    const MemoryModel& model = scene.model;
    const LaneColumns columns(row, model.lanes, widest_lane_pitch);
    for (u32 lane = 0; lane < model.lanes; ++lane) {
        const Rect box = columns.cell(lane, row);
        const Touch touch = canvas.touch(box, "lane", lane);
        const bool working = has_lane(model.working, lane);
        const Colour face =
            !working ? theme.raised
                     : mix(theme.panel, has_lane(model.refused, lane) ? theme.bad : theme.block(model.hue), 0.4F);
        canvas.fill(box, mix(face, theme.text, touch.hovered ? 0.12F : 0), std::min(5.0F, box.w / 4));
        if (model.chosen_lane == lane) canvas.outline(box, theme.chosen, std::min(5.0F, box.w / 4), 2.5F);
        if (touch.clicked) scene.commands.emplace_back(Follow{ThreadId{model.block, model.first_thread + lane}});
        scene.lanes.push_back(box);
    }
    columns.number(canvas, row, "lane",
                   [&](u32 lane) { return has_lane(model.working, lane) ? theme.text : theme.muted; });
}

void draw_plain_cells(const MemoryScene& scene, const CellPicture& picture, Rect area) {
    Canvas& canvas = scene.canvas;
    const Theme& theme = canvas.theme;
    const float words = paragraph_height(canvas, picture.explanation, theme.body(), area.w);
    area.cut_top(std::clamp(area.h - words - 130, 24.0F, 160.0F));
    Rect row = area.cut_top(scene.roomy ? 50 : 38, 2);
    const Rect names = area.cut_top(24, 6);
    scene.draw_refusal(row);
    const float pitch = std::min(widest_lane_pitch, row.w / real(picture.cells.size()));
    for (const PlainCell& cell : picture.cells) {
        const Rect box = row.cut_left(pitch).inset(1.5F, 0);
        scene.connect(cell.lanes, box.top_centre());
        canvas.fill(box, scene.has_chosen(cell.lanes) ? theme.chosen : scene.colour(), 4);
        canvas.text_if_fits(box.inset(1, 0), cell.value,
                            theme.figures().sized(box.w > 100 ? 20 : 15).in(theme.on_bright));
        const Rect name{box.x, names.y, box.w, names.h};
        if (!canvas.text_if_fits(name, cell.element, theme.code().in(theme.muted)) &&
            cell.element.find('[') != std::string::npos) {
            canvas.text_if_fits(name, std::string_view(cell.element).substr(cell.element.find('[')),
                                theme.index().sized(12.5F));
        }
        if (canvas.hovering(box)) canvas.tooltip(cell.element + " = " + cell.value);
    }
    named_heading(canvas, area.cut_top(heading_height, scene.roomy ? 24 : 8), picture.name, picture.details);
    paragraph(canvas, area, picture.explanation, theme.body().in(theme.muted));
}

void draw_backdrop(Canvas& canvas, const NoPicture& picture, Rect area) {
    const Theme& theme = canvas.theme;
    named_heading(canvas, area.cut_bottom(heading_height, 4), picture.name,
                  area.w > 500 ? picture.details : "its start");
    const Rect titles = area.cut_bottom(24, 2);
    const LaneColumns columns(area.inset(8, 0), static_cast<u32>(picture.backdrop.size()), 480);
    for (u32 index = 0; index < columns.lanes(); ++index) {
        const MemoryUnit& unit = picture.backdrop[index];
        const Rect box = columns.cell(index, area);
        canvas.text_if_fits(columns.cell(index, titles), unit.title, theme.note());
        canvas.outline(box, theme.rule, 4);
        const Rect inner = box.inset(unit.pieces.size() > 1 ? 3 : 0, 3);
        const float per_byte = inner.w / real(unit.bytes);
        for (const SectorPiece& piece : unit.pieces) {
            const Rect cell{inner.x + real(piece.offset) * per_byte + 1, inner.y, real(piece.size) * per_byte - 2,
                            inner.h};
            canvas.fill(cell, theme.raised, 2);
            draw_fitting_label(canvas, cell, piece.labels, theme.code().in(theme.muted));
        }
    }
}

// Drops its parts from the end until it fits.
std::string_view fitting_heading(const Canvas& canvas, std::string_view words, float room) {
    constexpr float capitals = 1.22F;
    while (canvas.width(words, canvas.theme.heading()) * capitals > room && words.find(" · ") != std::string_view::npos)
        words = words.substr(0, words.rfind(" · "));
    return words;
}

void draw_memory(MemoryScene scene, Rect area) {
    const MemoryModel& model = scene.model;
    if (model.lanes == 0) {
        draw_reason(scene.canvas, area, "Accesses appear here once a launch succeeds.");
        return;
    }
    scene.roomy = area.h > 400;
    if (scene.roomy && area.w > 700)
        draw_grid_strip(scene.canvas, area, model.strip, area.h > 480 ? 44 : 32, scene.commands);
    Rect title = area.cut_top(22, scene.roomy ? 5 : 3);
    if (std::holds_alternative<BankPicture>(model.picture)) {
        Rect figures = title.cut_right(scene.figures_width(title.h));
        scene.draw_figures(figures);
    }
    heading(scene.canvas, title, fitting_heading(scene.canvas, model.heading, title.w));
    draw_lanes(scene, area.cut_top(scene.roomy ? 34 : 26));
    if (const auto* sectors = std::get_if<SectorPicture>(&model.picture)) draw_sectors(scene, *sectors, area);
    if (const auto* banks = std::get_if<BankPicture>(&model.picture)) draw_banks(scene, *banks, area);
    if (const auto* cells = std::get_if<CellPicture>(&model.picture)) draw_plain_cells(scene, *cells, area);
    if (const auto* none = std::get_if<NoPicture>(&model.picture)) {
        if (model.refused != 0) {
            area.cut_top(area.h / 3);
            Rect row = area.cut_top(54);
            scene.draw_refusal(row);
        }
        if (!none->backdrop.empty()) {
            area.cut_bottom(area.h / 5);
            draw_backdrop(scene.canvas, *none, area.cut_bottom(scene.roomy ? 102 : 86));
        }
        draw_reason(scene.canvas, area, none->reason);
    }
}

// In a low row the meaning follows the value, and in a tall one it stands beneath.
struct FigureStyle {
    TextStyle value;
    TextStyle meaning;
    bool stacked = false;

    FigureStyle(const Theme& theme, float height)
        : value{Face::bold, height > 56 ? 42 : height * 0.8F, theme.text},
          meaning(theme.note().sized(height > 56 ? 14.5F : 13.5F)),
          stacked(height > 56) {}

    float width(const Canvas& canvas, const Figure& figure) const {
        return stacked ? 160 : canvas.width(figure.value, value) + canvas.width(figure.meaning, meaning) + 18;
    }
};

}  // namespace

float MemoryScene::figures_width(float height) const {
    float width = 0;
    for (const Figure& figure : model.figures) width += FigureStyle(canvas.theme, height).width(canvas, figure) + 4;
    return width;
}

void MemoryScene::draw_figures(Rect& row) const {
    const Theme& theme = canvas.theme;
    const FigureStyle style(theme, row.h);
    for (std::size_t index = 0; index < model.figures.size(); ++index) {
        const Figure& figure = model.figures[index];
        if (style.width(canvas, figure) > row.w + 8) continue;
        Rect box = row.cut_left(style.width(canvas, figure), 4);
        const Touch touch = canvas.touch(box, "count", index);
        if (touch.hovered || model.explained == index) canvas.fill(box, theme.raised, 6);
        if (model.explained == index) canvas.outline(box, theme.accent, 6);
        if (touch.hovered && model.explained != index) canvas.tooltip("Click to see how this arises");
        if (touch.clicked) commands.emplace_back(ExplainFigure{index});
        box = box.inset(5, 0);
        const Rect value =
            style.stacked ? box.cut_top(box.h - 22) : box.cut_left(canvas.width(figure.value, style.value) + 1, 5);
        canvas.text_in(value, figure.value, style.value.in(figure.bad ? theme.bad : theme.text));
        canvas.text_in(box, figure.meaning, style.meaning);
    }
}

void MemoryScene::draw_explanation(Rect area) const {
    if (!model.explained) return;
    const Theme& theme = canvas.theme;
    const std::string& how = model.figures[*model.explained].how;
    const TextStyle style = roomy ? theme.body() : theme.body().sized(13.5F);
    area = area.inset(std::max(0.0F, (area.w - 860) / 2), 0);
    area = area.with_height(paragraph_height(canvas, how, style, area.w - 24) + 10);
    canvas.fill(area, theme.raised, 6);
    canvas.outline(area, theme.accent, 6);
    area = area.inset(12, 5);
    paragraph(canvas, area, how, style);
}

void MemoryScene::connect(LaneMask mask, Point place, std::span<const Rect> text) const {
    for (const u32 lane : Lanes{mask}) {
        const bool chosen = model.chosen_lane == lane;
        const Point foot{lanes[lane].centre().x, lanes[lane].bottom() + 1};
        const Colour ink = has_lane(model.refused, lane) ? canvas.theme.bad : chosen ? canvas.theme.chosen : colour();
        draw_wire(canvas, {model.writes ? foot : place, model.writes ? place : foot, ink, chosen, !model.current},
                  playback.travel(), text);
    }
}

void MemoryScene::draw_refusal(Rect& row) const {
    if (model.refused == 0) return;
    const float share = real(lane_count(model.refused)) / real(lane_count(model.working));
    const float width = lanes.back().right() - lanes.front().x;
    Rect box =
        share == 1 ? row.cut_left(std::max(width, 240.0F)) : row.cut_right(row.w * std::clamp(share, 0.25F, 0.5F), 14);
    box.h = std::clamp(box.h, 38.0F, 54.0F);
    const float pitch = box.w / real(lane_count(model.refused) + 1);
    float x = box.x;
    for (const u32 lane : Lanes{model.refused}) connect(lane_bit(lane), {x += pitch, box.y});
    draw_ghost(canvas, box);
    box = box.inset(6, box.h / 10);
    const TextStyle style = canvas.theme.code().in(canvas.theme.bad);
    const Rect line = box.cut_top(box.h / 2);
    draw_excerpt(canvas, line.inset(std::max(0.0F, (line.w - canvas.width(model.refusal, style)) / 2 - 1), 0),
                 model.refusal, style);
    canvas.text_in(box, "refused", canvas.theme.note().in(canvas.theme.bad), Align::centre);
}

Stage prepare_memory_view(const Session& session) {
    MemoryModel model = memory_model(session);
    Stage stage{model.caption, memory_details(session, model)};
    stage.draw = [model = std::move(model)](Canvas& canvas, Rect area, const Playback& playback, Commands& commands) {
        draw_memory({canvas, model, playback, commands, {}}, area);
    };
    stage.keys = {{'h', "Show how each count arises", ExplainFigure{}}};
    return with_queues_or_copies(session, std::move(stage));
}

}  // namespace warpchalk::gui
