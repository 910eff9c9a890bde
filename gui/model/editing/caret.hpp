// Between places in the text, and the rows and columns in which they are drawn.
#pragma once

#include <span>

#include "gui/model/base/text_buffer.hpp"
#include "gui/model/editing/source_model.hpp"

namespace warpchalk::gui {

// `rows` are those of a whole file, and not none.
std::size_t row_holding(std::span<const SourceRow> rows, TextPlace place);
// `line` is the row's whole line. A byte before or after the row counts as if the row went on.
u32 column_in_row(const SourceRow& row, std::string_view line, u32 byte);
TextPlace place_in_row(std::span<const SourceRow> rows, std::size_t row, std::string_view line, u32 column);

}  // namespace warpchalk::gui
