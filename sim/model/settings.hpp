// The choices that, with the host's calls, decide every byte of a run.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk {

enum class Build : u8 { as_written, optimised };

// A turn of `round_robin` or `shuffled` is one source line, or one trip round a loop. The last two split
// warps: each thread runs alone until it has to wait, and `reversed` takes blocks, warps and lanes from last to first.
enum class Schedule : u8 { in_order, round_robin, shuffled, thread_by_thread, reversed };

enum class Checks : u8 { all, bounds };

// Overrules the schedule: once the launch has executed `after` warp instructions, this warp moves, and it keeps the
// turn until it must wait or another is chosen. A warp that cannot move then is passed over.
struct ChosenTurn {
    u32 launch = 0;
    u64 after = 0;
    u64 block = 0;
    u32 warp = 0;
    bool operator==(const ChosenTurn&) const = default;
};

struct Settings {
    std::string machine = "h100";
    Build build = Build::as_written;
    Schedule schedule = Schedule::in_order;
    u64 seed = 1;
    Checks checks = Checks::all;
    std::vector<ChosenTurn> turns;
    bool operator==(const Settings&) const = default;
};

// In the order of the enumerations.
inline constexpr std::array<std::string_view, 2> build_names{"as-written", "optimised"};
inline constexpr std::array<std::string_view, 5> schedule_names{"in-order", "round-robin", "shuffled",
                                                                "thread-by-thread", "reversed"};
inline constexpr std::array<std::string_view, 2> checks_names{"all", "bounds"};

std::string_view name_of(Build build);
std::string_view name_of(Schedule schedule);
std::string_view name_of(Checks checks);
// Each throws InputError, listing the names, if there is none such.
Build build_named(std::string_view name);
Schedule schedule_named(std::string_view name);
Checks checks_named(std::string_view name);

}  // namespace warpchalk
