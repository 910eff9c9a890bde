// A launch with the same code, shape and arguments as an earlier one, whose arrays hold the same bytes as they did
// then, ends as that one did. So its results and counts are put in place, and it is not run.
#pragma once

#include <any>
#include <typeindex>

#include "sim/machine/grid_run.hpp"
#include "sim/repeat/array_sensor.hpp"

namespace warpchalk {

// What is known of the launches that have one code, shape and arguments.
struct LaunchHistory {
    using Digests = std::map<u32, std::pair<u64, u64>>;  // Of whole arrays, by allocation.

    struct Outcome {
        Digests before;
        std::map<u32, std::vector<std::byte>> changed;  // What those arrays held afterwards.
        u64 instructions = 0;
        std::vector<Counts> counts;
        std::map<std::type_index, std::any> memories;  // Of the observers.
        std::any note;                                 // Of whoever ran it.
    };

    ArrayUses uses;
    std::optional<Outcome> outcome;
    // Launches that work on what the last one left never repeat, and are looked at ever more rarely.
    u32 misses = 0;
    u64 launches_to_pass = 0;
};

using LaunchKey = std::tuple<const Kernel*, std::array<u64, 8>, std::vector<std::byte>>;
using LaunchHistories = std::map<LaunchKey, LaunchHistory>;

// Watches one grid from its start, for as long as it lives.
class RepeatWatch {
public:
    RepeatWatch(GridRun& grid, LaunchHistories& histories);
    ~RepeatWatch();
    RepeatWatch(const RepeatWatch&) = delete;
    RepeatWatch& operator=(const RepeatWatch&) = delete;

    // Before the grid runs. Null unless it has finished it: then the note that was left with the earlier launch.
    const std::any* repeat();
    // Once the grid has run to its end.
    void remember(std::any note);

private:
    bool all_can_repeat(const LaunchHistory& history) const;
    std::optional<LaunchHistory::Outcome> outcome_of(const ArrayUses& uses);

    GridRun& grid_;
    GlobalMemory& memory_;
    LaunchHistories& histories_;
    LaunchKey key_;
    std::vector<Observer*> others_;
    ArraySensor sensor_{memory_};
    std::optional<LaunchHistory::Digests> before_;
};

}  // namespace warpchalk
