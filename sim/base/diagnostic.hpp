// Mistakes in the user's files, as data: for an editor to show at their lines.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "sim/base/error.hpp"
#include "sim/base/source.hpp"

namespace warpchalk {

struct Diagnostic {
    SourceLine where;  // Unknown if the compiler gave no place.
    bool is_error = true;
    std::string message;
    bool operator==(const Diagnostic&) const = default;
};

// `what()` is the whole text to show: for a compile error, in the compiler's own words.
class SourceError : public InputError {
public:
    SourceError(const std::string& text, std::vector<Diagnostic> diagnostics)
        : InputError(text), diagnostics_(std::move(diagnostics)) {}
    // Reads "file:line: error: message".
    SourceError(const SourceLine& where, const std::string& message);

    const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }

private:
    std::vector<Diagnostic> diagnostics_;
};

}  // namespace warpchalk
