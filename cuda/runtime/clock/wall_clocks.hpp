// Linux's clocks of the time of day and since its start, as the program sees them: each goes on from where it stood.
#pragma once

#include <ctime>
#include <optional>

namespace warpchalk::runtime {

// Notes where each stands, and starts the program's clocks.
void take_over_clocks();

// Whether this thread's reading of that clock, or wait by it, is in the program's time.
bool follows_program(clockid_t clock);
// In the program's time. Empty for one that Linux would refuse, or that never comes.
std::optional<double> program_time_of(clockid_t clock, const timespec& time);
timespec later_by(timespec time, double seconds);

}  // namespace warpchalk::runtime
