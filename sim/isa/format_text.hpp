// Formats text as device printf does: on the host, by C's rules, in the C locale. A GPU prints garbage after `%hhd`,
// `%zu` or `%.*f`; here they work.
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

// A conversion that C does not have is copied as it stands. Widths and precisions stop at 65,535.
std::string format_text(std::string_view format, FormatArguments& arguments);

}  // namespace warpchalk
