// The commands' way into gui/, which a build may leave out.
#pragma once

#include <string>

#include "cli/request.hpp"

namespace warpchalk::cli {

// Why no window can be opened here, in a clause; empty if one can.
std::string window_obstacle();

// Without gui/, both throw Unsupported.
void show_window(const Request& request);
void save_picture(const Request& request);

}  // namespace warpchalk::cli
