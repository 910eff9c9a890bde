#include "sim/replay/warp_status.hpp"

#include <algorithm>
#include <map>

namespace warpchalk {

std::vector<WarpStatus> warp_statuses(const GridRun& grid) {
    constexpr u64 blocks_offered = 4;
    using State = WarpStatus::State;
    const Launch& launch = grid.execution().launch();
    std::map<std::pair<u64, u32>, Pc> places;
    for (const StuckLanes& lanes : grid.unfinished_lanes()) places.try_emplace({lanes.block, lanes.warp}, lanes.pc);

    std::vector<WarpStatus> warps;
    for (const Block& block : grid.state().blocks) {
        for (const Warp& warp : block.warps) {
            const State state = warp.live == 0 ? State::finished : warp.ready ? State::ready : State::waiting;
            const auto place = places.find({block.index, warp.index});
            warps.push_back({block.index, warp.index, state, warp.executed,
                             place == places.end() ? nullptr : &launch.kernel->info[place->second].where});
        }
    }
    const u64 resident = grid.state().resident;
    for (const u64 block : grid.blocks_to_come(resident < blocks_offered ? blocks_offered - resident : 1))
        for (u32 warp = 0; warp < launch.machine().warps_in(launch.block); ++warp) warps.push_back({block, warp});
    std::ranges::sort(warps, {}, [](const WarpStatus& warp) { return std::pair(warp.block, warp.warp); });
    return warps;
}

Residents residents_of(const GridRun::State& grid) {
    Residents residents{grid.blocks_started, grid.blocks_done, static_cast<u32>(grid.blocks.size())};
    for (const Block& block : grid.blocks) {
        if (block.live_threads == 0) continue;
        ResidentBlock& resident = residents.blocks.emplace_back(ResidentBlock{block.index, block.place});
        for (const Warp& warp : block.warps) {
            resident.live.push_back(warp.live);
            resident.ready.push_back(warp.ready);
        }
    }
    return residents;
}

}  // namespace warpchalk
