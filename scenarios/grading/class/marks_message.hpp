// Marks as bytes, to pass from a worker to its parent. Recordings and steps stay behind.
#pragma once

#include <string>
#include <string_view>

#include "scenarios/grading/exercise/marks.hpp"

namespace warpchalk::grading {

std::string encode_marks(const Marks& marks);
Marks decode_marks(std::string_view bytes);

}  // namespace warpchalk::grading
