// How an array is drawn on the map, and which part of it: the reader's choice, or else what the zoom is about.
#pragma once

#include "gui/model/threads/array_claims.hpp"
#include "gui/model/threads/array_shape.hpp"

namespace warpchalk::gui {

ArrayForm form_of(const ShowOptions& options, const ShownArray& shown, const ArrayShape& shape);
// Whether the reader has zoomed in on it, or panned it.
bool is_looked_at(const ShowOptions& options, const ShownArray& shown);

struct PartRequest {
    const ShownArray& shown;
    ArrayForm form;
    ZoomLevel level = ZoomLevel::grid;
    const ArrayUse* use = nullptr;     // Null if the threads near the focus leave it alone.
    const TileSource* tile = nullptr;  // Null if the focus's block has loaded none from it.
};

CellWindow part_to_show(const ThreadsScene& scene, const PartRequest& request);

}  // namespace warpchalk::gui
