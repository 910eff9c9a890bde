// How the views are drawn, as a page's `show` table, --show and their own controls say it.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/types.hpp"

// The window's views, in the order of their tabs: the name for --view, and the title. gui/views has a function
// prepare_NAME_view for each.
#define WARPCHALK_VIEWS(VIEW)      \
    VIEW(threads, "Threads")       \
    VIEW(memory, "Memory")         \
    VIEW(divergence, "Divergence") \
    VIEW(host, "Host")             \
    VIEW(origin, "Origin")         \
    VIEW(gpu, "Real GPU")          \
    VIEW(scheduler, "Scheduler")   \
    VIEW(speed, "Speed")           \
    VIEW(registers, "Registers")   \
    VIEW(difference, "Difference") \
    /* The end of the list. */

namespace warpchalk {

#define WARPCHALK_VIEW_NAME(name, title) #name,
inline const std::vector<std::string> view_names{WARPCHALK_VIEWS(WARPCHALK_VIEW_NAME)};

// From `show = { key = "value" }`.
using ViewOptions = std::map<std::string, std::string, std::less<>>;

enum class Picture : u8 { threads, rounds, sms, launches };
enum class ZoomLevel : u8 { grid, block, warp, thread };
enum class Colouring : u8 { step, value, writer, writes, reads, thread };
enum class SpeedPart : u8 { all, roofline, bytes, lines, kernels, sweep };
// The bytes by which a roofline divides a kernel's operations: those that DRAM moves, or that threads ask for.
enum class RoofBytes : u8 { dram, asked };

inline constexpr std::array<std::string_view, 4> picture_names{"threads", "rounds", "sms", "launches"};
inline constexpr std::array<std::string_view, 4> zoom_names{"grid", "block", "warp", "thread"};
inline constexpr std::array<std::string_view, 6> colouring_names{"step",   "value", "writer",
                                                                 "writes", "reads", "thread"};
inline constexpr std::array<std::string_view, 6> part_names{"all", "roofline", "bytes", "lines", "kernels", "sweep"};
inline constexpr std::array<std::string_view, 2> roof_bytes_names{"dram", "asked"};

inline constexpr u32 most_shown_warps = 64;

// A number for each of some arrays: "A=4, B=2". One with no name, "32", is kept under "" and is for all the others.
using ByArray = std::map<std::string, u64>;

struct ShowOptions {
    Picture picture = Picture::threads;
    std::optional<float> zoom;  // A ZoomLevel, or between two. Empty to choose by the launch.
    Colouring colouring = Colouring::step;
    ByArray widths;
    ByArray heights;  // The rows of a layer.
    ByArray around;   // The element that an array's picture is to show closely.
    ByArray spans;    // How many elements are in sight: along a row and down a column, or in all of a plain line.
    ByArray images;   // The elements of a pixel; 0 for an array that is no image.
    std::vector<std::string> pinned;
    std::vector<std::string> hidden;
    std::vector<std::string> order;

    std::optional<u32> launch;  // To open at, from 1.
    std::optional<bool> axis;   // Whether the Host view has its time axis.
    std::optional<u32> warps;   // In the Scheduler view, in place of those that the launch gives an SM.
    std::optional<SpeedPart> part;
    std::optional<RoofBytes> per;
    std::string sweep;               // A knob's name.
    std::vector<std::string> timed;  // "KNOB=VALUE", for estimates alone.
};

// Both throw InputError for a key or a value that means nothing.
ShowOptions show_options(const ViewOptions& table);
void check_show(const ViewOptions& table);

std::string by_array_text(const ByArray& numbers);

}  // namespace warpchalk
