// Adds up a log's touches for the cells that are on the stage.
#pragma once

#include <optional>
#include <vector>

#include "gui/model/threads/access_log.hpp"
#include "gui/model/threads/cell_window.hpp"
#include "gui/model/threads/element_bits.hpp"
#include "sim/base/function_ref.hpp"

namespace warpchalk::gui {

// Of one element or, in a folded picture, of all that a cell stands for.
struct CellTally {
    enum Trail : u8 { block_read = 1, block_wrote = 2, thread_read = 4, thread_wrote = 8 };

    u64 reads = 0;
    u64 writes = 0;
    u64 writer = 0;  // The latest, counted through the whole grid.
    u64 reader = 0;  // Likewise.
    u64 elements = 1;
    u64 unwritten = 0;
    u64 rewritten = 0;
    u64 odd = 0;   // The first element written twice or else never, if there is one.
    u8 trail = 0;  // What the chosen thread and its block have done to it.
};

// Elements are counted from Array::begin. One is touched when its byte `field` is.
struct TallyQuery {
    Position now = 0;
    u32 size = 1;
    u32 field = 0;
    u64 block_threads = 1;
    u64 chosen = 0;                 // Counted through the whole grid.
    std::optional<u64> only_block;  // For shared memory.
};

// `cell_of` places the elements from `low` to `high` among the `cells`. `touches` may be null.
std::vector<CellTally> tally_cells(const ArrayAccesses* touches, const TallyQuery& query, u64 low, u64 high,
                                   std::size_t cells, FunctionRef<std::optional<u64>(u64 element)> cell_of);
std::vector<CellTally> tally_window(const ArrayAccesses* touches, const TallyQuery& query, const CellWindow& window);
// Those of `count` that the launch has not written so far.
ElementBits unwritten_elements(const ArrayAccesses* touches, const TallyQuery& query, u64 count);

}  // namespace warpchalk::gui
