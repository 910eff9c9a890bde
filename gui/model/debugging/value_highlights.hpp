// What other views need of a followed value: how to start following one, and what to light up.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

// Follows what a cell of global, constant or shared memory holds at the present moment. It keeps the view and the
// step. Sent again for the same cell, it stops following.
struct FollowCell {
    Address address = 0;
    u32 width = 4;
    u64 block = 0;  // Whose shared memory it is.
    void operator()(Session& session) const;
};

// Follows a variable of one thread, as it is after the step at `position`, and shows the Origin view.
struct FollowVariable {
    std::string name;
    ThreadId thread;
    Position position = 0;
    void operator()(Session& session) const;
};

enum class Light : u8 { none, source, followed };

struct LitCell {
    u64 block = 0;  // 0 unless it is in shared memory.
    Address address = 0;
    u32 width = 0;
    Light light = Light::source;
    auto operator<=>(const LitCell&) const = default;
};

struct ValueHighlights {
    std::string caption;                         // "c[19] = 42 was made from 8 cells of a and 8 cells of b."
    std::vector<LitCell> cells;                  // In order. At most a few tens of thousands.
    std::set<std::pair<u32, ThreadId>> threads;  // With their launches' indices.
};

// Null unless a value is being followed. It never changes, so a Stage may keep it.
std::shared_ptr<const ValueHighlights> value_highlights(const Session& session);

}  // namespace warpchalk::gui
