#include "gui/panels/panels.hpp"

#include <fmt/format.h>

#include "gui/model/session/breakpoints.hpp"

namespace warpchalk::gui {
namespace {

void draw_breakpoints(Canvas& canvas, Rect row, const std::vector<BreakpointLabel>& labels, Commands& commands) {
    const Theme& theme = canvas.theme;
    const TextStyle style = theme.note().in(theme.text);
    row.cut_left(heading(canvas, row, "Breakpoints"), 12);
    if (arrow_button(canvas, row.cut_left(30, 4), "earlier-breakpoint", false, true,
                     "Run back to a breakpoint (Shift+C)"))
        commands.emplace_back(RunToBreakpoint{true});
    if (arrow_button(canvas, row.cut_left(30, 12), "later-breakpoint", true, true, "Run to the next breakpoint (c)"))
        commands.emplace_back(RunToBreakpoint{});
    for (std::size_t i = 0; i < labels.size(); ++i) {
        const float width = canvas.width(labels[i].text, style) + 44;
        if (width + (i + 1 < labels.size() ? 70.0F : 0.0F) > row.w) {
            canvas.text_in(row, fmt::format("{} more", labels.size() - i), theme.note());
            break;
        }
        const Rect chip = row.cut_left(width, 6);
        const Touch touch = canvas.control(chip, "breakpoint", i);
        const float y = chip.centre().y;
        canvas.fill(chip, mix(theme.raised, theme.text, touch.hovered ? 0.1F : 0), chip.h / 2);
        canvas.disc({chip.x + 12, y}, 4.5F, theme.bad);
        canvas.text({chip.x + 22, y}, labels[i].text, style);
        canvas.text({chip.right() - 12, y}, "×", theme.note(), Align::centre);
        if (touch.hovered) canvas.tooltip("Remove this breakpoint");
        if (touch.clicked) commands.emplace_back(ToggleBreakpoint{labels[i].breakpoint});
    }
}

}  // namespace

void add_breakpoints(const Session& session, Controls& controls) {
    controls.keys.push_back(
        {"Source",
         "Breakpoint on this line, thread, cell",
         {{"b", toggle_line_breakpoint}, {"B", toggle_thread_breakpoint}, {"*", toggle_cell_breakpoint}}});
    controls.keys.push_back(
        {"Source", "Run to the next breakpoint, or back", {{"c", RunToBreakpoint{}}, {"C", RunToBreakpoint{true}}}});
    controls.keys.push_back({"Source", "Remove all breakpoints", {{"X", clear_breakpoints}}});
    controls.tools_menu.add("Breakpoint on the chosen thread", toggle_thread_breakpoint);
    controls.tools_menu.add("Breakpoint on its cell", toggle_cell_breakpoint);

    std::vector<BreakpointLabel> labels = breakpoint_labels(session);
    if (labels.empty()) return;
    controls.strips.push_back({[labels = std::move(labels)](Canvas& canvas, Rect rect, const Frame& frame) {
                                   draw_breakpoints(canvas, rect, labels, frame.commands);
                               },
                               [](const Canvas&, float) { return 24.0F; }});
}

}  // namespace warpchalk::gui
