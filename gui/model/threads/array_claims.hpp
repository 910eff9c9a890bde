// Which arrays the stage gives its room to: those that the reader has pinned, and those of the step's line or loop.
#pragma once

#include <string_view>

#include "gui/model/threads/cells.hpp"
#include "gui/model/threads/tile_source.hpp"

namespace warpchalk::gui {

// How the options `pin`, `hide` and `order` name the map of the threads. No array can have this name.
inline constexpr std::string_view grid_key = "the grid";

inline bool is_listed(const std::vector<std::string>& names, std::string_view key) {
    return std::ranges::find(names, key) != names.end();
}

// Those that `order` does not name come last.
inline std::ptrdiff_t place_in_order(const ShowOptions& options, std::string_view key) {
    return std::ranges::find(options.order, key) - options.order.begin();
}

class ArrayClaims {
public:
    // It may move the replay.
    explicit ArrayClaims(const ThreadsScene& scene);

    Need need(const inspect::Array& array) const;
    // Of the focus's block: what it loaded from this array, or null.
    const TileSource* tile_from(const inspect::Array& array) const;
    // Marks that block's tile and halo, in the array that they came from and in the tile.
    void mark_tiles(const ShownArray& shown, FunctionRef<Cell*(s64 index, u64 block)> cell_at) const;

private:
    void add_line_and_loop(std::span<const TracedAccess> accesses);
    bool is_coloured(const inspect::Array& array) const;

    const ThreadsScene& scene_;
    std::vector<const inspect::Array*> line_;
    std::vector<const inspect::Array*> loop_;
    std::vector<TileSource> tiles_;
};

}  // namespace warpchalk::gui
