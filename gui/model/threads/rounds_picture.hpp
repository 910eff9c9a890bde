// One array after each stretch between a block's barriers, with what each new value was made from: the tree of a
// reduction, or the ladder of a scan.
#pragma once

#include <string>
#include <vector>

#include "gui/model/threads/cells.hpp"

namespace warpchalk::gui {

// A thread read a cell of the round before, and then wrote one of this round.
struct RoundLink {
    std::size_t from = 0;
    std::size_t to = 0;
    bool chosen = false;
    bool same_round = false;  // Another thread had already rewritten `from` in this round.
};

struct Round {
    std::string title;    // "round 2"
    std::string workers;  // "4 threads in 2 warps"
    std::vector<Cell> cells;
    std::vector<RoundLink> links;
};

struct RoundsPicture {
    ShownArray shown;
    std::string details;        // "shared memory · 8 ints · 7 writes in 3 rounds"
    std::vector<Round> rounds;  // The latest few so far.
    std::size_t room = 0;       // For how many, so that rows keep their places as more appear.
    std::string reason;         // Why there are none.
};

// Of the array that the focus's block writes in the most rounds.
RoundsPicture rounds_picture(const ThreadsScene& scene);

}  // namespace warpchalk::gui
