// A timed run as bytes, for a site or a cache. Only the release that wrote them reads them.
#pragma once

#include "scenarios/scenario/timed_run.hpp"

namespace warpchalk {

// It keeps what the Speed view, the time axis and measures use: no scheduler samples, no counts by line, and of a
// finding only its words and place.
std::string encode_timed_run(const TimedRun& run);
// Throws InputError.
TimedRun decode_timed_run(std::string_view bytes);

}  // namespace warpchalk
