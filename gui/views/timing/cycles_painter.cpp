// Warps downwards and cycles across, above the schedulers' issue slots.
#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "gui/views/timing/timing_painters.hpp"
#include "sim/model/estimate_words.hpp"

namespace warpchalk::gui {
namespace {

constexpr float axis_label_height = 18;
constexpr float least_labelled_row = 15;

Colour colour_of_state(const Theme& theme, WarpState state) {
    const std::array<Colour, warp_states> inks{theme.panel, theme.good,     theme.write,   theme.muted,
                                               theme.read,  theme.block(1), theme.keyword, theme.bad};
    const Colour ink = inks.at(static_cast<std::size_t>(state));
    return state == WarpState::issuing
               ? ink
               : mix(theme.panel, ink, state == WarpState::ready || state == WarpState::shared_memory ? 0.8F : 0.48F);
}

// A waiting warp's bar is thinner, so that colour is not all that tells them apart.
void draw_state(Canvas& canvas, Rect cell, WarpState state, float radius) {
    if (state != WarpState::issuing && cell.h > 6)
        cell = cell.with_height(cell.h * (state == WarpState::ready ? 0.8F : 0.62F));
    canvas.fill(cell, colour_of_state(canvas.theme, state), radius);
}

// Where some cycles lie across the stage.
struct CyclePane {
    Rect rect;
    u32 first = 0;
    u32 count = 1;
    bool counted = false;  // Each cycle has a cell.

