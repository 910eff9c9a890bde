#include "sim/timing/cache_pass.hpp"

#include <algorithm>
#include <bit>

namespace warpchalk::timing {
namespace {

// Above all addresses, with room for each warp's stack.
constexpr u64 first_local_line = u64{1} << 56;
constexpr u64 local_lines_of_a_warp = u64{1} << 20;
// Further allocations, such as rows that each have their own, count as one.
constexpr u16 most_footprints = 32;
// A warp asks for several lines before it waits for any.
constexpr u32 rounds_in_flight = 1;

u32 bytes_in(u32 words) {
    return static_cast<u32>(std::popcount(words)) * word_bytes;
}

}  // namespace

u32 whole_pieces(u32 words, u32 bytes) {
    const u32 length = bytes / word_bytes;
    u32 whole = 0;
    for (auto piece = static_cast<u32>(first_lanes(length)); piece != 0; piece = static_cast<u32>(u64{piece} << length))
        if ((words & piece) != 0) whole |= piece;
    return whole;
}

CachePass::CachePass(Workload& workload, std::size_t l1_lines)
    : workload_(workload),
      timing_(timing_of(*workload.machine)),
      sector_bytes_(workload.machine->sector_bytes),
      short_distance_(timing_.memory.l2_own_usable_bytes / workload.occupancy.blocks /
                      workload.machine->limits.multiprocessors),
      l1_lines_(l1_lines),
      l1_(l1_lines) {}

// The warps take turns, a request at a time, and none gets ahead of its block's barriers.
void CachePass::serve(std::span<const WarpRequests> warps, double share) {
    const u32 in_block = workload_.warps_in_block;
    share_ = share;
    blocks_together_ = static_cast<u32>(warps.size() / in_block);
    touched_.clear();
    traffic_ = distinct_ = 0;
    round_ += rounds_in_flight;
    std::vector<std::size_t> next(warps.size());
    const auto phase_of = [&](u32 warp) {
        return next[warp] < warps[warp].requests.size() ? warps[warp].requests[next[warp]].phase : ~u32{0};
    };
    for (bool any = true; std::exchange(any, false);) {
        ++round_;
        for (u32 first = 0; first < warps.size(); first += in_block) {
            u32 phase = ~u32{0};
            for (u32 warp = first; warp < first + in_block; ++warp) phase = std::min(phase, phase_of(warp));
            if (phase == ~u32{0}) continue;
            any = true;
            for (u32 warp = first; warp < first + in_block; ++warp) {
                if (phase_of(warp) != phase) continue;
                const CachedRequest& request = warps[warp].requests[next[warp]++];
                serve(request, std::span(warps[warp].parts).subspan(request.first_part, request.parts), warp);
            }
        }
    }
    blocks_before_ += blocks_together_;
}

u32 CachePass::missed_words(const LinePart& part, const CachedRequest& request, u32 warp, Access& access) {
    const u32 sectors = whole_pieces(part.words, sector_bytes_);
    if (request.skips_l1) return sectors;
    L1Cache::Line& line = l1_.touch(part.line);
    const u32 missed = whole_pieces(part.words & ~line.words, sector_bytes_);
    line.words |= missed;
    if (missed != 0) {
        line.filled_in_round = round_;
        line.filled_by = warp;
    } else if (line.filled_by != warp && line.filled_in_round + rounds_in_flight > round_) {
        access.follows_miss = true;
    }
    return missed;
}

void CachePass::serve(const CachedRequest& request, std::span<const LinePart> parts, u32 warp) {
    const bool is_local = request.array == local_array;
    const auto [known, is_new] = footprints_.try_emplace(request.array, static_cast<u16>(workload_.footprints.size()));
    if (is_new && !is_local && known->second >= most_footprints) {
        known->second = latest_global_;
    } else if (is_new) {
        workload_.footprints.push_back({.is_local = is_local});
        if (!is_local) latest_global_ = known->second;
    }
    Footprint& footprint = workload_.footprints[known->second];
    Access& access = workload_.accesses[request.access];
    access.footprint = known->second;

    u32 asked_sectors = 0;
    for (LinePart part : parts) {
        if (is_local) part.line += first_local_line + warp * local_lines_of_a_warp;
        u32 onward = whole_pieces(part.words, sector_bytes_);
        asked_sectors += bytes_in(onward) / sector_bytes_;
        if (access.kind == AccessKind::load) {
            onward = missed_words(part, request, warp, access);
            if (onward == 0) continue;
        } else if (access.kind == AccessKind::store) {
            l1_.touch(part.line).words |= part.words;
            const auto partial = bytes_in(whole_pieces(onward & ~part.words, sector_bytes_)) / sector_bytes_;
            access.partial_sectors += static_cast<float>(partial);
        }
        ++access.lines;
        const auto sectors = bytes_in(onward) / sector_bytes_;
        access.sectors += static_cast<float>(sectors);
        pass_to_l2(footprint, part.line, access.kind != AccessKind::store ? onward : 0,
                   access.kind != AccessKind::load ? part.words : 0);
    }

    BlockTotals& totals = workload_.totals;
    if (access.kind == AccessKind::load) {
        totals.l1_read_sectors += share_ * asked_sectors;
        totals.l1_missed_sectors += share_ * access.sectors;
    } else {
        totals.l1_written_sectors += share_ * asked_sectors;
    }
    if (access.kind == AccessKind::atomic) queue_atomics(access, parts, warp);
}

void CachePass::pass_to_l2(Footprint& footprint, u64 line, u32 read, u32 written) {
    const auto fetch_bytes = static_cast<u32>(timing_.memory.dram_fetch_bytes);
    const auto [place, is_new] = touched_.try_emplace(line);
    Touched& touched = place->second;
    const u32 sectors_written = whole_pieces(written, sector_bytes_);
    const u32 fetched = whole_pieces(read, fetch_bytes);
    const u32 fresh = (fetched | sectors_written) & ~touched.words;
    const u32 dirty = whole_pieces(touched.written, sector_bytes_);

    footprint.read_sectors += share_ * bytes_in(read) / sector_bytes_;
    footprint.written_sectors += share_ * bytes_in(sectors_written) / sector_bytes_;
    footprint.lines += is_new ? share_ : 0;
    footprint.touched_bytes += share_ * bytes_in(fresh);
    footprint.read_bytes += share_ * bytes_in(fetched & fresh);
    footprint.written_bytes += share_ * bytes_in(sectors_written & ~dirty);
    footprint.changed_bytes += share_ * bytes_in(written & ~touched.written);
    footprint.fresh_visits += fresh != 0 ? share_ : 0;
    // However many blocks the machine holds, L2 has room for a short distance of each.
    const double distance = is_new ? 0 : coarsely(std::min(traffic_ - touched.at, distinct_));
    if (distance > short_distance_) {
        if ((fetched & ~fresh) != 0) footprint.read_again[distance] += share_ * bytes_in(fetched & ~fresh);
        for (float& rest : touched.longest_rest) rest = std::max(rest, static_cast<float>(distance));
    }
    for (u32 sector = 0; written != 0 && sector < line_bytes / sector_bytes_; ++sector) {
        const u32 word = sector * sector_bytes_ / word_bytes;
        if (!has_lane(sectors_written, word)) continue;
        const float rest = std::exchange(touched.longest_rest[sector], 0);
        if (rest > 0 && has_lane(dirty, word)) footprint.written_again[rest] += share_ * sector_bytes_;
    }
    traffic_ += static_cast<double>(bytes_in(fetched | sectors_written)) / blocks_together_;
    distinct_ += static_cast<double>(bytes_in(fresh)) / blocks_together_;
    touched.words |= fresh;
    touched.written |= written;
    touched.at = traffic_;
}

void CachePass::queue_atomics(const Access& access, std::span<const LinePart> parts, u32 warp) {
    const u32 block = blocks_before_ + warp / workload_.warps_in_block;
    const auto join = [&](Queue& queue, double turns) {
        queue.footprint = access.footprint;
        queue.turns += turns;
        queue.by_block[block] += turns;
    };
    const double turns = static_cast<float>(access.turns) / access.sectors;
    for (const LinePart& part : parts) {
        const u32 words = whole_pieces(part.words, sector_bytes_);
        const u64 address = part.line * line_bytes;
        join(queues_[address / static_cast<u64>(timing_.atomics.granule_bytes)],
             turns * bytes_in(words) / sector_bytes_);
        for (u32 offset = 0; access.is_float && offset < line_bytes; offset += sector_bytes_)
            if (has_lane(words, offset / word_bytes)) join(sectors_[address + offset], turns);
    }
}

void CachePass::count_crowding(u64 blocks_in_grid) {
    count_crowding(queues_, blocks_in_grid, &Footprint::queue_crowding);
    count_crowding(sectors_, blocks_in_grid, &Footprint::sector_crowding);
}

// A queue that one block of the sample uses is that block's own. What the others bring to it, all blocks would.
void CachePass::count_crowding(const std::map<u64, Queue>& queues, u64 blocks_in_grid, double Footprint::* crowding) {
    std::vector<double> all_turns(workload_.footprints.size());
    for (const auto& [place, queue] : queues) all_turns[queue.footprint] += queue.turns;
    const auto grid = static_cast<double>(blocks_in_grid);
    const double sampled = blocks_before_;
    for (const auto& [place, queue] : queues) {
        double most = 0;
        for (const auto& [block, turns] : queue.by_block) most = std::max(most, turns);
        const double of_others = sampled > 1 ? (queue.turns - most) / (sampled - 1) : most;
        const double share = (most + of_others * (grid - 1)) / (all_turns[queue.footprint] / sampled * grid);
        double& busiest = workload_.footprints[queue.footprint].*crowding;
        busiest = std::max(busiest, std::min(share, 1.0));
    }
}

}  // namespace warpchalk::timing
