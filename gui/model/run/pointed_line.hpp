// A line that the picture on the stage leads to, and that the source then shows in place of the step's.
#pragma once

#include <string>

#include "sim/base/source.hpp"

namespace warpchalk::gui {

struct PointedLine {
    SourceLine where;  // Unknown if there is none.
    std::string clue;  // What is odd about it, if that is why. The step's line is then still the current one.
};

}  // namespace warpchalk::gui
