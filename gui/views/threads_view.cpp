#include <algorithm>
#include <cmath>

#include "gui/draw/diagram.hpp"
#include "gui/model/threads/threads_commands.hpp"
#include "gui/views/threads/painters.hpp"
#include "gui/views/view.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::gui {
namespace {

std::vector<StageKey> threads_keys() {
    return {
        {'z', "Zoom in: grid, block, warp, thread", ZoomBy{1}},
        {'Z', "Zoom out", ZoomBy{-1}},
        {'o', "Colour by step, value, writer, writes or reads", next_colouring},
        {'g', "Threads, rounds, SMs or launches", next_picture},
        {'G', "Try another row width for the arrays", next_width},
        {'I', "Show matrices as images, or as numbers", toggle_images},
        {'A', "Undo all pinning, hiding and shaping of arrays", reset_arrays},
        {',', "Previous launch", GoToNeighbourLaunch{-1}},
        {'.', "Next launch", GoToNeighbourLaunch{1}},
    };
}

// The row is one stop on the way between the map's block and its thread, and fades in as the zoom gets there.
void draw_row_at_its_zoom(const PaintContext& context, Rect area, const RowPicture& row) {
    Legend legend = context.model.legend;
    for (const auto* side : {&row.arrays.read, &row.arrays.written}) {
        for (const ArrayRow& array : *side) explain_marks(legend, array.cells);
    }
    // A row's cells say the rest in words, and a legend that came and went would move the picture.
    if (context.model.legend.items.empty())
        std::erase_if(legend.items, [](const LegendItem& item) { return item.tint.tone != Tint::Tone::halo; });
    if (!legend.items.empty()) {
        Rect line = area.cut_bottom(18, 2);
        draw_legend(context, line, legend);
    }
    draw_row_picture(context, area, row);
    const float distance = std::min(1.0F, std::abs(context.zoom - context.model.zoom.zoom));
    if (distance > 0) context.canvas.fill(area.inset(-4), context.theme.panel.faded(distance));
    const float notches = context.canvas.zooming_wheel(area);
    if (notches != 0 && distance < 0.1F) context.commands.emplace_back(ZoomBy{notches > 0 ? 1 : -1});
}

// In columns, like a list of files.
void draw_printout(const PaintContext& context, Rect& area) {
    constexpr float line_height = 17;
    const Printout& printout = context.model.printout;
    if (printout.room == 0 || area.w < 200) return;
    const TextStyle style = context.theme.code().sized(13);
    const float label = 76;
    const float width = std::min(area.w - label - 12, context.canvas.width("0", style) * real(printout.longest + 3));
    const auto columns = static_cast<std::size_t>((area.w - label - 12) / width);
    const std::size_t rows = std::min<std::size_t>((printout.room + columns - 1) / columns, area.h > 400 ? 4 : 2);
    Rect box = area.cut_bottom(real(rows) * line_height + 8, 6);
    context.canvas.fill(box, context.theme.window, 6);
    box = box.inset(6, 4);
    const std::span lines = std::span(printout.lines).last(std::min(printout.lines.size(), rows * columns));
    Rect side = box.cut_left(label);
    heading(context.canvas, side.cut_top(line_height), "printed");
    if (lines.empty())
        text_if_room(context.canvas, Rect(box).cut_top(line_height), "nothing yet", context.theme.note());
    if (lines.size() < printout.count && rows > 1)
        text_if_room(context.canvas, side.cut_top(line_height), "last " + std::to_string(lines.size()),
                     context.theme.note());
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const std::size_t column = i / rows;
        context.canvas.text_in({box.x + real(column) * width, box.y + real(i % rows) * line_height, width, line_height},
                               lines[i], style);
    }
}

void draw_threads_view(const PaintContext& context, Rect area, bool presenting) {
    const ThreadsModel& model = context.model;
    if (!presenting && area.h >= 300) draw_threads_controls(context, area.cut_top(26, 10));
    draw_printout(context, area);
    if (const auto* row = std::get_if<RowPicture>(&model.picture)) draw_row_at_its_zoom(context, area, *row);
    if (const auto* map = std::get_if<MapPicture>(&model.picture)) draw_map_picture(context, area, *map);
    if (const auto* rounds = std::get_if<RoundsPicture>(&model.picture)) draw_rounds_picture(context, area, *rounds);
    if (const auto* sms = std::get_if<SmPicture>(&model.picture)) draw_sm_picture(context, area, *sms);
    if (const auto* tree = std::get_if<LaunchTree>(&model.picture)) draw_launch_tree(context, area, *tree);
}

}  // namespace

Stage prepare_threads_view(const Session& session) {
    try {
        check_show(session.show);
    } catch (const InputError& error) {
        const auto draw = [reason = std::string(error.what())](Canvas& canvas, Rect area, const Playback&, Commands&) {
            draw_reason(canvas, area, reason);
        };
        return {"This page's show table has a mistake.", thread_details(session), draw};
    }
    const auto model = std::make_shared<const ThreadsModel>(threads_model(session));
    Stage stage{model->caption, thread_details(session)};
    stage.keys = threads_keys();
    stage.draw = [model, presenting = session.look.present](Canvas& canvas, Rect area, const Playback& playback,
                                                            Commands& commands) {
        if (std::holds_alternative<std::monostate>(model->picture))
            return draw_reason(canvas, area, "Threads appear here once a launch succeeds.");
        const float zoom = canvas.eased("threads zoom", model->zoom.zoom);
        draw_threads_view({canvas, canvas.theme, *model, playback.travel(), zoom, commands}, area, presenting);
    };
    return stage;
}

}  // namespace warpchalk::gui
