// The two ways in which work is refused. Each message is complete, and fit to show to a student.
#pragma once

#include <stdexcept>

namespace warpchalk {

// Bad usage, an unreadable file or a compile error: exit status 2.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// A feature that is not modelled, or a stated limit: exit status 3.
class Unsupported : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace warpchalk
