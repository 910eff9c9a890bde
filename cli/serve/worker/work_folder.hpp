// Where a server's workers have their scratch folders.
#pragma once

#include "cli/serve/worker/channel.hpp"
#include "cuda/process/scratch_folder.hpp"

namespace warpchalk::serve {

// Making one removes those of this user's servers that were killed before they could clear up.
class WorkFolder {
public:
    WorkFolder();

    // Empty if it cannot be made.
    std::string new_scratch();

private:
    Descriptor lock_;  // Held for as long as the folder is in use.
    ScratchFolder folder_;
    u64 made_ = 0;
};

}  // namespace warpchalk::serve
