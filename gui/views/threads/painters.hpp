// The pictures of the Threads view, and what they draw alike.
#pragma once

#include <optional>
#include <span>

#include "gui/draw/diagram.hpp"
#include "gui/model/threads/map_layout.hpp"
#include "gui/model/threads/threads_model.hpp"

namespace warpchalk::gui {

// What every painter is given.
struct PaintContext {
    Canvas& canvas;
    const Theme& theme;
    const ThreadsModel& model;
    float travel;
    float zoom;  // On its way to the model's.
    Commands& commands;
};

// Where an array is on the stage. One that is only a chip has no room.
struct ArrayPlace {
    std::string key;
    Rect rect;
};

// What the reader takes an array by.
struct ArrayHandle {
    std::string id;
    const ShownArray& shown;
    const ArrayMap* map;                 // Null in the row picture.
    std::span<const ArrayPlace> places;  // Of all the arrays, in their order.
};

// An array that has no room on the stage; or, with none, the grid.
struct Chip {
    std::string key;
    const ShownArray* shown = nullptr;
};

inline constexpr float chip_height = 20;

// The name, with its menu and keys, and a badge if any element is odd. It takes its room off the left of `line`.
void draw_array_name(const PaintContext& context, Rect& line, const ArrayHandle& handle);
// Likewise, for the map of the threads.
void draw_grid_name(const PaintContext& context, Rect& line, std::string_view name, std::span<const ArrayPlace> places);
// Likewise. Those that do not fit go into a menu.
void draw_chips(const PaintContext& context, Rect& line, std::span<const Chip> chips);
// Takes its room off the right of `line`, if the options name an array that is not there.
void draw_strangers(const PaintContext& context, Rect& line);

// Takes its room off the top of `area`, unless the strip is empty.
void draw_grid_strip(Canvas& canvas, Rect& area, const GridStrip& strip, float height, Commands& commands);
void draw_threads_controls(const PaintContext& context, Rect bar);
void draw_row_picture(const PaintContext& context, Rect area, const RowPicture& row);
void draw_map_picture(const PaintContext& context, Rect area, const MapPicture& map);
void draw_rounds_picture(const PaintContext& context, Rect area, const RoundsPicture& picture);
void draw_sm_picture(const PaintContext& context, Rect area, const SmPicture& picture);
void draw_launch_tree(const PaintContext& context, Rect area, const LaunchTree& tree);

// The panels of the map. The first gives where the chosen thread is, if that is in sight.
std::optional<Rect> draw_grid_map(const PaintContext& context, Rect panel, const GridMap& map);
// A `bare` array has no indices along its edges.
SizeHint size_hint_of(const PaintContext& context, const ArrayMap& map, bool bare);
// Gives the places of the map's links, in their order.
std::vector<Rect> draw_array_map(const PaintContext& context, const PanelPlace& place, const ArrayHandle& handle,
                                 bool bare);

void draw_cell(const PaintContext& context, const Cell& cell, Rect box);
// The marks that stand out beyond a cell, which are drawn once all its neighbours are.
void draw_cell_marks(const PaintContext& context, const Cell& cell, Rect box);
// The tooltip and the clicks of a cell that the pointer is over.
void use_cell(const PaintContext& context, const ShownArray& shown, const Cell& cell, const Touch& touch);
Colour odd_colour(const Theme& theme, Oddity kind);
Colour tile_colour(const Theme& theme, Cell::Tile part);
Colour thread_face(const Theme& theme, ThreadCard::Look look, Colour colour);
// Its block's, unless cells are coloured by thread.
Colour thread_colour(const PaintContext& context, ThreadId thread, Colour of_block);
void draw_thread_marks(const PaintContext& context, ThreadId thread, Rect box);
void use_thread(const PaintContext& context, ThreadId thread, const Touch& touch);
// Takes its room off the left of `line`, and leaves out what does not fit.
void draw_legend(const PaintContext& context, Rect& line, const Legend& legend);
// The size at which so many letters of the monospaced face fit in a line; 0 if that is too small to read.
float fitting_size(const Theme& theme, Rect line, std::size_t letters, float largest);
// With no way to see its whole, text is better left out.
bool text_if_room(Canvas& canvas, Rect rect, std::string_view words, const TextStyle& style, Align align = Align::left);

}  // namespace warpchalk::gui
