#include "sim/ptx/debug_build.hpp"

#include "sim/base/text.hpp"

namespace warpchalk::ptx {

bool is_debug_build(std::string_view ptx) {
    while (!ptx.empty()) {
        const std::string_view line = without_outer_blanks(take_line(ptx));
        if (line.starts_with(".target")) return line.find("debug") != std::string_view::npos;
    }
    return false;
}

}  // namespace warpchalk::ptx
