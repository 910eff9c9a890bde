// What is said of a bad number.
#pragma once

#include "sim/analysis/numbers/bad_numbers.hpp"

namespace warpchalk::numbers {

// Of one that was used. Unless the launch was watched `whole`, nothing is said of how many threads do the same.
Finding number_finding(const Launch& launch, const Origin& origin, bool whole);

}  // namespace warpchalk::numbers
