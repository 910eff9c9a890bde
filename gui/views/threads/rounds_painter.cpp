// An array round after round, from the top down.
#include <algorithm>

#include "gui/draw/diagram.hpp"
#include "gui/views/threads/painters.hpp"

namespace warpchalk::gui {
namespace {

constexpr float lowest_round = 30;

void draw_round_title(const PaintContext& context, Rect box, const Round& round) {
    const TextStyle small = context.theme.note().sized(12.5F);
    const bool both = context.canvas.width(round.workers, small) <= box.w && !round.workers.empty();
    box = box.with_height(both ? 30 : 16);
    text_if_room(context.canvas, box.cut_top(16), round.title, {Face::bold, 14, context.theme.text});
    if (both) context.canvas.text_in(box, round.workers, small);
}

void draw_round_indices(const PaintContext& context, Rect line, float pitch, const Round& round) {
    const TextStyle style = context.theme.index();
    const auto every = std::bit_ceil(
        static_cast<std::size_t>((context.canvas.width(round.cells.back().label, style) + 5) / pitch) + 1);
    for (std::size_t i = 0; i < round.cells.size(); i += every)
        context.canvas.text({line.x + (real(i) + 0.5F) * pitch, line.centre().y}, round.cells[i].label, style,
                            Align::centre);
}

void draw_hop(Canvas& canvas, Point from, Point to, float rise) {
    const Point top{(from.x + to.x) / 2, from.y - rise};
    canvas.line(from, top, canvas.theme.write, 2.6F);
    canvas.line(top, to, canvas.theme.write, 2.6F);
}

}  // namespace

void draw_rounds_picture(const PaintContext& context, Rect area, const RoundsPicture& picture) {
    Canvas& canvas = context.canvas;
    if (picture.rounds.empty() || picture.rounds.front().cells.empty())
        return draw_reason(canvas, area, picture.reason);
    named_heading(canvas, area.cut_top(heading_height, 2), picture.shown.name, picture.details);
    Rect indices = area.cut_top(16);
    const float titles = area.w > 700 ? 148 : 66;
    indices.cut_left(titles);
    const float pitch = std::min(110.0F, indices.w / real(picture.rounds.front().cells.size()));
    if (pitch < 1) return;
    draw_round_indices(context, indices, pitch, picture.rounds.front());

    const std::size_t room =
        std::clamp<std::size_t>(static_cast<std::size_t>(std::max(0.0F, area.h - 6) / lowest_round), 1, picture.room);
    const float height = std::clamp(area.h / real(room) * 0.52F, 16.0F, 46.0F);
    const float step = std::min(120.0F, (area.h - 12 - height) / std::max(1.0F, real(room - 1)));
    const std::span rounds = std::span(picture.rounds).last(std::min(room, picture.rounds.size()));
    for (std::size_t row = 0; row < rounds.size(); ++row) {
        const Round& round = rounds[row];
        const float y = area.y + 4 + real(row) * step;
        const auto box = [&](std::size_t cell) {
            return Rect{indices.x + real(cell) * pitch, y, pitch, height}.inset(pitch > 24 ? 1.5F : 0.5F, 0);
        };
        draw_round_title(context, {area.x, y, titles - 6, height}, round);
        for (const RoundLink& link : round.links) {
            if (row == 0) break;
            const Point to = box(link.to).top_centre();
            if (link.same_round) {
                draw_hop(canvas, box(link.from).top_centre(), to, (step - height) * 0.45F);
                continue;
            }
            canvas.line({box(link.from).centre().x, y - step + height}, to,
                        context.theme.read.faded(link.chosen ? 1 : 0.7F), link.chosen ? 2.6F : 1.4F);
        }
        for (std::size_t i = 0; i < round.cells.size(); ++i) {
            const Cell& cell = round.cells[i];
            draw_cell(context, cell, box(i));
            draw_cell_marks(context, cell, box(i));
            if (canvas.hovering(box(i))) canvas.tooltip(cell_tip(picture.shown, cell));
        }
    }
    area.cut_top(height + 4);
    if (rounds.size() == 1 && room > 1 && area.h > lowest_round)
        draw_reason(canvas, area, "Each round adds a row here.");
}

}  // namespace warpchalk::gui
