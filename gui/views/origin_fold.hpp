// The Origin view's picture of a value that many went into, and the maps that it shares with the tree.
#pragma once

#include "gui/draw/canvas.hpp"
#include "gui/model/views/origin_model.hpp"

namespace warpchalk::gui {

// The map's cells fill `whole`.
void draw_lit_cells(Canvas& canvas, Rect whole, const LitArray& map);

// The inputs at the top, each above the tile that it went through; below them the rest, and the value.
void draw_folded_origin(Canvas& canvas, Rect area, const FoldedOrigin& folded, Commands& commands);

}  // namespace warpchalk::gui
