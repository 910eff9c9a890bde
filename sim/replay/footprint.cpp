#include "sim/replay/footprint.hpp"

#include <algorithm>
#include <bit>

namespace warpchalk {
namespace {

// An array is cut into at most 8,192 grains, and the grains of all arrays are numbered as if they lay in a row.
class Grains {
public:
    explicit Grains(const Region& array)
        : begin_(array.begin),
          shift_(std::max(static_cast<u32>(std::bit_width(array.size >> grain_count_bits)), least_shift)),
          first_(u64{array.id} * grains_between_arrays) {}

    u64 of(Address address) const { return first_ + ((address - begin_) >> shift_); }

private:
    static constexpr u32 grain_count_bits = 13;
    static constexpr u32 least_shift = 5;
    static constexpr u64 grains_between_arrays = 8191;

    Address begin_;
    u32 shift_;
    u64 first_;
};

}  // namespace

void Footprint::add(const WarpAccess& access) {
    if (access.region.space != Space::global && access.region.space != Space::constant) return;
    const Grains grains(access.region);
    Marks& marked = access.kind == AccessKind::load ? read_ : written_;
    const auto mark = [&](Address address, u64 bytes) {
        for (u64 grain = grains.of(address); grain <= grains.of(address + bytes - 1); ++grain)
            marked[grain % marks] = true;
    };
    const Address lowest = access.lowest_address();
    if (grains.of(lowest + access.span - 1) - grains.of(lowest) < lane_count(access.lanes)) {
        mark(lowest, access.span);
    } else {
        for (const u32 lane : Lanes{access.lanes}) mark(access.address(lane), access.width);
    }
}

void Footprint::add(const Footprint& other) {
    read_ |= other.read_;
    written_ |= other.written_;
    faulted_ = faulted_ || other.faulted_;
}

bool Footprint::may_hold(const Region& array, Address address, u64 bytes, bool writing) const {
    if (faulted_ && !writing) return true;
    if (bytes == 0 || !array.holds(address, bytes)) return false;
    const Grains grains(array);
    for (u64 grain = grains.of(address); grain <= grains.of(address + bytes - 1); ++grain)
        if (written_[grain % marks] || (!writing && read_[grain % marks])) return true;
    return false;
}

}  // namespace warpchalk
