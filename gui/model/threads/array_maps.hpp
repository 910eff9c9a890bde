// The arrays of the map picture: each as a matrix, or as a line wrapped into rows, whole, in part or folded.
#pragma once

#include <string>
#include <vector>

#include "gui/model/threads/array_shape.hpp"
#include "gui/model/threads/odd_elements.hpp"

namespace warpchalk::gui {

// The chosen thread's access on the step's line.
struct MapLink {
    std::size_t cell = 0;
    bool writing = false;
    bool current = false;
};

struct ArrayMap {
    enum class Role : u8 { input, shared, output };

    ShownArray shown;
    ArrayShape shape;
    ArrayForm form;
    Role role = Role::input;
    std::vector<std::string> details;  // Ways to describe it, from the fullest to the shortest.
    CellWindow window;
    std::vector<Cell> cells;  // Row after row. The last may fall short.
    std::vector<MapLink> links;
    std::string overrun;                 // "refused: C[35] and 2 more", of the line's accesses.
    std::vector<OddSpot> odd_elsewhere;  // A few, out of sight.
    bool looked_at = false;              // It shows the part that the user asked for.
};

struct ArrayMaps {
    std::vector<ArrayMap> maps;        // Within a role, in the order of their allocation.
    std::vector<ShownArray> left_out;  // Hidden, or past the most that are drawn.
};

// Whether any array near the step has rows and columns.
bool has_matrices(const Session& session);
ArrayMaps array_maps(const ThreadsScene& scene, ZoomLevel level);

}  // namespace warpchalk::gui
