// The PTX, beside the source. The instructions of the current line are lit.
#pragma once

#include "gui/draw/canvas.hpp"
#include "gui/model/debugging/ptx_listing.hpp"
#include "gui/model/editing/source_model.hpp"

namespace warpchalk::gui {

void draw_ptx(Canvas& canvas, Rect rect, const PtxListing& listing, const SourceModel& source, bool moved);

}  // namespace warpchalk::gui
