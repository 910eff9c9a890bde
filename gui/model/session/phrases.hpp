// The words that several views and panels share, and the caption of a step.
#pragma once

#include <string>

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

// "four" up to nine, then "10".
std::string number_word(u64 number);
// A number in at most so many letters, rounded by under 5%: "80.6", "228k". Empty if there is no such way to write it.
std::string brief_number(const std::string& text, std::size_t letters);
// "50%", "12.5%"
std::string percent_text(u64 part, u64 whole);
// "global", "shared"
std::string_view space_word(Space space);

// "block 2", "block (1, 0)"
std::string block_text(const Launch& launch, u64 block);
// "Block 2, warp 0"; "Warp 0" in block 0 if `briefly`.
std::string warp_text(const Moment& moment, bool briefly = false);
// "y[17]"; the address, where it is near no array.
std::string element_text(const LaneAccess& lane, u32 width);
// The lanes that were refused, those with one reason together.
std::vector<std::vector<LaneAccess>> refused_by_reason(const ShownAccess& access);
// "Three lanes are past the end of y, which has 5 floats."; empty if none was refused.
std::string fault_sentence(const ShownAccess& access);

// What has just happened, in a sentence or two.
std::string step_caption(const Session& session);

}  // namespace warpchalk::gui
