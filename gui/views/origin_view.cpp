// Draws where a value came from: levels of values joined by wires, and beside them the arrays with their cells lit.
#include <algorithm>

#include "gui/draw/diagram.hpp"
#include "gui/model/debugging/value_trail.hpp"
#include "gui/model/run/block_hue.hpp"
#include "gui/model/session/phrases.hpp"
#include "gui/model/views/origin_model.hpp"
#include "gui/views/origin_fold.hpp"
#include "gui/views/view.hpp"

namespace warpchalk::gui {
namespace {

using ValueRole = ValueChip::Role;

constexpr float least_level_height = 66;
constexpr float roomy_level_height = 108;
constexpr float least_chip_pitch = 44;
constexpr float most_chip_width = 132;
constexpr float fold_width = least_chip_pitch;

Colour maker_colour(const Theme& theme, const TracedValue& value, const Replay& replay) {
    switch (value.maker) {
        case TracedValue::Maker::thread:
            return theme.block(block_hue(replay.launches()[value.made.launch].launch->grid, value.made.thread.block));
        case TracedValue::Maker::atomics:
            return theme.write;
        case TracedValue::Maker::nobody:
        case TracedValue::Maker::refusal:
            return theme.bad;
        case TracedValue::Maker::unknown:
            return theme.muted;
        default:
            return theme.read;
    }
}

// "tile[3][1]", or else "[3][1]", or else "3,1".
void draw_value_title(Canvas& canvas, Rect rect, const std::string& title, const TextStyle& style) {
    if (canvas.text_if_fits(rect, title, style)) return;
    std::string brief;
    for (const char letter : std::string_view(title).substr(std::min(title.find_first_of("[ "), title.size()))) {
        if (letter == '[' && !brief.empty()) brief += ',';
        if (letter != '[' && letter != ']' && letter != ' ') brief += letter;
    }
    canvas.text_if_fits(rect, brief, style);
}

std::size_t most_chips_in(const std::vector<ValueLevel>& levels) {
    std::size_t most = 1;
    for (const ValueLevel& level : levels) most = std::max(most, level.chips.size());
    return most;
}

void draw_map_title(Canvas& canvas, Rect title, const LitArray& map) {
    const Theme& theme = canvas.theme;
    canvas.text_in(title.cut_left(std::min(canvas.width(map.name, theme.code()) + 1, title.w), 8), map.name,
                   theme.code());
    if (canvas.width(map.note, theme.note()) <= title.w) canvas.text_in(title, map.note, theme.note());
}

class OriginPicture {
public:
    OriginPicture(Canvas& canvas, const Replay& replay, Commands& commands)
        : canvas_(canvas), theme_(canvas.theme), replay_(replay), commands_(commands) {}

    void draw(Rect area, const Trail& trail, bool labelled) {
        float label_width = labelled ? 104 : 0;
        const auto room_for = [](float room, float each) {
            return static_cast<std::size_t>(std::max(room / each, 2.0F));
        };
        const auto fitting_levels = [&] {
            return value_levels(trail, room_for(area.h, least_level_height),
                                room_for(area.w - label_width, least_chip_pitch));
        };
        std::vector<ValueLevel> levels = fitting_levels();
        if (const float wanted = widest_label(levels) + 12; label_width > 0 && wanted > label_width) {
            label_width = std::min(wanted, area.w * 0.3F);
            levels = fitting_levels();
        }
        const float spare = std::min(area.h / (real(levels.size()) * roomy_level_height),
                                     area.w / (label_width + real(most_chips_in(levels) + 1) * most_chip_width));
        canvas_.magnified(area, std::clamp(spare, 1.0F, 1.8F),
                          [&](Rect room) { draw_levels(room, levels, label_width); });
    }

    // A value that was made from no other. Its array, if it has a map, lies above it.
    void draw_alone(Rect area, const ValueChip& chip, const LitArray* map) {
        canvas_.magnified(area,
                          std::clamp(std::min(area.h / (map != nullptr ? 240.0F : 110.0F), area.w / 300), 1.0F, 3.0F),
                          [&](Rect room) {
                              const float height = std::min(room.h, map != nullptr ? 64.0F : 88.0F);
                              const Rect row = map != nullptr ? room.cut_bottom(height, 26) : room.with_height(height);
                              const Rect place = row.inset(row.w * (map != nullptr ? 0.25F : 0.1F), 2);
                              if (map != nullptr && room.h > 2 * heading_height) draw_array_above(room, *map, place);
                              draw_chip(place, chip, true);
                          });
    }

