// Which side holds each page of managed memory. Not modelled: cudaMemAdvise, and more than the GPU can hold.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "sim/model/recording.hpp"

namespace warpchalk::timeline {

enum class Home : u8 { nowhere, host, device };

struct MovedBytes {
    u64 copied = 0;
    u64 fresh = 0;  // Neither side had touched them.

    u64 total() const { return copied + fresh; }
    MovedBytes& operator+=(const MovedBytes& other);
};

struct Stretch {
    Address address = 0;
    u64 size = 0;
};

class ManagedPages {
public:
    void add(Address allocation, u64 size);
    void remove(Address allocation);

    // Bytes that are not managed are passed over.
    MovedBytes move(Stretch bytes, Home to);
    // A copy leaves pages where they are, but gives the device those that have no home.
    void settle(Stretch bytes);

    bool all_on_device() const { return pages_elsewhere_ == 0; }
    bool all_on_device(Address allocation) const;
    // What has gone to the device since the last time.
    std::vector<Stretch> take_arrivals() { return std::exchange(arrivals_, {}); }

private:
    struct Block {
        u64 size = 0;
        std::vector<Home> homes;
        u64 pages_elsewhere = 0;
    };

    MovedBytes move(Stretch bytes, Home to, bool only_fresh);

    std::map<Address, Block> blocks_;
    u64 pages_elsewhere_ = 0;
    std::vector<Stretch> arrivals_;
};

}  // namespace warpchalk::timeline
