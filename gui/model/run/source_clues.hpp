// What only the text of the host's code tells: the names and types of its arrays, and where it prints.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "sim/base/source.hpp"
#include "sim/source/element_type.hpp"

namespace warpchalk::gui {

// "h_x" for `cudaMemcpy(d_x, h_x.data(), ...)`; within a helper, the name that its caller passed. Empty where the text
// does not tell. Several calls on one line take turns: `turn` counts the copies made from there before.
std::string copied_host_name(const Sources& sources, std::span<const SourceLine> callers, std::string_view call,
                             bool to_device, std::size_t turn);
// The built-in type in the first declaration of that name.
std::optional<inspect::ElementType> declared_element(const Sources& sources, std::string_view name);

// The lines of one file that lie between two calls. With no `before`, they go on to its end.
struct LinesBetween {
    SourceLine after;
    SourceLine before;
};

// The first that subscripts the array.
SourceLine line_subscripting(const Sources& sources, const LinesBetween& lines, std::string_view name);
// The first with a string that begins as the output does.
SourceLine line_printing(const Sources& sources, const LinesBetween& lines, std::string_view output);

}  // namespace warpchalk::gui
