// Where a value came from: the cells, threads and inputs that made it, found by replaying the run backwards in pieces.
//
// Only data is followed, and the addresses that data chose; a condition that merely let a thread come this way is not.
// Registers, local memory and calls are passed through without a trace. Not followed: textures,
// `__syncthreads_count` and its kin, and a cudaMemcpyAsync that a thread makes.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/inspect/arrays.hpp"
#include "sim/replay/replay.hpp"

namespace warpchalk {

// One thread's part in one step.
struct ThreadStep {
    Position position = 0;  // 0 where there is none.
    u32 launch = 0;
    ThreadId thread;
};

struct ValueLink {
    u32 value = 0;            // Into Origin::values.
    bool as_address = false;  // It only chose which cell was read or written.
    auto operator<=>(const ValueLink&) const = default;
};

struct TracedValue {
    enum class Kind : u8 {
        cell,          // What a piece of global, constant or shared memory held for a while.
        variable,      // Of one thread: the first value, or a tensor core's sum so far.
        exchange,      // What a lane brought to a shuffle, a vote or a reduction of its warp.
        contribution,  // What a thread gave to an atomic operation.
        argument,      // Of the kernel.
        index,         // threadIdx.x and its kin.
    };
    enum class Maker : u8 {
        unknown,  // The search stopped first.
        thread,
        atomics,      // Its sources are all their contributions, and what the cell held before.
        host,         // By `event`. A copy within the device has a source.
        launch,       // An argument or an index.
        initialiser,  // Of a __device__ or __constant__ variable.
        nobody,
        refusal,  // The read was refused, and gave 0.
    };

    Kind kind = Kind::cell;
    Maker maker = Maker::unknown;
    ThreadStep made;                       // The last write. Of atomics, the last of them.
    ThreadStep used;                       // The last read that matters here.
    std::size_t event = 0;                 // Into Recording::events.
    std::optional<std::size_t> copied_by;  // In place of `used`: the event that read it.
    std::vector<ValueLink> sources;
    bool cut_short = false;  // It may have more sources.
    std::string obstacle;    // An instruction that it came through and that cannot be followed.

    std::optional<Region> region;  // Of a cell.
    Address address = 0;
    u32 width = 0;
    u64 block = 0;  // Whose shared memory; else 0.
    std::vector<std::byte> bytes;
    std::optional<ptx::Type> type;  // Of an exchange, if the code that made it tells.

    std::string name;  // "a[17]", "threadIdx.x"; of an exchange or a contribution, the operation: "shuffle", "add".
    std::string text;  // Its value; empty if it has none or that is not known.
    const inspect::Array* array = nullptr;  // Of a cell that lies in or near one.
    SourceLine where;                       // Of its making.
};

struct Origin {
    Origin() = default;
    Origin(Origin&&) noexcept = default;  // The values point into `arrays`, so there is no copy.
    Origin& operator=(Origin&&) = default;

    std::vector<TracedValue> values;  // The first is the one that was asked about.
    std::deque<inspect::Array> arrays;
    bool whole = true;  // No limit was reached.
};

struct OriginLimits {
    std::size_t values = 20'000;
    u64 effort = 60'000'000;  // In warp instructions replayed; those that are looked at closely count several times.
    std::function<void()> on_progress;  // May throw, to give up.
};

struct CellQuestion {
    Address address = 0;
    u32 width = 4;  // At most `widest_traced_cell`.
    u64 block = 0;  // If it is in shared memory.
};

// A variable of the thread's that lies in a register or in local memory.
struct VariableQuestion {
    std::string name;
    std::string text;
    ThreadId thread;
    u32 depth = 0;  // Of its frame; the kernel's is 0.
    std::optional<Slot> slot;
    Address address = 0;
    u32 width = 0;
};

inline constexpr u32 widest_traced_cell = 64;

// These move the replay. The first throws InputError for a cell that is in no array at that position.
Origin origin_of(Replay& replay, Position position, const CellQuestion& cell, const OriginLimits& limits = {});
Origin origin_of(Replay& replay, Position position, const VariableQuestion& variable, const OriginLimits& limits = {});
// Goes on from a value other than the first of an earlier answer, which may have been cut short there.
Origin origin_of(Replay& replay, const TracedValue& value, const OriginLimits& limits = {});

}  // namespace warpchalk
