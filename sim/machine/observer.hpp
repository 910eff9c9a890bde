// What analyses and tools can watch: one event per warp instruction. Observers never steer the machine.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sim/base/function_ref.hpp"
#include "sim/machine/warp_view.hpp"
#include "sim/model/access_cost.hpp"
#include "sim/model/finding.hpp"

namespace warpchalk {

// The lanes of one access that were served from one array. It is sent before any byte moves. Lanes that land in
// several arrays make an event for each, and the first in each space carries the cost of all.
struct WarpAccess {
    AccessKind kind = AccessKind::load;
    Semantics semantics;
    u32 width = 0;
    LaneMask lanes = 0;
    Region region;
    Address first = 0;             // The lowest lane's address.
    const s64* offsets = nullptr;  // From `first`, by lane.
    s64 lowest = 0;                // The least offset.
    u64 span = 0;                  // From the lowest byte to just past the highest.
    bool dense = false;            // The lanes are consecutive, and so are their addresses.
    bool distinct = false;         // No two lanes have one address. May be false when that is merely not known.
    AccessCost cost;
    const std::byte* values = nullptr;  // Of a store: `width` bytes for each lane, from lane 0.

    Address address(u32 lane) const { return first + static_cast<u64>(offsets[lane]); }
    Address lowest_address() const { return first + static_cast<u64>(lowest); }

    // Visits the bytes as (offset in the region, size), with neighbouring lanes together: a warp of a two-dimensional
    // block touches a few whole rows.
    template <class Visit>
    void for_each_stretch(const Visit& visit) const {
        u64 begin = first - region.begin;
        if (dense || span == width) return visit(begin, span);
        u64 end = begin;
        for (const u32 lane : Lanes{lanes}) {
            const u64 offset = address(lane) - region.begin;
            if (offset < begin || offset > end) {
                visit(begin, end - begin);
                begin = end = offset;
            }
            end = std::max(end, offset + width);
        }
        visit(begin, end - begin);
    }
};

// Bytes that a texture fetch or a copy moves for a thread, and that are in none of the counts.
struct UncountedAccess {
    AccessKind kind = AccessKind::load;
    u32 lane = 0;
    Address address = 0;
    u64 bytes = 0;
};

enum class FaultKind : u8 { out_of_bounds, misaligned, freed, read_only, unmapped, not_a_function };

// The lanes of one access that were refused, for one reason and near one array.
struct MemoryFault {
    FaultKind kind = FaultKind::out_of_bounds;
    const Request* request = nullptr;
    LaneMask lanes = 0;
    std::optional<Region> region;
};

// The lanes of one path at a `_sync` operation of the warp, as it completes.
struct WarpSync {
    LaneMask lanes = 0;
    LaneMask present = 0;                     // With the other paths that complete together with it.
    LaneMask named = 0;                       // The lanes that its masks named, and that were live when it arrived.
    std::span<const u32> masks;               // By lane.
    bool orders_memory = false;               // `__syncwarp`
    std::span<const u64> values;              // What each lane brought.
    FunctionRef<LaneMask(u32 lane)> sources;  // The lanes whose values make a lane's results.
};

struct BarrierArrival {
    LaneMask lanes = 0;
    u32 barrier = 0;
    bool waits = true;  // False for `bar.arrive`.
};

struct Exit {
    LaneMask lanes = 0;
    Pc decided_at = no_pc;  // Their last conditional branch or call; they came straight from `since`.
    Pc since = 0;
};

// A failed `assert`, a trap, or a call for which the stack has no room. The lanes exit.
struct Abort {
    LaneMask lanes = 0;
    std::string assertion;  // Empty for a trap.
    u64 stack_bytes = 0;    // What the call needed.
};

// A thread asked the driver for something that it must refuse, or broke the rules of an instruction.
struct Misuse {
    FindingKind kind = FindingKind::bad_free;
    u32 lane = 0;
    std::string action;   // Sentences, of which the first lacks its subject: "freed a block twice."
    std::string advice;   // Misuses of one launch that have the same are one bug.
    LaneMask others = 0;  // Lanes that did likewise.
    std::optional<Region> array;
};

// An instruction that has just been executed.
struct Executed {
    LaneMask active = 0;   // The lanes at it.
    LaneMask enabled = 0;  // Those whose guard held.
    LaneMask live = 0;     // Before it.
    bool ends_line = false;
};

// Blocks that are resident together have different places; a later block reuses a place.
struct BlockEvent {
    u64 block = 0;
    u32 place = 0;
    u64 executed = 0;  // Warp instructions of the launch so far.
};

class Observer {
public:
    // An observer is sent only what it asks for, since an event that nobody wants costs nothing.
    enum Interest : u32 { accesses = 1, faults = 2, synchronisation = 4, blocks = 8 };

