// The form of MachineCode::listing: the machine code's own bits, as text, so that a later release can read more of
// them. Each section is a line of four fields between tabs: its name, where its functions begin, each instruction's
// step in PTX line, and each instruction as two words of 16 hexadecimal digits.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk {

using Encoding = std::array<u64, 2>;

struct ListedInstruction {
    Encoding bits{};
    u32 ptx_line = 0;  // 0 if it has none.
    bool operator==(const ListedInstruction&) const = default;
};

// A kernel or a function, followed by the copies of functions that only it calls.
struct ListedSection {
    std::string name;            // In PTX.
    std::vector<u32> functions;  // Into `instructions`, rising from 0.
    std::vector<ListedInstruction> instructions;
    bool operator==(const ListedSection&) const = default;
};

void add_to_listing(std::string& listing, const ListedSection& section);
// Empty if there is none such, or it is damaged.
std::optional<ListedSection> find_in_listing(std::string_view listing, std::string_view name);

}  // namespace warpchalk
