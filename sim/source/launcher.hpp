// A launcher, as practice sites hand out: an `extern "C"` function that takes arrays and sizes, in a file with no main.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/source/element_type.hpp"

namespace warpchalk::inspect {

struct LauncherParameter {
    enum class Kind : u8 {
        number,
        device_array,
        host_array,  // The launcher copies it to or from the device itself.
        stream,
    };

    Kind kind = Kind::number;
    std::string name;
    ElementType type;  // Of the number, or of the array's elements.
    bool is_const = false;
};

struct Launcher {
    std::string name;
    u32 line = 0;
    std::vector<LauncherParameter> parameters;
    std::vector<std::string> others;  // That the file has too, and that nothing in it calls.
};

// `solve` or `solution`, or else the last that calls CUDA. Its parameters are numbers, streams, and pointers to types
// that are built in.
std::optional<Launcher> launcher_in(std::string_view text);

}  // namespace warpchalk::inspect
