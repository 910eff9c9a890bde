#include "gui/model/base/line_changes.hpp"

#include <algorithm>
#include <span>

#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

using LineList = std::vector<std::string_view>;
using LineHunk = LineChanges::Hunk;

// Texts that differ in more lines than this count as replaced whole.
constexpr int most_changed_lines = 1000;

// Myers, "An O(ND) Difference Algorithm". Round d holds how far along `before` each diagonal from -d to d has got.
class EditGraph {
public:
    EditGraph(const LineList& before, const LineList& after)
        : width_(static_cast<int>(before.size())), height_(static_cast<int>(after.size())) {
        for (int d = 0; d <= most_changed_lines && !crossed_; ++d) {
            rounds_.emplace_back();
            for (int k = -d; k <= d && !crossed_; k += 2) {
                int x = d == 0 ? 0 : inserts(d, k) ? reach(d - 1, k + 1) : reach(d - 1, k - 1) + 1;
                while (x < width_ && x - k < height_ && before[x] == after[x - k]) ++x;
                rounds_.back().push_back(x);
                crossed_ = x >= width_ && x - k >= height_;
            }
        }
    }

    std::vector<LineHunk> hunks() const {
        if (!crossed_) return {{0, static_cast<u32>(width_), 0, static_cast<u32>(height_)}};
        std::vector<LineHunk> found;
        int k = width_ - height_;
        for (int d = static_cast<int>(rounds_.size()) - 1; d > 0; --d) {
            const bool inserted = inserts(d, k);
            k += inserted ? 1 : -1;
            const auto x = static_cast<u32>(reach(d - 1, k));
            const auto y = static_cast<u32>(reach(d - 1, k) - k);
            const LineHunk one{x, x + (inserted ? 0 : 1), y, y + (inserted ? 1 : 0)};
            if (found.empty() || found.back().old_begin != one.old_end) found.push_back(one);
            found.back().old_begin = x;
            found.back().new_begin = y;
        }
        std::ranges::reverse(found);
        return found;
    }

private:
    int reach(int d, int k) const { return rounds_[d][(k + d) / 2]; }
    bool inserts(int d, int k) const { return k == -d || (k != d && reach(d - 1, k - 1) < reach(d - 1, k + 1)); }

    int width_;
    int height_;
    bool crossed_ = false;
    std::vector<std::vector<int>> rounds_;
};

u32 line_through(const std::vector<LineHunk>& hunks, u32 line, bool backwards) {
    if (line == 0) return 0;
    u32 moved = line;
    for (LineHunk hunk : hunks) {
        if (backwards) hunk = {hunk.new_begin, hunk.new_end, hunk.old_begin, hunk.old_end};
        if (line <= hunk.old_begin) break;
        if (line <= hunk.old_end) {
            moved = line - hunk.old_begin + hunk.new_begin;
            return moved <= hunk.new_end ? moved : 0;
        }
        moved = line - hunk.old_end + hunk.new_end;
    }
    return moved;
}

struct LineReplacement {
    u32 begin = 0;
    u32 end = 0;
    LineList lines;
    auto operator<=>(const LineReplacement&) const = default;
};

void add_replacements(std::vector<LineReplacement>& all, std::string_view base, std::string_view changed) {
    const LineList lines = split_lines(changed);
    const LineChanges changes(base, changed);
    for (const LineHunk& hunk : changes.hunks())
        all.push_back({hunk.old_begin, hunk.old_end, {lines.begin() + hunk.new_begin, lines.begin() + hunk.new_end}});
}

}  // namespace

LineChanges::LineChanges(std::string_view before, std::string_view after) {
    if (before != after) hunks_ = EditGraph(split_lines(before), split_lines(after)).hunks();
}

u32 LineChanges::forwards(u32 old_line) const {
    return line_through(hunks_, old_line, false);
}

u32 LineChanges::backwards(u32 new_line) const {
    return line_through(hunks_, new_line, true);
}

std::optional<std::string> merged_text(std::string_view base, std::string_view ours, std::string_view theirs) {
    std::vector<LineReplacement> all;
    add_replacements(all, base, ours);
    add_replacements(all, base, theirs);
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());

    const LineList lines = split_lines(base);
    std::string text;
    const auto append = [&text](std::span<const std::string_view> some) {
        for (const std::string_view line : some) text.append(line).push_back('\n');
    };
    u32 done = 0;
    for (std::size_t i = 0; i < all.size(); ++i) {
        const LineReplacement& one = all[i];
        if (one.begin < done || (i > 0 && all[i - 1].begin == one.begin && one.end == one.begin)) return std::nullopt;
        append(std::span(lines).subspan(done, one.begin - done));
        append(one.lines);
        done = one.end;
    }
    append(std::span(lines).subspan(done));
    if (!text.empty()) text.pop_back();
    return text;
}

}  // namespace warpchalk::gui
