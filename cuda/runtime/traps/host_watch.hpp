// The memory that both the host and the device can touch, protected wherever the host's use of it must be seen.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "cuda/runtime/traps/watched_memory.hpp"

namespace warpchalk::runtime {

// Whoever uses it holds the session's lock, and has lifted the registered pages.
class HostWatch {
public:
    // Each is false if the memory cannot be watched. The first is for a shared mapping.
    bool add(Address address, u64 size, u8 reasons);
    bool add_registered(Address address, u64 size);
    void remove(Address address);
    // For good: the process is ending, or is a fork.
    void stop();
    bool empty() const { return own_.empty() && registered_.empty(); }

    // The allocation whose pages hold the address, if it is not registered memory.
    WatchedMemory* memory_at(Address address);
    // Where the runtime can use these bytes without a fault.
    Address reach(Address address) { return memory_at(address) != nullptr ? address + alias_distance : address; }

    // False if some registered memory goes unwatched.
    bool set_pending(std::vector<PendingBytes> pending);
    // Gives the part of it on whose pages work is pending, if there is any.
    std::optional<Touch> pending_part(const Touch& touch);

    // The host's next touch of each of these managed pages is a migration.
    void send_away(Address address, u64 size);

    void note(const Touch& touch);
    // Since the last time, as are the next two.
    std::vector<host::Migrate> take_migrations() { return std::exchange(migrations_, {}); }
    std::vector<host::Wrote> take_writes();
    std::vector<ManagedTouch> take_touches();

private:
    struct Registered {
        Address end = 0;
        bool whole_pages_only = false;
    };

    bool guard_registered() const;

    std::map<Address, WatchedMemory> own_;
    std::map<Address, Registered> registered_;
    std::vector<PendingBytes> pending_;
    std::set<Address> with_writes_;  // Of `own_`, as is the next.
    std::set<Address> with_touches_;
    std::vector<host::Migrate> migrations_;
    u64 steps_left_ = 200'000;
    bool stopped_ = false;
};

}  // namespace warpchalk::runtime
