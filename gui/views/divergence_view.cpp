// Lanes across, time downwards.
#include <cmath>
#include <memory>

#include "gui/draw/diagram.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/views/divergence_model.hpp"
#include "gui/views/view.hpp"

namespace warpchalk::gui {
namespace {

constexpr u32 deepest_bracket = 4;
constexpr float bracket_pitch = 5;
constexpr float code_margins = 70;  // The line's number, and the brackets.
constexpr float lane_note_width = 70;

// How far the wheel has moved the rows of one picture.
struct LaneScroll {
    const DivergenceModel* model = nullptr;
    Position position = 0;
    float rows = 0;
};

void draw_idle_lane(Canvas& canvas, Rect cell) {
    canvas.fill(cell.with_height(std::max(3.0F, cell.h * 0.3F)), mix(canvas.theme.panel, canvas.theme.muted, 0.42F), 1);
}

void draw_finished_lane(Canvas& canvas, Rect cell) {
    canvas.fill({cell.centre().x - 1.5F, cell.centre().y - 1.5F, 3, 3},
                mix(canvas.theme.panel, canvas.theme.muted, 0.6F));
}

void draw_waiting_lane(Canvas& canvas, Rect cell, float strength = 1) {
    const Colour ink = mix(canvas.theme.panel, canvas.theme.keyword, strength);
    canvas.fill(cell, mix(canvas.theme.panel, ink, 0.25F));
    canvas.fill(cell.cut_bottom(std::max(3.0F, cell.h * 0.25F)), ink);
}

void draw_lane_cells(Canvas& canvas, const DivergenceRow& shown, const LaneColumns& columns, Rect band) {
    const Theme& theme = canvas.theme;
    const LineTurn& row = shown.lanes;
    const float strength = shown.future ? 0.42F : 1;
    const bool parted = row.split_off != 0 || row.depth > 0;
    const bool known = row.split_off != 0 ? !row.condition.empty() : row.sides_known;
    const std::array sides = known ? std::array{theme.good, theme.write} : std::array{theme.block(0), theme.block(1)};
    const LaneMask true_side = row.split_off != 0 ? row.split_off : row.true_side;
    for (u32 lane = 0; lane < columns.lanes(); ++lane) {
        Rect cell = columns.cell(lane, band);
        const float radius = cell.w > 12 ? 3 : 0;
        if (!shown.shares.empty()) {
            const Colour ink = mix(theme.panel, theme.accent, strength);
            if (shown.shares[lane] > 0) {
                canvas.fill(cell, mix(theme.panel, ink, 0.18F));
                canvas.fill(cell.cut_bottom(std::max(2.0F, cell.h * shown.shares[lane])), mix(theme.panel, ink, 0.6F));
            } else if (has_lane(row.live, lane)) {
                draw_idle_lane(canvas, cell);
            }
        } else if (has_lane(row.barrier ? row.waiting | row.active : row.waiting, lane)) {
            draw_waiting_lane(canvas, cell, strength);
        } else if (has_lane(row.active, lane)) {
            const Colour ink = !parted ? theme.accent : sides[has_lane(true_side, lane) ? 0 : 1];
            canvas.fill(cell, mix(theme.panel, ink, strength), radius);
            if (row.condition.empty()) continue;
            canvas.text_if_fits(
                cell, has_lane(row.held, lane) ? "T" : "F",
                {Face::bold, std::clamp(cell.w / 4, 12.5F, 18.0F), shown.future ? theme.text : theme.on_bright});
        } else if (has_lane(row.live, lane)) {
            draw_idle_lane(canvas, cell);
        } else {
            draw_finished_lane(canvas, cell);
        }
    }
}

// A bracket runs from each split down to where its lanes rejoin.
void draw_split_brackets(Canvas& canvas, const DivergenceRow& shown, u32 depth_before, Rect gutter) {
    const LineTurn& row = shown.lanes;
    const Colour ink = shown.future ? canvas.theme.muted : canvas.theme.text;
    const float middle = gutter.centre().y;
    const auto across = [&](u32 level) {
        return gutter.x + real(std::min(level, deepest_bracket - 1)) * bracket_pitch;
    };
    const auto upright = [&](u32 level, float top, float bottom) {
        canvas.fill({across(level), top, 1.5F, bottom - top}, ink);
    };
    const auto arm = [&](u32 level, float y) {
        canvas.fill({across(level), y - 0.75F, gutter.right() - across(level), 1.5F}, ink);
    };
    for (u32 level = 0; level < row.depth; ++level) upright(level, gutter.y, gutter.bottom());
    const bool opens = row.opens_split && shown.shares.empty();
    for (u32 level = row.depth; level < depth_before && row.rejoins; ++level) {
        upright(level, gutter.y, middle - (opens ? 3.0F : 0));
        arm(level, middle - (opens ? 3.0F : 0));
    }
    if (!opens) return;
    upright(row.depth, middle, gutter.bottom());
    arm(row.depth, middle);
}

void draw_warp_chip(Canvas& canvas, const DivergenceModel& model, u32 index, Rect chip, Commands& commands) {
    const Theme& theme = canvas.theme;
    const WarpChip& warp = model.warps[index];
    const bool waits = warp.state == WarpChip::State::waiting;
    const bool runs = warp.state == WarpChip::State::running;
    const Touch touch = canvas.touch(chip, "warp", index);
    const Colour face = waits  ? mix(theme.panel, theme.keyword, 0.25F)
                        : runs ? mix(theme.panel, theme.accent, 0.16F)
                               : theme.raised;
    canvas.fill(chip, mix(face, theme.text, touch.hovered ? 0.1F : 0), 4);
    if (index == model.warp.warp) canvas.outline(chip.inset(-1), theme.text, 5, 2);
    if (touch.hovered) canvas.tooltip("Warp " + std::to_string(index) + ": " + warp.text);
    if (touch.clicked) commands.emplace_back(GoToWarp{{model.warp.block, index}});

    const Rect foot = chip.cut_bottom(6);
    if (waits) canvas.fill(foot, theme.keyword);
    const Rect bar{foot.x + 3, foot.y, foot.w - 6, 3};
    for (const u32 lane : Lanes{runs ? warp.active : 0})
        canvas.fill({bar.x + bar.w * real(lane) / real(warp.lanes), bar.y, bar.w / real(warp.lanes), bar.h},
                    theme.accent);
    const std::string number = std::to_string(index);
    const TextStyle style{Face::sans, 13, runs || waits ? theme.text : theme.muted};
    for (const std::string& words : {"warp " + number + " · " + warp.text, number + " · " + warp.text, number}) {
        if (words != number && canvas.width(words, style) > chip.w - 4) continue;
        canvas.text_if_fits(chip, words, style);
        break;
    }
}

void draw_block_standing(Canvas& canvas, const DivergenceModel& model, Rect& area, Commands& commands) {
    constexpr u32 most_chips = 32;
    const bool alone = model.warps.size() == 1 && !model.block_before && !model.block_after;
    if (alone) return;
    Rect row = area.cut_top(area.h > 400 ? 32 : 26, area.h > 400 ? 10 : 5);
    const TextStyle style{Face::bold, 13.5F, canvas.theme.block(model.hue)};
    if (model.block_before || model.block_after) {
        if (arrow_button(canvas, row.cut_right(26, 3), "next block", true, model.block_after.has_value(), "Next block"))
            commands.emplace_back(GoToWarp{model.block_after.value_or(model.warp)});
        if (arrow_button(canvas, row.cut_right(26, 8), "previous block", false, model.block_before.has_value(),
                         "Previous block"))
            commands.emplace_back(GoToWarp{model.block_before.value_or(model.warp)});
    }
    canvas.text_in(row.cut_left(canvas.width(model.block_title, style) + 1, 10), model.block_title, style);
    const u32 first = model.warp.warp / most_chips * most_chips;
    const LaneColumns chips(row, std::min(most_chips, static_cast<u32>(model.warps.size()) - first), 160);
    for (u32 i = 0; i < chips.lanes(); ++i) draw_warp_chip(canvas, model, first + i, chips.cell(i, row), commands);
}

void draw_lane_legend(Canvas& canvas, const DivergenceModel& model, Rect row) {
    const Theme& theme = canvas.theme;
    const std::string& words = model.waiters.empty() ? model.summary : model.waiters;
    const TextStyle style{Face::bold, 14, model.waiters.empty() ? theme.text : theme.keyword};
    draw_excerpt(canvas, row.cut_right(canvas.width(words, style) + 1, 8), words, style);
    const auto any = [&](const auto& test) {
        return std::ranges::any_of(model.rows, [&](const DivergenceRow& each) { return test(each.lanes); });
    };
    const auto swatch = [&](std::string_view meaning, Colour colour) {
        if (const auto box = legend_entry(canvas, row, meaning)) canvas.fill(*box, colour, 3);
    };
    swatch("runs", theme.accent);
    if (any([](const LineTurn& each) { return each.active != each.live; })) {
        if (const auto box = legend_entry(canvas, row, "idle")) draw_idle_lane(canvas, *box);
    }
    if (any([&](const LineTurn& each) { return each.live != first_lanes(model.lanes); })) {
        if (const auto box = legend_entry(canvas, row, "finished")) draw_finished_lane(canvas, *box);
    }
    if (any([](const LineTurn& each) { return each.barrier; })) {
        if (const auto box = legend_entry(canvas, row, "at a barrier")) draw_waiting_lane(canvas, *box);
    }
    if (any([](const LineTurn& each) { return each.split_off != 0 && !each.condition.empty(); })) {
        swatch("true side", theme.good);
        swatch("false side", theme.write);
    }
    if (any([](const LineTurn& each) { return each.split_off != 0 && each.condition.empty(); })) {
        swatch("one way", theme.block(0));
        swatch("the other", theme.block(1));
    }
}

std::size_t first_row_in_sight(Canvas& canvas, const DivergenceModel& model, Rect area, std::size_t visible) {
    const float last = real(model.rows.size() - visible);
    const float natural = std::clamp(real(model.current.value_or(0)) - real(visible * 3 / 5), 0.0F, last);
    LaneScroll& scroll = canvas.kept<LaneScroll>();
    const bool ours = scroll.model == &model && scroll.position == model.position;
    const float wheel = canvas.wheel(area);
    const float first = std::clamp(natural + (ours ? scroll.rows : 0) - 2 * wheel, 0.0F, last);
    if (wheel != 0) scroll = {&model, model.position, first - natural};
    return static_cast<std::size_t>(std::lround(first));
}

// In as many lines as the row is high enough for.
void draw_wrapped_excerpt(Canvas& canvas, Rect rect, std::string_view code, const TextStyle& style) {
    const float pitch = std::max(style.size, canvas.theme.smallest) * 1.3F;
    const auto room = static_cast<std::size_t>(rect.h / pitch);
    if (room < 2) return draw_excerpt(canvas, rect, code, style);
    const std::vector<std::string_view> lines = canvas.wrap(code, style, rect.w);
    const std::size_t shown = std::min(room, lines.size());
    rect = rect.with_height(pitch * real(shown));
    for (std::size_t i = 0; i < shown; ++i) {
        const std::string_view rest = code.substr(static_cast<std::size_t>(lines[i].data() - code.data()));
        draw_excerpt(canvas, rect.cut_top(pitch), i + 1 < shown ? lines[i] : rest, style);
    }
}

void draw_line_turn(Canvas& canvas, const DivergenceModel& model, std::size_t index, Rect band,
                    const LaneColumns& columns, const TextStyle& code, Commands& commands) {
    const Theme& theme = canvas.theme;
    const DivergenceRow& row = model.rows[index];
    const bool folded = !row.shares.empty();
    const Touch touch = canvas.touch(band, "row", index);
    if (touch.hovered || model.current == index) canvas.fill(band.inset(-4, 0), mix(theme.panel, theme.text, 0.1F), 4);
    if (model.current == index) canvas.outline(band.inset(-4, 0), theme.text, 4);
    if (touch.clicked) commands.emplace_back(GoToLineTurn{row.lanes.last});
    draw_lane_cells(canvas, row, columns, band.inset(0, band.h > 22 ? 3.5F : 2.5F));

    const Rect first_cell = columns.cell(0, band);
    Rect label = band.cut_left(first_cell.x - band.x - 3, columns.width() + 11);
    const LineTurn* before = index > 0 ? &model.rows[index - 1].lanes : nullptr;
    draw_split_brackets(canvas, row, before != nullptr ? before->depth + (before->opens_split ? 1 : 0) : 0,
                        label.cut_right(real(deepest_bracket) * bracket_pitch, 5));
    const Colour ink = row.future ? theme.muted : theme.text;
    canvas.text_in(label.cut_left(30, 8), folded ? "…" : row.number, theme.code().in(theme.muted), Align::right);
    if (label.w > 30) draw_wrapped_excerpt(canvas, label, row.code, folded ? theme.note() : code.in(ink));
    const bool event = !folded && (row.lanes.split_off != 0 || row.lanes.rejoins || row.lanes.barrier);
    canvas.text_in(band, row.note, event ? TextStyle{Face::bold, 13.5F, ink} : theme.note());
}

// That of the longest line, at the usual size.
float code_width(const Canvas& canvas, const DivergenceModel& model) {
    std::size_t letters = 1;
    for (const DivergenceRow& row : model.rows) letters = std::max(letters, row.code.size());
    return canvas.width("0", canvas.theme.code()) * real(letters);
}

// Long lines take room from the lanes, while each lane can still show its T or F.
float code_column_width(float room, u32 lanes, float code) {
    const float usual = room * (lanes <= 8 ? 0.5F : lanes <= 32 ? 0.36F : 0.32F);
    const float for_lanes = lane_note_width + real(lanes) * (lanes <= 8 ? 56.0F : room > 900 ? 14.0F : 11.5F);
    return std::max(usual, std::min(code + code_margins, room - for_lanes));
}

void draw_divergence(Canvas& canvas, Rect area, const DivergenceModel& model, Commands& commands) {
    const Theme& theme = canvas.theme;
    if (!model.warps.empty()) draw_block_standing(canvas, model, area, commands);
    if (model.lanes == 0) return draw_reason(canvas, area, model.reason);
    if (!model.rows.empty()) draw_lane_legend(canvas, model, area.cut_bottom(20, 4));

    Rect head = area.cut_top(20, 2);
    const bool narrow = area.w < 450 && model.lanes > 8;
    const float longest = code_width(canvas, model);
    const Rect title = head.cut_left(narrow ? 60 : code_column_width(area.w, model.lanes, longest));
    head.cut_right(lane_note_width);
    const LaneColumns columns(head, model.lanes, 90);
    heading(canvas, title, narrow ? "time ↓" : "warp " + std::to_string(model.warp.warp) + " · time ↓ · lanes →");
    columns.number(canvas, head, "lane",
                   [&](u32 lane) { return model.chosen_lane == lane ? theme.chosen : theme.muted; });
    for (u32 lane = 0; lane < model.lanes; ++lane) {
        if (canvas.touch(columns.cell(lane, head), "lane", lane).clicked)
            commands.emplace_back(Follow{ThreadId{model.warp.block, model.first_thread + lane}});
    }

    if (model.rows.empty()) {
        const Rect ready = area.cut_top(area.h * 0.3F);
        for (u32 lane = 0; lane < model.lanes; ++lane) canvas.outline(columns.cell(lane, ready), theme.accent, 3, 1);
        return draw_reason(canvas, area, model.reason);
    }

    const float share = area.h / real(model.rows.size());
    const float pitch = std::clamp(share, 19.0F, std::max(64.0F, share / 2));
    const std::size_t visible =
        std::min(model.rows.size(), static_cast<std::size_t>(std::max(1.0F, area.h / pitch + 0.01F)));
    const std::size_t first = first_row_in_sight(canvas, model, area, visible);
    area.h = pitch * real(visible);
    if (visible < model.rows.size()) {
        const float per_row = area.h / real(model.rows.size());
        canvas.fill({area.right() + 7, area.y, 3, area.h}, theme.raised, 1.5F);
        canvas.fill({area.right() + 7, area.y + per_row * real(first), 3, per_row * real(visible)}, theme.muted, 1.5F);
    }
    // Rounding to whole pixels may widen a line by a twentieth.
    const float growth = std::clamp(std::min(pitch / 26, (title.w - code_margins) / (longest * 1.06F)), 1.0F, 1.35F);
    const TextStyle code = theme.code().sized(theme.code().size * growth);
    Rect rows = area;
    for (std::size_t i = first; i < first + visible; ++i)
        draw_line_turn(canvas, model, i, rows.cut_top(pitch), columns, code, commands);
    if (model.chosen_lane) canvas.outline(columns.cell(*model.chosen_lane, area).inset(-1, 0), theme.chosen, 3, 1.5F);
}

}  // namespace

Stage prepare_divergence_view(const Session& session) {
    const auto model = std::make_shared<const DivergenceModel>(divergence_model(session));
    Stage stage{model->caption, thread_details(session)};
    if (!model->totals.empty()) {
        stage.details.side_heading = "Whole launch";
        stage.details.side = model->totals;
    }
    stage.draw = [model](Canvas& canvas, Rect area, const Playback&, Commands& commands) {
        draw_divergence(canvas, area, *model, commands);
    };
    stage.keys = {{'h', "Go to the next branch that splits a warp", go_to_next_split}};
    return stage;
}

}  // namespace warpchalk::gui
