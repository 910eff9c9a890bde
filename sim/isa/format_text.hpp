// Formats text as device printf does. The driver knows fewer conversions than C: it cuts the format after each one that
// it knows, and has the host's printf print each piece with that one's argument. So `%zu` or `%.*f` comes out as it
// stands at the end of a format, and elsewhere takes the argument of the next conversion that the driver knows.
#pragma once

#include <string>
#include <string_view>

#include "sim/base/types.hpp"

namespace warpchalk {

class FormatArguments {
public:
    virtual ~FormatArguments() = default;
    // The next argument, of 4 or 8 bytes.
    virtual u64 next(u32 bytes) = 0;
    virtual std::string string_at(Address address, std::size_t most) = 0;
};

// A conversion that is left with no argument, for which a GPU prints garbage, is copied as it stands.
// Widths and precisions stop at 65,535.
std::string format_text(std::string_view format, FormatArguments& arguments);

}  // namespace warpchalk
