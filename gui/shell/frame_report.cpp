#include "gui/shell/frame_report.hpp"

#include <fmt/format.h>
#include <imgui.h>

#include "gui/shell/screen.hpp"

namespace warpchalk::gui {

std::string frame_report(const Workbench& workbench, const FrameLog& log) {
    const ImGuiIO& io = ImGui::GetIO();
    const float scale = scale_for(io.DisplaySize.x, io.DisplaySize.y, workbench.look());
    std::string report;
    const auto add = [&](std::string_view kind, Point at, std::string words) {
        std::ranges::replace(words, '\n', ' ');
        report += fmt::format("{} {:.0f} {:.0f} {}\n", kind, at.x, at.y, words);
    };
    const auto middle = [scale](Rect rect) { return Point{rect.centre().x * scale, rect.centre().y * scale}; };
    add(workbench.settled() ? "settled" : "busy",
        ImGui::IsMousePosValid() ? Point{io.MousePos.x, io.MousePos.y} : Point{}, workbench.title());
    for (const DrawnControl& control : log.controls) add("control", middle(control.rect), control.id);
    for (const DrawnText& text : log.text) add("text", middle(text.ink), text.text);
    return report;
}

}  // namespace warpchalk::gui
