// "Why is my answer wrong?", for `check`: each comparison, and where its first difference came from.
#pragma once

#include "sim/base/terminal_text.hpp"
#include "sim/reference/comparison.hpp"

namespace warpchalk::reference {

struct Explanation {
    std::string text;
    std::string json;  // A list (docs/report.md).
};

// It moves the replay.
Explanation explain_comparisons(Replay& replay, std::span<const Comparison> comparisons, const Palette& palette,
                                const OriginLimits& limits);

}  // namespace warpchalk::reference
