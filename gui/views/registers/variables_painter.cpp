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
    shown.reserve(rows.size());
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

// Numbers that cannot be read are of no use, so a band may have only some of the lanes. Where there is no room for
// every band, that of the chosen lane is shown.
class VariableTable {
public:
    static float header_height(const RegistersScene& scene) { return scene.roomy ? 32 : 24; }
    static float least_pitch(const RegistersScene& scene) { return scene.roomy ? 24 : 20; }

    VariableTable(const RegistersScene& scene, ShownRows rows, float width)
        : scene_(scene),
          canvas_(scene.canvas),
          theme_(scene.canvas.theme),
          model_(scene.model),
          rows_(std::move(rows)),
          name_style_(theme_.code().sized(scene.roomy ? 15 : 13)),
          lanes_(model_.lanes),
          joins_alike_(rows_.size() > 4 || !std::ranges::all_of(rows_, &VariableRow::alike)) {
        for (const VariableRow* row : rows_) {
            names_ = std::max(names_, std::min(width * 0.3F, canvas_.width(row->name, name_style_) + 10));
            if (width > 600 && !row->note.empty())
                notes_ = std::max(notes_, canvas_.width(row->note, theme_.note()) + 10);
            if (!is_joined(*row)) letters_ = std::max(letters_, longest_brief(row->lanes));
        }
        const auto readable = [&] {
            const float cell = (width - names_ - notes_) / real(lanes_) - 3;
            return RegistersScene::size_to_fill({0, 0, cell, cell * 2}, letters_) >= std::max(theme_.smallest, 10.0F);
        };
        while (lanes_ > 2 && !readable()) {
            lanes_ = std::bit_ceil(lanes_) / 2;
            names_ = std::max(names_, 56.0F);
        }
    }

    void draw(Rect area) const {
        constexpr float gap = 8;
        const u32 bands = (model_.lanes + lanes_ - 1) / lanes_;
        const float each = (area.h + gap) / real(bands) - gap;
        if (each >= header_height(scene_) + least_pitch(scene_) * real(rows_.size())) {
            for (u32 band = 0; band < bands; ++band) draw_band(area.cut_top(each, gap), band * lanes_);
            return;
        }
        const u32 first = model_.chosen_lane / lanes_ * lanes_;
        if (bands > 1) draw_turners({area.x, area.y, names_, header_height(scene_) - 4}, first);
        draw_band(area, first);
    }

private:
    bool is_joined(const VariableRow& row) const { return row.alike && joins_alike_; }

    Rect cell_of(u32 column, Rect cells) const {
        const float pitch = (cells.w + 1) / real(lanes_);
        return {cells.x + real(column) * pitch, cells.y,
                pitch - (pitch > 60   ? 8.0F
                         : pitch > 24 ? 3.0F
                                      : 2.0F),
                cells.h};
    }

    void draw_turners(Rect row, u32 first) const {
        for (const bool on : {false, true}) {
            const bool possible = on ? first + lanes_ < model_.lanes : first > 0;
            const u32 lane = on ? first + lanes_ : first - lanes_;
            if (arrow_button(canvas_, row.cut_left(24, 2), on ? "later lanes" : "earlier lanes", on, possible,
                             "Other lanes"))
                scene_.commands.emplace_back(Follow{ThreadId{model_.block, model_.first_thread + lane}});
        }
    }

    void draw_band(Rect band, u32 first) const {
        Rect header = band.cut_top(header_height(scene_) - 4, 4);
        header.cut_left(names_ + notes_);
        scene_.draw_lanes(header, {}, first, lanes_);
        // The rows whose lanes differ share what is left, and have room for bars.
        const auto unlike =
            real(std::ranges::count_if(rows_, [&](const VariableRow* row) { return !is_joined(*row); }));
        const float even = band.h / real(rows_.size());
        const float low = unlike > 0 ? std::min(even, 32.0F) : even;
        const float high = unlike > 0 ? (band.h - low * (real(rows_.size()) - unlike)) / unlike : even;
        for (const VariableRow* row : rows_) {
            Rect line = band.cut_top(is_joined(*row) ? low : high);
            line.h -= even > 30 ? 4 : 2;
            draw_excerpt(canvas_, line.cut_left(names_ - 6, 6), row->name,
                         name_style_.in(row->changed ? theme_.write : theme_.text));
            if (notes_ > 0) draw_excerpt(canvas_, line.cut_left(notes_), row->note, theme_.note());
            if (is_joined(*row)) {
                draw_alike(row->lanes.front(), line);
            } else {
                draw_unlike(*row, line, first);
            }
        }
    }

