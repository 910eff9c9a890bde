// A table of variables against lanes, above the chosen thread's arrays.
#include <algorithm>
#include <bit>

#include "gui/model/session/navigation.hpp"
#include "gui/views/registers/register_painters.hpp"

namespace warpchalk::gui {
namespace {

using ShownRows = std::vector<const VariableRow*>;

std::size_t longest_brief(std::span<const LaneValue> values) {
    std::size_t letters = 1;
    for (const LaneValue& value : values) letters = std::max(letters, value.brief.size());
    return letters;
}

u32 rows_of_array(const OwnArray& array) {
    return static_cast<u32>(round_up(array.cells.size(), array.columns) / array.columns);
}

// Side by side, as many as fit, with those that have changed first in line. Takes their room off the foot of `area`.
void draw_own_arrays(const RegistersScene& scene, const std::vector<OwnArray>& arrays, Rect& area) {
    Canvas& canvas = scene.canvas;
    const Theme& theme = canvas.theme;
    constexpr float gap = 22;
    constexpr float title_height = 22;
    const TextStyle name_style{Face::bold, 14.5F, theme.text};
    const auto least_width = [&](const OwnArray& array) {
        const float cell = real(longest_brief(array.cells)) * 0.61F * std::max(theme.smallest, 11.0F) + 6;
        return std::min(area.w, std::max(cell * real(array.columns), canvas.width(array.name, name_style) + 2));
    };
    std::vector<const OwnArray*> shown;
    float width = -gap;
    u32 rows = 0;
    for (const bool changed : {true, false}) {
        for (const OwnArray& array : arrays) {
            if (array.changed != changed || width + gap + least_width(array) > area.w + 0.5F) continue;
            shown.push_back(&array);
            width += gap + least_width(array);
            rows = std::max(rows, rows_of_array(array));
        }
    }
    if (shown.empty()) return;
    std::ranges::sort(shown);
    const float pitch = std::min(scene.roomy ? 44.0F : 30.0F, (area.h * 0.58F - 2 * title_height) / real(rows));
    Rect band = area.cut_bottom(pitch * real(rows) + 2 * title_height, 6);
    const std::size_t left_out = arrays.size() - shown.size();
    heading(canvas, band.cut_top(title_height),
            "arrays of lane " + std::to_string(scene.model.chosen_lane) +
                (left_out > 0 ? " · " + std::to_string(left_out) + " more" : ""),
            theme.chosen);
    const float gaps = gap * real(shown.size() - 1);
    const float stretch = std::min(2.6F, (band.w - gaps) / (width - gaps));
    for (const OwnArray* array : shown) {
        Rect box = band.cut_left(least_width(*array) * stretch, gap);
        const bool cut = array->count > array->cells.size();
        draw_excerpt(canvas, box.cut_top(title_height),
                     array->name + (cut ? ": its first " + std::to_string(array->cells.size()) : ""), name_style);
        const float across = box.w / real(array->columns);
        const float seam = pitch > 18 ? 2 : 1;
        const float size = RegistersScene::size_to_fill({0, 0, across - 6, pitch - 6}, longest_brief(array->cells));
        for (u32 i = 0; i < array->cells.size(); ++i) {
            const u32 row = i / array->columns;
            const Rect cell{box.x + real(i % array->columns) * across, box.y + real(row) * pitch, across - seam,
                            pitch - seam};
            const LaneValue& value = array->cells[i];
            scene.draw_value(cell, value, theme.raised, std::min(size, 19.0F));
            if (canvas.hovering(cell))
                canvas.tooltip(array->names[i] + (value.exact.empty() ? " has not been written" : " = " + value.exact));
        }
    }
}

// In their own order. The others are named in `rest`.
ShownRows rows_that_fit(const std::vector<VariableRow>& rows, std::size_t room, std::string& rest) {
    ShownRows shown;
    for (const VariableRow& row : rows) shown.push_back(&row);
    std::ranges::stable_sort(shown, {}, &VariableRow::rank);
    for (std::size_t i = room; i < shown.size(); ++i) {
        rest += (rest.empty() ? "Also " : ", ") + shown[i]->name;
        if (shown[i]->alike) rest += " = " + shown[i]->lanes.front().brief;
    }
    shown.resize(std::min(room, shown.size()));
    std::ranges::sort(shown);
    return shown;
}

void draw_variable_row(const RegistersScene& scene, const VariableRow& row, Rect cells, u32 first, u32 lanes,
                       float size) {
    Canvas& canvas = scene.canvas;
    const Theme& theme = canvas.theme;
    if (row.alike) {
        const LaneValue& value = row.lanes.front();
        canvas.fill(cells, value.changed ? theme.write : theme.raised.faded(0.6F), 3);
        const std::array labels{value.exact + " in every lane", value.exact, value.brief};
        return draw_fitting_label(
            canvas, cells, labels,
            {Face::mono, std::min(15.0F, cells.h * 0.7F), value.changed ? theme.on_bright : theme.text});
    }
    const float pitch = (cells.w + 1) / real(lanes);
    for (u32 lane = first; lane < std::min(first + lanes, scene.model.lanes); ++lane) {
        const Rect box{cells.x + real(lane - first) * pitch, cells.y, pitch - (pitch > 30 ? 3 : 1), cells.h};
        const LaneValue& value = row.lanes[lane];
        scene.draw_value(box, value, has_lane(scene.model.working, lane) ? theme.raised : theme.raised.faded(0.45F),
                         size);
        if (lane == scene.model.chosen_lane) canvas.outline(box, theme.chosen, 3, 1.5F);
        if (scene.offer_lane(box, lane, "value of lane", lane) && !value.exact.empty())
            canvas.tooltip(row.name + " = " + value.exact + " in lane " + std::to_string(lane));
    }
}

}  // namespace

void draw_variables(const RegistersScene& scene, const VariablesPicture& picture, Rect area) {
    Canvas& canvas = scene.canvas;
    const Theme& theme = canvas.theme;
    const RegistersModel& model = scene.model;
    if (!picture.remark.empty()) draw_excerpt(canvas, area.cut_bottom(20, 2), picture.remark, theme.note());
    draw_own_arrays(scene, picture.arrays, area);

    const float lanes_height = scene.roomy ? 28 : 20;
    const float least_pitch = scene.roomy ? 24 : 20;
    const auto fitting = [&] {
        return static_cast<std::size_t>(std::max(1.0F, (area.h - lanes_height - 4) / least_pitch));
    };
    const Rect foot = picture.rows.size() > fitting() ? area.cut_bottom(20) : Rect{};
    std::string rest;
    const ShownRows rows = rows_that_fit(picture.rows, fitting(), rest);
    if (!rest.empty()) draw_excerpt(canvas, foot, rest, theme.note());

    const TextStyle name_style = theme.code().sized(scene.roomy ? 15 : 13);
    const bool with_notes = area.w > 600;
    float names = 0;
    float notes = 0;
    std::size_t letters = 1;
    for (const VariableRow* row : rows) {
        names = std::max(names, std::min(area.w * 0.3F, canvas.width(row->name, name_style) + 10));
        if (with_notes && !row->note.empty()) notes = std::max(notes, canvas.width(row->note, theme.note()) + 10);
        if (!row->alike) letters = std::max(letters, longest_brief(row->lanes));
    }
    // Numbers that cannot be read are of no use, so fewer lanes are shown: those around the chosen one.
    const float table_width = area.w - names - notes;
    const auto readable = [&](u32 lanes) {
        return RegistersScene::size_to_fill({0, 0, table_width / real(lanes) - 2, 100}, letters) >=
               std::max(theme.smallest, 10.0F);
    };
    u32 lanes = model.lanes;
    while (lanes > 2 && !readable(lanes)) lanes = std::bit_ceil(lanes) / 2;
    const u32 first = model.chosen_lane / lanes * lanes;

    Rect header = area.cut_top(lanes_height, 4);
    header.cut_left(names + notes);
    if (lanes == model.lanes) {
        scene.draw_lanes(header);
    } else {
        const float pitch = (header.w + 1) / real(lanes);
        for (u32 lane = first; lane < std::min(first + lanes, model.lanes); ++lane) {
            const Rect box{header.x + real(lane - first) * pitch, header.y, pitch - (pitch > 30 ? 3 : 1), header.h};
            canvas.fill(
                box, has_lane(model.working, lane) ? mix(theme.panel, theme.block(model.hue), 0.4F) : theme.raised, 4);
            if (lane == model.chosen_lane) canvas.outline(box, theme.chosen, 4, 2);
            const std::array labels{"lane " + std::to_string(lane), std::to_string(lane)};
            draw_fitting_label(canvas, box, std::span(labels).subspan(box.w > 70 ? 0 : 1), theme.code());
            scene.offer_lane(box, lane, "lane", lane);
        }
        Rect turners{area.x, header.y, names + notes - 4, header.h};
        const float width = std::min(30.0F, turners.w / 2 - 2);
        for (const bool on : {false, true}) {
            const bool possible = on ? first + lanes < model.lanes : first > 0;
            if (arrow_button(canvas, turners.cut_left(width, 2), on ? "later lanes" : "earlier lanes", on, possible,
                             "Other lanes"))
                scene.commands.emplace_back(
                    Follow{ThreadId{model.block, model.first_thread + (on ? first + lanes : first - lanes)}});
        }
    }

    const float pitch = std::min(scene.roomy ? 72.0F : 56.0F, area.h / real(std::max<std::size_t>(rows.size(), 1)));
    const float size =
        std::min(19.0F, RegistersScene::size_to_fill({0, 0, table_width / real(lanes) - 5, pitch - 6}, letters));
    for (const VariableRow* row : rows) {
        Rect band = area.cut_top(pitch);
        band.h -= pitch > 30 ? 4 : 2;
        draw_excerpt(canvas, band.cut_left(names - 6, 6), row->name,
                     name_style.in(row->changed ? theme.write : theme.text));
        if (notes > 0) draw_excerpt(canvas, band.cut_left(notes), row->note, theme.note());
        draw_variable_row(scene, *row, band, first, lanes, size);
    }
}

}  // namespace warpchalk::gui
