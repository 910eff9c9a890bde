// Runs a grid's blocks in order, each by a script of an earlier block where one fits, and otherwise by the interpreter.
// The result, the counts and the findings are the interpreter's.
#pragma once

#include <memory>
#include <vector>

#include "sim/accelerate/script/script_player.hpp"
#include "sim/machine/grid_run.hpp"

namespace warpchalk {

class ScriptedRun {
public:
    // `played` counts the blocks that a script has run.
    ScriptedRun(GridRun& grid, u64& played) : grid_(grid), played_(played) {}
    // For other blocks of the same launch, starting with the scripts that `earlier` has. `lookout` is the one among the
    // grid's observers that must see an access before it happens.
    ScriptedRun(GridRun& grid, u64& played, const ScriptedRun& earlier, Observer& lookout);

    // Executes about `budget` warp instructions, and ends between blocks if it can.
    void run(u64 budget);

private:
    struct Part {
        ScriptCopy copy;
        u32 misses = 0;  // In a row.
        u64 rest = 0;    // Blocks to go by before it is tried again.
    };

    bool play_block();
    bool should_write() const;
    void write();
    void hand_over_counts();

    GridRun& grid_;
    u64& played_;
    Observer* lookout_ = nullptr;
    std::unique_ptr<ScriptPlayer> player_;
    std::vector<Part> parts_;  // The latest to have fitted comes first.
    u64 blocks_to_write_after_ = 1;
    u64 blocks_interpreted_ = 0;  // Since a script was last written.
    u64 latest_block_began_ = 0;
    u64 latest_block_length_ = 0;
};

}  // namespace warpchalk
