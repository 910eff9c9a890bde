// What the benchmarks of tests/bench/calibrate printed on an H100.
#pragma once

#include <algorithm>
#include <iterator>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "sim/base/files.hpp"

namespace warpchalk::testing {

// The least, where a line has the values of several runs.
inline double measured(const std::string& name, const std::string& file = "timing.txt") {
    const std::string text = read_file(WARPCHALK_SOURCE_DIR "/tests/data/hardware/" + file, 1 << 20);
    const std::size_t at = text.find('\n' + name + ' ');
    if (at == std::string::npos) throw std::out_of_range("no benchmark printed " + name);
    const std::size_t first = at + name.size() + 2;
    std::istringstream runs(text.substr(first, text.find('\n', first) - first));
    return std::ranges::min(std::vector<double>{std::istream_iterator<double>(runs), {}});
}

}  // namespace warpchalk::testing
