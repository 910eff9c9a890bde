// What the user can ask of the Threads view.
#pragma once

#include <optional>
#include <string>

#include "gui/model/session/session.hpp"

#include "scenarios/scenario/show_options.hpp"

namespace warpchalk::gui {

// As after --show. A value that means nothing changes nothing, and says why.
struct SetShown {
    std::string key;
    std::string value;
    void operator()(Session& session) const;
};

struct ZoomTo {
    float zoom = 0;
    std::optional<ThreadId> on;  // To follow.
    void operator()(Session& session) const;
};

// To the next ZoomLevel, in or out.
struct ZoomBy {
    int levels = 1;
    void operator()(Session& session) const;
};

void next_colouring(Session& session);
void next_picture(Session& session);
// Through the likely widths of the largest array, for all of them.
void next_width(Session& session);

// With no number, as it was by itself.
struct SetForArray {
    std::string key;  // "width", "height", "image", "around" or "span".
    std::string array;
    std::optional<u64> number;
    void operator()(Session& session) const;
};

// Zooms or pans one array. With neither number it shows what the zoom is about again.
struct LookAt {
    std::string array;
    std::optional<u64> around;
    std::optional<u64> span;
    void operator()(Session& session) const;
};

struct PlaceArray {
    enum class As : u8 { usual, pinned, hidden };

    std::string array;
    As as = As::usual;
    void operator()(Session& session) const;
};

// Draws every matrix as an image, or none.
void toggle_images(Session& session);
// Forgets all that was chosen for arrays.
void reset_arrays(Session& session);

struct GoToNeighbourLaunch {
    int by = 1;
    void operator()(Session& session) const;
};

}  // namespace warpchalk::gui
