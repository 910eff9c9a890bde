#include "gui/views/origin_fold.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/draw/diagram.hpp"
#include "gui/model/session/phrases.hpp"

namespace warpchalk::gui {
namespace {

constexpr float fold_line = 17;
constexpr float fold_gap = 10;
constexpr float least_input_width = 150;
constexpr float least_step_width = 84;

class FoldPainter {
public:
    FoldPainter(Canvas& canvas, const FoldedOrigin& folded, Commands& commands)
        : canvas_(canvas), theme_(canvas.theme), folded_(folded), nodes_(folded.fold.nodes), commands_(commands) {}

    void draw(Rect area) {
        draw_clue(area);
        const bool roomy = area.h >= 340;
        const float wire = roomy ? 22 : 13;
        const auto room =
            static_cast<std::size_t>(std::max((area.w + fold_gap) / (least_input_width + fold_gap), 1.0F));
        std::vector<const FoldedInput*> inputs;
        inputs.reserve(folded_.inputs.size());
        for (const FoldedInput& input : folded_.inputs) inputs.push_back(&input);
        // Those that fit keep their order, and one that has a clue always does.
        if (inputs.size() > room) {
            std::ranges::stable_partition(inputs, [&](const FoldedInput* input) { return is_odd(*input); });
            inputs.resize(room);
            std::ranges::sort(inputs);
        }
        std::vector<u32> steps;
        for (auto node = static_cast<u32>(nodes_.size()); node-- > 1;)
            if (std::ranges::none_of(inputs,
                                     [&](const FoldedInput* one) { return one->node == node || one->tile == node; }))
                steps.push_back(node);

        const float height = (roomy ? 3.0F : 2.0F) * fold_line + 16;
        const Rect foot = inputs.empty() ? area.with_height(height) : area.cut_bottom(height, wire);
        const Rect target = draw_steps(foot, steps);
        const float width = std::min((area.w + fold_gap) / real(inputs.size()) - fold_gap, 420.0F);
        area = area.inset((area.w - real(inputs.size()) * (width + fold_gap) + fold_gap) / 2, 0);
        const bool has_tiles =
            std::ranges::any_of(inputs, [](const FoldedInput* input) { return input->tile.has_value(); });
        for (const FoldedInput* input : inputs) {
            Rect column = area.cut_left(width, fold_gap);
            Rect from = column;
            if (has_tiles) {
                const Rect tile = column.cut_bottom(fold_line + 8, wire);
                if (input->tile) {
                    draw_wire(canvas_, {column.bottom_centre(), tile.top_centre(), colour_of(is_odd(*input))}, 1);
                    draw_tile(tile, *input->tile);
                }
                from = input->tile ? tile : column;
            }
            const float lands = std::clamp(from.centre().x, target.x + 14, target.right() - 14);
            draw_wire(canvas_, {from.bottom_centre(), {lands, target.y}, colour_of(is_odd(*input))}, 1);
            draw_input(column, *input);
        }
    }

private:
    bool is_odd(const FoldedInput& input) const {
        return !nodes_[input.node].clue.empty() || (input.tile && !nodes_[*input.tile].clue.empty());
    }

    Colour colour_of(bool odd) const { return odd ? theme_.write : theme_.read; }

    void draw_clue(Rect& area) {
        const std::optional<u32> odd = folded_.node_with_clue();
        if (!odd) return;
        const std::string& clue = nodes_[*odd].clue;
        const TextStyle style{Face::bold, 14.5F, theme_.write};
        const Rect box = area.cut_top(paragraph_height(canvas_, clue, style, area.w - 16) + 4, 8);
        const Touch touch = canvas_.touch(box, "clue");
        canvas_.fill(box, mix(theme_.panel, theme_.write, touch.hovered ? 0.22F : 0.12F), 5);
        if (touch.clicked) commands_.emplace_back(folded_.walk_to(*odd));
        Rect words = box.inset(8, 2);
        paragraph(canvas_, words, clue, style);
    }

    void draw_box(Rect rect, u32 node, Colour colour) {
        const Touch touch = canvas_.touch(rect, "folded value", node);
        canvas_.fill(rect, mix(theme_.panel, colour, touch.hovered ? 0.26F : 0.1F), 6);
        canvas_.outline(rect, colour, 6, 1.3F);
        if (touch.hovered) canvas_.tooltip(folded_.tips[node]);
        if (touch.clicked) commands_.emplace_back(folded_.walk_to(node));
    }

