#include "gui/views/host_card.hpp"

#include <cmath>

#include "gui/draw/diagram.hpp"

namespace warpchalk::gui {
namespace {

void draw_card_title(Canvas& canvas, const ArrayCard& card, Rect row) {
    const Theme& theme = canvas.theme;
    const TextStyle name{Face::bold, 14.5F, card.freed ? theme.muted : theme.text};
    const TextStyle note = theme.note().sized(12.5F);
    const Rect place = row.cut_left(std::min(canvas.width(card.name, name) + 1, row.w), 8);
    draw_excerpt(canvas, place, card.name, name);
    if (const float width = canvas.width(card.tag, note) + 1; !card.tag.empty() && width <= row.w)
        canvas.text_in(row.cut_right(width, 8), card.tag,
                       note.in(card.role == ArrayCard::Role::none ? theme.muted : theme.text));
    if (canvas.width(card.extent, note) <= row.w) canvas.text_in(row, card.extent, note);
}

void draw_card_pages(Canvas& canvas, const ArrayCard& card, PageHome side, Rect row, bool arrived) {
    const Theme& theme = canvas.theme;
    const LaneColumns columns(row, static_cast<u32>(card.pages.size()), 72);
    for (u32 index = 0; index < columns.lanes(); ++index) {
        const CardPage& page = card.pages[index];
        const Rect cell = columns.cell(index, row);
        if ((arrived ? page.home : page.before) != side) {
            canvas.outline(cell, theme.rule, 2, 1);
            continue;
        }
        const Colour moved = side == PageHome::device ? theme.write : theme.read;
        canvas.fill(cell, page.home != page.before ? moved : theme.block(side == PageHome::host ? 0 : 2), 2);
        if (cell.w > 56) canvas.text_if_fits(cell, "page " + std::to_string(index), theme.note().in(theme.on_bright));
    }
}

struct CardGrid {
    TextStyle style;
    std::size_t columns = 1;
    std::size_t places = 0;
    Point pitch;
};

CardGrid card_grid(const Canvas& canvas, const ArrayCard& card, Rect area, std::size_t wanted, float size) {
    const TextStyle style = canvas.theme.code().sized(size);
    float widest = canvas.width("00", style);
    for (const CardCell& cell : card.cells)
        widest = std::max({widest, canvas.width(cell.value, style), canvas.width(cell.before, style)});
    const auto most_columns = static_cast<std::size_t>(std::max(2.0F, area.w / (widest + size * 0.6F)));
    const auto most_rows = static_cast<std::size_t>(std::clamp(area.h / std::max(21.0F, size * 1.6F), 1.0F, 4.0F));
    const std::size_t rows = std::min(most_rows, (wanted + most_columns - 1) / most_columns);
    const std::size_t columns = std::min(most_columns, (wanted + rows - 1) / rows);
    return {style,
            columns,
            std::min(wanted, rows * columns),
            {std::min(area.w / real(columns), std::max(widest + 24, size * 3.8F)),
             std::min(area.h / real(rows), size * 2.5F)}};
}

// The largest figures at which every cell is shown, or else as many cells as small ones allow.
CardGrid best_card_grid(const Canvas& canvas, const ArrayCard& card, Rect area, std::size_t wanted) {
    for (const float size : {22.0F, 19.0F, 16.0F}) {
        const CardGrid grid = card_grid(canvas, card, area, wanted, size);
        if (grid.places == wanted && grid.pitch.y >= size * 1.6F) return grid;
    }
    return card_grid(canvas, card, area, wanted, area.h > 50 ? 13.5F : 12);
}

void draw_card_cells(Canvas& canvas, const ArrayCard& card, Rect area, bool arrived) {
    const Theme& theme = canvas.theme;
    // Of many cells the last gives way to the ellipsis, which keeps the rows even.
    const std::size_t wanted = card.cells.size() + (card.has_more && card.cells.size() < 16 ? 1 : 0);
    const auto [style, columns, places, pitch] = best_card_grid(canvas, card, area, wanted);
    const auto [across, down] = pitch;
    for (std::size_t i = 0; i < places; ++i) {
        const Rect box{area.x + real(i % columns) * across, area.y + real(i / columns) * down, across - 2, down - 2};
        if (i + 1 == places && (card.has_more || places < wanted)) {
            canvas.text(box.centre(), "…", style.in(theme.muted), Align::centre);
            break;
        }
        const CardCell& cell = card.cells[i];
        const std::string& value = arrived ? cell.value : cell.before;
        const bool lit = cell.changed && arrived;
        const bool dim = value == "?" || card.foreseen;
        canvas.fill(box, lit ? theme.write : mix(theme.panel, theme.muted, dim ? 0.12F : 0.26F), 3);
        const TextStyle ink = style.in(lit ? theme.on_bright : dim ? theme.muted : theme.text);
        if (canvas.width(value, ink) <= box.w) {
            canvas.text(box.centre(), value, ink, Align::centre);
        } else {
            draw_excerpt(canvas, box.inset(2, 0), value, ink);
        }
    }
}

}  // namespace

void draw_array_card(Canvas& canvas, const ArrayCard& card, PageHome side, Rect box, float travel) {
    const Theme& theme = canvas.theme;
    const bool arrived = travel >= 1;
    if (card.fresh && !arrived)
        return canvas.outline({box.x, box.y, std::max(12.0F, box.w * travel), box.h}, theme.write, 6, 2);
    const bool involved = card.role != ArrayCard::Role::none;
    const Colour edge = !involved ? theme.rule : card.role == ArrayCard::Role::read ? theme.read : theme.write;
    if (card.freed && (arrived || !involved)) {
        canvas.dashed_outline(box, edge);
    } else {
        canvas.fill(box, theme.panel, 6);
        canvas.outline(box, edge, 6, involved ? 2.5F : 1);
    }
    const bool tall = box.h > 70;
    box = box.inset(tall ? 9 : 6, tall ? 6 : 2);
    draw_card_title(canvas, card, box.cut_top(tall ? 20 : 17, tall ? 4 : 1));
    if (card.freed) return;
    if (!card.pages.empty())
        draw_card_pages(canvas, card, side, box.cut_top(std::min(box.h - 2, tall ? 20.0F : 14.0F), 5), arrived);
    if (!card.holds_values || box.h < 16) return;
    if (card.cells.empty()) {
        canvas.fill(box.cut_top(std::min(box.h - 2, 20.0F)), mix(theme.panel, theme.muted, 0.18F), 3);
    } else {
        draw_card_cells(canvas, card, box, arrived);
    }
}

}  // namespace warpchalk::gui
