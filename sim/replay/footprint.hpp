// Which parts of global memory a stretch of a run touched, in a few kilobytes. It errs only towards yes.
#pragma once

#include <bitset>

#include "sim/machine/observer.hpp"

namespace warpchalk {

class Footprint {
public:
    void add(const WarpAccess& access);
    void add_fault() { faulted_ = true; }
    void add(const Footprint& other);

    bool may_hold(const Region& array, Address address, u64 bytes, bool writing) const;

private:
    static constexpr u64 marks = 1 << 15;
    using Marks = std::bitset<marks>;

    Marks read_;
    Marks written_;
    bool faulted_ = false;
};

}  // namespace warpchalk
