#include "sim/analysis/no_progress.hpp"

#include <fmt/format.h>

#include "sim/analysis/culprits.hpp"

namespace warpchalk {

Finding no_progress(const Launch& launch, std::span<const StuckLanes> stuck, std::string_view limit) {
    Finding finding{.kind = FindingKind::no_progress, .where = launch.where, .kernel = launch.kernel->name};
    finding.message = limit.empty() ? fmt::format("No thread of {} can go on.", finding.kernel)
                                    : fmt::format("{} is still running after {}.", finding.kernel, limit);
    if (stuck.empty()) return finding;
    const StuckLanes& first = stuck.front();
    finding.where = launch.kernel->info[first.pc].where;
    finding.thread = ThreadId{first.block, first.warp * launch.machine().warp_size + lowest_lane(first.lanes)};
    finding.message += fmt::format(" {} is on this line.", sentence_case(thread_text(launch, *finding.thread)));
    return finding;
}

}  // namespace warpchalk
