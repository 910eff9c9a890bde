// The Threads view. Close to a warp of a one-dimensional launch it is a row of threads, with the arrays that they read
// above and those that they write below. Otherwise it is a map of the grid in its own shape, between its arrays.
#pragma once

#include <set>
#include <variant>

#include "gui/model/threads/array_maps.hpp"
#include "gui/model/threads/array_rows.hpp"
#include "gui/model/threads/cells.hpp"
#include "gui/model/threads/grid_strip.hpp"
#include "gui/model/threads/launch_tree.hpp"
#include "gui/model/threads/rounds_picture.hpp"
#include "gui/model/threads/sm_picture.hpp"

namespace warpchalk::gui {

struct BlockBox {
    u64 index = 0;
    std::string title;
    u32 hue = 0;
    std::vector<WarpBox> warps;
};

struct RowPicture {
    GridStrip strip;
    std::vector<BlockBox> blocks;
    u32 threads = 0;  // In those boxes.
    ArrayRows arrays;
};

struct MapPicture {
    GridMap grid;
    ArrayMaps arrays;
};

struct ThreadsZoom {
    float zoom = 0;
    ZoomLevel level = ZoomLevel::grid;  // The nearest.
    bool lines = false;                 // Neither the launch nor any array has a second dimension.
    bool row = false;
};

// Threads that other panels point at.
struct ThreadMarks {
    std::set<ThreadId> flowing;  // They had a part in the value that is being followed.
    std::set<ThreadId> breakpoints;
};

// What the launch's threads have printed so far.
struct Printout {
    std::vector<std::string> lines;  // The latest few.
    u64 count = 0;
    std::size_t room = 0;  // For how many, so that the picture keeps its place as they come. 0 if it prints nothing.
    std::size_t longest = 0;
};

struct ThreadsModel {
    std::string caption;
    ShowOptions options;
    ThreadsZoom zoom;
    ThreadId chosen;
    ThreadMarks marks;
    Legend legend;
    std::vector<std::string> strangers;  // Names in the options that no array here has.
    Printout printout;
    std::string launch_label;
    bool earlier_launch = false;
    bool later_launch = false;
    std::variant<std::monostate, RowPicture, MapPicture, RoundsPicture, SmPicture, LaunchTree>
        picture;  // The first, if no kernel ran.
};

// There must be a launch.
ThreadsZoom threads_zoom(const Session& session);
ThreadsModel threads_model(const Session& session);

}  // namespace warpchalk::gui