    void draw_alike(const LaneValue& value, Rect cells) const {
        canvas_.fill(cells, value.changed ? theme_.write : theme_.raised.faded(0.6F), 3);
        const std::array labels{value.exact + " in every lane", value.exact, value.brief};
        draw_fitting_label(
            canvas_, cells, labels,
            {Face::mono, std::min(15.0F, cells.h * 0.7F), value.changed ? theme_.on_bright : theme_.text});
    }

    void draw_unlike(const VariableRow& row, Rect cells, u32 first) const {
        const Rect bars = cells.h > 52 ? cells.cut_top(cells.h - std::clamp(cells.h * 0.3F, 26.0F, 44.0F)) : Rect{};
        double low = 0;
        double high = 0;
        for (const LaneValue& value : row.lanes) {
            low = std::min(low, value.number.value_or(0));
            high = std::max(high, value.number.value_or(0));
        }
        const auto height_of = [&](double number) {
            return bars.bottom() - 2 -
                   (high > low ? static_cast<float>((number / 2 - low / 2) / (high / 2 - low / 2)) : 0) * (bars.h - 6);
        };
        const float size = std::min(lanes_ <= 8 ? 24.0F : 19.0F,
                                    RegistersScene::size_to_fill(cell_of(0, cells).inset(1.5F, 2), letters_));
        for (u32 lane = first; lane < std::min(first + lanes_, model_.lanes); ++lane) {
            Rect box = cell_of(lane - first, cells);
            const LaneValue& value = row.lanes[lane];
            const float strength = has_lane(model_.working, lane) ? 1 : 0.45F;
            scene_.draw_value(box, value, theme_.raised.faded(strength), size);
            if (bars.h > 0) {
                canvas_.fill(cell_of(lane - first, bars), theme_.raised.faded(0.35F));
                const auto [top, bottom] = std::minmax({height_of(0), height_of(value.number.value_or(0))});
                canvas_.fill(Rect{box.x, top, box.w, bottom - top}.inset(box.w * 0.18F, 0),
                             (value.changed ? theme_.write : theme_.block(model_.hue)).faded(0.6F * strength));
                box = {box.x, bars.y, box.w, box.bottom() - bars.y};
            }
            if (lane == model_.chosen_lane) canvas_.outline(box, theme_.chosen, 3, 1.5F);
            if (scene_.offer_lane(box, lane, "value of lane", lane) && !value.exact.empty())
                canvas_.tooltip(row.name + " = " + value.exact + " in lane " + std::to_string(lane));
        }
    }

    const RegistersScene& scene_;
    Canvas& canvas_;
    const Theme& theme_;
    const RegistersModel& model_;
    ShownRows rows_;
    TextStyle name_style_;
    float names_ = 0;  // The widths of the first two columns.
    float notes_ = 0;
    std::size_t letters_ = 1;
    u32 lanes_;         // In a band.
    bool joins_alike_;  // A value that every lane has is written once, unless there is little else to show.
};

}  // namespace

void draw_variables(const RegistersScene& scene, const VariablesPicture& picture, Rect area) {
    Canvas& canvas = scene.canvas;
    if (!picture.remark.empty()) draw_excerpt(canvas, area.cut_bottom(20, 2), picture.remark, canvas.theme.note());
    draw_own_arrays(scene, picture.arrays, area);
    const auto fitting = [&] {
        const float room = area.h - VariableTable::header_height(scene);
        return static_cast<std::size_t>(std::max(1.0F, room / VariableTable::least_pitch(scene)));
    };
    const Rect foot = picture.rows.size() > fitting() ? area.cut_bottom(20) : Rect{};
    std::string rest;
    VariableTable(scene, rows_that_fit(picture.rows, fitting(), rest), area.w).draw(area);
    if (!rest.empty()) draw_excerpt(canvas, foot, rest, canvas.theme.note());
}

}  // namespace warpchalk::gui
