// Which arrays a launch has, and which of them are matrices.
#pragma once

#include <optional>
#include <vector>

#include "gui/model/session/session.hpp"
#include "scenarios/scenario/show_options.hpp"
#include "sim/shapes/launch_shapes.hpp"

namespace warpchalk::gui {

struct ArrayShape {
    enum class Source : u8 { none, declared, chosen, accesses };

    u64 width = 0;      // Of a row; 0 for an array that is a plain line.
    u64 slab_rows = 0;  // Of each slice, where there are three dimensions.
    Source source = Source::none;
    u64 padding = 0;  // The last so many of each row's `width` hold no data.
};

using shapes::is_flat;

// Those that the arguments of the moment's launch point to, and the variables that its code names.
const std::vector<inspect::Array>& named_arrays(const Session& session);
// "d_in", where the kernel says `in`. Empty if the host has no other name for it.
std::string host_name(const Session& session, const inspect::Array& array);
// An option may give an array by either name.
std::optional<u64> chosen_for(const Session& session, const ByArray& choices, const inspect::Array& array);

// The declaration's or the scenario's, or else what the moment's launch shows. It may move the replay.
shapes::Shape own_shape(const Session& session, const inspect::Array& array);
// The same, unless the user has chosen a width.
ArrayShape shape_of(const Session& session, const inspect::Array& array);
std::optional<u64> matrix_width(const Session& session, const inspect::Array& array);
// Widths worth offering for so many elements: the launch's numbers that divide them, and then powers of two.
std::vector<u64> likely_widths(const Launch& launch, u64 count);

}  // namespace warpchalk::gui
