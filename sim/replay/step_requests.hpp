// A Step has only the first request of its instruction. A `wmma` load or store makes several, and a copy has two ends.
#pragma once

#include "sim/replay/replay.hpp"

namespace warpchalk {

// Shows the visitor the step once for each request, with that as its access; any other step, once as it is. Each end of
// a bulk copy is one request, as wide as the copy. False if the visitor stopped.
bool visit_requests(const Step& step, const WarpView& warp, const Replay::Visitor& visitor);

// False for a bulk copy, and for a copy of an odd part of its piece: no cost is known for them.
bool has_known_cost(const StepAccess& access);

}  // namespace warpchalk
