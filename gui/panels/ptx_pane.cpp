#include "gui/panels/panels.hpp"

#include <algorithm>
#include <cmath>

namespace warpchalk::gui {
namespace {

constexpr float ptx_row_height = 18;

void draw_ptx_row(Canvas& canvas, Rect band, const PtxRow& row, bool starts_line, bool on_line, bool current) {
    const Theme& theme = canvas.theme;
    const TextStyle style = theme.code().sized(12);
    if (on_line || current) canvas.fill(band, mix(theme.window, theme.accent, current ? 0.3F : 0.11F));
    const Rect number = band.cut_left(28, 4);
    const Point marker = band.cut_left(9).centre();
    if (starts_line)
        canvas.text({number.right(), marker.y}, std::to_string(row.where.line), theme.index(), Align::right);
    if (current)
        canvas.triangle({marker.x - 3, marker.y - 4}, {marker.x - 3, marker.y + 4}, {marker.x + 3, marker.y},
                        theme.text);
    const std::string_view text = row.text;
    if (row.pc == no_pc) {
        canvas.text_in(band, text, style.in(theme.muted));
        return;
    }
    const std::size_t opcode_end =
        std::min(text.find(' ', text.starts_with('@') ? text.find(' ') + 1 : 0), text.size());
    band.cut_left(canvas.text_in(band, text.substr(0, opcode_end), style.in(theme.keyword)));
    if (band.w > 20) canvas.text_in(band, text.substr(opcode_end), style);
}

}  // namespace

void draw_ptx(Canvas& canvas, Rect rect, const PtxListing& listing, const SourceModel& source, bool moved) {
    canvas.fill(rect, canvas.theme.window, 6);
    if (!listing.rows || listing.rows->empty()) {
        canvas.text_in(rect, "No kernel has run.", canvas.theme.note(), Align::centre);
        return;
    }
    canvas.text_in(rect.cut_top(24).inset(8, 0), "PTX of " + listing.function, canvas.theme.heading());
    rect.h = std::floor(rect.h / ptx_row_height) * ptx_row_height;
    const std::vector<PtxRow>& rows = *listing.rows;
    const auto is_current = [&](const PtxRow& row) { return row.pc != no_pc && row.pc == listing.current; };
    const auto current = std::ranges::find_if(rows, is_current);
    const float margin = std::floor(rect.h / ptx_row_height / 3) * ptx_row_height;
    const float top = current == rows.end() ? 0 : real(current - rows.begin()) * ptx_row_height;
    const auto reveal = moved ? std::optional(Rect{0, top - margin, 0, 2 * margin + ptx_row_height}) : std::nullopt;
    canvas.scrolling(rect, "ptx-rows", {0, ptx_row_height * real(rows.size())}, reveal, [&](Rect content) {
        for (auto i = static_cast<std::size_t>((rect.y - content.y + 1) / ptx_row_height); i < rows.size(); ++i) {
            const Rect band{content.x, content.y + real(i) * ptx_row_height, content.w, ptx_row_height};
            if (band.y > rect.bottom() - 1) break;
            const SourceLine& where = rows[i].where;
            const bool in_file = where.known() && where.file == source.file_name;
            draw_ptx_row(canvas, band, rows[i], in_file && (i == 0 || rows[i - 1].where.line != where.line),
                         in_file && where.line == source.line, is_current(rows[i]));
        }
    });
}

}  // namespace warpchalk::gui
