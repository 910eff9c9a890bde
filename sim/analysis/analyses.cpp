#include "sim/analysis/common/analysis.hpp"
#include "sim/analysis/common/as_written_checks.hpp"

namespace warpchalk {

using AnalysisMaker = std::unique_ptr<Analysis>(const GlobalMemory& memory);

// Declares the function that an analysis's file defines, so that it needs no header, and calls it.
#define WARPCHALK_ANALYSIS(make) \
    AnalysisMaker make;          \
    analyses.push_back(make(memory))
// Likewise for one that watches the launch's replay as written. The kinds that follow hide its findings, if the launch
// has one of them by then.
#define WARPCHALK_AS_WRITTEN(make, ...) \
    AnalysisMaker make;                 \
    analyses.push_back(as_written.stand_in_for(make(memory), __VA_ARGS__))

// Causes come before their effects.
std::vector<std::unique_ptr<Analysis>> make_analyses(const Settings& settings, const GlobalMemory& memory,
                                                     AsWrittenChecks& as_written) {
    std::vector<std::unique_ptr<Analysis>> analyses;
    WARPCHALK_AS_WRITTEN(make_dead_locals, {});
    WARPCHALK_AS_WRITTEN(make_inner_overruns, {});
    if (settings.checks == Checks::all) {
        WARPCHALK_AS_WRITTEN(make_unset_locals, {});
    }
    WARPCHALK_ANALYSIS(make_memory_faults);
    WARPCHALK_AS_WRITTEN(make_memory_faults, {FindingKind::out_of_bounds, FindingKind::misaligned,
                                              FindingKind::use_after_free, FindingKind::host_pointer});
    WARPCHALK_ANALYSIS(make_misuses);
    WARPCHALK_ANALYSIS(make_aborts);
    WARPCHALK_ANALYSIS(make_barrier_divergence);
    WARPCHALK_AS_WRITTEN(make_barrier_divergence, {FindingKind::barrier_divergence});
    WARPCHALK_ANALYSIS(make_warp_masks);
    if (settings.checks == Checks::all) {
        WARPCHALK_AS_WRITTEN(make_carved_overlaps, {FindingKind::out_of_bounds, FindingKind::barrier_divergence});
        WARPCHALK_ANALYSIS(make_races);
        WARPCHALK_ANALYSIS(make_uninitialized);
        WARPCHALK_ANALYSIS(make_unset_fragments);
        WARPCHALK_AS_WRITTEN(make_unset_fragments, {FindingKind::uninitialized, FindingKind::warp_sync});
        // Each of these leaves zeros or garbage to compute with, and an endless loop overflows sooner or later.
        WARPCHALK_AS_WRITTEN(make_arithmetic,
                             {FindingKind::out_of_bounds, FindingKind::misaligned, FindingKind::use_after_free,
                              FindingKind::host_pointer, FindingKind::uninitialized, FindingKind::race,
                              FindingKind::barrier_divergence, FindingKind::warp_sync, FindingKind::no_progress});
    }
    return analyses;
}

}  // namespace warpchalk
