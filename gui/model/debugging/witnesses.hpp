// Replays the two orders of execution that make a race show: each leaves another value in one element.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

struct WitnessCard {
    std::string order;    // "round-robin"
    std::string outcome;  // "total[0] = 8"
    bool shown = false;
};

struct WitnessesModel {
    std::vector<WitnessCard> cards;  // None while they are only on offer.
    std::string now;                 // The element's value at the present step.
};

bool has_race(const Session& session);
// Empty unless witnesses have been found, or the finding in view is a race.
std::optional<WitnessesModel> witnesses_model(const Session& session);

// Searches, the first time, for those of the race in view or else of the first. It goes to the last write of the
// element, and follows its value.
struct ShowWitness {
    std::optional<std::size_t> which;  // Without it, the one that is not shown.
    void operator()(Session& session) const;
};

// Runs again in the order that the user had.
void leave_witnesses(Session& session);

}  // namespace warpchalk::gui
