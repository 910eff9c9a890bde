// Files of numbers, as people save them: NumPy's .npy, and text.
#pragma once

#include "sim/reference/numbers/numbers.hpp"

namespace warpchalk::reference {

inline constexpr u64 most_numbers_file_bytes = u64{128} << 20;

// By its ending. It includes those that are only refused with advice, such as ".npz".
bool is_numbers_file(std::string_view path);

// Each way to read it, the plainest first: a first line may be numbers or their count, and a comma may part two
// numbers or lie within one. Only the count that is wanted can tell. `name` is for messages. Throws InputError.
std::vector<Numbers> read_numbers_file(std::string_view bytes, std::string_view name);

// Its two parts, which throw InputError with only the reason.
Numbers read_npy(std::string_view bytes);
std::vector<Numbers> read_numbers_text(std::string_view text);

inline constexpr std::string_view npy_signature = "\x93NUMPY";

}  // namespace warpchalk::reference
