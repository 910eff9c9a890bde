// A page or a note, block beneath block.
#pragma once

#include <span>

#include "gui/draw/line_layout.hpp"

namespace warpchalk::gui {

// Its origin is its top left corner. An empty document has no height.
Typeset set_markdown(const Canvas& canvas, std::span<const markdown::Block> blocks, const PassageStyle& style);

// In the first of these sizes that is no taller than `room`, or else in the last. Pictures give way before the type.
Typeset set_markdown_within(const Canvas& canvas, const markdown::Document& document, PassageStyle style,
                            std::initializer_list<float> sizes, float room);

}  // namespace warpchalk::gui
