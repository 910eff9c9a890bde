// Reads one `.entry` or `.func`, resolving the names of its registers, variables and labels through their scopes.
#pragma once

#include <array>
#include <map>
#include <unordered_map>

#include "sim/ptx/declaration.hpp"

namespace warpchalk::ptx {

// Builds Module::locations from `.loc` directives.
class LocationTable {
public:
    explicit LocationTable(std::vector<Location>& locations) : locations_(locations) {}

    // From just after `.loc`. Returns the new location's index.
    u32 parse(Lexer& lexer);

private:
    std::vector<Location>& locations_;
    std::map<std::array<u32, 3>, u32> latest_;  // `inlined_at` names the latest `.loc` of that place.
};

struct ParsedFunction {
    Function function;
    // The labels of its outermost scope, by instruction, for the debug information.
    std::unordered_map<std::string_view, u32> labels;
};

// From `.entry` or `.func`.
ParsedFunction parse_function(Lexer& lexer, LocationTable& locations, Allowance& allowance);
// From just after `.pragma`. No pragma changes what the code means.
void skip_pragma(Lexer& lexer);

}  // namespace warpchalk::ptx
