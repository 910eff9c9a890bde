// The part of TeX's mathematics that a course on CUDA needs. docs/pages.md lists it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk::markdown {

struct Formula {
    enum class Kind : u8 {
        row,
        symbol,
        space,
        fraction,  // Of its first part over its second.
        root,      // Of its first part. The second is its degree.
        scripts,   // Its parts are the base, the subscript and the superscript.
        fenced,    // Its one part, between `text` and `closer` as tall as it is.
        accent,    // Over its one part. `text` is the command: "hat".
        grid,      // Its parts are rows of cells. The letters of `text`, repeated, align the columns.
    };
    // It decides the spaces on each side.
    enum class Role : u8 { ordinary, function, large, binary, relation, opening, closing, punctuation };
    enum class Font : u8 { upright, italic, bold, mono };

    Kind kind = Kind::row;
    Role role = Role::ordinary;
    Font font = Font::upright;
    std::string text;
    std::string closer;
    float ems = 0;        // Of a space.
    bool limits = false;  // In a display, its scripts go above and below.
    std::vector<Formula> parts;

    bool empty() const { return kind == Kind::row && parts.empty(); }
};

// Throws InputError, which names what is wrong or unsupported.
Formula read_formula(std::string_view tex);

// What a command without arguments stands for, such as "alpha", or else a character, such as "+".
std::optional<Formula> named_symbol(std::string_view name);
Formula typed_symbol(std::string_view character);

}  // namespace warpchalk::markdown
