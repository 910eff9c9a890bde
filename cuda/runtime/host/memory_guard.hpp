// Allocations are granted as an H100 would grant them, so a program can touch more pages than this computer has.
#pragma once

#include <functional>

namespace warpchalk::runtime {

// Calls `give_up`, on another thread, if this process is about to take the last of the computer's memory.
void guard_memory(std::function<void()> give_up);

}  // namespace warpchalk::runtime
