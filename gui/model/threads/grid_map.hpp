// The threads of the map picture. Near the focus each has its own look; of the rest only the blocks' progress is known.
#pragma once

#include <map>
#include <memory>

#include "gui/model/threads/grid_shape.hpp"
#include "gui/model/threads/thread_cards.hpp"

namespace warpchalk::gui {

enum class BlockStage : u8 { waiting, running, finished };

// When each block of a launch starts and ends; in a huge grid, each few neighbours.
struct BlockTimes {
    u64 blocks_each = 1;
    std::vector<Span> spans;
    bool finished = true;  // Or else the run stopped within the launch, at `stop`.
    Position stop = 0;

    BlockStage stage(u64 block, Position now) const;
};

std::shared_ptr<const BlockTimes> block_times(Run& run, u32 launch);

struct GridMap {
    GridShape shape;
    Dim3 grid;
    Dim3 block;
    std::string title;  // "2 x 2 blocks of 4 x 4 threads"
    Position now = 0;
    ThreadId chosen;
    std::optional<WarpId> current;
    std::shared_ptr<const BlockTimes> times;
    std::shared_ptr<const AccessLog> log;
    std::map<u64, std::vector<WarpLook>> traced;  // By block.
    std::map<ThreadId, ThreadCard> cards;
    std::string progress;   // "1,234 of 65,536 blocks finished", where there are too many to count by eye.
    std::string idle_note;  // "29 of 64 threads are idle: row < 5 && col < 7 is false"

    WarpLook look(WarpId warp) const;
    // False is certain; true says only that `look` is worth asking.
    bool may_have_idle(u64 block_index) const;
};

GridMap grid_map(const ThreadsScene& scene, ZoomLevel level, float aspect);
// "16 x 16", "256"
std::string extent_text(Dim3 extent);

}  // namespace warpchalk::gui
