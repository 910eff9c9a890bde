// Numbers and lists as a sentence has them. Nothing here depends on the locale.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sim/base/types.hpp"

namespace warpchalk {

// The whole numbers from `first` to `last`, both included.
struct Range {
    s64 first = 0;
    s64 last = 0;
    bool operator==(const Range&) const = default;
};

// "1,024"
std::string with_commas(u64 number);
// "1 sector", "1,024 sectors", "2 passes"
std::string counted(u64 number, std::string_view noun);
// "a", "a and b", "a, b and c"
std::string listed(std::span<const std::string> items);
// "3", "3 and 4", "0 to 7, 9 and 12 to 15". Past `most` ranges the list ends in "and more".
std::string listed(std::span<const Range> ranges, std::size_t most = 4);
// "lane 3", "lanes 8 to 11"
std::string lanes_text(LaneMask lanes);
// "8" if it has one dimension, else "(8, 2)" or "(8, 2, 4)".
std::string dim3_text(Dim3 extent);
// "5" in a one-dimensional extent, else "(5, 1)" or "(5, 1, 0)".
std::string index_text(u64 index, Dim3 extent);

}  // namespace warpchalk
