// `check --beside`: a second run, with another file or other knobs.
#pragma once

#include <array>
#include <string>

#include "cli/target.hpp"

namespace warpchalk::cli {

struct Rival {
    Request request;
    std::array<std::string, 2> titles;  // Of the first run, and of this one.
};

// Throws InputError for knobs that the target lacks.
Rival rival_of(const Request& request, const Target& target);

// Each of two programs must read all of standard input. Made before the first runs.
class SharedInput {
public:
    SharedInput();
    // False if the first run may have taken what the second needs.
    bool rewind() const;

private:
    s64 start_;
};

}  // namespace warpchalk::cli
