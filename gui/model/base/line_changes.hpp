// Which lines differ between two versions of a text: for keeping marks beside their lines, and for merging.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk::gui {

class LineChanges {
public:
    // The old lines from `old_begin` up to `old_end` became the new ones. Counted from 0.
    struct Hunk {
        u32 old_begin = 0;
        u32 old_end = 0;
        u32 new_begin = 0;
        u32 new_end = 0;
    };

    LineChanges() = default;
    LineChanges(std::string_view before, std::string_view after);

    const std::vector<Hunk>& hunks() const { return hunks_; }
    // Lines are counted from 1. A line that has no counterpart gives 0.
    u32 forwards(u32 old_line) const;
    u32 backwards(u32 new_line) const;

private:
    std::vector<Hunk> hunks_;
};

// With the changes of both. Empty if they changed the same lines differently.
std::optional<std::string> merged_text(std::string_view base, std::string_view ours, std::string_view theirs);

}  // namespace warpchalk::gui
