#include "sim/analysis/common/analysis.hpp"
#include "sim/analysis/faults/aborts.hpp"
#include "sim/analysis/faults/memory_faults.hpp"
#include "sim/analysis/misuse.hpp"
#include "sim/analysis/race/races.hpp"
#include "sim/analysis/speed_notes.hpp"
#include "sim/analysis/sync/barrier_divergence.hpp"
#include "sim/analysis/sync/warp_masks.hpp"
#include "sim/analysis/unwritten/uninitialized.hpp"

namespace warpchalk {

std::vector<std::unique_ptr<BlockObserver>> Analysis::watch_apart(const Launch& launch, u32 cores) {
    std::vector<std::unique_ptr<BlockObserver>> watchers(cores);
    for (auto& watcher : watchers) watcher = watch(launch);
    return watchers;
}

// Causes come before their effects.
std::vector<std::unique_ptr<Analysis>> make_analyses(const Settings& settings, const GlobalMemory& memory) {
    std::vector<std::unique_ptr<Analysis>> analyses;
    analyses.push_back(make_memory_faults(memory));
    analyses.push_back(make_misuse_analysis());
    analyses.push_back(make_aborts());
    analyses.push_back(make_barrier_divergence());
    analyses.push_back(make_warp_masks());
    if (settings.checks == Checks::all) {
        analyses.push_back(make_races(memory));
        analyses.push_back(make_uninitialized(memory));
    }
    analyses.push_back(make_speed_notes());
    return analyses;
}

}  // namespace warpchalk