    float pitch() const { return rect.w / real(count); }
    float x(float cycle) const { return rect.x + (cycle - real(first)) * pitch(); }
    Rect span(u32 from, u32 end, Rect row) const {
        return {x(real(from)), row.y, std::max(1.0F, real(end - from) * pitch() - (counted ? 1.5F : 0)), row.h};
    }
};

std::vector<Rect> lay_out_warp_rows(Rect area, const std::vector<WarpRow>& rows) {
    const float gap = area.h > 300 ? 9 : 5;
    float gaps = 0;
    for (std::size_t i = 1; i < rows.size(); ++i) gaps += rows[i].scheduler != rows[i - 1].scheduler ? gap : 0;
    const float pitch = std::min(84.0F, (area.h - gaps) / real(rows.size()));
    area = area.with_height(pitch * real(rows.size()) + gaps);
    std::vector<Rect> places;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        if (i > 0 && rows[i].scheduler != rows[i - 1].scheduler) area.cut_top(gap);
        places.push_back(Rect{area.x, area.y, area.w, pitch}.inset(0, std::min(2.0F, pitch * 0.1F)));
        area.cut_top(pitch);
    }
    return places;
}

void draw_warp_labels(Canvas& canvas, Rect column, const SchedulerModel& model, const std::vector<Rect>& places,
                      Commands& commands) {
    const Theme& theme = canvas.theme;
    std::size_t group = 0;
    for (std::size_t i = 0; i < places.size(); ++i) {
        const WarpRow& row = model.rows[i];
        const Rect label{column.x, places[i].y, column.w, places[i].h};
        const Touch touch = canvas.touch(label, "warp", i);
        if (touch.hovered) canvas.tooltip(fmt::format("{}, on scheduler {}", row.label, row.scheduler));
        if (touch.clicked) commands.emplace_back(ChooseWarp{row.warp});
        const bool labelled = label.h >= std::max(least_labelled_row - 3, theme.smallest);
        if (labelled)
            draw_excerpt(canvas, label, row.label,
                         theme.code().sized(12.5F).in(row.chosen ? theme.chosen : theme.text));
        if (i + 1 < places.size() && model.rows[i + 1].scheduler == row.scheduler) continue;
        const Rect whole{column.x, places[group].y, column.w, label.bottom() - places[group].y};
        canvas.fill({whole.right() + 2, whole.y, 2, whole.h}, theme.rule);
        const std::array names{fmt::format("scheduler {}", row.scheduler), fmt::format("sched. {}", row.scheduler),
                               std::to_string(row.scheduler)};
        if (!labelled) draw_fitting_label(canvas, whole, names, theme.note());
        group = i + 1;
    }
}

void draw_state_runs(Canvas& canvas, const CyclePane& pane, const std::vector<StateRun>& runs, Rect row) {
    const Theme& theme = canvas.theme;
    for (const StateRun& run : runs) {
        if (run.state == WarpState::absent) continue;
        const Rect cell = pane.span(run.first, run.end, row);
        draw_state(canvas, cell, run.state, pane.counted && cell.w > 12 && cell.h > 12 ? 3 : 0);
        if (run.state == WarpState::issuing && run.line != 0) {
            canvas.text_if_fits(cell, std::to_string(run.line), {Face::bold, 14, theme.on_bright});
        } else if (const std::string_view title = state_title(run.state);
                   run.state > WarpState::ready && cell.h > 24 && cell.w > canvas.width(title, theme.note()) + 12) {
            canvas.text(cell.centre(), title, theme.note().in(theme.text), Align::centre);
        }
    }
}

// As high as the share of the schedulers that issue.
void draw_issue_slots(Canvas& canvas, const CyclePane& pane, const SmCycles& cycles, u32 width, Rect band) {
    const Theme& theme = canvas.theme;
    if (!pane.counted) canvas.fill({pane.rect.x, band.y, pane.rect.w, band.h}, theme.window);
    const u32 last = pane.first + pane.count;
    for (u32 first = pane.first; first < last; first += width) {
        const u32 end = std::min(last, first + width);
        u32 issued = 0;
        for (u32 cycle = first; cycle < end; ++cycle) issued += cycles.issued[cycle];
        Rect column = pane.span(first, end, band);
        if (pane.counted) canvas.fill(column, theme.window);
        const float share = real(issued) / real((end - first) * cycles.sample.schedulers);
        if (issued != 0) canvas.fill(column.cut_bottom(std::max(1.5F, band.h * share)), theme.good);
    }
}

void draw_cycle_numbers(Canvas& canvas, const CyclePane& pane, Rect row) {
    const TextStyle style = canvas.theme.index().sized(12.5F);
    const float widest = canvas.width(with_commas(pane.first + pane.count), style);
    const auto step =
        static_cast<u32>(round_step(std::max(1.0F, (widest + (pane.counted ? 5.0F : 30.0F)) / pane.pitch())));
    for (u32 cycle = (pane.first + step - 1) / step * step; cycle < pane.first + pane.count; cycle += step) {
        const std::string number = with_commas(cycle);
        const float x = pane.x(real(cycle) + 0.5F);
        if (x + canvas.width(number, style) / 2 <= pane.rect.right() + 4)
            canvas.text({x, row.centre().y}, number, style, Align::centre);
    }
}

// What is still to come is faint.
void draw_present_cycle(Canvas& canvas, const CyclePane& pane, float cycle) {
    const Theme& theme = canvas.theme;
    const Rect& rect = pane.rect;
    const float left = pane.x(cycle);
    const float right = std::min(rect.right(), pane.x(cycle + 1));
    canvas.fill({right, rect.y, rect.right() - right, rect.h}, theme.panel.faded(0.36F));
    if (pane.counted)
        return canvas.outline({left - 1.5F, rect.y - 2, right - left + 1.5F, rect.h + 4}, theme.text, 3, 2);
    canvas.fill({left - 1, rect.y - 2, 2, rect.h + 4}, theme.text);
    canvas.triangle({left - 5, rect.y - 7}, {left + 5, rect.y - 7}, {left, rect.y}, theme.text);
}

void draw_cycle_pane(Canvas& canvas, const CyclePane& pane, bool close, const SchedulerModel& model,
                     const std::vector<Rect>& places, Rect slots, float travel, Commands& commands) {
    const SchedulerMoment& moment = model.moment;
    for (std::size_t i = 0; i < places.size(); ++i)
        draw_state_runs(canvas, pane, close ? model.rows[i].close : model.rows[i].whole, places[i]);
    draw_issue_slots(canvas, pane, *moment.cycles, pane.counted ? 1 : model.cycles_a_column, slots);
    draw_cycle_numbers(canvas, pane, {pane.rect.x, pane.rect.bottom() + 3, pane.rect.w, axis_label_height});
    if (moment.cycle)
        draw_present_cycle(canvas, pane,
                           close ? real(*moment.cycle) : std::lerp(real(model.came_from), real(*moment.cycle), travel));
    for (std::size_t i = 0; i < places.size(); ++i) {
        if (!model.rows[i].chosen || places.size() == 1) continue;
        const Rect row{pane.rect.x, places[i].y, pane.rect.w, places[i].h};
        const float y = row.centre().y;
        // An outline would hide a thin row.
        if (row.h > 8) canvas.outline(row.inset(-1), canvas.theme.chosen, 2, 1.5F);
        if (row.h <= 8) canvas.triangle({row.x - 8, y - 5}, {row.x - 8, y + 5}, {row.x, y}, canvas.theme.chosen);
    }
    const Touch touch = canvas.touch(pane.rect, "cycles", close ? 1 : 0);
    // The close-up moves with the cycle, so it cannot be dragged.
    if (!(close ? touch.clicked : touch.held)) return;
    const float along = std::clamp((canvas.pointer().x - pane.rect.x) / pane.pitch(), 0.0F, real(pane.count - 1));
    if (const u32 cycle = pane.first + static_cast<u32>(along); cycle != moment.cycle)
        commands.emplace_back(Latest{"scrub", GoToCycle{cycle}});
}

// Takes its lines off the foot of `area`.
void draw_state_legend(Canvas& canvas, Rect& area, const SchedulerModel& model) {
    constexpr float line = 19;
    std::vector<std::vector<std::pair<WarpState, std::string>>> lines(1);
    float room = area.w;
    bool has_wait = false;
    for (std::size_t index = 1; index < warp_states; ++index) {
        if (model.totals[index] == 0) continue;
        const auto state = static_cast<WarpState>(index);
        const bool first_wait = state > WarpState::ready && !std::exchange(has_wait, true);
        const std::string meaning = (first_wait ? "waits for: " : "") + std::string(state_title(state));
        const float width = canvas.width(meaning, canvas.theme.note()) + 38;
        if (width > room + 16) {
            lines.emplace_back();
            room = area.w;
        }
        room -= width;
        lines.back().emplace_back(state, meaning);
    }
    Rect foot = area.cut_bottom(line * real(lines.size()), 2);
    Rect row;
    for (const auto& entries : lines) {
        row = foot.cut_top(line);
        for (const auto& [state, meaning] : entries)
            if (const std::optional<Rect> swatch = legend_entry(canvas, row, meaning))
                draw_state(canvas, *swatch, state, 2);
    }
    const std::string_view hint = "a number is a source line";
    if (canvas.width(hint, canvas.theme.note()) + 10 < row.w && model.rows.size() <= 16)
        canvas.text_in(row, hint, canvas.theme.note(), Align::right);
}

}  // namespace

