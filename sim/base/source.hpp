// The user's own source files, and places in them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk {

struct SourceLine {
    std::string file;  // A SourceFile's `name`.
    u32 line = 0;      // From 1; 0 where there is none.
    u32 column = 0;

    bool known() const { return line != 0; }
    auto operator<=>(const SourceLine&) const = default;
};

struct SourceFile {
    std::string name;  // As shown to the user.
    std::string path;  // As the compiler wrote it in `.file` directives.
    std::string text;
    std::vector<std::string> defines;  // The -D options that it was compiled with: "NAME" or "NAME=VALUE".

    // Line `number`, counted from 1, without its ending. Empty when there is no such line.
    std::string_view line(u32 number) const;
    bool operator==(const SourceFile&) const = default;
};

// Code from any file that is not in this list is library code, and is charged to its caller.
using Sources = std::vector<SourceFile>;

const SourceFile* find_source(const Sources& sources, std::string_view name);

// Empty when the file or the line is not among the sources.
std::string_view source_line_text(const Sources& sources, const SourceLine& where);

}  // namespace warpchalk
