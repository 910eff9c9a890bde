// Buttons, sliders and text in the window's style.
#pragma once

#include "gui/draw/canvas.hpp"

namespace warpchalk::gui {

inline constexpr float panel_radius = 8;
inline constexpr float panel_padding = 14;
inline constexpr float heading_height = 18;

enum class Emphasis : u8 { plain, primary, disabled };

bool button(Canvas& canvas, Rect rect, std::string_view id, std::string_view label, Emphasis emphasis = Emphasis::plain,
            std::string_view tip = {});
// For a panel's title or foot. It takes its room off the right of `row`. With no label there is no button.
bool small_button(Canvas& canvas, Rect& row, std::string_view id, std::string_view label, std::string_view tip,
                  bool lit = false);
// A button that points left or right.
bool arrow_button(Canvas& canvas, Rect rect, std::string_view id, bool forwards, bool enabled, std::string_view tip);
std::optional<std::size_t> dropdown(Canvas& canvas, Rect rect, std::string_view id, std::string_view label,
                                    const std::vector<MenuItem>& items);
// While it is dragged, returns where to, from 0 to 1. An arrow key moves it by `notch`.
std::optional<float> slider(Canvas& canvas, Rect rect, std::string_view id, float share, float notch = 0.05F);
bool toggle(Canvas& canvas, Rect rect, std::string_view id, bool on);

// Within an overlay: a panel in the middle of the window, no larger than that. Returns the room under its title.
Rect sheet(Canvas& canvas, Point size, std::string_view title);

std::string in_capitals(std::string_view words);
// In capitals. Returns its width.
float heading(Canvas& canvas, Rect rect, std::string_view words, std::optional<Colour> colour = {});
// The user's name for something, as they spell it, and then a heading. It blanks out what lies behind it.
void named_heading(Canvas& canvas, Rect rect, std::string_view name, std::string_view words);

float paragraph_height(const Canvas& canvas, std::string_view words, const TextStyle& style, float width);
// Takes the room that it needs off the top of `area`.
void paragraph(Canvas& canvas, Rect& area, std::string_view words, const TextStyle& style);

}  // namespace warpchalk::gui
