// The gaps between panes, which are dragged or moved by keys to resize them.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

class Dividers {
public:
    using Pane = float Panes::*;

    Dividers(Canvas& canvas, const Panes& saved) : canvas_(canvas), saved_(saved) {}

    // What the user has chosen or is choosing, within limits; or else `usual`.
    float size(Pane pane, float usual, float least, float most);
    // The pane lies to the left of an upright gap, and beneath any other.
    void add(Pane pane, const char* id, Rect gap, float size) { gaps_.push_back({pane, id, gap, size}); }
    // After the panels, so that Tab comes to these last.
    void draw(Commands& commands);

private:
    struct Gap {
        Pane pane;
        const char* id;
        Rect rect;
        float size;
    };

    Canvas& canvas_;
    const Panes& saved_;
    std::vector<Gap> gaps_;
};

}  // namespace warpchalk::gui
