#include "gui/model/threads/grid_map.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/wording.hpp"

namespace warpchalk::gui {
namespace {

constexpr u64 most_block_times = 1 << 16;
constexpr u64 most_cards = 256;

struct KnownBlockTimes {
    u32 launch = 0;
    std::shared_ptr<const BlockTimes> times;
};

std::string shape_text(Dim3 extent, std::string_view noun) {
    return fmt::format("{} {}{}", extent_text(extent), noun, extent.count() == 1 ? "" : "s");
}

void add_cards(const ThreadsScene& scene, ZoomLevel level, GridMap& map) {
    const u64 threads = scene.launch.block.count();
    const bool all = scene.trace.extent.whole_launch && scene.launch.grid.count() <= most_cards / threads;
    if (!all && level == ZoomLevel::grid) return;
    const u32 reach = threads <= most_cards ? map.shape.warps() : most_cards / 2 / map.shape.warp_size();
    const BlockRange blocks = all ? scene.trace.extent.blocks : BlockRange{scene.focus.block, scene.focus.block};
    for (u64 block = blocks.first; block <= blocks.last; ++block) {
        const u32 end = std::min(map.shape.warps(), scene.focus.warp + reach);
        for (u32 warp = scene.focus.warp - std::min(scene.focus.warp, reach); warp < end; ++warp) {
            for (ThreadCard& card : warp_box(scene, {block, warp}).threads) map.cards[card.id] = std::move(card);
        }
    }
}

std::string progress_of(const GridMap& map) {
    const u64 count = map.grid.count();
    const u64 each = map.times->blocks_each;
    u64 finished = 0;
    for (u64 block = 0; block < count; block += each) {
        if (map.times->stage(block, map.now) == BlockStage::finished) finished += std::min(each, count - block);
    }
    return fmt::format("{} of {} finished", with_commas(finished), counted(count, "block"));
}

std::string idle_note_of(const ThreadsScene& scene, const GridMap& map) {
    const bool whole = scene.trace.extent.whole_launch || !map.log->busy.empty();
    const BlockRange blocks =
        whole ? BlockRange{0, map.grid.count() - 1} : BlockRange{scene.focus.block, scene.focus.block};
    u64 idle = 0;
    std::string reason;
    for (u64 block = blocks.first; block <= blocks.last; ++block) {
        for (u32 warp = 0; map.may_have_idle(block) && warp < map.shape.warps(); ++warp) {
            const LaneMask spare = map.look({block, warp}).spare;
            idle += lane_count(spare);
            if (spare != 0 && reason.empty()) reason = why_spare(scene, {block, warp}, lowest_lane(spare));
        }
    }
    const auto chosen = map.cards.find(map.chosen);
    if (idle == 0) return chosen == map.cards.end() ? "" : chosen->second.why_idle;
    if (scene.session.question_open()) return reason.empty() ? "" : "Grey threads are idle: " + reason;
    return fmt::format("{} of {}{} {} idle{}{}", with_commas(idle), whole ? "" : "this block's ",
                       counted((blocks.last - blocks.first + 1) * map.block.count(), "thread"),
                       idle == 1 ? "is" : "are", reason.empty() ? "" : ": ", reason);
}

}  // namespace

BlockStage BlockTimes::stage(u64 block, Position now) const {
    const Span span = spans[block / blocks_each];
    if (now <= span.begin) return BlockStage::waiting;
    return now < span.end || (!finished && span.end == stop) ? BlockStage::running : BlockStage::finished;
}

std::shared_ptr<const BlockTimes> block_times(Run& run, u32 launch) {
    KnownBlockTimes& known = run.cache<KnownBlockTimes>();
    if (known.times && known.launch == launch) return known.times;
    const LaunchSpan& whole = run.replay.launches()[launch];
    const u64 count = whole.launch->grid.count();
    const std::vector<LaunchReport>& reports = run.report().launches;
    BlockTimes times{.blocks_each = (count + most_block_times - 1) / most_block_times,
                     .finished = launch < reports.size() && reports[launch].finished,
                     .stop = whole.steps.end};
    for (u64 block = 0; block < count; block += times.blocks_each)
        times.spans.push_back(run.replay.span_of_blocks(launch, block, block));
    known = {launch, std::make_shared<BlockTimes>(std::move(times))};
    return known.times;
}

WarpLook GridMap::look(WarpId warp) const {
    if (const auto found = traced.find(warp.block); found != traced.end()) return found->second[warp.warp];
    const BlockStage stage = times->stage(warp.block, now);
    WarpLook result{.begun = stage != BlockStage::waiting, .current = current == warp};
    if (stage == BlockStage::finished && !log->busy.empty() && !log->arrays.empty()) {
        const auto lanes =
            static_cast<u32>(std::min<u64>(shape.warp_size(), block.count() - u64{warp.warp} * shape.warp_size()));
        result.spare = first_lanes(lanes) & ~log->busy[warp.block * shape.warps() + warp.warp];
    }
    return result;
}

bool GridMap::may_have_idle(u64 block_index) const {
    if (traced.contains(block_index)) return true;
    if (log->busy.empty()) return false;
    const LaneMask* busy = &log->busy[block_index * shape.warps()];
    u64 working = 0;
    for (u32 warp = shape.warps(); warp-- > 0;) working += lane_count(busy[warp]);
    return working < block.count();
}

std::string extent_text(Dim3 extent) {
    std::string text = with_commas(extent.x);
    if (extent.y > 1 || extent.z > 1) text += " × " + with_commas(extent.y);
    if (extent.z > 1) text += " × " + with_commas(extent.z);
    return text;
}

GridMap grid_map(const ThreadsScene& scene, ZoomLevel level, float aspect) {
    const Launch& launch = scene.launch;
    const Moment& moment = scene.moment;
    GridMap map{.shape = {launch.grid, launch.block, moment.warp_size(), aspect},
                .grid = launch.grid,
                .block = launch.block,
                .title = shape_text(launch.grid, "block") + " of " + shape_text(launch.block, "thread"),
                .now = moment.position,
                .chosen = moment.chosen,
                .times = block_times(*scene.session.run, launch.index),
                .log = scene.log};
    if (moment.step && !scene.over()) map.current = moment.warp;
    const BlockRange blocks = scene.trace.extent.blocks;
    for (u64 block = blocks.first; block <= blocks.last; ++block) {
        std::vector<WarpLook>& warps = map.traced[block];
        for (u32 warp = 0; warp < map.shape.warps(); ++warp) warps.push_back(warp_look(scene, {block, warp}));
    }
    add_cards(scene, level, map);
    if (level == ZoomLevel::grid && launch.grid.count() > 16) map.progress = progress_of(map);
    map.idle_note = idle_note_of(scene, map);
    return map;
}

}  // namespace warpchalk::gui