    void draw_name_and_note(Rect row, const std::string& name, std::span<const std::string> notes, Colour ink) {
        const TextStyle bold{Face::bold, 14.5F, theme_.text};
        draw_excerpt(canvas_, row.cut_left(std::min(canvas_.width(name, bold) + 1, row.w), 8), name, bold);
        const auto fitting = std::ranges::find_if(
            notes, [&](const std::string& note) { return canvas_.width(note, theme_.note()) < row.w; });
        if (fitting != notes.end()) canvas_.text_in(row, *fitting, theme_.note().in(ink), Align::right);
    }

    void draw_tile(Rect rect, u32 index) {
        const FoldedNode& node = nodes_[index];
        const bool odd = !node.clue.empty();
        draw_box(rect, index, colour_of(odd));
        const std::string values = node.amount.substr(0, node.amount.find(" in "));
        const std::array notes{"shared, " + node.amount, "shared, " + values, values};
        const std::array repeats{fmt::format("the same, {} times", with_commas(node.repeats)),
                                 fmt::format("{} times", with_commas(node.repeats))};
        draw_name_and_note(rect.inset(8, 0), node.name,
                           node.repeats > 1 ? std::span<const std::string>(repeats) : notes,
                           odd ? theme_.write : theme_.muted);
    }

    void draw_input(Rect rect, const FoldedInput& input) {
        const FoldedNode& node = nodes_[input.node];
        const bool odd = is_odd(input);
        draw_box(rect, input.node, colour_of(odd));
        Rect inner = rect.inset(8, 5);
        const std::array notes{node.amount, node.amount.substr(0, node.amount.rfind(' ')), with_commas(node.cells)};
        draw_name_and_note(inner.cut_top(fold_line, 4), node.name, notes, theme_.text);
        // Every card keeps two lines for its code, so that their maps are alike.
        Rect code = inner.cut_bottom(2 * fold_line);
        const TextStyle style = theme_.code().sized(12.5F).in(odd ? theme_.write : theme_.text);
        if (const auto lines = canvas_.wrap(node.read_as, style, code.w); !lines.empty()) {
            draw_excerpt(canvas_, code.cut_top(fold_line), lines[0], style);
            if (lines.size() > 1)
                draw_excerpt(canvas_, code,
                             node.read_as.substr(static_cast<std::size_t>(lines[1].data() - node.read_as.data())),
                             style);
        }
        const Rect place = inner.cut_bottom(fold_line, 4);
        if (node.where.known())
            canvas_.text_in(place, fmt::format("read at line {}", node.where.line),
                            theme_.note().in(odd ? theme_.write : theme_.muted));
        if (inner.h < 8) return;
        const LitArray& map = input.map;
        const float across = std::min(inner.w / real(map.columns), 40.0F);
        const float down = std::min(inner.h / real(map.rows), map.rows == 1 ? 72 : 3 * across);
        const float width = std::min(across, map.rows == 1 ? across : 3 * down) * real(map.columns);
        draw_lit_cells(canvas_, inner.inset((inner.w - width) / 2, 0).with_height(down * real(map.rows)), map);
    }

    void draw_step(Rect rect, u32 index) {
        const FoldedNode& node = nodes_[index];
        draw_box(rect, index, !node.clue.empty() ? theme_.write : index == 0 ? theme_.chosen : theme_.muted);
        Rect inner = rect.inset(3);
        const bool three = inner.h >= 3 * fold_line;
        const float line = inner.h / (three ? 3.0F : 2.0F);
        const TextStyle bold{Face::bold, 13.5F, theme_.text};
        const Rect name = inner.cut_top(line);
        // "shuffles in warp_max" may take the line of its amount too.
        const std::size_t cut = canvas_.width(node.name, bold) > name.w ? node.name.find(" in ") : std::string::npos;
        const std::string title = node.name.substr(0, cut);
        if (!canvas_.text_if_fits(name, title, bold)) draw_excerpt(canvas_, name, title, bold);
        const bool is_number = node.amount.starts_with("= ");
        const auto letters = static_cast<std::size_t>(inner.w / canvas_.width("0", theme_.note()));
        const std::array amounts{cut != std::string::npos ? node.name.substr(cut + 1) : node.amount,
                                 is_number ? brief_number(node.amount.substr(2), letters)
                                           : node.amount.substr(0, node.amount.find(' ', node.amount.find(' ') + 1))};
        const bool has_amount = three || index == 0 || !node.where.known();
        if (has_amount) draw_fitting_label(canvas_, inner.cut_top(line), amounts, theme_.note().in(theme_.text));
        if (inner.h > 1 && node.where.known())
            canvas_.text_if_fits(inner, fmt::format("line {}", node.where.line), theme_.note());
    }

