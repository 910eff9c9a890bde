// Asynchronous copies on their way: where from, in which groups, and where to.
#pragma once

#include <string>
#include <vector>

#include "gui/model/debugging/copy_log.hpp"

namespace warpchalk::gui {

// Where a cell has several, the last of these is shown.
enum class CopyState : u8 { none, landed, landing, in_flight, starting, read_too_soon };

// A rectangle of a panel's cells.
struct CopyPatch {
    u32 row = 0;
    u32 column = 0;
    u32 rows = 1;
    u32 columns = 1;
    CopyState state = CopyState::none;
};

// An array, or one stage of a buffer that has several. A cell may stand for several elements.
struct CopyPanel {
    std::string name;     // "As[1]"
    std::string details;  // "32 × 64"
    u32 rows = 1;
    u32 columns = 1;
    bool folded = false;
    std::vector<CopyPatch> patches;
    std::vector<std::string> values;  // By cell, if each is one element and they are few. Empty where unknown.
};

// A group's part in a panel.
struct CopyLink {
    std::size_t panel = 0;
    float across = 0;  // The middle of its cells, from 0 to 1.
    bool operator==(const CopyLink&) const = default;
};

struct GroupCard {
    std::string title;  // "group 2"
    std::string size;   // "2,048 bytes"
    CopyState state = CopyState::in_flight;
    bool committed = true;
    std::vector<CopyLink> from;
    std::vector<CopyLink> to;
};

struct CopiesPicture {
    std::string caption;
    std::string heading;
    std::string code;
    std::vector<CopyPanel> sources;
    std::vector<GroupCard> groups;  // One warp's, oldest first.
    u32 pending = 0;                // Of that warp's groups; there may be more than cards.
    std::vector<CopyPanel> targets;
    bool of_step = false;  // The step starts, commits or awaits copies, or uses bytes that are in flight.
};

// Empty unless the step's block has started a copy. It moves the replay.
std::optional<CopiesPicture> copies_picture(const Session& session);

}  // namespace warpchalk::gui
