// What several pictures draw alike: rows of lanes, wires, legends and labels.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "gui/draw/widgets.hpp"

namespace warpchalk::gui {

// Where the lanes of a warp lie across a row.
class LaneColumns {
public:
    LaneColumns(Rect row, u32 lanes, float widest_pitch);

    u32 lanes() const { return lanes_; }
    float width() const { return pitch_ * real(lanes_) - gap_; }
    Rect cell(u32 lane, Rect row) const { return {left_ + real(lane) * pitch_, row.y, pitch_ - gap_, row.h}; }
    // Numbers every lane or, where they would touch, every second, fourth or eighth. `noun` goes before each if it
    // fits.
    void number(Canvas& canvas, Rect row, std::string_view noun, const std::function<Colour(u32)>& ink) const;

private:
    float left_;
    u32 lanes_;
    float pitch_;
    float gap_;
};

// Takes room off the left of `row` for a swatch and its meaning, and gives the swatch to paint. Empty if it is full.
std::optional<Rect> legend_entry(Canvas& canvas, Rect& row, std::string_view meaning);

// A line of any length, such as the code of a row: in type of one size, and ending in "…" with a tooltip if it must.
void draw_excerpt(Canvas& canvas, Rect rect, std::string_view code, const TextStyle& style);

// The first of them that fits, centred; the last may be made smaller, or left out.
void draw_fitting_label(Canvas& canvas, Rect rect, std::span<const std::string> labels, const TextStyle& style);

// Why there is no picture, in the middle of where it would be.
void draw_reason(Canvas& canvas, Rect area, std::string_view reason);

// A value's way between a lane and memory.
struct Wire {
    Point from;
    Point to;
    Colour colour;
    bool chosen = false;
    bool faint = false;  // It was an earlier step's.
};

// While `travel` is under 1, the value is on its way. It breaks off where it would cross `text`.
void draw_wire(Canvas& canvas, const Wire& wire, float travel, std::span<const Rect> text = {});
// Likewise, a straight line. `text` is as Canvas::places_of_text gives it.
void draw_line_past_text(Canvas& canvas, Point from, Point to, Colour colour, float pen, std::span<const Rect> text);

// The place of an element that does not exist.
void draw_ghost(Canvas& canvas, Rect rect);

// Bytes that an asynchronous copy has yet to deliver.
void draw_in_flight(Canvas& canvas, Rect rect);

// A heading, and beside it the line of source that the picture is of.
void draw_titled_code(Canvas& canvas, Rect row, std::string_view title, std::string_view code);

// Three dots, upright, for what has been folded away.
void draw_fold(Canvas& canvas, Point centre);

}  // namespace warpchalk::gui
