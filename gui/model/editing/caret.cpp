#include "gui/model/editing/editor.hpp"

#include <algorithm>

#include "sim/base/text.hpp"

namespace warpchalk::gui {

std::size_t row_holding(std::span<const SourceRow> rows, TextPlace place) {
    const auto after = std::ranges::partition_point(rows, [place](const SourceRow& row) {
        // A row that holds only the line's mark has no place for the caret.
        const bool reached = row.first || (row.begin <= place.byte && row.begin < row.end);
        return row.line < place.line || (row.line == place.line && reached);
    });
    return static_cast<std::size_t>(std::max<std::ptrdiff_t>(after - rows.begin(), 1) - 1);
}

u32 column_in_row(const SourceRow& row, std::string_view line, u32 byte) {
    if (byte < row.begin) return row.first ? row.indent * byte / row.begin : row.indent;
    u32 column = row.indent;
    const bool blank = row.first && row.begin == row.end;
    for (const char letter : line.substr(row.begin, byte - row.begin))
        column += is_continuation(letter) ? 0 : blank && letter == '\t' ? tab_columns : 1;
    return column;
}

TextPlace place_in_row(std::span<const SourceRow> rows, std::size_t row, std::string_view line, u32 column) {
    const SourceRow& own = rows[row];
    const bool goes_on = row + 1 < rows.size() && !rows[row + 1].first && rows[row + 1].begin < rows[row + 1].end;
    const u32 last = goes_on ? rows[row + 1].begin - 1 : static_cast<u32>(line.size());
    u32 byte = own.first ? 0 : own.begin;
    while (byte < last && column_in_row(own, line, byte) < column) {
        ++byte;
        while (byte < last && is_continuation(line[byte])) ++byte;
    }
    return {own.line, byte};
}

}  // namespace warpchalk::gui
