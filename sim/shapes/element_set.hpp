// Some of an array's elements, counted from Array::begin.
#pragma once

#include <utility>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk::shapes {

// Rows are counted through all layers.
struct CellBox {
    u64 row = 0;
    u64 column = 0;
    u64 rows = 0;
    u64 columns = 0;
    bool operator==(const CellBox&) const = default;
};

class ElementSet {
public:
    using Run = std::pair<u64, u64>;  // From and up to.

    ElementSet() = default;
    explicit ElementSet(std::vector<Run> runs);

    // In order, and apart.
    const std::vector<Run>& runs() const { return runs_; }
    bool empty() const { return runs_.empty(); }
    u64 size() const;
    bool holds(u64 element) const;
    ElementSet within(const ElementSet& other) const;
    // Rectangles that cover just these, in rows of `width`; in one row if that is 0. A plain tile is one rectangle.
    std::vector<CellBox> boxes(u64 width) const;

private:
    std::vector<Run> runs_;
};

}  // namespace warpchalk::shapes
