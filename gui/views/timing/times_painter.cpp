// Estimated times side by side: of a kernel's lines, of kernels and variants, and of a knob's values.
#include <fmt/format.h>

#include <cmath>

#include "gui/model/session/setup.hpp"
#include "gui/views/timing/timing_painters.hpp"
#include "sim/model/estimate_words.hpp"

namespace warpchalk::gui {
namespace {

constexpr float least_time_row = 21;
constexpr float largest_time_row = 40;

// Which rows to show, in their own order: all, or else the weightiest. A line is then left for the rest.
std::vector<std::size_t> rows_that_fit(const std::vector<double>& weights, float height) {
    std::vector<std::size_t> rows(weights.size());
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = i;
    const auto room = static_cast<std::size_t>(std::max(2.0F, height / least_time_row));
    if (rows.size() <= room) return rows;
    std::ranges::stable_sort(rows, std::greater{}, [&](std::size_t row) { return weights[row]; });
    rows.resize(room - 1);
    std::ranges::sort(rows);
    return rows;
}

float time_row_pitch(Rect area, std::size_t shown, std::size_t all) {
    return std::min(largest_time_row, area.h / real(std::max<std::size_t>(1, shown + (shown < all ? 1 : 0))));
}

void draw_swept_value(Canvas& canvas, Rect column, Point at, const SweptValue& value) {
    const Theme& theme = canvas.theme;
    const Rect label{column.x + 1, at.y - 30, column.w - 2, 20};
    if (!value.seconds) {
        canvas.text_if_fits(label, value.run ? "fails" : "…", theme.note().in(value.run ? theme.bad : theme.muted));
        return;
    }
    const Colour colour = value.current ? theme.chosen : theme.accent;
    canvas.disc(at, value.current ? 8 : 6, colour);
    const TextStyle style{Face::bold, 15, value.current ? theme.chosen : theme.text};
    const std::string time = time_text(*value.seconds);
    const float width = std::min(label.w, canvas.width(time, style) + 6);
    canvas.fill(label.inset((label.w - width) / 2, 1), theme.panel.faded(0.85F), 4);
    canvas.text_if_fits(label, time, style);
}

}  // namespace

void draw_line_times(Canvas& canvas, Rect area, const std::vector<TimedLine>& lines, double seconds) {
    const Theme& theme = canvas.theme;
    if (lines.empty()) return draw_reason(canvas, area, "No line takes any time.");
    std::vector<double> weights;
    weights.reserve(lines.size());
    for (const TimedLine& line : lines) weights.push_back(line.seconds);
    const std::vector<std::size_t> rows = rows_that_fit(weights, area.h);
    const float pitch = time_row_pitch(area, rows.size(), lines.size());
    const double most = std::ranges::max(weights);
    const float size = pitch > 30 && area.w > 700 ? 16 : 13.5F;
    for (const std::size_t index : rows) {
        const TimedLine& line = lines[index];
        Rect row = area.cut_top(pitch).inset(0, pitch > 30 ? 3 : 1);
        const Colour ink = line.seconds == most ? theme.bad : theme.accent;
        if (area.w > 420)
            canvas.text_in(row.cut_right(size * 4.8F), time_text(line.seconds), theme.note().sized(size), Align::right);
        const double share = line.seconds / seconds;
        const std::string percent = share < 0.005                 ? "<1%"
                                    : share >= 0.995 && share < 1 ? ">99%"
                                                                  : warpchalk::percent_text(share);
        canvas.text_in(row.cut_right(size * 3.1F, 6), percent, {Face::bold, size, theme.text}, Align::right);
        canvas.text_in(row.cut_left(size * 2.5F, 8), line.line != 0 ? std::to_string(line.line) : "",
                       theme.index().sized(size), Align::right);
        canvas.fill({row.x, row.y, std::max(2.0F, row.w * real(line.seconds / most)), row.h},
                    mix(theme.panel, ink, 0.36F), 3);
        draw_excerpt(canvas, row.inset(5, 0), line.code, theme.code().sized(size));
    }
    if (rows.size() < lines.size())
        canvas.text_in(area, "and " + counted(lines.size() - rows.size(), "cheaper line"), theme.note(), Align::right);
}

void draw_variant_times(Canvas& canvas, Rect area, const std::vector<Variant>& variants, Commands& commands) {
    const Theme& theme = canvas.theme;
    std::vector<double> weights;
    double most = 1e-12;
    for (const Variant& variant : variants) most = std::max(most, variant.estimate->seconds);
    weights.reserve(variants.size());
    for (const Variant& variant : variants)
        weights.push_back(variant.role == Variant::Role::shown ? 2 * most : variant.estimate->seconds);
    const std::vector<std::size_t> rows = rows_that_fit(weights, area.h);
    const float pitch = time_row_pitch(area, rows.size(), variants.size());
    const TextStyle style = theme.body().sized(pitch > 30 && area.w > 700 ? 16 : 14);
    float names = 0;
    for (const std::size_t index : rows) names = std::max(names, canvas.width(variants[index].label, style) + 1);
    for (const std::size_t index : rows) {
        const Variant& variant = variants[index];
        const bool shown = variant.role == Variant::Role::shown;
        Rect row = area.cut_top(pitch).inset(0, pitch > 30 ? 4 : 2);
        const Touch touch = canvas.touch(row, "variant", index);
        if (touch.hovered) canvas.fill(row.inset(-4, -1), theme.raised, 4);
        if (touch.clicked && !shown) commands.push_back(variant.choose);
        draw_excerpt(canvas, row.cut_left(std::min(names, area.w * 0.42F), 10), variant.label,
                     style.in(shown ? theme.chosen : theme.text));
        if (row.w > 380)
            draw_excerpt(canvas, row.cut_right(150, 12), title_of(variant.estimate->bottleneck), theme.note());
        const float reach = std::max(2.0F, (row.w - style.size * 5) * real(variant.estimate->seconds / most));
        canvas.fill(row.cut_left(reach, 6), colour_of_role(theme, variant.role), 3);
        canvas.text_in(row, time_text(variant.estimate->seconds), {Face::bold, style.size, theme.text});
    }
    if (rows.size() < variants.size())
        canvas.text_in(area, "and " + counted(variants.size() - rows.size(), "quicker one"), theme.note(),
                       Align::right);
}

void draw_knob_sweep(Canvas& canvas, Rect area, const KnobSweep& sweep, Commands& commands) {
    const Theme& theme = canvas.theme;
    const float pitch = area.w / real(sweep.values.size());
    const Rect limits = area.cut_bottom(20);
    const Rect places = area.cut_bottom(24, 2);
    canvas.line({area.x, area.bottom()}, {area.right(), area.bottom()}, theme.rule, 1.5F);
    double most = 1e-12;
    for (const SweptValue& value : sweep.values) most = std::max(most, value.seconds.value_or(0));
    const auto point_of = [&](std::size_t i) {
        return Point{area.x + pitch * (real(i) + 0.5F),
                     area.bottom() - (area.h - 34) * real(sweep.values[i].seconds.value_or(0) / most)};
    };
    for (std::size_t i = 0; i < sweep.values.size(); ++i) {
        if (!sweep.values[i].seconds) continue;
        const Point at = point_of(i);
        const float stem = sweep.is_ordered ? 1.5F : std::min(60.0F, pitch / 2);
        canvas.fill({at.x - stem / 2, at.y, stem, area.bottom() - at.y},
                    sweep.is_ordered ? theme.rule : mix(theme.panel, theme.accent, 0.4F));
        if (sweep.is_ordered && i > 0 && sweep.values[i - 1].seconds) canvas.line(point_of(i - 1), at, theme.accent, 3);
    }
    const auto limit_of = [&](std::size_t i) {
        return sweep.values[i].longest != nullptr ? title_of(sweep.values[i].longest->bottleneck) : "";
    };
    for (std::size_t i = 0, same = 0; i < sweep.values.size(); ++i) {
        const SweptValue& value = sweep.values[i];
        const Rect column{area.x + pitch * real(i), area.y, pitch, places.bottom() - area.y};
        const Touch touch = canvas.touch(column, "swept", i);
        if (touch.hovered)
            canvas.tooltip(value.seconds
                               ? fmt::format("An estimated {}, limited by {}", time_text(*value.seconds), limit_of(i))
                               : value.trouble);
        if (touch.clicked && !value.current) commands.emplace_back(SetKnob{sweep.name, value.text});
        draw_swept_value(canvas, column, point_of(i), value);
        canvas.text_if_fits({column.x + 1, places.y, pitch - 2, places.h}, value.text,
                            theme.figures().in(value.current ? theme.chosen : theme.text));
        if (i + 1 < sweep.values.size() && limit_of(i + 1) == limit_of(i)) continue;
        // Neighbours that one thing limits share its name.
        const Rect span = Rect{area.x + pitch * real(same), limits.y, pitch * real(i + 1 - same), limits.h}.inset(3, 0);
        same = i + 1;
        if (limit_of(i).empty()) continue;
        canvas.fill(span, theme.raised, 4);
        draw_fitting_label(canvas, span,
                           std::array{fmt::format("limited by {}", limit_of(i)), std::string(limit_of(i))},
                           theme.note());
    }
}

}  // namespace warpchalk::gui