double round_step(double least) {
    double power = 1;
    while (power > least) power /= 10;
    while (power * 10 <= least) power *= 10;
    for (const double factor : {1, 2, 5})
        if (power * factor >= least) return power * factor;
    return power * 10;
}

void draw_warp_cycles(Canvas& canvas, Rect area, const SchedulerModel& model, float travel, Commands& commands) {
    const Theme& theme = canvas.theme;
    const bool roomy = area.h > 380;
    const bool narrow = area.w < 500;
    draw_state_legend(canvas, area, model);
    Rect numbers = area.cut_bottom(axis_label_height, 3);
    area.cut_top(7);
    Rect picture = area;
    Rect labels = picture.cut_left(narrow ? 58 : 80, 10);
    canvas.text_in(numbers.cut_left(labels.w - 6), "cycle", theme.note());
    Rect slots = area.cut_bottom(roomy ? 56 : 34, roomy ? 14 : 7);
    const std::vector<Rect> places = lay_out_warp_rows(area, model.rows);
    draw_warp_labels(canvas, labels, model, places, commands);
    Rect figure = labels.cut_bottom(slots.h);
    canvas.text_in(figure.cut_bottom(16), narrow ? "used" : "slots used", theme.note());
    canvas.text_in(figure, model.slots_used < 0.005 ? "<1%" : warpchalk::percent_text(model.slots_used),
                   {Face::bold, roomy ? 30.0F : 17.0F, theme.good});

    const bool has_close = model.close_cycles > 0 && (!narrow || model.moment.cycle);
    if (has_close) {
        const CyclePane close{picture.cut_right(picture.w * (narrow ? 0.5F : 0.34F), narrow ? 14 : 26),
                              model.first_close, model.close_cycles, true};
        canvas.fill(close.rect.inset(-5, -4), mix(theme.panel, theme.raised, 0.6F), 5);
        draw_cycle_pane(canvas, close, true, model, places, slots, travel, commands);
    }
    const CyclePane whole{picture, 0, model.moment.cycles->sample.cycles, model.close_cycles == 0};
    draw_cycle_pane(canvas, whole, false, model, places, slots, travel, commands);
}

}  // namespace warpchalk::gui
