// What a run leaves as its answers: each array that its kernels write, as the host copied it back or as it was left.
#pragma once

#include "sim/origin/origin.hpp"
#include "sim/reference/numbers/numbers.hpp"

namespace warpchalk::reference {

struct Result {
    struct Piece {
        Address address = 0;
        u64 size = 0;
    };

    inspect::Array array;  // As `kernel` names it.
    std::string title;     // Its own among the run's: "C", or "C after tiled".
    std::string host_name;
    std::string kernel;              // The last that was given it.
    const Launch* launch = nullptr;  // That kernel's; null if there is none.
    std::vector<Piece> pieces;       // In order: what was copied back, which has gaps if it is pitched; or else all.
    Position position = 0;           // The end of the last launch before that.
    std::size_t first_event = 0;     // Of the copies; or else both are that launch's.
    std::size_t last_event = 0;
    bool was_copied = false;
    bool is_superseded = false;  // The same kernel leaves it again later.

    u64 size() const;
    // `offset` counts through the pieces.
    Address address_of(u64 offset) const;
};

// In order, and only the latest of a long run's. These all move the replay.
std::vector<Result> results_of(Replay& replay);
Bytes bytes_of(Replay& replay, const Result& result);
// `bytes` are those that lie at the offset.
Origin origin_in(Replay& replay, const Result& result, u64 offset, std::span<const std::byte> bytes,
                 const OriginLimits& limits);

}  // namespace warpchalk::reference