    explicit Observer(u32 interests) : interests_(interests) {}
    virtual ~Observer() = default;
    Observer(const Observer&) = delete;
    Observer& operator=(const Observer&) = delete;

    // The events are grouped in the order of their interests.
    virtual void on_access(const WarpView& /*warp*/, const WarpAccess& /*access*/) {}
    virtual void on_uncounted(const WarpView& /*warp*/, const UncountedAccess& /*access*/) {}
    // False if such accesses mean nothing to it. It may be sent them all the same. The answer is remembered until it
    // calls `want_more`.
    virtual bool wants(const Region& /*region*/, AccessKind /*kind*/) const { return true; }

    virtual void on_fault(const WarpView& /*warp*/, const MemoryFault& /*fault*/) {}
    virtual void on_abort(const WarpView& /*warp*/, const Abort& /*abort*/) {}
    virtual void on_misuse(const WarpView& /*warp*/, const Misuse& /*misuse*/) {}
    // These lanes of a shuffle's destination came from lanes that took no part. `sources` is by lane.
    virtual void on_absent_source(const WarpView& /*warp*/, LaneMask /*lanes*/, std::span<const u8> /*sources*/) {}
    // Some lane is about to divide an integer by zero, which a GPU lets pass.
    virtual void on_zero_divisor(const WarpView& /*warp*/) {}
    // The driver is about to act for a thread, in ways that no other event shows.
    virtual void on_service() {}
    // The driver or the texture unit is about to read what is its own affair: a format, say, or a descriptor.
    virtual void on_unseen_read(Address /*address*/, u64 /*bytes*/) {}
    virtual void on_print() {}

    virtual void on_barrier_arrival(const WarpView& /*warp*/, const BarrierArrival& /*arrival*/) {}
    // `warp` is the one whose arrival or exit completed it.
    virtual void on_barrier_release(const WarpView& /*warp*/, u32 /*barrier*/) {}
    virtual void on_warp_sync(const WarpView& /*warp*/, const WarpSync& /*sync*/) {}
    virtual void on_fence(const WarpView& /*warp*/, LaneMask /*lanes*/, Scope /*scope*/) {}
    // These lanes commit or wait for asynchronous copies, as the instruction's `copy` says.
    virtual void on_copy_groups(const WarpView& /*warp*/, LaneMask /*lanes*/) {}
    virtual void on_exit(const WarpView& /*warp*/, const Exit& /*exit*/) {}

    virtual void on_block_start(const BlockEvent& /*block*/) {}
    virtual void on_block_end(const BlockEvent& /*block*/) {}

    // Only while following, and for the instructions that it follows anyway.
    virtual void on_executed(const WarpView& /*warp*/, const Executed& /*executed*/) {}

    u32 interests() const { return interests_; }
    bool following() const { return following_; }
    std::span<const Pc> followed_anyway() const { return followed_anyway_; }
    bool take_request_for_more() { return wants_more_ && std::exchange(wants_more_, false); }

protected:
    void want_more() { wants_more_ = true; }
    // Following starts with the instruction that is being executed, and makes the machine several times slower.
    void follow(bool on) { following_ = on; }
    // Before it is given to a grid. They must outlive it.
    void follow_anyway(std::span<const Pc> instructions) { followed_anyway_ = instructions; }

private:
    u32 interests_;
    bool following_ = false;
    bool wants_more_ = false;
    std::span<const Pc> followed_anyway_;
};

}  // namespace warpchalk
