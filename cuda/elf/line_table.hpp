// The DWARF line table in which ptxas notes the line of PTX that each machine instruction comes from. Unlike libdw,
// this reads a section of any name, before it is relocated.
#pragma once

#include <string_view>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk {

// The rows for one section of code.
struct LineSequence {
    struct Row {
        u64 address = 0;
        u32 line = 0;
    };

    u64 address_at = 0;  // Where in the table its first address is to be relocated.
    std::vector<Row> rows;

    // 0 before the first row.
    u32 line_at(u64 address) const;
};

// As far as it can be read.
std::vector<LineSequence> read_line_table(std::string_view table);

}  // namespace warpchalk
