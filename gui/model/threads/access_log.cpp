#include "gui/model/threads/access_log.hpp"

#include <algorithm>
#include <limits>

#include "sim/machine/observer.hpp"

namespace warpchalk::gui {
namespace {

// About 100 MB, and a few seconds.
constexpr u64 most_logged_runs = 3'000'000;
constexpr u64 most_logged_steps = 200'000'000;
constexpr u64 most_logged_warps = 4'000'000;

struct AccessLogs {
    TraceExtent extent;
    std::shared_ptr<const AccessLog> traced;
    u32 launch = 0;
    std::shared_ptr<const AccessLog> whole;
};

ArrayAccesses& touches_entry(AccessLog& log, const inspect::Array& array, AccessKind kind) {
    auto found = std::ranges::find(log.arrays, &array, &ArrayAccesses::array);
    if (found == log.arrays.end()) found = log.arrays.insert(found, {&array});
    found->stored |= kind == AccessKind::store;
    found->updated |= kind != AccessKind::store && kind != AccessKind::load;
    return *found;
}

// `lane` is a run of one. It joins the last run if it continues it.
void add_touch(std::vector<AccessRun>& runs, const AccessRun& lane) {
    if (!runs.empty()) {
        AccessRun& last = runs.back();
        const auto apart = static_cast<s64>(lane.offset - last.offset);
        const bool next = last.position == lane.position && last.thread + last.lanes == lane.thread &&
                          last.kind == lane.kind && last.width == lane.width;
        const bool in_step = last.lanes == 1 ? std::abs(apart) <= std::numeric_limits<s32>::max()
                                             : apart == s64{last.stride} * last.lanes;
        if (next && in_step) {
            if (last.lanes++ == 1) last.stride = static_cast<s32>(apart);
            return;
        }
    }
    runs.push_back(lane);
}

AccessLog log_of_trace(const Launch& launch, const Trace& trace) {
    std::vector<std::pair<const TracedAccess*, u64>> accesses;
    for (const auto& [id, warp] : trace.warps) {
        const u64 first = id.block * launch.block.count() + u64{id.warp} * launch.machine().warp_size;
        for (const TracedAccess& access : warp.accesses) accesses.emplace_back(&access, first);
    }
    std::ranges::sort(accesses, {}, [](const auto& access) { return access.first->position; });
    AccessLog log{.covers_until = trace.extent.whole_launch ? trace.extent.end : 0};
    for (const auto& [access, first] : accesses) {
        ArrayAccesses* entry = nullptr;
        for (const LaneAccess& lane : access->lanes) {
            if (lane.array == nullptr) continue;
            if (entry == nullptr || entry->array != lane.array) entry = &touches_entry(log, *lane.array, access->kind);
            if (lane.faulted) continue;
            add_touch(entry->runs, {access->position, lane.address - lane.array->begin, first + lane.lane, 0,
                                    static_cast<u16>(access->width), 1, access->kind});
        }
    }
    return log;
}

class AccessLogger final : public Observer {
public:
    AccessLogger(Run& run, const Launch& launch)
        : Observer(accesses | faults),
          run_(run),
          threads_(launch.block.count()),
          warp_size_(launch.machine().warp_size),
          warps_(launch.machine().warps_in(launch.block)) {
        if (launch.grid.count() <= most_logged_warps / warps_) log_.busy.resize(launch.grid.count() * warps_);
        follow(true);
    }

    AccessLog take(Span steps) && {
        constexpr u64 stretch = 500'000;
        done_ = steps.begin;
        while (done_ < steps.end && done_ - steps.begin < most_logged_steps && runs() < most_logged_runs) {
            const Position end = std::min(done_ + stretch, steps.end);
            run_.replay.watch({done_, end}, *this);
            done_ = end;
        }
        log_.covers_until = done_;
        if (done_ < steps.end) log_.busy.clear();
        return std::move(log_);
    }

private:
    u64 runs() const {
        u64 count = 0;
        for (const ArrayAccesses& touches : log_.arrays) count += touches.runs.size();
        return count;
    }

    void on_executed(const WarpView& /*warp*/, const Executed& /*executed*/) override { ++done_; }

    void on_fault(const WarpView& warp, const MemoryFault& fault) override { note_busy(warp, fault.lanes); }

    void note_busy(const WarpView& warp, LaneMask lanes) {
        if (!log_.busy.empty()) log_.busy[warp.block() * warps_ + warp.warp()] |= lanes;
    }

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        const Position position = done_ + 1;
        const Space space = access.region.space;
        if (space == Space::local || space == Space::param) return;
        note_busy(warp, access.lanes);
        if (space == Space::shared) return;

        std::vector<AccessRun>& runs = touches_entry(log_, run_.inspector.array(warp, access.region), access.kind).runs;
        const u64 first = warp.block() * threads_ + u64{warp.warp()} * warp_size_;
        const auto width = static_cast<u16>(access.width);
        if (access.dense) {
            runs.push_back({position, access.first - access.region.begin, first + lowest_lane(access.lanes), width,
                            width, static_cast<u8>(lane_count(access.lanes)), access.kind});
            return;
        }
        for (const u32 lane : Lanes{access.lanes})
            add_touch(runs,
                      {position, access.address(lane) - access.region.begin, first + lane, 0, width, 1, access.kind});
    }

    Run& run_;
    u64 threads_;
    u32 warp_size_;
    u32 warps_;
    Position done_ = 0;
    AccessLog log_;
};

}  // namespace

bool same_array(const inspect::Array& one, const inspect::Array& other) {
    return one.space == other.space && one.id == other.id && one.begin == other.begin;
}

const ArrayAccesses* AccessLog::of(const inspect::Array& array) const {
    const auto found =
        std::ranges::find_if(arrays, [&](const ArrayAccesses& touches) { return same_array(*touches.array, array); });
    return found == arrays.end() ? nullptr : &*found;
}

std::shared_ptr<const AccessLog> traced_touches(Run& run, const Trace& trace) {
    AccessLogs& logs = run.cache<AccessLogs>();
    if (!logs.traced || logs.extent != trace.extent) {
        logs.traced =
            std::make_shared<AccessLog>(log_of_trace(*run.replay.launches()[trace.extent.launch].launch, trace));
        logs.extent = trace.extent;
    }
    return logs.traced;
}

std::shared_ptr<const AccessLog> launch_log(Run& run, u32 launch) {
    AccessLogs& logs = run.cache<AccessLogs>();
    if (!logs.whole || logs.launch != launch) {
        const LaunchSpan& span = run.replay.launches()[launch];
        logs.whole.reset();
        logs.whole = std::make_shared<AccessLog>(AccessLogger(run, *span.launch).take(span.steps));
        logs.launch = launch;
    }
    return logs.whole;
}

}  // namespace warpchalk::gui
