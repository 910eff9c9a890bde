#pragma once

#include "gui/draw/typeset.hpp"

namespace warpchalk::markdown {
struct Formula;
}

namespace warpchalk::gui {

// In pieces, between which a line may break. A display has full-size fractions, and limits above and below.
std::vector<Typeset> set_formula(const Canvas& canvas, const markdown::Formula& formula, const TextStyle& style,
                                 bool display);

}  // namespace warpchalk::gui
