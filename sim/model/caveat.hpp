// What is known of a finding that rests on inputs which warpchalk guessed.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "sim/model/report.hpp"

namespace warpchalk {

struct Caveat {
    FindingKind kind{};  // These three say which finding.
    Severity severity{};
    SourceLine where;
    std::string detail;
    bool is_only_note = false;
    std::optional<Unchecked> instead;  // If the guess may well be to blame.
};

void apply_caveats(std::span<const Caveat> caveats, Report& report);

}  // namespace warpchalk
