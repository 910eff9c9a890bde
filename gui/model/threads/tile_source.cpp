#include "gui/model/threads/tile_source.hpp"

#include "gui/model/threads/array_shape.hpp"

namespace warpchalk::gui {
namespace {

struct KnownTiles {
    std::map<std::pair<u32, u64>, shapes::BlockTiles> by_block;
};

}  // namespace

std::vector<TileSource> tile_sources(const Session& session, u64 block) {
    constexpr std::size_t blocks_kept = 16;
    Run& run = *session.run;
    const Launch& launch = *session.moment.launch;
    auto& known = run.cache<KnownTiles>().by_block;
    const std::pair key(launch.index, block);
    if (known.size() == blocks_kept && !known.contains(key)) known.clear();
    const auto shape = [&](const inspect::Array& array) { return own_shape(session, array); };
    return known.try_emplace(key, run.replay, run.inspector, launch, block, shape)
        .first->second.at(session.moment.position);
}

}  // namespace warpchalk::gui
