#include "gui/panels/thread_panel.hpp"

#include <cmath>

#include "gui/draw/widgets.hpp"

namespace warpchalk::gui {
namespace {

constexpr float smallest_detail = 12.5F;

float widest_line(const Canvas& canvas, const std::vector<std::string>& lines, const TextStyle& style) {
    float widest = 0;
    for (const std::string& line : lines) widest = std::max(widest, canvas.width(line, style));
    return widest;
}

// All lines are of one size, so that values stay under their names. What is still too long is wrapped.
void draw_detail_lines(Canvas& canvas, Rect rect, std::string_view id, const std::vector<std::string>& lines,
                       bool to_end) {
    constexpr float bar = 12;
    constexpr float hanging = 16;
    TextStyle style = canvas.theme.figures();
    while (style.size > smallest_detail && widest_line(canvas, lines, style) > rect.w - bar) style.size -= 0.5F;
    std::vector<std::pair<float, std::string_view>> rows;
    for (const std::string& line : lines) {
        const bool fits = canvas.width(line, style) <= rect.w - bar;
        for (const std::string_view part : canvas.wrap(line, style, fits ? rect.w : rect.w - bar - hanging)) {
            rows.emplace_back(part.data() == line.data() ? 0 : hanging, part);
        }
    }
    const float pitch = rect.h / std::clamp(real(rows.size()), 4.0F, 6.0F);
    style.size = std::min(style.size, pitch * 0.76F);
    const float height = pitch * real(rows.size());
    const auto reveal = to_end ? std::optional(Rect{0, height - pitch, 0, pitch}) : std::nullopt;
    canvas.scrolling(rect, id, {0, height}, reveal, [&](Rect content) {
        for (const auto& [indent, part] : rows) {
            canvas.text({content.x + indent + 1, content.cut_top(pitch).centre().y}, part, style);
        }
    });
}

}  // namespace

void draw_thread_details(Canvas& canvas, Rect rect, const ThreadDetails& details, bool moved) {
    const Theme& theme = canvas.theme;
    canvas.fill(rect, theme.panel, panel_radius);
    if (details.title.empty()) {
        canvas.text_in(rect, "No thread has run.", theme.note(), Align::centre);
        return;
    }
    rect = rect.inset(23, 10);
    rect.w += 12;
    const float side_width = std::clamp(widest_line(canvas, details.side, theme.figures()) + 16, 250.0F, 340.0F);
    Rect side = rect.cut_right(side_width, 14);
    heading(canvas, side.cut_top(24, 2), details.side_heading);
    draw_detail_lines(canvas, side, "side", details.side, moved);
    if (!details.variables.empty()) {
        Rect variables = rect.cut_right(180, 14);
        heading(canvas, variables.cut_top(24, 2), "Variables");
        draw_detail_lines(canvas, variables, "variables", details.variables, false);
    }
    Rect title = rect.cut_top(24, 2);
    title.cut_left(heading(canvas, title, details.title, theme.chosen), 12);
    canvas.text_in(title, details.status, theme.note().sized(12.5F));
    draw_detail_lines(canvas, rect, "explanations", details.explanations, moved);
}

}  // namespace warpchalk::gui
