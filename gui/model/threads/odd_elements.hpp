// The elements of a whole array that hold a NaN or an infinity, or nothing, so that no fold or zoom hides one.
#pragma once

#include <memory>

#include "gui/model/threads/array_shape.hpp"
#include "gui/model/threads/cells.hpp"

namespace warpchalk::gui {

Oddity oddity_of(double number);
// "3 NaN", "1 unwritten"
std::string odd_count_text(const OddCount& odd);
// "y[77][131] is NaN"
std::string odd_element_text(const ShownArray& shown, Oddity kind, u64 element);

struct OddSpot {
    Oddity kind = Oddity::none;
    u64 element = 0;
};

class OddElements {
public:
    // Padding is not meant to be written. It moves the replay.
    OddElements(const ThreadsScene& scene, const ShownArray& shown, const ArrayShape& shape, u64 block);

    // Unwritten elements count once the launch has written all that it will.
    std::vector<OddCount> counts() const;
    Oddity at(u64 element) const;
    // The first of each kind in each cell, the least grave first. A folded cell has its unwritten elements at any time.
    std::vector<OddSpot> spots(const CellWindow& window) const;

    struct Numbers {
        ElementBits nan;
        ElementBits infinite;
    };

private:
    const ElementBits& bits_of(Oddity kind) const;

    std::shared_ptr<const Numbers> numbers_;
    ElementBits unwritten_;
    bool settled_ = false;
};

}  // namespace warpchalk::gui
