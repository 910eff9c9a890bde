// One warp's access to memory, as the race detector remembers it.
#pragma once

#include "sim/analysis/race/clock.hpp"
#include "sim/machine/observer.hpp"

namespace warpchalk::race {

// What an access is, wherever it lands. Accesses of one role race with the same things and are reported alike, so
// one can stand in for another.
struct Role {
    u32 place : 23 = 0;  // As CallPlaces numbers it.
    u32 reads : 1 = 0;
    u32 writes : 1 = 0;
    u32 atomic : 1 = 0;
    u32 block_scope : 1 = 0;
    u32 is_volatile : 1 = 0;
    u32 in_library : 1 = 0;
    u32 observes : 1 = 0;    // It is atomic or volatile, and the thread makes use of what it read.
    u32 seeds_swap : 1 = 0;  // A load of the value that a compare-and-swap then expects.
    u32 is_copy : 1 = 0;     // One end of an asynchronous copy.

    u32 bits() const { return std::bit_cast<u32>(*this); }
    bool operator==(const Role& other) const { return bits() == other.bits(); }
};

struct Event {
    u64 block = 0;
    u64 instruction = 0;  // As in StepName.
    Time time = 0;
    Pc pc = 0;  // In the user's code.
    Role role;
    u8 warp = 0;
    u8 width = 0;
    u16 uses = 0;  // By the Shadow that holds it.
};

// When a warp's block last passed a barrier, and when the whole warp last met at a `__syncwarp`.
struct Standing {
    Time passed_at;
    Time synced_at;
};

// An event with the places of its lanes.
struct Access {
    Event event;
    LaneMask lanes = 0;
    Address first = 0;
    const s64* offsets = nullptr;  // From `first`, by lane; null if the lanes and their addresses are consecutive.
    // Of a store: what it writes, from lane 0, and what lies at `first` until then.
    const std::byte* values = nullptr;
    const std::byte* overwritten = nullptr;
    const std::byte* replaced = nullptr;  // Or else that, laid out as `values`.

    s64 offset_of(u32 lane) const {
        return offsets != nullptr ? offsets[lane] : s64{lane - lowest_lane(lanes)} * event.width;
    }
};

// For a log. `lanes` is a multiple of 4, which lets this be vector code.
inline void narrow_offsets(const s64* offsets, std::size_t lanes, s32* narrow) {
    for (std::size_t lane = 0; lane < lanes; lane += 4)
        for (std::size_t i = 0; i < 4; ++i) narrow[lane + i] = static_cast<s32>(offsets[lane + i]);
}

// Whether two events race if they touch one byte and nothing orders them.
inline bool may_race(const Event& a, const Event& b) {
    if (!a.role.writes && !b.role.writes) return false;
    if (a.role.atomic && b.role.atomic) return a.block != b.block && (a.role.block_scope || b.role.block_scope);
    return !a.role.in_library || !b.role.in_library;
}

}  // namespace warpchalk::race
