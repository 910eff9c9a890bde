// A row for each stream, on the model's time axis.
#include <fmt/format.h>

#include <cmath>

#include "gui/model/session/host_stepping.hpp"
#include "gui/views/timing/timing_painters.hpp"
#include "sim/model/estimate_words.hpp"

namespace warpchalk::gui {
namespace {

constexpr float axis_title_height = 22;
constexpr float axis_tick_height = 19;

// As the bus has them.
Colour colour_of_work(const Theme& theme, WorkKind kind) {
    return std::array{theme.good,     theme.write,    theme.read,   theme.block(0),
                      theme.block(3), theme.block(1), theme.keyword}
        .at(static_cast<std::size_t>(kind));
}

// "0", "200 µs", "1.5 ms"
std::string tick_text(double seconds) {
    if (seconds <= 0) return "0";
    const auto [scale, unit] = seconds >= 0.9995      ? std::pair(1.0, "s")
                               : seconds >= 0.9995e-3 ? std::pair(1e3, "ms")
                                                      : std::pair(1e6, "µs");
    return fmt::format("{:.5g} {}", seconds * scale, unit);
}

void draw_time_ticks(Canvas& canvas, Rect plot, const TimeAxis& axis) {
    const Theme& theme = canvas.theme;
    const TextStyle style = theme.note().sized(12.5F);
    float free_from = plot.x - 30;
    for (const AxisPiece& piece : axis.pieces) {
        const float left = plot.x + plot.w * real(piece.from);
        const float width = plot.w * real(piece.to - piece.from);
        canvas.fill({left, plot.y, std::max(width, 1.0F), plot.h}, theme.window);
        if (&piece != &axis.pieces.back())
            draw_fold(canvas, {plot.x + plot.w * real(piece.to + (&piece + 1)->from) / 2, plot.centre().y});
        const double length = piece.end - piece.start;
        if (width < 1 || length <= 0) continue;
        const double step = round_step(length * 80 / width);
        for (auto tick = static_cast<s64>(std::ceil(piece.start / step)); static_cast<double>(tick) * step <= piece.end;
             ++tick) {
            const double seconds = static_cast<double>(tick) * step;
            const float x = left + width * real((seconds - piece.start) / length);
            const std::string words = tick_text(seconds);
            const float half = canvas.width(words, style) / 2;
            canvas.line({x, plot.y}, {x, plot.bottom() + 3}, theme.rule);
            if (x - half < free_from || x + half > plot.right() + 8) continue;
            canvas.text({x, plot.bottom() + 3 + axis_tick_height / 2}, words, style, Align::centre);
            free_from = x + half + 8;
        }
    }
}

void draw_work_bar(Canvas& canvas, Rect rect, const WorkBar& bar, bool labelled, std::size_t index,
                   Commands& commands) {
    const Theme& theme = canvas.theme;
    const bool later = bar.when == WorkBar::When::later;
    canvas.fill(rect, mix(theme.window, colour_of_work(theme, bar.kind), later ? 0.35F : 1), rect.w > 8 ? 3 : 0);
    if (bar.when == WorkBar::When::now) canvas.outline(rect.inset(-2), theme.chosen, 4, 2.5F);
    const TextStyle style{Face::bold, 13.5F, later ? theme.text : theme.on_bright};
    if (labelled && rect.h > 40 && canvas.width(bar.time, style) < rect.w - 4 &&
        canvas.width(bar.name, style) < rect.w - 4) {
        canvas.text({rect.centre().x, rect.centre().y - 9}, bar.name, style, Align::centre);
        canvas.text({rect.centre().x, rect.centre().y + 9}, bar.time, {Face::sans, style.size, style.colour},
                    Align::centre);
    } else if (labelled) {
        draw_fitting_label(canvas, rect.inset(2, 0), std::array{bar.name + " · " + bar.time, bar.name}, style);
    }
    const Touch touch = canvas.touch(rect, "work", index);
    if (touch.hovered) canvas.tooltip(fmt::format("{}: an estimated {}", bar.name, bar.time));
    if (touch.clicked && bar.step)
        commands.emplace_back(
            [step = *bar.step](Session& session) { move_to_host_step(session, static_cast<s64>(step)); });
}

void draw_call_bar(Canvas& canvas, Rect rect, const CallBar& call, std::size_t index, Commands& commands) {
    const Theme& theme = canvas.theme;
    canvas.fill(rect, mix(theme.window, theme.muted, call.when == WorkBar::When::later ? 0.25F : 0.5F),
                rect.w > 8 ? 3 : 0);
    if (call.when == WorkBar::When::now) canvas.outline(rect.inset(-2), theme.chosen, 4, 2.5F);
    draw_fitting_label(canvas, rect.inset(2, 0), std::array{call.name + " · " + call.time, call.name},
                       {Face::bold, 13.5F, theme.text});
    const Touch touch = canvas.touch(rect, "call", index);
    if (touch.hovered) canvas.tooltip(fmt::format("{} keeps the CPU for an estimated {}", call.name, call.time));
    if (touch.clicked && call.step)
        commands.emplace_back(
            [step = *call.step](Session& session) { move_to_host_step(session, static_cast<s64>(step)); });
}

void draw_event_mark(Canvas& canvas, Point top, float height) {
    const Colour colour = canvas.theme.text;
    canvas.line(top, {top.x, top.y + height}, colour, 2);
    canvas.triangle({top.x, top.y + 9}, {top.x - 6, top.y}, {top.x + 6, top.y}, colour);
}

std::size_t row_count(const TimeAxis& axis) {
    return axis.rows.size() + (axis.calls.empty() ? 0 : 1);
}

void draw_work_legend(Canvas& canvas, Rect row, const TimeAxis& axis) {
    constexpr std::array meanings{"kernel", "to the device", "to the host", "within the device",
                                  "fill",   "pages move",    "library"};
    for (std::size_t kind = 0; kind < meanings.size(); ++kind) {
        if (std::ranges::count(axis.bars, static_cast<WorkKind>(kind), &WorkBar::kind) == 0) continue;
        if (const std::optional<Rect> swatch = legend_entry(canvas, row, meanings[kind]))
            canvas.fill(*swatch, colour_of_work(canvas.theme, static_cast<WorkKind>(kind)), 3);
    }
    if (const std::optional<Rect> swatch = axis.marks.empty() ? std::nullopt : legend_entry(canvas, row, "event"))
        draw_event_mark(canvas, {swatch->centre().x, swatch->y}, swatch->h);
}

}  // namespace

float time_axis_height(const TimeAxis& axis) {
    return axis_title_height + axis_tick_height + 8 + 30 * real(std::max<std::size_t>(row_count(axis), 2));
}

void draw_time_axis(Canvas& canvas, Rect area, const TimeAxis& axis, Commands& commands) {
    const Theme& theme = canvas.theme;
    const TextStyle summary{Face::bold, 14, theme.text};
    Rect title = area.cut_top(axis_title_height, 4);
    const std::string words = axis.size.empty() ? axis.summary : fmt::format("{}, for {}", axis.summary, axis.size);
    draw_excerpt(canvas, title.cut_left(canvas.width(words, summary) + 1, 20), words, summary);
    draw_work_legend(canvas, title, axis);
    area.cut_bottom(axis_tick_height + 3);
    area.cut_right(8);
    std::vector<std::string> rows = axis.rows;
    if (!axis.calls.empty()) rows.insert(rows.begin(), "CPU");
    area.h = std::min(area.h, 170 * real(rows.size()));
    float widest = 0;
    for (const std::string& name : rows) widest = std::max(widest, canvas.width(name, theme.note()) + 1);
    Rect names = area.cut_left(std::min(widest, area.w / 4), 10);
    const float pitch = area.h / real(rows.size());
    for (const std::string& name : rows) {
        const Rect row = names.cut_top(pitch);
        if (pitch > theme.smallest + 1) draw_excerpt(canvas, row, name, theme.note().in(theme.text));
    }
    draw_time_ticks(canvas, area, axis);
    const auto bar_rect = [&](double from, double to, std::size_t row) {
        return Rect{area.x + area.w * real(from), area.y + pitch * real(row),
                    std::max(2.0F, area.w * real(to - from) - 1), pitch}
            .inset(0, pitch > 72   ? pitch / 8
                      : pitch > 24 ? 4
                                   : 2);
    };
    for (std::size_t i = 0; i < axis.calls.size(); ++i)
        draw_call_bar(canvas, bar_rect(axis.calls[i].from, axis.calls[i].to, 0), axis.calls[i], i, commands);
    const std::size_t first_stream = rows.size() - axis.rows.size();
    std::vector<Rect> drawn;
    for (const WorkBar& bar : axis.bars) {
        const Rect rect = bar_rect(bar.from, bar.to, first_stream + bar.row);
        const bool is_clear = std::ranges::none_of(drawn, [&](Rect other) { return overlap(rect.inset(2, 0), other); });
        draw_work_bar(canvas, rect, bar, is_clear, drawn.size(), commands);
        drawn.push_back(rect);
    }
    for (const EventMark& mark : axis.marks)
        draw_event_mark(canvas, {area.x + area.w * real(mark.at), area.y + pitch * real(first_stream + mark.row)},
                        pitch);
}

}  // namespace warpchalk::gui
