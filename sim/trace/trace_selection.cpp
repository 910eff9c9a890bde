#include "sim/trace/trace_selection.hpp"

#include <algorithm>
#include <limits>

#include "sim/model/machine.hpp"

namespace warpchalk {
namespace {

// The chosen numbers that are less than `count`.
std::vector<Range> chosen_ranges(const std::vector<IndexChoice>& choices, Dim3 extent, u64 count) {
    count = std::min<u64>(count, std::numeric_limits<s64>::max());
    if (choices.empty()) return {{0, static_cast<s64>(count) - 1}};
    std::vector<Range> ranges;
    for (IndexChoice choice : choices) {
        if (const std::optional<Dim3>& at = choice.coordinates) {
            if (at->x >= extent.x || at->y >= extent.y || at->z >= extent.z) continue;
            choice.first = choice.last = (u64{at->z} * extent.y + at->y) * extent.x + at->x;
        }
        if (choice.first >= count) continue;
        ranges.push_back({static_cast<s64>(choice.first), static_cast<s64>(std::min(choice.last, count - 1))});
    }
    return ranges;
}

bool is_chosen(const std::vector<Range>& ranges, u64 number) {
    const auto signed_number = static_cast<s64>(number);
    return std::ranges::any_of(
        ranges, [&](Range range) { return range.first <= signed_number && signed_number <= range.last; });
}

Range hull_of(const std::vector<Range>& ranges) {
    return {std::ranges::min(ranges, {}, &Range::first).first, std::ranges::max(ranges, {}, &Range::last).last};
}

}  // namespace

LaunchSelection::LaunchSelection(const TraceSelection& selection, const Launch& launch)
    : launch_(launch), through_grid_(selection.blocks.empty() && !selection.threads.empty()) {
    if (!is_chosen(chosen_ranges(selection.launches, {}, u64{launch.index} + 1), launch.index)) return;
    const u32 warps = launch.machine().warps_in(launch.block);
    blocks_ = chosen_ranges(selection.blocks, launch.grid, launch.grid.count());
    warps_ = chosen_ranges(selection.warps, {warps}, warps);
    threads_ = chosen_ranges(selection.threads, launch.block,
                             launch.block.count() * (through_grid_ ? launch.grid.count() : 1));
    block_hull_ = find_block_hull();
}

std::optional<Range> LaunchSelection::find_block_hull() const {
    if (blocks_.empty() || warps_.empty() || threads_.empty()) return std::nullopt;
    if (!through_grid_) return hull_of(blocks_);
    const Range threads = hull_of(threads_);
    const auto block_size = static_cast<s64>(launch_.block.count());
    return Range{threads.first / block_size, threads.last / block_size};
}

LaneMask LaunchSelection::lanes(u64 block, u32 warp) const {
    if (!is_chosen(blocks_, block) || !is_chosen(warps_, warp)) return 0;
    const u32 warp_size = launch_.machine().warp_size;
    const u64 block_size = launch_.block.count();
    const u64 first = u64{warp} * warp_size;
    LaneMask lanes = 0;
    for (u32 lane = 0; lane < warp_size && first + lane < block_size; ++lane) {
        if (is_chosen(threads_, first + lane + (through_grid_ ? block * block_size : 0))) lanes |= lane_bit(lane);
    }
    return lanes;
}

std::optional<ThreadId> LaunchSelection::only_thread() const {
    if (!block_hull_ || block_hull_->first != block_hull_->last) return std::nullopt;
    const Range threads = hull_of(threads_);
    if (threads.first != threads.last) return std::nullopt;
    const auto block = static_cast<u64>(block_hull_->first);
    return ThreadId{block, static_cast<u32>(static_cast<u64>(threads.first) % launch_.block.count())};
}

}  // namespace warpchalk
