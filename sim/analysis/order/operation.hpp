// A launch, a copy, a memset, a library's call, an allocation, a free or a host's access, and how it uses memory.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/analysis/common/occurrence.hpp"
#include "sim/analysis/order/families.hpp"
#include "sim/analysis/order/timelines.hpp"

namespace warpchalk::order {

struct Operation {
    enum class Kind : u8 { launch, copy, fill, library_call, allocation, free, host_code };

    Kind kind = Kind::launch;
    Actor actor;
    Stamp stamp;
    Clock clock;     // It, and all that it comes after.
    u64 number = 0;  // As in MissingWait.
    u64 issued = 0;  // As in Timelines.
    std::string call;
    std::vector<SourceLine> callers;
    std::shared_ptr<const Launch> launch;
    std::optional<Families::Member> member;  // If it has a parent, or may have children.
    bool publishes = false;                  // Its kernel has fences or releases.
    bool has_waited = false;                 // It has spun until other work wrote something.

    SourceLine where() const { return callers.empty() ? SourceLine{} : callers.front(); }
};

struct Role {
    bool reads = false;
    bool writes = false;
    bool atomic = false;  // For the whole device.
    bool flag = false;    // As one uses a word that others watch: it is volatile, polled, or atomic for the host too.

    bool is_plain() const { return !atomic && !flag; }
    auto operator<=>(const Role&) const = default;
};

// The accesses of one kind that an operation, or one line of its kernel, makes to one allocation.
struct Use {
    std::shared_ptr<const Operation> operation;
    Role role;
    u32 children = 0;  // How many its grid had asked for by then.
    SourceLine where;
    std::vector<SourceLine> callers;
};

// One thread's access.
struct Toucher {
    Address address = 0;
    u32 width = 0;  // 0 if there is none.
    u32 thread = 0;
    StepName step;

    bool covers(Address byte) const { return byte - address < width; }
};

// A byte that two uses touch in no fixed order.
struct Conflict {
    std::shared_ptr<const Use> earlier;
    std::shared_ptr<const Use> later;
    u32 allocation = 0;
    Address address = 0;
    Toucher earlier_toucher;  // Counts only if it covers that byte.
    Toucher later_toucher;
    ThreadSet later_threads;
};

}  // namespace warpchalk::order
