#include "gui/draw/bar_chart.hpp"

#include <implot.h>

#include <memory>

#include "gui/draw/imgui_units.hpp"

namespace warpchalk::gui {
namespace {

void style_chart(const Theme& theme) {
    ImPlotStyle& style = ImPlot::GetStyle();
    style.PlotPadding = {0, 0};
    style.PlotMinSize = {1, 1};
    style.PlotBorderSize = 0;
    for (const ImPlotCol part : {ImPlotCol_FrameBg, ImPlotCol_PlotBg}) style.Colors[part] = ImColor(0, 0, 0, 0);
    style.Colors[ImPlotCol_AxisGrid] = ImColor(packed(theme.rule));
}

}  // namespace

// The words are the canvas's, so that they match the rest of the window and shrink to fit.
void draw_bar_chart(Canvas& canvas, Rect rect, const BarChart& chart, Colour colour) {
    constexpr double bar_width = 0.66;
    constexpr float figure_height = 22;
    const Theme& theme = canvas.theme;
    canvas.text_in(rect.cut_top(24, 2), chart.title, {Face::bold, 15.5F, colour}, Align::centre);
    canvas.text_in(rect.cut_bottom(20), chart.across, theme.note(), Align::centre);
    const Rect places = rect.cut_bottom(24);
    if (rect.h < 2 * figure_height || chart.bars.empty()) return;
    const double tallest = std::max(1e-9, std::ranges::max(chart.bars, {}, &ChartBar::height).height);
    const float scale = ImGui::GetIO().DisplaySize.x / canvas.bounds().w;

    // The chart takes no input, so nothing needs to be kept from frame to frame.
    const std::unique_ptr<ImPlotContext, void (*)(ImPlotContext*)> context(ImPlot::CreateContext(),
                                                                           ImPlot::DestroyContext);
    style_chart(theme);
    ImGui::SetCursorScreenPos(top_left(rect, scale));
    const std::string id = "##" + chart.title;
    if (!ImPlot::BeginPlot(id.c_str(), pixels({rect.w, rect.h}, scale), ImPlotFlags_CanvasOnly | ImPlotFlags_NoInputs))
        return;
    ImPlot::SetupAxes(nullptr, nullptr, ImPlotAxisFlags_NoDecorations, ImPlotAxisFlags_NoDecorations);
    ImPlot::SetupAxesLimits(-0.5, static_cast<double>(chart.bars.size()) - 0.5, 0,
                            tallest * rect.h / (rect.h - figure_height), ImPlotCond_Always);
    std::vector<Point> tops;
    for (const ChartBar& bar : chart.bars) {
        const auto x = static_cast<double>(tops.size());
        const ImColor ink(packed(bar.chosen ? theme.chosen : colour));
        ImPlot::SetNextFillStyle(ink);
        ImPlot::SetNextLineStyle(ink);
        ImPlot::PlotBars("##bars", &x, &bar.height, 1, bar_width);
        const ImVec2 top = ImPlot::PlotToPixels(x, bar.height);
        tops.push_back({top.x / scale, top.y / scale});
    }
    ImPlot::EndPlot();
    canvas.line({rect.x, rect.bottom()}, {rect.right(), rect.bottom()}, theme.rule);
    const float pitch = rect.w / real(tops.size());
    for (std::size_t i = 0; i < tops.size(); ++i) {
        const float left = tops[i].x - pitch / 2 + 1;
        canvas.text_if_fits({left, tops[i].y - figure_height, pitch - 2, figure_height}, chart.bars[i].figure,
                            theme.code());
        canvas.text_if_fits({left, places.y, pitch - 2, places.h}, chart.bars[i].place, theme.figures());
    }
}

}  // namespace warpchalk::gui
