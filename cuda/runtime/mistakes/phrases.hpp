// The phrases that the host's findings share.
#pragma once

#include <string>
#include "cuda/runtime/context/context.hpp"

namespace warpchalk::runtime {

// "d_a", or "the allocation from line 12".
std::string name_phrase(const Allocation& allocation);
// "d_a", "byte 16 of d_a", or "8 bytes before d_a".
std::string position_phrase(const Allocation& allocation, Address address);
// The lines at which it was allocated and freed.
std::vector<RelatedLine> history_of(const Allocation& allocation);
// Whether this is `&d_a` where `d_a` was meant.
bool holds_cuda_pointer(Address address);
// For host memory where device memory was promised.
std::string advice_on_host_address(Address address);
std::string_view freeing_function(Origin origin);

}  // namespace warpchalk::runtime
