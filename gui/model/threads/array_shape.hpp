// Which arrays a launch has, and which of them are matrices.
#pragma once

#include <optional>
#include <vector>

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

struct ArrayShape {
    enum class Source : u8 { none, declared, chosen, accesses };

    u64 width = 0;      // Of a row; 0 for an array that is a plain line.
    u64 slab_rows = 0;  // Of each slice, where there are three dimensions.
    Source source = Source::none;
};

bool is_flat(const Launch& launch);
// Those that the arguments of the moment's launch point to, and the variables that its code names.
const std::vector<inspect::Array>& named_arrays(const Session& session);

// The user's width; or else the declaration's or the scenario's; or else, in a 2D launch, the distance between the
// elements that neighbouring threads use. It may move the replay.
ArrayShape shape_of(const Session& session, const inspect::Array& array);
std::optional<u64> matrix_width(const Session& session, const inspect::Array& array);
// Widths worth offering for so many elements: the launch's numbers that divide them, and then powers of two.
std::vector<u64> likely_widths(const Launch& launch, u64 count);

}  // namespace warpchalk::gui
