// An array's cells, in a row or in a matrix: their values, their colours, and what is said of them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gui/model/debugging/value_highlights.hpp"
#include "gui/model/run/block_hue.hpp"
#include "gui/model/threads/cell_tally.hpp"
#include "gui/model/threads/threads_scene.hpp"

namespace warpchalk::gui {

// A colour by its meaning; the theme has the hues.
struct Tint {
    enum class Tone : u8 {
        plain,
        read,
        write,
        value,
        block,
        once,
        never,
        twice,
        blank,
        nan,
        infinite,
        tile,
        halo,
        pixel
    };

    Tone tone = Tone::plain;
    float level = 0;  // How strong, from 0 to 1.
    u32 hue = 0;      // Of a block's tone; or a pixel's colour, as 0xRRGGBB.
};

// What must not be overlooked, from the least grave to the gravest.
enum class Oddity : u8 { none, unwritten, infinite, nan };

struct OddCount {
    Oddity kind = Oddity::none;
    u64 count = 0;
    u64 first = 0;  // Counted from Array::begin.
};

// An array's claim to room on the stage, from the best. One that is pinned has the line's.
enum class Need : u8 { line, loop, idle, hidden };

struct Cell {
    enum class Look : u8 { plain, written, current, outside };
    enum class Tile : u8 { none, own, halo };

    s64 index = 0;      // As the kernel would subscript it; of a folded cell, its first element's.
    u64 block = 0;      // Whose it is, in shared memory.
    std::string label;  // "17", or "3,1" in an array of arrays.
    std::string value;  // Rounded if long. Empty where nothing has written it, or it is outside the array.
    std::string exact;
    std::string tag;                // What its colour says, in words: "b2 t5", "×2".
    std::size_t longest_value = 0;  // Among its array's cells.
    std::optional<double> number;
    CellTally tally;
    Tint tint;
    Look look = Look::plain;
    Light flow = Light::none;   // Its part in the value that is being followed.
    Tile tile = Tile::none;     // Its part in the block's tile.
    Oddity odd = Oddity::none;  // The gravest among its elements, and the first that has it.
    u64 odd_element = 0;
    bool padding = false;    // It lies past the data of its row.
    bool writing = false;    // The step's access to it is no load.
    bool blank = false;      // Nothing has ever written it.
    bool inherited = false;  // An earlier launch wrote it.
    bool chosen = false;     // The chosen thread uses it on this line.
    bool breakpoint = false;
    bool after_gap = false;  // Cells before it are folded away.
    bool in_flight = false;  // An asynchronous copy to it has not been waited for.
};

struct ShownArray {
    inspect::Array array;
    std::string name;  // "p[ ].vx": of a struct, a cell shows the field that is in use.
    u32 size = 1;      // Of an element.
    u32 field = 0;     // Where in it the cell's `width` bytes lie.
    u32 width = 1;
    s64 first = 0;  // The index of the element at Array::begin.
    u64 count = 0;
    Dim3 grid;
    Dim3 block;
    bool written = false;  // At some time in the launch.
    bool counted = false;  // The tallies hold every access so far.
    std::string range;     // "0 to 18", while the colours are a scale.
    Need need = Need::line;
    std::vector<OddCount> odd;  // In the whole array, the gravest first.
    std::vector<u64> likely_widths;

    // As options name it.
    std::string key() const { return inspect::array_title(array); }
    Address address(s64 index) const { return array.origin + static_cast<u64>(index) * size + field; }
    s64 index_of(Address address) const { return inspect::element_index(array, address, size); }
    bool holds(s64 index) const { return index >= first && static_cast<u64>(index - first) < count; }
};

// `sample` is the access that tells the field and, if the type is unknown, the size. It may be null.
ShownArray shown_array(const ThreadsScene& scene, const inspect::Array& declared, const TracedAccess* sample,
                       u64 block);
TallyQuery tally_query(const ThreadsScene& scene, const ShownArray& shown, u64 block);
// Whether it held only what earlier launches wrote when this one began. It may move the replay, which must stand in it.
bool was_empty(const ThreadsScene& scene, const ShownArray& shown);
// Moves the replay to where `read_array` sees the array, or that block's copy, at `now`. False if there is no such
// place.
bool stand_at_array(const ThreadsScene& scene, const inspect::Array& array, u64 block, Position now);
bool read_array(const ThreadsScene& scene, const inspect::Array& array, Address address, std::span<std::byte> bytes);
// For cells that have their places and tallies. Only a few cells get their values in words. It moves the replay.
void read_values(const ThreadsScene& scene, const ShownArray& shown, std::span<Cell> cells, Position now);
// Their values at the moment, and their colours.
void fill_cells(const ThreadsScene& scene, ShownArray& shown, std::span<Cell> cells);
void mark_cells_in_flight(const ThreadsScene& scene, const ShownArray& shown, std::span<Cell> cells);
// Marks breakpoints and the followed value. `cell_at` gives null for an element that is not on the stage.
void mark_cells(const ThreadsScene& scene, const ShownArray& shown, FunctionRef<Cell*(s64 index, u64 block)> cell_at);

// "y[17] = 18", and a line on who has used it.
std::string cell_tip(const ShownArray& shown, const Cell& cell);

struct LegendItem {
    Tint tint;
    std::string words;
};

struct Legend {
    std::vector<LegendItem> items;
    std::string caveat;  // What the colours leave out.
};

Tint flow_tint(Light light);
// Sets `tint` and `tag`, from the tallies and the numbers.
void colour_cells(const ThreadsScene& scene, ShownArray& shown, std::span<Cell> cells);
// In place of that, each cell takes the colour of its pixels, of `channels` elements each. It moves the replay.
void colour_as_image(const ThreadsScene& scene, ShownArray& shown, const CellWindow& window, u64 channels,
                     std::span<Cell> cells);
// Adds the marks that these cells have.
void explain_marks(Legend& legend, std::span<const Cell> cells);
Legend legend_of(const ThreadsScene& scene);

}  // namespace warpchalk::gui
