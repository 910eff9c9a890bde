#include "gui/desktop/workbench.hpp"

#include <fmt/format.h>

#include "gui/desktop/imgui_canvas.hpp"
#include "gui/desktop/platform.hpp"

namespace warpchalk::gui {

DesktopWorkbench::DesktopWorkbench(const Target& target, const Place& place, const Command& first,
                                   std::function<void()> wake)
    : Workbench(desktop_platform(), {target, place, first}, {.on_news = std::move(wake)}),
      thread_(&Worker::serve, &worker()),
      estimating_(&Worker::serve_estimates, &worker()) {}

DesktopWorkbench::~DesktopWorkbench() {
    worker().end();
    thread_.join();
    estimating_.join();
}

void DesktopWorkbench::draw_frame(Surface& surface) {
    take_status();
    const Theme theme = theme_for(look());
    ImGuiCanvas canvas(theme, surface, look());
    draw(canvas, surface);
}

std::string DesktopWorkbench::frame_report(const FrameLog& log) const {
    const ImGuiIO& io = ImGui::GetIO();
    const float scale = scale_for(io.DisplaySize.x, io.DisplaySize.y, look());
    std::string report;
    const auto add = [&](std::string_view kind, Point at, std::string words) {
        std::ranges::replace(words, '\n', ' ');
        report += fmt::format("{} {:.0f} {:.0f} {}\n", kind, at.x, at.y, words);
    };
    const auto middle = [scale](Rect rect) { return Point{rect.centre().x * scale, rect.centre().y * scale}; };
    add(settled() ? "settled" : "busy", ImGui::IsMousePosValid() ? Point{io.MousePos.x, io.MousePos.y} : Point{},
        title());
    for (const DrawnControl& control : log.controls) add("control", middle(control.rect), control.id);
    for (const DrawnText& text : log.text) add("text", middle(text.ink), text.text);
    return report;
}

}  // namespace warpchalk::gui
