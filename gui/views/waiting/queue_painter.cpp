// A row for each element, with the lanes that want it lined up behind.
#include <algorithm>
#include <span>

#include "gui/model/session/navigation.hpp"
#include "gui/model/session/phrases.hpp"
#include "gui/views/waiting/waiting_painters.hpp"

namespace warpchalk::gui {
namespace {

std::string change_text(const AtomicQueue& queue) {
    const auto brief = [](const std::string& value) {
        const std::string rounded = brief_number(value, 6);
        return rounded.empty() ? value.substr(0, 5) + "…" : rounded;
    };
    return brief(queue.before) + " → " + brief(queue.after);
}

std::string total_text(const AtomicQueue& queue) {
    return queue.total == 0 ? "" : "of " + with_commas(queue.total);
}

// Queues stand one under another, in columns. A long one may fold into several lines.
struct QueueLayout {
    TextStyle style;
    float name = 0;  // The widths of a row's parts, which are the same in every row.
    float change = 0;
    float total = 0;
    std::size_t rows = 1;
    u32 lines = 1;
    Point pitch;  // Of the lanes.
    float width = 0;

    float fixed() const { return name + change + total; }
    // Larger lanes are better, and folding is worse.
    float merit() const { return std::min(pitch.x * 1.15F, pitch.y) * (lines == 1 ? 1 : 0.6F); }
};

constexpr float queue_gap = 18;

std::span<const AtomicQueue> column_of_queues(const QueuePicture& picture, std::size_t first, std::size_t rows) {
    return std::span(picture.queues).subspan(first, std::min(rows, picture.queues.size() - first));
}

u32 places_in_line(std::span<const AtomicQueue> queues, u32 lines) {
    u32 longest = 1;
    for (const AtomicQueue& queue : queues) longest = std::max(longest, lane_count(queue.lanes));
    return (longest + lines - 1) / lines;
}

QueueLayout measured_queues(const Canvas& canvas, const QueuePicture& picture, float size, bool in_full) {
    QueueLayout layout{canvas.theme.code().sized(size)};
    for (const AtomicQueue& queue : picture.queues) {
        layout.name = std::max(layout.name, std::min(180.0F, canvas.width(queue.element, layout.style)) + 8);
        if (!in_full) continue;
        layout.change = std::max(layout.change, canvas.width(change_text(queue), layout.style) + 26);
        if (queue.total != 0)
            layout.total = std::max(layout.total, canvas.width(total_text(queue), canvas.theme.note()) + 8);
    }
    return layout;
}

// The arrangement in which the lanes are largest.
QueueLayout arranged_queues(const QueuePicture& picture, const QueueLayout& measured, Rect area) {
    constexpr float largest = 64;
    const std::size_t count = picture.queues.size();
    QueueLayout best = measured;
    for (std::size_t columns = 1; columns <= std::min<std::size_t>(count, 6); ++columns) {
        for (const u32 lines : {1U, 2U, 4U}) {
            QueueLayout layout = measured;
            layout.rows = (count + columns - 1) / columns;
            layout.lines = lines;
            float places = 0;
            float fixed = -queue_gap;
            for (std::size_t first = 0; first < count; first += layout.rows) {
                places += real(places_in_line(column_of_queues(picture, first, layout.rows), lines));
                fixed += layout.fixed() + queue_gap;
            }
            const float down = std::min(largest, area.h / real(layout.rows * lines));
            const float across = std::min((area.w - fixed) / places, down * 1.5F);
            layout.pitch = {across, std::min(down, std::max(across * 1.5F, 30.0F))};
            layout.width = fixed + across * places;
            if (best.width == 0 || layout.merit() > best.merit()) best = layout;
        }
    }
    return best;
}

// With large type if there is room, and without the values if there is none.
QueueLayout queue_layout(const Canvas& canvas, const QueuePicture& picture, Rect area) {
    const QueueLayout large = arranged_queues(picture, measured_queues(canvas, picture, 18, true), area);
    if (std::min(large.pitch.x, large.pitch.y) >= 32) return large;
    const QueueLayout small = arranged_queues(picture, measured_queues(canvas, picture, 13.5F, true), area);
    if (std::min(small.pitch.x, small.pitch.y) >= 15) return small;
    return arranged_queues(picture, measured_queues(canvas, picture, 13.5F, false), area);
}

struct QueueScene {
    Canvas& canvas;
    const QueuePicture& picture;
    Commands& commands;
    QueueLayout layout;
    float served = 0;  // So many of each queue have had their turn.

