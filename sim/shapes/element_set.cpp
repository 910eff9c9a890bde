#include "sim/shapes/element_set.hpp"

#include <algorithm>
#include <map>

namespace warpchalk::shapes {

ElementSet::ElementSet(std::vector<Run> runs) {
    std::ranges::sort(runs);
    for (const Run& run : runs) {
        if (runs_.empty() || run.first > runs_.back().second) runs_.push_back(run);
        runs_.back().second = std::max(runs_.back().second, run.second);
    }
}

u64 ElementSet::size() const {
    u64 count = 0;
    for (const auto& [from, to] : runs_) count += to - from;
    return count;
}

bool ElementSet::holds(u64 element) const {
    const auto run = std::ranges::upper_bound(runs_, element, {}, &Run::second);
    return run != runs_.end() && run->first <= element;
}

ElementSet ElementSet::within(const ElementSet& other) const {
    ElementSet both;
    for (const auto& [from, to] : runs_) {
        for (auto run = std::ranges::upper_bound(other.runs_, from, {}, &Run::second);
             run != other.runs_.end() && run->first < to; ++run)
            both.runs_.emplace_back(std::max(from, run->first), std::min(to, run->second));
    }
    return both;
}

std::vector<CellBox> ElementSet::boxes(u64 width) const {
    if (width == 0) width = ~u64{0};
    std::vector<CellBox> found;
    std::map<Run, std::size_t> latest;  // By first column and number of columns.
    for (auto [from, to] : runs_) {
        while (from < to) {
            CellBox box{from / width, from % width, 1, std::min(to - from, width - from % width)};
            if (box.columns == width) box.rows = (to - from) / width;
            from += box.rows * box.columns;
            const auto [above, added] = latest.try_emplace({box.column, box.columns}, found.size());
            if (!added && found[above->second].row + found[above->second].rows == box.row) {
                found[above->second].rows += box.rows;
            } else {
                above->second = found.size();
                found.push_back(box);
            }
        }
    }
    return found;
}

}  // namespace warpchalk::shapes
