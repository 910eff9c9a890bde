// Blocks being dealt to multiprocessors, in the order of the run's schedule, and what limits how many one can hold.
// Each block that the simulator keeps resident is drawn on an SM of its own.
#pragma once

#include <string>
#include <vector>

#include "gui/model/threads/grid_map.hpp"

namespace warpchalk::gui {

struct DispatchedBlock {
    u64 index = 0;
    std::string name;  // "5", "(1, 0)"
    u32 hue = 0;
};

// The nearest few blocks of a queue or a pile.
struct BlockPile {
    std::vector<DispatchedBlock> blocks;
    u64 count = 0;
};

struct SmSlot {
    std::optional<DispatchedBlock> running;
    std::vector<BlockStage> warps;   // Of that block.
    std::optional<u32> moving_warp;  // The step's.
    BlockPile finished;              // The latest comes last. Only where the launch is short enough to know.
};

struct ResidencyLimit {
    std::string resource;       // "threads"
    std::string sum;            // "2,048 ÷ 256 a block"
    std::optional<u64> blocks;  // That it alone would allow. Hidden while a question is open.
    float share = 0;            // Of it, that one block takes.
    bool binding = false;
};

struct SmPicture {
    BlockPile waiting;  // The next comes first.
    std::vector<SmSlot> sms;
    u64 finished = 0;
    std::string honesty;  // How this differs from a real GPU.
    std::vector<ResidencyLimit> limits;
    u64 resident = 0;  // Blocks on one real SM; 1 while that is hidden.
    std::string verdict;
    std::string registers;

    // Zoomed in, the picture is of one real SM's places for warps.
    bool close_up = false;
    u32 warp_places = 0;
    u32 warps_in_block = 0;
};

SmPicture sm_picture(const Session& session);

}  // namespace warpchalk::gui