    void draw_queue(const AtomicQueue& queue, Rect row, u32 per_line) const {
        const Theme& theme = canvas.theme;
        const Point pitch = layout.pitch;
        const float seam = std::min(pitch.x, pitch.y) > 24 ? 4 : 1.5F;
        const u32 lines = (lane_count(queue.lanes) + per_line - 1) / per_line;
        Rect head = row.with_height(pitch.y * real(lines)).cut_top(pitch.y).inset(0, seam / 2);
        if (head.h >= theme.smallest)
            draw_excerpt(canvas, Rect(head).cut_left(layout.name - 6), queue.element, layout.style);
        head.cut_left(layout.name);
        if (canvas.hovering(row)) {
            canvas.tooltip(queue.element + " goes from " + queue.before + " to " + queue.after + ", for " +
                           lanes_text(queue.lanes));
        }
        if (layout.change > 0) {
            const Rect cell = head.cut_left(layout.change - 14, 14);
            const Point tip{cell.right() + 3, cell.centre().y};
            canvas.fill(cell, picture.current ? theme.write : mix(theme.raised, theme.write, 0.7F), 4);
            canvas.text(cell.centre(), change_text(queue), layout.style.in(theme.on_bright), Align::centre);
            canvas.triangle(tip, {tip.x + 8, tip.y - 5}, {tip.x + 8, tip.y + 5}, theme.write);
        }
        u32 place = 0;
        Rect box;
        for (const u32 lane : Lanes{queue.lanes}) {
            const u32 line = place / per_line;
            box = {head.x + real(place % per_line) * pitch.x, head.y + real(line) * pitch.y, pitch.x - seam, head.h};
            const bool its_turn = served >= real(place) && served < real(place + 1);
            const float corner = std::min(box.w, box.h) / 3;
            canvas.fill(box, its_turn ? theme.write : mix(theme.panel, theme.block(picture.hue), 0.5F), corner);
            if (picture.chosen_lane == lane) canvas.outline(box, theme.chosen, corner, 2);
            if (canvas.width("00", theme.index().sized(9)) <= box.w)
                canvas.text_if_fits(box, std::to_string(lane),
                                    layout.style.in(its_turn ? theme.on_bright : theme.text));
            if (canvas.touch(box, "queueing lane", lane).clicked)
                commands.emplace_back(Follow{ThreadId{picture.block, picture.first_thread + lane}});
            ++place;
        }
        if (layout.total > 0) canvas.text({box.right() + 8, box.centre().y}, total_text(queue), theme.note());
    }
};

}  // namespace

void draw_queues(Canvas& canvas, const QueuePicture& picture, Rect area, float travel, Commands& commands) {
    draw_titled_code(canvas, area.cut_top(20, 6), picture.heading, picture.code);
    const Rect key = area.cut_bottom(18, 4);
    const QueueLayout layout = queue_layout(canvas, picture, area);
    const float served = picture.current && travel < 1 ? travel * real(places_in_line(picture.queues, 1)) : -1;
    const QueueScene scene{canvas, picture, commands, layout, served};
    area = area.inset((area.w - layout.width) / 2, 0);
    for (std::size_t first = 0; first < picture.queues.size(); first += layout.rows) {
        const std::span<const AtomicQueue> queues = column_of_queues(picture, first, layout.rows);
        const u32 per_line = places_in_line(queues, layout.lines);
        Rect column = area.cut_left(layout.fixed() + layout.pitch.x * real(per_line), queue_gap);
        for (const AtomicQueue& queue : queues)
            scene.draw_queue(queue, column.cut_top(area.h / real(layout.rows)), per_line);
    }
    const std::string lanes = "Each number is a lane that waits its turn.";
    const std::string both = lanes + " After each queue: all the turns there in " + picture.scope + ".";
    draw_excerpt(canvas, key, layout.total > 0 && canvas.width(both, canvas.theme.note()) <= key.w ? both : lanes,
                 canvas.theme.note());
}

}  // namespace warpchalk::gui
