#include "gui/views/memory_view.hpp"

#include "gui/model/session/navigation.hpp"
#include "gui/views/view.hpp"

namespace warpchalk::gui {
namespace {

void draw_lanes(MemoryScene& scene, Rect row) {
    Canvas& canvas = scene.canvas;
    const Theme& theme = canvas.theme;
    const MemoryModel& model = scene.model;
    const float pitch = std::min(110.0F, (row.w + 3) / real(model.lanes));
    const float gap = pitch > 60 ? 8.0F : pitch > 24 ? 3.0F : 2.0F;
    for (u32 lane = 0; lane < model.lanes; ++lane) {
        const Rect box{row.x + real(lane) * pitch, row.y, pitch - gap, row.h};
        const Touch touch = canvas.touch(box, "lane", lane);
        const bool working = has_lane(model.working, lane);
        const Colour face =
            !working ? theme.raised
                     : mix(theme.panel, has_lane(model.refused, lane) ? theme.bad : theme.block(model.block), 0.4F);
        canvas.fill(box, mix(face, theme.text, touch.hovered ? 0.12F : 0), 5);
        if (model.chosen_lane == lane) canvas.outline(box, theme.chosen, 5, 2.5F);
        canvas.text_if_fits(box, (pitch > 80 ? "lane " : "") + std::to_string(lane),
                            theme.code().in(working ? theme.text : theme.muted));
        if (touch.clicked) scene.commands.emplace_back(Follow{ThreadId{model.block, model.first_thread + lane}});
        scene.lanes.push_back(box);
    }
}

void draw_plain_cells(const MemoryScene& scene, const CellPicture& picture, Rect area) {
    Canvas& canvas = scene.canvas;
    const Theme& theme = canvas.theme;
    area.cut_top(std::min(160.0F, area.h - 170));
    Rect row = area.cut_top(50, 2);
    const Rect names = area.cut_top(24, 6);
    scene.draw_refusal(row);
    const float pitch = std::min(140.0F, row.w / real(picture.cells.size()));
    for (const PlainCell& cell : picture.cells) {
        const Rect box = row.cut_left(pitch).inset(1.5F, 0);
        scene.connect(cell.lanes, box.top_centre());
        canvas.fill(box, scene.has_chosen(cell.lanes) ? theme.chosen : scene.colour(), 4);
        canvas.text_if_fits(box.inset(1, 0), cell.value, theme.figures().in(theme.on_bright));
        const Rect name{box.x, names.y, box.w, names.h};
        if (!canvas.text_if_fits(name, cell.element, theme.code().in(theme.muted)) &&
            cell.element.find('[') != std::string::npos) {
            canvas.text_if_fits(name, std::string_view(cell.element).substr(cell.element.find('[')), theme.index());
        }
        if (canvas.hovering(box)) canvas.tooltip(cell.element + " = " + cell.value);
    }
    named_heading(canvas, area.cut_top(heading_height, 24), picture.name, picture.details);
    paragraph(canvas, area, picture.explanation, theme.body().in(theme.muted));
}

void draw_memory(MemoryScene scene, Rect area) {
    const MemoryModel& model = scene.model;
    if (model.lanes == 0) {
        draw_reason(scene.canvas, area, "Accesses appear here once a launch succeeds.");
        return;
    }
    draw_grid_strip(scene.canvas, area, model.strip, area.h > 480 ? 44 : 32, scene.commands);
    heading(scene.canvas, area.cut_top(heading_height, 7), model.heading);
    draw_lanes(scene, area.cut_top(34));
    if (const auto* sectors = std::get_if<SectorPicture>(&model.picture)) draw_sectors(scene, *sectors, area);
    if (const auto* banks = std::get_if<BankPicture>(&model.picture)) draw_banks(scene, *banks, area);
    if (const auto* cells = std::get_if<CellPicture>(&model.picture)) draw_plain_cells(scene, *cells, area);
    if (const auto* none = std::get_if<NoPicture>(&model.picture)) {
        if (model.refused != 0) {
            area.cut_top(area.h / 3);
            Rect row = area.cut_top(54);
            scene.draw_refusal(row);
        }
        draw_reason(scene.canvas, area, none->reason);
    }
}

}  // namespace

void MemoryScene::connect(LaneMask mask, Point place) const {
    for (const u32 lane : Lanes{mask}) {
        const bool chosen = model.chosen_lane == lane;
        const Point foot{lanes[lane].centre().x, lanes[lane].bottom() + 1};
        const Colour ink = has_lane(model.refused, lane) ? canvas.theme.bad : chosen ? canvas.theme.chosen : colour();
        draw_wire(canvas, {model.writes ? foot : place, model.writes ? place : foot, ink, chosen, !model.current},
                  playback.travel());
    }
}

void MemoryScene::draw_refusal(Rect& row) const {
    if (model.refused == 0) return;
    Rect box = row.cut_right(190, 14);
    box.h = std::min(box.h, 54.0F);
    const float pitch = box.w / real(lane_count(model.refused) + 1);
    float x = box.x;
    for (const u32 lane : Lanes{model.refused}) connect(lane_bit(lane), {x += pitch, box.y});
    draw_ghost(canvas, box);
    box = box.inset(6, box.h / 10);
    canvas.text_in(box.cut_top(box.h / 2), model.refusal, canvas.theme.code().in(canvas.theme.bad), Align::centre);
    canvas.text_in(box, "refused", canvas.theme.note().in(canvas.theme.bad), Align::centre);
}

Stage prepare_memory_view(const Session& session) {
    MemoryModel model = memory_model(session);
    Stage stage{model.caption, memory_details(session, model)};
    stage.draw = [model = std::move(model)](Canvas& canvas, Rect area, const Playback& playback, Commands& commands) {
        draw_memory({canvas, model, playback, commands, {}}, area);
    };
    return stage;
}

}  // namespace warpchalk::gui