    // Gives the box that the inputs lead to.
    Rect draw_steps(Rect row, std::span<const u32> steps) {
        constexpr float arrow = 24;
        const float value_width = std::clamp(row.w * 0.16F, 110.0F, 170.0F);
        if (steps.empty()) {
            const Rect value = row.inset((row.w - 1.4F * value_width) / 2, 0);
            draw_step(value, 0);
            return value;
        }
        const Rect value = row.cut_right(value_width, arrow);
        draw_step(value, 0);
        const Point tip{value.x - 2, row.centre().y};
        canvas_.line({row.right(), tip.y}, {tip.x - 6, tip.y}, theme_.read, 1.6F);
        canvas_.triangle(tip, {tip.x - 8, tip.y - 5}, {tip.x - 8, tip.y + 5}, theme_.read);
        canvas_.fill(row, theme_.raised, 8);

        Rect inner = row.inset(5);
        // The wires lead to all of these boxes together, and not to the one beneath each.
        if (const float label = canvas_.width("by way of", theme_.note()) + 10;
            inner.w - label >= least_step_width * real(steps.size()))
            canvas_.text_in(inner.cut_left(label, 4), "by way of", theme_.note(), Align::centre);
        const auto room = static_cast<std::size_t>(std::max(inner.w / least_step_width, 2.0F));
        if (steps.size() > room) {
            const std::size_t hidden = steps.size() - room + 1;
            const Rect more = inner.cut_left(inner.w / real(room));
            canvas_.text_if_fits(more, fmt::format("{} more", with_commas(hidden)), theme_.note());
            std::string names;
            for (const u32 step : steps.first(hidden)) names += (names.empty() ? "" : ", ") + nodes_[step].name;
            if (canvas_.hovering(more)) canvas_.tooltip(names);
            steps = steps.subspan(hidden);
        }
        const float pitch = std::min((inner.w + 5) / real(steps.size()), 240.0F);
        inner.cut_left((inner.w + 5 - pitch * real(steps.size())) / 2);
        for (const u32 step : steps) draw_step(inner.cut_left(pitch - 5, 5), step);
        return row;
    }

    Canvas& canvas_;
    const Theme& theme_;
    const FoldedOrigin& folded_;
    const std::vector<FoldedNode>& nodes_;
    Commands& commands_;
};

}  // namespace

void draw_lit_cells(Canvas& canvas, Rect whole, const LitArray& map) {
    const Theme& theme = canvas.theme;
    const float side = whole.w / real(map.columns);
    const float down = whole.h / real(map.rows);
    canvas.fill(whole, mix(theme.raised, theme.rule, 0.6F));
    const float gap = std::min(side, down) >= 6 ? 1 : 0;
    for (u32 column = 1; gap > 0 && column < map.columns; ++column)
        canvas.fill({whole.x + side * real(column) - 0.5F, whole.y, 1, whole.h}, theme.panel);
    for (u32 row = 1; gap > 0 && row < map.rows; ++row)
        canvas.fill({whole.x, whole.y + down * real(row) - 0.5F, whole.w, 1}, theme.panel);
    for (const bool followed : {false, true}) {
        for (const LitArray::Bin& bin : map.lit) {
            if (bin.followed != followed) continue;
            const Rect cell = Rect{whole.x + side * real(bin.column), whole.y + down * real(bin.row), side, down}.inset(
                gap > 0 ? gap / 2 : -0.25F);
            canvas.fill(cell, followed ? theme.chosen : theme.read);
            if (followed) canvas.outline(cell.inset(-2), theme.chosen, 2, 1.2F);
        }
    }
}

void draw_folded_origin(Canvas& canvas, Rect area, const FoldedOrigin& folded, Commands& commands) {
    const float needed = real(std::max<std::size_t>(folded.inputs.size(), 4)) * 200;
    canvas.magnified(area, std::clamp(std::min(area.w / needed, area.h / 400), 1.0F, 1.3F),
                     [&](Rect room) { FoldPainter(canvas, folded, commands).draw(room); });
}

}  // namespace warpchalk::gui
