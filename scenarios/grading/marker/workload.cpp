#include "scenarios/grading/marker/workload.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "scenarios/grading/marker/copy_tracker.hpp"
#include "sim/machine/observer.hpp"

namespace warpchalk::grading {
namespace {

constexpr std::size_t work_kinds = work_names.size();
// A launch is minor if another executes this many times as many instructions, and moves as many times the bytes.
constexpr u64 minor_launch_factor = 8;

class DistinctBytes {
public:
    void add(Address address, u32 width) {
        if (pieces_.size() == pieces_.capacity()) {
            drop_repeats();
            pieces_.reserve(2 * pieces_.size());
        }
        pieces_.emplace_back(address, width);
    }

    u64 count() {
        drop_repeats();
        u64 bytes = 0;
        for (const auto& [address, width] : pieces_) bytes += width;
        return bytes;
    }

private:
    void drop_repeats() {
        std::ranges::sort(pieces_);
        pieces_.erase(std::ranges::unique(pieces_).begin(), pieces_.end());
    }

    std::vector<std::pair<Address, u32>> pieces_;
};

struct ThreadWork {
    std::array<DistinctBytes, work_kinds - 1> touched;
    u64 instructions = 0;
    bool has_read_shared = false;
    std::array<StepName, work_kinds> latest;
    std::optional<StepName> copying_at;
};

struct BlockWork {
    u64 block = 0;
    std::vector<ThreadWork> threads;
    CopyTracker copies;
    u64 copied = 0;
};

class WorkWatcher final : public Observer {
public:
    explicit WorkWatcher(const Launch& launch) : Observer(accesses | synchronisation), launch_(launch) { follow(true); }

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        const bool is_shared = access.region.space == Space::shared;
        const bool is_load = access.kind == AccessKind::load;
        block_of(warp).copies.note_access(warp, access);
        if (!is_shared && !is_in_buffer(warp, access)) return;
        const auto kind = static_cast<std::size_t>(is_shared ? Work::shared_results
                                                   : is_load ? Work::reads
                                                             : Work::writes);
        const StepName step = warp.step();
        const std::span<ThreadWork> lanes = lanes_of(warp);
        for (const u32 lane : Lanes{access.lanes}) {
            ThreadWork& thread = lanes[lane];
            if (is_shared && is_load) {
                thread.has_read_shared = true;
                measured_.load.relayed += access.width;
            } else if ((!is_shared || thread.has_read_shared) && thread.copying_at != step) {
                thread.touched.at(kind).add(access.address(lane), access.width);
                thread.latest.at(kind) = step;
            }
        }
    }

    // One thread asks for a bulk copy, but does not make it.
    void on_uncounted(const WarpView& warp, const UncountedAccess& access) override {
        lanes_of(warp)[access.lane].copying_at = warp.step();
        block_of(warp).copies.note_uncounted(warp, access);
        if (starts_copy(warp) && access.kind == AccessKind::load && space_of(access.address) == Space::global)
            block_of(warp).copied += access.bytes;
    }

    void on_warp_sync(const WarpView& /*warp*/, const WarpSync& sync) override {
        if (!sync.orders_memory) measured_.load.relayed += sizeof(u32) * lane_count(sync.lanes);
    }

    void on_executed(const WarpView& warp, const Executed& executed) override {
        const StepName step = warp.step();
        const std::span<ThreadWork> lanes = lanes_of(warp);
        for (const u32 lane : Lanes{executed.active}) {
            ++lanes[lane].instructions;
            lanes[lane].latest.back() = step;
        }
        block_of(warp).copies.note_executed(warp, executed.enabled, [&](u32 lane, CopyTracker::Original original) {
            constexpr auto kind = static_cast<std::size_t>(Work::staged_reads);
            lanes[lane].touched.at(kind).add(original.address, original.width);
            lanes[lane].latest.at(kind) = step;
        });
    }

    MeasuredWork finish() {
        for (auto& [place, block] : resident_) retire(block);
        return measured_;
    }

private:
    BlockWork& block_of(const WarpView& warp) {
        BlockWork& block = resident_[warp.place()];
        if (block.block != warp.block()) retire(block);
        block.block = warp.block();
        block.threads.resize(launch_.block.count());
        return block;
    }

    std::span<ThreadWork> lanes_of(const WarpView& warp) {
        return std::span(block_of(warp).threads).subspan(warp.thread(0).thread);
    }

    void retire(BlockWork& block) {
        for (std::size_t kind = 0; kind < work_kinds; ++kind) {
            Spread& spread = measured_.load.spreads.at(kind);
            u64 of_block = 0;
            u64 of_warp = 0;
            for (u32 index = 0; index < block.threads.size(); ++index) {
                ThreadWork& thread = block.threads[index];
                const u64 own = kind < thread.touched.size() ? thread.touched.at(kind).count() : thread.instructions;
                of_block += own;
                of_warp = own + (index % launch_.machine().warp_size == 0 ? 0 : of_warp);
                spread.warp = std::max(spread.warp, of_warp);
                if (own <= spread.thread) continue;
                spread.thread = own;
                measured_.busiest.at(kind) = {block.block, index};
                measured_.shown_at.at(kind) = thread.latest.at(kind);
            }
            spread.block = std::max(spread.block, of_block);
            spread.total += of_block;
        }
        measured_.load.copied = std::max(measured_.load.copied, std::exchange(block.copied, 0));
        block.threads.clear();
        block.copies = {};
    }

    const Launch& launch_;
    std::map<u32, BlockWork> resident_;  // By place.
    MeasuredWork measured_;
};

bool is_minor_beside(const Workload& launch, const Workload& other) {
    return launch.traffic() * minor_launch_factor < other.traffic() &&
           launch[Work::instructions].total * minor_launch_factor < other[Work::instructions].total;
}

}  // namespace

MeasuredWork measure_work(Replay& replay) {
    std::vector<MeasuredWork> launches;
    Workload largest;
    for (const LaunchSpan& span : replay.launches()) {
        WorkWatcher watcher(*span.launch);
        replay.watch(span.steps, watcher);
        launches.push_back(watcher.finish());
        if (launches.back().load.traffic() > largest.traffic()) largest = launches.back().load;
    }
    MeasuredWork whole;
    std::array<u64, work_kinds> most{};
    for (const MeasuredWork& launch : launches) {
        if (is_minor_beside(launch.load, largest)) continue;
        whole.load.relayed += launch.load.relayed;
        whole.load.copied += launch.load.copied;
        for (std::size_t kind = 0; kind < work_kinds; ++kind) {
            const Spread& part = launch.load.spreads.at(kind);
            Spread& sum = whole.load.spreads.at(kind);
            sum = {sum.total + part.total, sum.block + part.block, sum.warp + part.warp, sum.thread + part.thread};
            if (part.thread <= most.at(kind)) continue;
            most.at(kind) = part.thread;
            whole.busiest.at(kind) = launch.busiest.at(kind);
            whole.shown_at.at(kind) = launch.shown_at.at(kind);
        }
    }
    return whole;
}

}  // namespace warpchalk::grading
