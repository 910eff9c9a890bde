// What the user adds to a compiler's command line.
#pragma once

#include <string>
#include <vector>

namespace warpchalk {

struct CompileOptions {
    std::vector<std::string> defines;          // "NAME" or "NAME=VALUE", as after -D.
    std::vector<std::string> include_folders;  // As after -I.
    std::vector<std::string> flags;            // Anything else, one argument each.
    bool operator==(const CompileOptions&) const = default;
};

}  // namespace warpchalk
