// The pictures of findings that no single step can show: the two accesses of a race, and who has come to a barrier.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

struct RaceSide {
    ThreadId thread;
    Position position = 0;
    std::string title;  // "block 0 · thread 4 · warp 0"
    std::string brief_title;
    std::string line;  // "line 7: s[t] += s[t + h];"
    std::string deed;  // "reads s[4], and gets 7"
    bool writes = false;
    u32 hue = 0;
};

struct RacePicture {
    std::string caption;
    std::array<RaceSide, 2> sides;  // In the order in which they happened to run.
    std::string array;
    std::string extent;                 // "shared memory · 64 floats"
    std::vector<std::string> elements;  // The one that both touch, among its neighbours.
    std::size_t contested = 0;
    std::string reason;
};

enum class BarrierStatus : u8 { came, missed, returned };

struct BarrierPicture {
    std::string caption;
    u64 block = 0;
    std::string title;
    u32 warp_size = 0;
    std::vector<BarrierStatus> threads;
    std::string absentees;  // Where those that missed it went.
};

// Each is empty unless a finding of its kind has just been gone to.
std::optional<RacePicture> race_picture(const Session& session);
std::optional<BarrierPicture> barrier_picture(const Session& session);

// Leaves the picture for that access, in the view that was open.
struct GoToRaceSide {
    ThreadId thread;
    Position position = 0;
    void operator()(Session& session) const;
};

}  // namespace warpchalk::gui
