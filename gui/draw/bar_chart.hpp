// Bars over named places, each with its figure on top. It is all that a view knows of ImPlot.
#pragma once

#include "gui/draw/canvas.hpp"

namespace warpchalk::gui {

struct ChartBar {
    std::string place;
    double height = 0;
    std::string figure;
    bool chosen = false;
};

struct BarChart {
    std::string title;   // Unique within a frame.
    std::string across;  // What the places are.
    std::vector<ChartBar> bars;
};

void draw_bar_chart(Canvas& canvas, Rect rect, const BarChart& chart, Colour colour);

}  // namespace warpchalk::gui
