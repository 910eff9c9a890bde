// Simulated sizes have 64 bits, and those of the computer that simulates may have 32.
#pragma once

#include <new>
#include <utility>

#include "sim/base/types.hpp"

namespace warpchalk {

// Throws std::bad_alloc for more than this computer can address.
constexpr std::size_t host_size(u64 size) {
    if (!std::in_range<std::ptrdiff_t>(size)) throw std::bad_alloc();
    return static_cast<std::size_t>(size);
}

}  // namespace warpchalk