    float widest_label(const std::vector<ValueLevel>& levels) const {
        float widest = 0;
        for (const ValueLevel& level : levels)
            widest = std::max(widest, canvas_.width(value_group(*level.chips.front().value), theme_.code()));
        return widest;
    }

private:
    void draw_array_above(Rect area, const LitArray& map, Rect chip) {
        draw_map_title(canvas_, area.cut_top(heading_height, 3), map);
        const float down = std::min(area.h / real(map.rows), 96.0F);
        const float across = std::min(area.w / real(map.columns), map.rows == 1 ? area.w : 4 * down);
        const Rect whole = area.inset((area.w - across * real(map.columns)) / 2, 0).cut_top(down * real(map.rows));
        draw_lit_cells(canvas_, whole, map);
        const LitArray::Bin cell = map.lit.front();
        const Point from{whole.x + across * (real(cell.column) + 0.5F), whole.y + down * real(cell.row + 1)};
        draw_wire(canvas_, {from, chip.top_centre(), theme_.chosen, true}, 1);
    }

    void draw_levels(Rect area, const std::vector<ValueLevel>& levels, float label_width) {
        const float pitch = std::min(area.h / real(levels.size()), 160.0F);
        const float height = std::clamp(pitch * 0.58F, 38.0F, 64.0F);
        area = area.with_height(std::min(area.h, pitch * real(levels.size())));
        const float stride = (area.h - height - 14) / real(levels.size() - 1);
        std::vector<Rect> below;
        for (std::size_t i = 0; i < levels.size(); ++i) {
            Rect row{area.x, area.bottom() - height - stride * real(i), area.w, height};
            if (label_width > 0) draw_label(row.cut_left(label_width - 8, 8), levels[i]);
            const std::vector<Rect> places = place_chips(row, levels[i]);
            draw_wires(levels[i], places, i > 0 ? &levels[i - 1] : nullptr, below);
            for (std::size_t chip = 0; chip < places.size(); ++chip)
                draw_chip(places[chip], levels[i].chips[chip], !is_wired(chip, levels, i + 1));
            below = places;
        }
    }

    static bool is_wired(std::size_t chip, const std::vector<ValueLevel>& levels, std::size_t above) {
        return above < levels.size() &&
               std::ranges::any_of(
                   levels[above].chips,
                   [&](const ValueChip& source) {
                       return std::ranges::count(source.wires, chip, &ValueChip::Wire::result) != 0;
                   });
    }

    void draw_label(Rect rect, const ValueLevel& level) {
        std::vector<std::string> groups;
        for (const ValueChip& chip : level.chips)
            if (std::string group = value_group(*chip.value); std::ranges::count(groups, group) == 0)
                groups.push_back(group);
        if (groups.size() > 1) {
            const std::string other = "and " + groups[1];
            const bool named = groups.size() == 2 && canvas_.width(other, theme_.note()) <= rect.w;
            groups = {groups[0], named ? other : "and more"};
        }
        const inspect::Array* array = level.chips.front().value->array;
        rect = rect.with_height(17 * real(groups.size() == 1 && array == nullptr ? 1 : 2));
        canvas_.text_in(rect.cut_top(17), groups[0], theme_.code().in(theme_.muted));
        if (groups.size() > 1) canvas_.text_in(rect, groups[1], theme_.note());
        if (groups.size() == 1 && array != nullptr) canvas_.text_in(rect, space_word(array->space), theme_.note());
    }

    std::vector<Rect> place_chips(Rect row, const ValueLevel& level) {
        if (level.folded_before + level.folded_after > 0) {
            draw_folded(row.cut_left(fold_width), level.folded_before, level.chips.front());
            draw_folded(row.cut_right(fold_width), level.folded_after, level.chips.back());
        }
        const float count = real(level.chips.size());
        const float pitch = row.w / count;
        const float width = std::min(pitch - 4, count == 1 ? 176 : most_chip_width);
        std::vector<Rect> places;
        places.reserve(level.chips.size());
        for (std::size_t i = 0; i < level.chips.size(); ++i)
            places.push_back({row.centre().x + (real(i) + 0.5F - count / 2) * pitch - width / 2, row.y, width, row.h});
        return places;
    }

    void draw_folded(Rect rect, u64 count, const ValueChip& nearest) {
        if (count == 0) return;
        const Touch touch = canvas_.touch(rect, "more values", folds_drawn_++);
        if (touch.hovered) canvas_.fill(rect, theme_.raised, 6);
        if (touch.clicked) commands_.emplace_back(WalkTo{nearest.path});
        rect = rect.with_height(32);
        canvas_.text_if_fits(rect.cut_top(16), with_commas(count), theme_.note());
        canvas_.text_if_fits(rect, "more", theme_.note());
    }

