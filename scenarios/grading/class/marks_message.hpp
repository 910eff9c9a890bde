// Marks as bytes, to pass from a worker to its parent. Recordings and steps stay behind, so each fault
// takes the text of its line with it.
#pragma once

#include <string>
#include <string_view>

#include "scenarios/grading/exercise/marks.hpp"

namespace warpchalk::grading {

std::string encode_marks(Marks marks);
Marks decode_marks(std::string_view bytes);

}  // namespace warpchalk::grading
