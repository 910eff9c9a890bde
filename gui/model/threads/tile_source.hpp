// Where a block's shared tiles were loaded from, and which of their cells are halo.
#pragma once

#include "gui/model/session/session.hpp"
#include "sim/shapes/block_tiles.hpp"

namespace warpchalk::gui {

using shapes::CellBox;
using shapes::ElementSet;
using shapes::TileSource;

// Of a block of the moment's launch: each tile's filling that is under way or was last made, or else its first.
// Elements are a Cell's `index` less its ShownArray's `first`. It may move the replay.
std::vector<TileSource> tile_sources(const Session& session, u64 block);

}  // namespace warpchalk::gui
