// Finds which pages of managed memory the host's own code reads or writes. The memory is a shared mapping, so its
// page-table entries can be dropped without losing its bytes, and /proc/self/pagemap tells which have come back.
// Unlike protecting the pages, this cannot make one of the program's system calls fail. Without that file, it sees
// nothing.
#pragma once

#include <map>
#include <vector>

#include "sim/model/recording.hpp"

namespace warpchalk::runtime {

class ManagedWatch {
public:
    void add(Address address, u64 size) { sizes_[address] = size; }
    void remove(Address address) { sizes_.erase(address); }

    // Those since the last time, or since `forget_touches`.
    std::vector<ManagedTouch> take_touches() const;
    void forget_touches() const;

private:
    std::map<Address, u64> sizes_;
};

}  // namespace warpchalk::runtime
