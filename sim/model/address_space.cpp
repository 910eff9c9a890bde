#include "sim/model/address_space.hpp"

#include <algorithm>

#include "sim/base/error.hpp"

namespace warpchalk {

Address AddressPlan::take(u64 bytes) {
    // 64 GiB is beyond the reach of any 32-bit index into 16-byte elements.
    constexpr u64 widest_gap = u64{64} << 30;
    constexpr u64 narrowest_gap = u64{64} << 10;
    const u64 left = end_ - next_;
    const u64 gap =
        std::clamp(std::bit_floor(left / 512) >> (2 * std::min(taken_ / 64, u64{10})), narrowest_gap, widest_gap);
    if (bytes > left || bytes + 3 * gap > left) throw Unsupported("the simulated GPU has run out of addresses");
    const Address address = round_up(next_ + gap, gap);
    next_ = address + bytes;
    ++taken_;
    return address;
}

}  // namespace warpchalk
