#include "sim/timing/l2_contents.hpp"

#include <algorithm>
#include <cstring>

namespace warpchalk::timing {
namespace {

constexpr std::size_t most_stretches = 64;

Address moved_by(const Footprint& footprint, std::span<const std::byte> arguments) {
    if (!footprint.argument) return 0;
    Address pointer = 0;
    std::memcpy(&pointer, arguments.data() + *footprint.argument, sizeof pointer);
    return pointer - footprint.pointer;
}

double share_left(double distance, double all, double none) {
    return std::clamp((none - distance) / (none - all), 0.0, 1.0);
}

double per(double amount, double count) {
    return count > 0 ? amount / count : 0;
}

}  // namespace

double L2Contents::kept_share(double distance) const {
    return share_left(distance, memory_.l2_usable_bytes, memory_.l2_keeps_none_bytes);
}

double L2Contents::kept_own_share(double distance) const {
    return share_left(distance, memory_.l2_own_usable_bytes, memory_.l2_own_keeps_none_bytes);
}

double L2Contents::lost_bytes(const ReuseDistances& reuse, double blocks_between) const {
    double lost = 0;
    for (const auto& [distance, bytes] : reuse) lost += bytes * (1 - kept_own_share(distance * blocks_between));
    return lost;
}

// Work mostly goes through memory in the order in which the earlier work did, so all bytes are equally old.
double L2Contents::found_share(const Held& wanted) const {
    if (wanted.bytes <= 0) return 0;
    double found = 0;
    double unseen = 1;
    for (auto held = held_.rbegin(); held != held_.rend() && unseen > 0; ++held) {
        const Address begin = std::max(held->begin, wanted.begin);
        const Address end = std::min(held->end, wanted.end);
        if (begin >= end) continue;
        const auto common = static_cast<double>(end - begin);
        const double there = held->bytes * common / static_cast<double>(held->end - held->begin);
        const double share =
            std::min({common / static_cast<double>(wanted.end - wanted.begin), there / wanted.bytes, unseen});
        const double distance = wanted.at - held->at;
        found += share * (wanted.readers > 0 && wanted.readers == held->readers ? kept_own_share(distance)
                                                                                : kept_share(distance));
        unseen -= share;
    }
    return found;
}

void L2Contents::hold(std::span<const Held> touched, double bytes) {
    double brought = bytes;
    for (const Held& stretch : touched) brought -= stretch.bytes * found_share(stretch);
    // What was there already pushes nothing out.
    clock_ += std::max(brought, 0.0);
    for (Held stretch : touched) {
        if (stretch.bytes <= 0) continue;
        std::erase_if(held_, [&](const Held& old) {
            return old.begin >= stretch.begin && old.end <= stretch.end && old.bytes <= stretch.bytes;
        });
        stretch.at = clock_ - bytes / 2;
        held_.push_back(stretch);
    }
    std::erase_if(held_, [&](const Held& old) { return kept_own_share(clock_ - old.at) == 0; });
    if (held_.size() > most_stretches) held_.erase(held_.begin(), held_.end() - most_stretches);
}

void L2Contents::copied(Address begin, u64 bytes) {
    if (bytes == 0) return;
    const auto size = static_cast<double>(bytes);
    const Held stretch{begin / line_bytes * line_bytes, round_up(begin + bytes, line_bytes), size, 0,
                       clock_ + size / 2};
    hold({&stretch, 1}, size);
}

std::vector<DramUse> L2Contents::launched(const Workload& workload, std::span<const std::byte> arguments, double blocks,
                                          double resident) {
    const std::vector<Footprint>& footprints = workload.footprints;
    std::vector<Held> touched;
    double all_bytes = 0;   // Each byte once,
    double all_visits = 0;  // and once for each block that comes to it.
    for (const Footprint& footprint : footprints) {
        const Address begin = footprint.begin + moved_by(footprint, arguments);
        const u64 reach = footprint.end - footprint.begin;
        const double visits = footprint.touched_bytes * blocks;
        // Each block's local memory takes the place of an earlier one's.
        const double bytes = footprint.is_local ? std::min(visits, footprint.touched_bytes * resident)
                                                : std::min(visits, static_cast<double>(reach));
        touched.push_back({begin, begin + reach, bytes, blocks <= resident && visits <= 1.05 * bytes ? resident : 0});
        all_bytes += bytes;
        all_visits += visits;
    }
    // Blocks that run together have only so many different bytes between them.
    const double blocks_between = std::min(resident, per(all_bytes, all_visits) * blocks);

    std::vector<DramUse> uses;
    for (std::size_t i = 0; i < footprints.size(); ++i) {
        const Footprint& footprint = footprints[i];
        Held& stretch = touched[i];
        stretch.at = clock_ + all_bytes / 2;
        // Blocks that come back to bytes, and not as neighbours do, come at random.
        const double room = memory_.l2_usable_bytes * per(footprint.touched_bytes * blocks, all_visits);
        const double by_chance = std::max(kept_share(all_bytes), std::min(per(room, stretch.bytes), 1.0));
        const double unshared = footprint.is_local ? 1 : footprint.unshared.value_or(0);
        const auto first_and_lost = [&](double bytes_of_block) {
            const double first = std::min(bytes_of_block * blocks, stretch.bytes);
            return std::pair(first, std::max(bytes_of_block * blocks * unshared - first, 0.0) * (1 - by_chance));
        };

        const double absent = footprint.is_local ? 0 : 1 - found_share(stretch);
        const auto [first_read, read_and_lost] = first_and_lost(footprint.read_bytes);
        const double read =
            first_read * absent + read_and_lost + blocks * lost_bytes(footprint.read_again, blocks_between);
        // What L2 can leave for later costs this launch nothing.
        const auto [first_written, written_and_lost] = first_and_lost(footprint.written_bytes);
        const double written =
            first_written * (1 - (footprint.is_local ? kept_own_share(all_bytes) : kept_share(all_bytes))) +
            written_and_lost + blocks * lost_bytes(footprint.written_again, blocks_between);
        // A sector that no thread completes must be read before it can be written back.
        const bool leaves_gaps = footprint.changed_bytes * blocks < 0.75 * first_written + 0.75 * written_and_lost;
        const double filled = leaves_gaps && footprint.read_bytes < footprint.written_bytes ? written : 0;

        const double read_sectors = footprint.read_sectors * blocks;
        const double written_sectors = footprint.written_sectors * blocks;
        const double fetched_for_sector =
            std::max<double>(per(footprint.read_bytes, footprint.read_sectors), workload.machine->sector_bytes);
        const auto share_of_reads = [&](double bytes) {
            return std::min(per(bytes, read_sectors) / fetched_for_sector, 1.0);
        };
        uses.push_back({.miss_rate = share_of_reads(read),
                        // The blocks of a single wave go to the same SMs each time.
                        .first_share = blocks > resident && !footprint.is_local ? share_of_reads(first_read) : 0,
                        .read_bytes = per(read, read_sectors),
                        .written_bytes = per(written, written_sectors),
                        .scattering = footprint.is_local ? 1 : per(footprint.lines, footprint.fresh_visits),
                        .filled_bytes = per(filled, written_sectors)});
    }
    hold(touched, all_bytes);
    return uses;
}

}  // namespace warpchalk::timing
