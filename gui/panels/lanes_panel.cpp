#include "gui/panels/panels.hpp"

#include <algorithm>
#include <cmath>

#include "gui/model/debugging/value_highlights.hpp"
#include "gui/model/session/navigation.hpp"

namespace warpchalk::gui {
namespace {

constexpr float lane_row_height = 20;
constexpr float lanes_title_height = 24;
constexpr Point lanes_padding{23, 8};

// Where the lanes do not fit side by side, they are folded into bands of 16, 8 or fewer, each with all the rows.
struct LanesLayout {
    TextStyle style;
    float names = 0;
    float widest = 0;  // Of the values.
    std::size_t per_band = 1;
    std::size_t rows = 0;  // In all bands, with their headings.

    LanesLayout(const Canvas& canvas, const LaneTable& table, float width) : style(canvas.theme.code().sized(12.5F)) {
        std::size_t name = std::string_view("lane").size();
        std::size_t value = 2;
        for (const LaneRow& row : table.rows) {
            name = std::max(name, row.name.size());
            for (const std::string& text : row.values) value = std::max(value, text.size());
        }
        const float letter = canvas.width("0", style);
        names = real(std::min<std::size_t>(name, 16)) * letter + 10;
        widest = real(value) * letter;
        per_band = std::max<std::size_t>(1, table.lanes.size());
        while (per_band > 1 && real(per_band) * (widest + 5) > width - names - 10) per_band = (per_band + 1) / 2;
        if (!table.rows.empty()) rows = (table.lanes.size() + per_band - 1) / per_band * (table.rows.size() + 1);
    }
};

void draw_lane_row(Canvas& canvas, Rect band, const LaneTable& table, const LanesLayout& layout, std::size_t index,
                   Commands& commands) {
    const Theme& theme = canvas.theme;
    const std::size_t within = index % (table.rows.size() + 1);
    const std::size_t first = index / (table.rows.size() + 1) * layout.per_band;
    const LaneRow* row = within == 0 ? nullptr : &table.rows[within - 1];
    canvas.text_in(band.cut_left(layout.names), row != nullptr ? row->name : "lane",
                   layout.style.in(row != nullptr ? theme.text : theme.muted));
    const float width = std::min(band.w / real(layout.per_band), std::max(80.0F, layout.widest + 20));
    for (std::size_t lane = first; lane < std::min(first + layout.per_band, table.lanes.size()); ++lane) {
        const LaneColumn& column = table.lanes[lane];
        const Rect cell = band.cut_left(width);
        if (column.chosen) canvas.fill(cell, mix(theme.panel, theme.chosen, 0.16F));
        if (row != nullptr) {
            const std::string_view value = row->values[lane];
            canvas.text_in(cell.inset(1, 0), value.empty() ? "·" : value,
                           layout.style.in(column.active && !value.empty() ? theme.text : theme.muted), Align::centre);
        } else {
            // An idle lane has no box.
            if (column.active) canvas.fill(cell.inset(1.5F), theme.raised, 3);
            if (column.chosen) canvas.outline(cell.inset(1), theme.chosen, 3);
            canvas.text(cell.centre(), std::to_string(lane), layout.style.in(theme.muted), Align::centre);
        }
        const Touch touch = canvas.touch(cell, "lane", within * max_lanes + lane);
        const bool has_value = row != nullptr && !row->values[lane].empty();
        if (touch.hovered) {
            canvas.tooltip(std::string(column.active ? "" : "This lane is idle, with the values of its last step. ") +
                           (has_value ? "Click to see where this one came from." : "Click to follow its thread."));
        }
        if (touch.clicked) commands.emplace_back(Follow{column.thread});
        if (touch.clicked && has_value)
            commands.emplace_back(FollowVariable{row->name, column.thread, column.position});
    }
}

void draw_lanes(Canvas& canvas, Rect rect, const LaneTable& table, const Frame& frame) {
    const Theme& theme = canvas.theme;
    canvas.fill(rect, theme.panel, panel_radius);
    rect = rect.inset(lanes_padding.x, lanes_padding.y);
    Rect title = rect.cut_top(lanes_title_height);
    title.cut_left(heading(canvas, title, table.title, theme.chosen), 14);
    if (small_button(canvas, title, "one-thread", "One thread", "Back to the chosen thread's details (v)"))
        frame.commands.emplace_back(toggle_lane_table);
    if (!table.alike.empty()) canvas.text_in(title, "In every lane: " + table.alike, theme.note());
    if (table.rows.empty()) {
        canvas.text_in(rect, table.remark, theme.note(), Align::centre);
        return;
    }
    const LanesLayout layout(canvas, table, rect.w);
    rect.h = std::floor(rect.h / lane_row_height + 0.01F) * lane_row_height;
    const auto chosen =
        static_cast<std::size_t>(std::ranges::find_if(table.lanes, &LaneColumn::chosen) - table.lanes.begin());
    const float band = real(table.rows.size() + 1) * lane_row_height;
    const std::size_t chosen_band = chosen / layout.per_band;
    const auto reveal = frame.moved ? std::optional(Rect{0, real(chosen_band) * band, 0, band}) : std::nullopt;
    canvas.scrolling(rect, "lanes", {0, real(layout.rows) * lane_row_height}, reveal, [&](Rect content) {
        for (std::size_t index = 0; index < layout.rows; ++index) {
            const Rect row{content.x, content.y + real(index) * lane_row_height, content.w, lane_row_height};
            if (row.bottom() > rect.y + 1 && row.y < rect.bottom() - 1)
                draw_lane_row(canvas, row, table, layout, index, frame.commands);
        }
    });
}

}  // namespace

Panel lanes_panel(LaneTable table) {
    const auto kept = std::make_shared<const LaneTable>(std::move(table));
    return {[kept](Canvas& canvas, Rect rect, const Frame& frame) { draw_lanes(canvas, rect, *kept, frame); },
            [kept](const Canvas& canvas, float width) {
                // In steps of three rows, so that the stage does not move with every new variable.
                const std::size_t rows = LanesLayout(canvas, *kept, width - 2 * lanes_padding.x).rows;
                const std::size_t least = canvas.theme.smallest < smallest_presented ? 6 : 3;
                const std::size_t room = std::max(least, (rows + 2) / 3 * 3);
                return real(room) * lane_row_height + lanes_title_height + 2 * lanes_padding.y;
            }};
}

}  // namespace warpchalk::gui
