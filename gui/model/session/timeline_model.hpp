// The bar along the foot of the window.
#pragma once

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

struct Tick {
    double share = 0;
    Landmark::Kind kind = Landmark::Kind::read;
    std::size_t finding = 0;
};

struct TimelineModel {
    double share = 0;
    std::vector<Tick> ticks;
    std::string label;         // "access 10 of 10"
    std::string widest_label;  // So that the bar keeps its length.
    Unit unit = Unit::access;
    bool only_followed = false;
};

TimelineModel timeline_model(const Session& session);
// "access", "line", "instruction"
std::string_view unit_word(Unit unit);

}  // namespace warpchalk::gui
