// A run's launches as a tree, a row for each.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "gui/model/session/navigation.hpp"
#include "gui/model/threads/threads_commands.hpp"
#include "gui/views/threads/painters.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk::gui {
namespace {

constexpr float launch_indent = 30;
constexpr float lowest_launch_row = 25;

// Those nearest the current one, after the ancestors of the first of them.
std::vector<const LaunchRow*> launches_that_fit(const LaunchTree& tree, std::size_t room) {
    const auto current =
        static_cast<std::size_t>(std::ranges::find_if(tree.rows, &LaunchRow::current) - tree.rows.begin());
    for (std::size_t count = std::min(room, tree.rows.size());; --count) {
        const std::size_t first = std::min(current - std::min(current, count / 2), tree.rows.size() - count);
        std::vector<const LaunchRow*> rows;
        for (std::size_t i = first; i < first + count; ++i) rows.push_back(&tree.rows[i]);
        for (std::size_t i = first; i-- > 0;) {
            if (tree.rows[i].index == rows.front()->parent) rows.insert(rows.begin(), &tree.rows[i]);
        }
        if (rows.size() <= room || count == 1) return rows;
    }
}

void draw_launch_blocks(const PaintContext& context, Rect line, const LaunchRow& row) {
    const Theme& theme = context.theme;
    const float side = std::min(22.0F, line.h - 10);
    u64 more = row.more_blocks;
    for (std::size_t block = 0; block < row.blocks.size(); ++block) {
        if (line.w < side + 70) {
            ++more;
            continue;
        }
        const Rect box = line.cut_left(side, 4).with_height(side);
        const BlockStage stage = row.blocks[block];
        if (stage != BlockStage::waiting)
            context.canvas.fill(box, mix(theme.panel, theme.block(block), stage == BlockStage::running ? 0.9F : 0.45F),
                                3);
        context.canvas.outline(box, stage == BlockStage::running ? theme.text : theme.block(block).faded(0.7F), 3,
                               1.2F);
    }
    if (more > 0 && more < row.more_blocks + row.blocks.size())
        text_if_room(context.canvas, line, "+" + with_commas(more), theme.note());
}

void draw_launch_row(const PaintContext& context, Rect box, float right_width, const LaunchRow& row) {
    Canvas& canvas = context.canvas;
    const Theme& theme = context.theme;
    const Touch touch = canvas.touch(box, "launch", row.index);
    canvas.fill(box, mix(theme.raised, theme.text, touch.hovered ? 0.08F : 0), 6);
    if (row.current) canvas.outline(box, theme.text, 6, 2);
    if (touch.hovered) canvas.tooltip("Go to the start of this launch");
    if (touch.clicked) context.commands.emplace_back(GoToLaunch{row.index});
    Rect line = box.inset(10, 0);
    const std::string number = with_commas(row.index + 1);
    canvas.text_in(line.cut_left(std::max(18.0F, canvas.width(number, theme.note()) + 1), 6), number, theme.note());
    Rect right = line.cut_right(right_width, 8);
    canvas.text_in(line, row.call,
                   theme.figures().sized(box.h > 34 ? 17 : 14).in(row.begun ? theme.text : theme.muted));
    if (right.w > 380) text_if_room(canvas, right.cut_right(270, 8), row.details, theme.note(), Align::right);
    draw_launch_blocks(context, right, row);
}

}  // namespace

void draw_launch_tree(const PaintContext& context, Rect area, const LaunchTree& tree) {
    Canvas& canvas = context.canvas;
    const Rect foot = area.cut_bottom(18, 4);
    const std::vector<const LaunchRow*> rows = launches_that_fit(
        tree, std::max<std::size_t>(1, static_cast<std::size_t>(std::max(0.0F, area.h) / lowest_launch_row)));
    const float height = std::min(54.0F, area.h / real(rows.size()));
    std::map<u32, Rect> placed;
    for (const LaunchRow* row : rows) {
        Rect box = area.cut_top(height).inset(0, height > 34 ? 4 : 1.5F);
        box.cut_left(std::min(real(row->depth) * launch_indent, area.w / 4));
        if (const auto parent = row->parent ? placed.find(*row->parent) : placed.end(); parent != placed.end()) {
            const Point from{parent->second.x + launch_indent / 2, parent->second.bottom()};
            canvas.line(from, {from.x, box.centre().y}, context.theme.muted, 1.5F);
            canvas.line({from.x, box.centre().y}, {box.x, box.centre().y}, context.theme.muted, 1.5F);
        }
        draw_launch_row(context, box, area.w * (area.w > 700 ? 0.55F : 0.25F), *row);
        placed[row->index] = box;
    }
    const std::string extent =
        rows.size() < tree.count ? fmt::format("{} of {}. ", rows.size(), counted(tree.count, "launch")) : "";
    const bool children = std::ranges::any_of(rows, [](const LaunchRow* row) { return row->parent.has_value(); });
    const std::string key = extent + "A square is a block, filled once it has started.";
    if (!children ||
        !text_if_room(canvas, foot, key + " Here children run after their parent has finished.", context.theme.note()))
        text_if_room(canvas, foot, key, context.theme.note());
}

}  // namespace warpchalk::gui
