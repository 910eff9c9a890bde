#include <algorithm>

#include "gui/model/session/breakpoints.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/phrases.hpp"
#include "gui/model/threads/threads_commands.hpp"
#include "gui/views/threads/painters.hpp"

namespace warpchalk::gui {
namespace {

constexpr float letter_width = 0.62F;  // In ems of the monospaced face.

std::size_t fitting_letters(const Theme& theme, Rect line) {
    return static_cast<std::size_t>(std::max(0.0F, line.w - 2) / (letter_width * theme.smallest));
}

Colour tint_colour(const Theme& theme, Tint tint) {
    switch (tint.tone) {
        case Tint::Tone::plain:
            return theme.raised;
        case Tint::Tone::read:
            return mix(theme.raised, theme.read, tint.level);
        case Tint::Tone::write:
            return mix(theme.raised, theme.write, tint.level);
        case Tint::Tone::value:
            return mix(theme.raised, theme.good, 0.06F + 0.94F * tint.level);
        case Tint::Tone::block:
            return mix(theme.panel, theme.block(tint.hue), tint.level);
        case Tint::Tone::once:
            return mix(theme.raised, theme.good, 0.3F);
        case Tint::Tone::never:
            return theme.panel;
        case Tint::Tone::twice:
        case Tint::Tone::nan:
            return theme.bad;
        case Tint::Tone::blank:
            return theme.panel;
        case Tint::Tone::infinite:
            return theme.keyword;
        case Tint::Tone::tile:
            return theme.raised;
        case Tint::Tone::halo:
            return mix(theme.raised, tile_colour(theme, Cell::Tile::halo), 0.5F);
        case Tint::Tone::pixel:
            return rgb(tint.hue);
    }
    return theme.raised;
}

float corner_of(Rect box) {
    return std::min(box.w, box.h) >= 16 ? 4 : 0;
}

// Halo cells have a corner of their own, whatever their colour.
void draw_halo_corner(Canvas& canvas, Rect box) {
    const float cut = std::min(10.0F, std::min(box.w, box.h) * 0.36F);
    if (cut >= 2.5F)
        canvas.triangle({box.x, box.y}, {box.x + cut, box.y}, {box.x, box.y + cut},
                        tile_colour(canvas.theme, Cell::Tile::halo));
}

// Never written is a hole with a rim, and written twice has its corner cut, so neither needs its colour.
void draw_tint(Canvas& canvas, Rect box, Tint tint) {
    const Theme& theme = canvas.theme;
    const float side = std::min(box.w, box.h);
    if (tint.tone == Tint::Tone::never && side < 24) {
        canvas.fill(box, mix(theme.panel, theme.text, 0.6F));
        canvas.fill(box.inset(std::max(1.0F, 1.05F / canvas.scale())), theme.panel);
    } else if (tint.tone == Tint::Tone::never) {
        canvas.outline(box.inset(0.75F), mix(theme.panel, theme.text, 0.7F), corner_of(box));
    } else if (tint.tone == Tint::Tone::blank) {
        canvas.fill(box, mix(theme.panel, theme.text, side < 8 ? 0.14F : 0.24F), corner_of(box));
        canvas.fill(box.inset(std::max(0.8F, 1.05F / canvas.scale())), theme.panel, corner_of(box));
    } else {
        canvas.fill(box, tint_colour(theme, tint), corner_of(box));
    }
    if (tint.tone == Tint::Tone::tile) canvas.outline(box, tile_colour(theme, Cell::Tile::own), 0, 2);
    if (tint.tone != Tint::Tone::twice) return;
    const float cut = std::min(12.0F, side * 0.6F);
    canvas.triangle({box.right() - cut, box.y}, {box.right(), box.y}, {box.right(), box.y + cut}, theme.text);
}

// Where only one of the two fits, the tag wins if it says what the chosen colours do.
void draw_cell_text(const PaintContext& context, const Cell& cell, Rect box, Colour ink) {
    const Theme& theme = context.theme;
    const float largest = std::clamp(std::min(box.w / 2.6F, box.h * 0.8F), 13.0F, 28.0F);
    const auto write = [&](Rect line, std::string_view words, std::size_t letters, float most) {
        const float size = fitting_size(theme, line, letters, most);
        if (size > 0) context.canvas.text(line.centre(), words, {Face::mono, size, ink}, Align::centre);
        return size > 0;
    };
    const bool both = !cell.value.empty() && box.h >= 2.4F * std::max(theme.smallest, 11.0F);
    if (!cell.tag.empty() && (both || context.model.options.colouring != Colouring::step)) {
        const Rect line = both ? box.inset(0, box.h / 12).cut_bottom(box.h * 0.38F) : box;
        const std::string_view tag = cell.tag;
        const std::size_t letters = tag.starts_with("×") ? tag.size() - 1 : tag.size();
        const std::size_t space = tag.find(' ');
        const bool tagged = write(line, tag, letters, both ? 12.5F : 15) ||
                            (space != std::string_view::npos && write(line, tag.substr(0, space), space, 12.5F));
        if (tagged && !both) return;
        if (tagged) box.h = line.y - box.y + 2;
    }
    // An empty cell means an unwritten one, so where there is no room even for "…", none of the array has its value.
    const bool cramped = fitting_size(theme, box, 2, largest) == 0;
    if (cell.value.empty() || (cramped && cell.longest_value > 1)) return;
    const std::string brief = brief_number(cell.value, fitting_letters(theme, box));
    if (brief.empty() || !write(box, brief, brief.size(), largest)) write(box, "…", 1, 13);
}

Tint tint_of(const PaintContext& context, const Cell& cell) {
    using Tone = Tint::Tone;
    if (cell.odd > Oddity::unwritten) return {cell.odd == Oddity::nan ? Tone::nan : Tone::infinite, 1};
    if (cell.tint.tone == Tone::pixel) return cell.tint;
    if (context.model.options.colouring == Colouring::step) {
        if (cell.flow != Light::none) return flow_tint(cell.flow);
        if (cell.look == Cell::Look::current)
            return {cell.writing ? Tone::write : Tone::read, 0.6F + 0.4F * context.travel};
        // What the chosen thread has read of the halo stays in sight.
        const bool own_read = cell.tint.tone == Tone::read && (cell.tally.trail & CellTally::thread_read) != 0;
        if (cell.tile == Cell::Tile::halo && !cell.blank && !own_read) return {Tone::halo};
    }
    if (cell.odd == Oddity::unwritten && cell.blank && cell.tally.elements == 1) return {Tone::never};
    return cell.blank && cell.tint.tone == Tone::plain ? Tint{Tone::blank} : cell.tint;
}

void draw_breakpoint_dot(const PaintContext& context, Rect box) {
    const float inside = std::min(5.0F, box.w / 2);
    context.canvas.disc({box.x + inside, box.y + inside}, 5.5F, context.theme.panel);
    context.canvas.disc({box.x + inside, box.y + inside}, 4, context.theme.bad);
}

}  // namespace

float fitting_size(const Theme& theme, Rect line, std::size_t letters, float largest) {
    const float size =
        std::min({std::max(largest, theme.smallest), line.h * 0.95F, (line.w - 2) / (letter_width * real(letters))});
    return size >= theme.smallest ? std::floor(size * 2) / 2 : 0;
}

bool text_if_room(Canvas& canvas, Rect rect, std::string_view words, const TextStyle& style, Align align) {
    if (canvas.width(words, style) > rect.w) return false;
    canvas.text_in(rect, words, style, align);
    return true;
}

void draw_cell(const PaintContext& context, const Cell& cell, Rect box) {
    const Theme& theme = context.theme;
    if (cell.in_flight && cell.look != Cell::Look::current) return draw_in_flight(context.canvas, box);
    if (cell.look == Cell::Look::outside) return draw_ghost(context.canvas, box);
    const Tint tint = tint_of(context, cell);
    if (cell.padding && tint.tone == Tint::Tone::blank) return context.canvas.fill(box, theme.raised.faded(0.35F));
    draw_tint(context.canvas, box, tint);
    if (cell.tile == Cell::Tile::halo) draw_halo_corner(context.canvas, box);
    // Some of a folded cell's elements are missing.
    if (cell.odd == Oddity::unwritten && !cell.blank && tint.tone != Tint::Tone::never)
        draw_tint(context.canvas, box.inset(box.w / 5, box.h / 5), {Tint::Tone::never});
    if (box.h < theme.smallest || box.w < theme.smallest) return;
    const bool bright = tint.level >= 0.6F && tint.tone != Tint::Tone::once;
    const bool written = cell.look == Cell::Look::written && tint.tone == Tint::Tone::plain;
    draw_cell_text(context, cell, box,
                   tint.tone == Tint::Tone::pixel ? rgb(tint.level > 0.5F ? 0 : 0xffffff)
                   : bright                       ? theme.on_bright
                   : written                      ? mix(theme.text, theme.write, 0.7F)
                                                  : theme.text);
}

void draw_cell_marks(const PaintContext& context, const Cell& cell, Rect box) {
    const Theme& theme = context.theme;
    const float pen = box.w >= 16 ? 2.5F : 1.5F;
    const bool own_colour = context.model.options.colouring != Colouring::step || cell.odd > Oddity::unwritten ||
                            cell.tint.tone == Tint::Tone::pixel;
    if (cell.look == Cell::Look::current && own_colour)
        context.canvas.outline(box, cell.writing ? theme.write : theme.read, corner_of(box), pen);
    if (cell.flow == Light::source && box.w >= 8) context.canvas.outline(box, theme.good, corner_of(box), 1.5F);
    if (cell.flow == Light::followed) context.canvas.outline(box.inset(-2), theme.text, corner_of(box), 3);
    if (cell.chosen) context.canvas.outline(box, theme.chosen, corner_of(box), pen);
    if (cell.breakpoint) draw_breakpoint_dot(context, box);
}

void use_cell(const PaintContext& context, const ShownArray& shown, const Cell& cell, const Touch& touch) {
    context.canvas.tooltip(cell_tip(shown, cell));
    const CellTally& tally = cell.tally;
    if (touch.clicked && tally.elements > 1) {
        const bool odd = shown.counted && shown.written && tally.unwritten + tally.rewritten > 0;
        const u64 element = cell.odd > Oddity::unwritten ? cell.odd_element
                            : odd                        ? tally.odd
                                                         : static_cast<u64>(cell.index - shown.first);
        context.commands.emplace_back(LookAt{shown.key(), element});
    } else if (touch.clicked && shown.holds(cell.index) && shown.array.space != Space::local) {
        context.commands.emplace_back(FollowCell{shown.address(cell.index), shown.width, cell.block});
    } else if (touch.right_clicked && tally.elements == 1) {
        context.commands.emplace_back(
            ToggleBreakpoint{cell_of(shown.array, shown.address(cell.index), shown.width, cell.block)});
    }
}

Colour odd_colour(const Theme& theme, Oddity kind) {
    return kind == Oddity::nan ? theme.bad : kind == Oddity::infinite ? theme.keyword : theme.text;
}

Colour tile_colour(const Theme& theme, Cell::Tile part) {
    return part == Cell::Tile::halo ? theme.block(1) : theme.text;
}

Colour thread_face(const Theme& theme, ThreadCard::Look look, Colour colour) {
    constexpr std::array strength{0.18F, 0.36F, 0.62F};
    return look == ThreadCard::Look::idle ? theme.raised
                                          : mix(theme.panel, colour, strength[static_cast<std::size_t>(look)]);
}

Colour thread_colour(const PaintContext& context, ThreadId thread, Colour of_block) {
    return context.model.options.colouring == Colouring::thread ? context.theme.block(thread.thread) : of_block;
}

void draw_thread_marks(const PaintContext& context, ThreadId thread, Rect box) {
    const ThreadsModel& model = context.model;
    const float pen = box.w >= 16 ? 2.5F : 1.5F;
    if (model.marks.flowing.contains(thread)) context.canvas.outline(box, context.theme.good, corner_of(box), pen);
    if (thread == model.chosen) context.canvas.outline(box, context.theme.chosen, corner_of(box) * 1.25F, pen);
    if (model.marks.breakpoints.contains(thread)) draw_breakpoint_dot(context, box);
}

void use_thread(const PaintContext& context, ThreadId thread, const Touch& touch) {
    if (touch.clicked) context.commands.emplace_back(Follow{thread});
    if (touch.right_clicked) context.commands.emplace_back(ToggleBreakpoint{thread});
}

void draw_legend(const PaintContext& context, Rect& line, const Legend& legend) {
    constexpr float swatch = 13;
    const TextStyle style = context.theme.note().sized(13);
    for (const LegendItem& item : legend.items) {
        const float width = context.canvas.width(item.words, style);
        if (swatch + 5 + width > line.w) return;
        const Rect box = line.cut_left(swatch, 5).with_height(swatch);
        draw_tint(context.canvas, box, item.tint);
        if (item.tint.tone == Tint::Tone::halo) draw_halo_corner(context.canvas, box);
        context.canvas.text({line.cut_left(width, 14).x, line.centre().y}, item.words, style);
    }
    const std::string& caveat = legend.caveat;
    if (text_if_room(context.canvas, line, caveat, style)) line.cut_left(context.canvas.width(caveat, style));
}

}  // namespace warpchalk::gui
