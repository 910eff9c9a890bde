#include "gui/panels/panels.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace warpchalk::gui {
namespace {

constexpr float smallest_detail = 12.5F;

struct DetailRow {
    float indent = 0;
    std::string_view text;
    const Command* link = nullptr;
};

float widest_line(const Canvas& canvas, const std::vector<std::string>& lines, const TextStyle& style) {
    float widest = 0;
    for (const std::string& line : lines) widest = std::max(widest, canvas.width(line, style));
    return widest;
}

// All lines are of one size, so that values stay under their names. What is still too long is wrapped.
void draw_detail_lines(Canvas& canvas, Rect rect, std::string_view id, const std::vector<std::string>& lines,
                       std::span<const DetailLink> links, bool to_end, Commands& commands) {
    constexpr float bar = 12;
    constexpr float hanging = 16;
    TextStyle style = canvas.theme.figures();
    while (style.size > smallest_detail && widest_line(canvas, lines, style) > rect.w - bar) style.size -= 0.5F;
    std::vector<DetailRow> rows;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const std::string& line = lines[i];
        const bool linked = i < links.size() && links[i].line == line && links[i].command;
        const bool fits = canvas.width(line, style) <= rect.w - bar;
        for (const std::string_view part : canvas.wrap(line, style, fits ? rect.w : rect.w - bar - hanging)) {
            rows.push_back({part.data() == line.data() ? 0 : hanging, part, linked ? &links[i].command : nullptr});
        }
    }
    const float most_rows = std::clamp(std::floor(rect.h / (canvas.theme.smallest * 1.3F)), 1.0F, 6.0F);
    const float pitch = rect.h / std::min(std::max(real(rows.size()), 4.0F), most_rows);
    style.size = std::min(style.size, pitch * 0.76F);
    const float height = pitch * real(rows.size());
    const auto reveal = to_end ? std::optional(Rect{0, height - pitch, 0, pitch}) : std::nullopt;
    canvas.scrolling(rect, id, {0, height}, reveal, [&](Rect content) {
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const Rect band = content.cut_top(pitch);
            const Touch touch = rows[i].link != nullptr ? canvas.control(band.inset(2), id, i) : Touch{};
            if (touch.hovered) canvas.tooltip("Where did this value come from?");
            if (touch.clicked) commands.push_back(*rows[i].link);
            canvas.text({band.x + rows[i].indent + 1, band.centre().y}, rows[i].text,
                        touch.hovered ? style.in(canvas.theme.accent) : style);
        }
    });
}

void draw_thread_details(Canvas& canvas, Rect rect, const ThreadDetails& details, const Frame& frame) {
    const Theme& theme = canvas.theme;
    canvas.fill(rect, theme.panel, panel_radius);
    if (details.title.empty()) {
        canvas.text_in(rect, "No thread has run.", theme.note(), Align::centre);
        return;
    }
    rect = rect.inset(23, rect.h < 120 ? 2 : 10);
    rect.w += 12;
    // The explanations come first, where there is not room for all.
    constexpr float least_for_explanations = 330;
    constexpr float variables_width = 180;
    const float side_width = std::clamp(widest_line(canvas, details.side, theme.figures()) + 16, 250.0F, 340.0F);
    if (rect.w - side_width >= least_for_explanations) {
        Rect side = rect.cut_right(side_width, 14);
        heading(canvas, side.cut_top(24, 2), details.side_heading);
        draw_detail_lines(canvas, side, "side", details.side, details.side_links, frame.moved, frame.commands);
    }
    if (!details.variables.empty() && rect.w - variables_width >= least_for_explanations) {
        Rect variables = rect.cut_right(variables_width, 14);
        Rect title = variables.cut_top(24, 2);
        if (frame.live && small_button(canvas, title, "all-lanes", "All lanes", "As a table (v)"))
            frame.commands.emplace_back(toggle_lane_table);
        heading(canvas, title, "Variables");
        draw_detail_lines(canvas, variables, "variables", details.variables, details.variable_links, false,
                          frame.commands);
    }
    Rect title = rect.cut_top(24, 2);
    title.cut_left(heading(canvas, title, details.title, theme.chosen), 12);
    canvas.text_in(title, details.status, theme.note().sized(12.5F));
    draw_detail_lines(canvas, rect, "explanations", details.explanations, {}, frame.moved, frame.commands);
}

}  // namespace

Panel thread_panel(const Session& session, ThreadDetails details, Controls& controls) {
    const bool table = session.window.lane_table;
    controls.keys.push_back({"Source", "Variables of all lanes", {{"v", toggle_lane_table}}});
    controls.tools_menu.add("Variables of all lanes", toggle_lane_table, table);
    if (table) return lanes_panel(lane_table(session));
    return {[details = std::move(details)](Canvas& canvas, Rect rect, const Frame& frame) {
        draw_thread_details(canvas, rect, details, frame);
    }};
}

}  // namespace warpchalk::gui