    void draw_wires(const ValueLevel& level, const std::vector<Rect>& places, const ValueLevel* results,
                    const std::vector<Rect>& below) {
        for (std::size_t i = 0; results != nullptr && i < places.size(); ++i) {
            const ValueChip& chip = level.chips[i];
            for (const ValueChip::Wire& wire : chip.wires) {
                const ValueRole result = results->chips[wire.result].role;
                const bool on_trail = chip.role >= ValueRole::on_trail && result == ValueRole::on_trail;
                const bool lit = result == ValueRole::focus || result == ValueRole::behind_focus;
                const Colour colour = on_trail ? theme_.chosen : wire.as_address ? theme_.muted : theme_.read;
                draw_wire(
                    canvas_,
                    {places[i].bottom_centre(), below[wire.result].top_centre(), colour, on_trail, !lit && !on_trail},
                    1);
            }
        }
    }

    void draw_chip(Rect rect, const ValueChip& chip, bool sources_hidden) {
        const TracedValue& value = *chip.value;
        const Touch touch = canvas_.touch(rect, "value", chips_drawn_++);
        const Colour colour = maker_colour(theme_, value, replay_);
        const bool only_address = !chip.wires.empty() && std::ranges::all_of(chip.wires, &ValueChip::Wire::as_address);
        canvas_.fill(rect,
                     mix(theme_.panel, colour,
                         touch.hovered                   ? 0.4F
                         : chip.role == ValueRole::other ? 0.08F
                                                         : 0.24F),
                     6);
        if (only_address) {
            canvas_.dashed_outline(rect, colour);
        } else {
            canvas_.outline(rect, colour.faded(chip.role == ValueRole::other ? 0.45F : 1), 6, 1.2F);
        }
        if (chip.role >= ValueRole::on_trail)
            canvas_.outline(rect.inset(-1), theme_.chosen, 7, chip.role == ValueRole::focus ? 3.5F : 1.5F);
        if (sources_hidden && (!value.sources.empty() || value.cut_short))
            for (const float across : {-6.0F, 0.0F, 6.0F})
                canvas_.disc({rect.centre().x + across, rect.y - 7}, 1.4F, theme_.muted);

        Rect inner = rect.inset(2, 3);
        const float line = inner.h / (inner.h >= 48 ? 3.0F : 2.0F);
        draw_value_title(canvas_, inner.cut_top(line), value_title(value, replay_),
                         theme_.code().in(mix(theme_.muted, theme_.text, 0.5F)));
        Rect middle = inner.cut_top(line);
        const std::string number = value.text.empty() ? "?" : value.text;
        const TextStyle figures = theme_.figures().sized(17);
        // With only two lines, the maker stands beside the value if there is room.
        if (inner.h < 1 && middle.w >= 100 && canvas_.width(number, figures) < middle.w / 2)
            inner = middle.cut_right(middle.w / 2);
        const auto letters = static_cast<std::size_t>(middle.w / canvas_.width("0", figures.sized(11)));
        const std::string brief = brief_number(number, letters);
        if (!canvas_.text_if_fits(middle, brief.empty() ? number : brief, figures))
            canvas_.text_if_fits(middle, "…", theme_.figures());
        const std::string maker = only_address ? "address" : maker_label(value, replay_);
        const TextStyle small = theme_.note().in(colour);
        if (inner.h >= 1 && !canvas_.text_if_fits(inner, maker, small))
            canvas_.text_if_fits(inner, std::string_view(maker).substr(maker.find(' ') + 1), small);
        if (touch.hovered) canvas_.tooltip(value_sentence(chip.value, replay_));
        if (touch.clicked) commands_.emplace_back(WalkTo{chip.path});
    }

