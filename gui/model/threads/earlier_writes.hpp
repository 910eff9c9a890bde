// What had been written to an array before the moment's launch began.
#pragma once

#include <utility>
#include <vector>

#include "gui/model/run/run.hpp"

namespace warpchalk::gui {

struct EarlierWrites {
    bool known = false;    // The earlier launches are short enough to look through.
    bool by_host = false;  // It copied to the array or filled it, or could write it directly.
    std::vector<std::pair<Address, Address>> by_kernels;  // From and up to; in order, and apart.

    bool kernel_wrote(Address address) const;
};

// Of a global array. It may move the replay, which must stand in the launch.
const EarlierWrites& earlier_writes(Run& run, u32 launch, const inspect::Array& array);

}  // namespace warpchalk::gui
