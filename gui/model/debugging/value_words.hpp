// How the window speaks of a traced value.
#pragma once

#include <string>
#include <vector>

#include "gui/model/debugging/value_trail.hpp"

namespace warpchalk::gui {

// "a[17]", "lane 9", "threadIdx.x", "atomic add"
std::string value_title(const TracedValue& value, const Replay& replay);
// "a[17] = 3"
std::string value_equation(const TracedValue& value, const Replay& replay);
// "b2 t5", "host", "unwritten"
std::string maker_label(const TracedValue& value, const Replay& replay);
// Who made it, and from what.
std::string value_sentence(ValueRef value, const Replay& replay);
// What it came from in the end: "c[69] = 786 comes from 12 cells of a and 12 cells of b, through 7 threads."
std::string inputs_sentence(ValueRef value, const Replay& replay);
// The name of its array, or else of its kind: "a", "other lanes".
std::string value_group(const TracedValue& value);

}  // namespace warpchalk::gui