    Canvas& canvas_;
    const Theme& theme_;
    const Replay& replay_;
    Commands& commands_;
    u64 chips_drawn_ = 0;
    u64 folds_drawn_ = 0;
};

void draw_lit_array(Canvas& canvas, Rect area, const LitArray& map) {
    draw_map_title(canvas, area.cut_top(heading_height, 3), map);
    const float side = std::min({area.w / real(map.columns), area.h / real(map.rows), 40.0F});
    const float down = map.rows == 1 ? std::min(area.h, 32.0F) : side;
    draw_lit_cells(canvas, {area.x, area.y, side * real(map.columns), down * real(map.rows)}, map);
}

// Takes their room off the right of `stage`.
void draw_lit_arrays(Canvas& canvas, Rect& stage, const std::vector<LitArray>& maps) {
    constexpr float line_map_height = 56;
    constexpr float gap = 10;
    float width = std::max(stage.w * 0.17F, 116.0F);
    for (const LitArray& map : maps)
        width = std::max(width, std::min(canvas.width(map.name, canvas.theme.code()) + 1, stage.w * 0.3F));
    Rect area = stage.cut_right(width, 18);
    const float matrices = real(std::ranges::count_if(maps, [](const LitArray& map) { return map.rows > 1; }));
    const float lines = real(maps.size()) - matrices;
    const float spare = area.h + gap - lines * (line_map_height + gap);
    const float matrix_height = std::min(spare / std::max(matrices, 1.0F) - gap, area.w + heading_height);
    area = area.with_height(lines * (line_map_height + gap) + matrices * (matrix_height + gap) - gap);
    for (const LitArray& map : maps)
        draw_lit_array(canvas, area.cut_top(map.rows > 1 ? matrix_height : line_map_height, gap), map);
}

// A small tree grows together with the arrays beside it.
void draw_origin_tree(Canvas& canvas, Rect area, const OriginModel& model, const Replay& replay, Commands& commands) {
    constexpr std::size_t many = 8;
    constexpr float beside_chips = 240;
    OriginPicture picture(canvas, replay, commands);
    const std::vector<ValueLevel> levels = value_levels(model.shown.trail, many, many);
    if (levels.size() == 1)
        return picture.draw_alone(area, levels[0].chips[0], model.maps.empty() ? nullptr : &model.maps.front());
    // A name gets at most about a fifth of the width.
    const float needed = std::max(beside_chips + real(most_chips_in(levels) + 2) * most_chip_width,
                                  5 * (picture.widest_label(levels) + 16));
    const float spare = std::min(area.h / (real(levels.size()) * roomy_level_height), area.w / needed);
    const float growth = std::clamp(spare, 1.0F, 1.8F);
    canvas.magnified(area, growth, [&](Rect room) {
        if (!model.maps.empty()) draw_lit_arrays(canvas, room, model.maps);
        picture.draw(room, model.shown.trail, room.w * growth > 600);
    });
}

void draw_origin_controls(Canvas& canvas, Rect row, const OriginModel& model, Commands& commands) {
    const Trail& trail = model.shown.trail;
    const auto control = [&](std::string_view label, bool enabled, std::string_view tip) {
        const Rect rect = row.cut_right(canvas.width(label, canvas.theme.body()) + 22, 6);
        return button(canvas, rect, label, label, enabled ? Emphasis::plain : Emphasis::disabled, tip);
    };
    if (model.shown.held && control("Let go", true, "Show each step's own value again (Shift+Y)"))
        commands.emplace_back(stop_following_value);
    if (!model.shown.held && control("Hold", true, "Keep to this value, and search further back (y)"))
        commands.emplace_back(show_origin);
    if (control("Result", trail.size() > 1, "To the value that was made from this one (Down)"))
        commands.emplace_back(WalkValues{WalkValues::Way::to_result});
    if (control("Source", !trail.back().value()->sources.empty(), "To a value that this one was made from (Up)"))
        commands.emplace_back(WalkValues{WalkValues::Way::to_source});
    if (!trail.back().value()->sources.empty() &&
        control(model.folded ? "Unfold" : "Fold", true, "Show single values, or all of an array's together (h)"))
        commands.emplace_back(toggle_folding);
    if (canvas.wrap(model.summary, canvas.theme.note(), row.w).size() > 2) return;
    row = row.with_height(paragraph_height(canvas, model.summary, canvas.theme.note(), row.w));
    paragraph(canvas, row, model.summary, canvas.theme.note().in(canvas.theme.text));
}

}  // namespace

Stage prepare_origin_view(const Session& session) {
    OriginModel prepared = origin_model(session);
    Stage stage{prepared.caption, thread_details(session)};
    stage.points_at = prepared.points_at;
    stage.keys = {{'h', "Fold the values of each array together, or unfold them", toggle_folding}};
    // Words need only the replay's recording and its launches, which never change.
    stage.draw = [model = std::move(prepared), run = session.run](Canvas& canvas, Rect area, const Playback&,
                                                                  Commands& commands) {
        if (model.shown.trail.empty()) return draw_reason(canvas, area, model.shown.reason);
        draw_origin_controls(canvas, area.cut_bottom(30, 12), model, commands);
        if (model.folded) return draw_folded_origin(canvas, area, *model.folded, commands);
        draw_origin_tree(canvas, area, model, run->replay, commands);
    };
    return stage;
}

}  // namespace warpchalk::gui
