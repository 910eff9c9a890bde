// Keeps, for a recording, those of the host's own arrays that may be the reference of a result: they are as long as
// one, and are no input. A program works its reference out at any time before it tidies up, so they are looked for
// whenever it frees something, and when it ends.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <set>

#include "cuda/runtime/host/host_arrays.hpp"
#include "cuda/runtime/traps/host_watch.hpp"
#include "sim/model/recording.hpp"

namespace warpchalk::runtime {

// All but `may_want` need the session's lock. `events` is always how many have been recorded.
class ArrayKeeper {
public:
    ArrayKeeper(HostLines& lines, HostWatch& watch) : lines_(lines), watch_(watch) {}

    void before(const HostEvent& event, u64 events);
    void note_input(Address host, u64 size);
    // Of a copy from the device. The result has one of these sizes.
    void note_result(Address host, Address device, u64 event, std::initializer_list<u64> sizes);

    // Quick: whether a block of the heap is about as large as a reference.
    bool may_want(Address block) const;
    void before_free(Address block, u64 events);
    void look_at_end(u64 events);
    std::vector<KeptArray> take();

private:
    struct Input {
        u64 size = 0;
        std::size_t hash = 0;
    };
    struct Copied {
        Address from = 0;
        u64 event = 0;
    };
    struct Kept {
        Address address = 0;
        KeptArray array;
    };

    void note_size(u64 size);
    // How many of its bytes a reference would have; 0 if it can be none.
    u64 fitting_size(const HostArray& array, u64 spare) const;
    std::string_view bytes_at(Address address, u64 size) const;
    bool is_input(Address address, u64 size) const;
    void look(u64 events, Address freed = 0);
    void keep(const HostArray& array, u64 events);

    HostLines& lines_;
    HostWatch& watch_;
    std::array<std::atomic<u64>, 16> sizes_{};  // Of the latest results; 0 where there is none.
    std::size_t sizes_noted_ = 0;
    u64 latest_result_ = 0;            // An event.
    std::map<Address, Input> inputs_;  // By the host's addresses, as are the next three.
    std::map<Address, Copied> results_;
    std::map<Address, u64> mapped_;  // The sizes of managed and pinned allocations.
    std::set<Address> freed_;        // A variable may still point there.
    std::vector<Kept> kept_;         // The oldest first.
    u64 effort_ = 0;                 // In bytes looked at.
};

}  // namespace warpchalk::runtime
