// The places in a run that the timeline marks.
#pragma once

#include <vector>

#include "sim/replay/replay.hpp"

namespace warpchalk::gui {

struct Landmark {
    enum class Kind : u8 { read, write, barrier, launch, finding };

    Kind kind = Kind::read;
    Position position = 0;
    double steps = 0;         // See `steps_taken`.
    std::size_t finding = 0;  // Into Report::findings.
};

bool counts_as(const Step& step, Unit unit);

// How many steps of a unit have been taken, and a half more at a moment between two of them.
double steps_taken(u64 number, const Step* step, Unit unit);

// Accesses and barriers are left out of a run that has too many to tell apart.
std::vector<Landmark> find_landmarks(Replay& replay, Unit unit);

}  // namespace warpchalk::gui
