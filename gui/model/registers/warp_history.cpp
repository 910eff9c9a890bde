#include "gui/model/registers/warp_history.hpp"

#include <algorithm>
#include <utility>

#include "gui/model/debugging/thread_details.hpp"
#include "gui/model/session/view_stops.hpp"
#include "sim/machine/array_addresses.hpp"
#include "sim/machine/observer.hpp"

namespace warpchalk::gui {
namespace {

// Enough for every round of a reduction of doubles, which cross in halves.
constexpr std::size_t most_exchanges_kept = 16;

// The same bytes have one address as part of a function's depot, and another as an array of their own.
Address place_on_stack(Address address) {
    return address - (u64{local_address::array_of(address)} << local_address::array_shift);
}

class WarpHistorian final : public Observer {
public:
    WarpHistorian(const Session& session, Position from)
        : Observer(accesses | faults | synchronisation), session_(session), moment_(session.moment), done_(from) {
        follow(true);
    }

    WarpHistory history;

private:
    bool is_ours(const WarpView& warp) const {
        return warp.warp() == moment_.warp.warp && warp.block() == moment_.warp.block &&
               &warp.launch() == moment_.launch;
    }

    void on_fault(const WarpView& warp, const MemoryFault& /*fault*/) override { accessed_ |= is_ours(warp); }

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        if (!is_ours(warp) || access.region.space == Space::param) return;
        accessed_ |= access.region.space != Space::local;
        if (access.region.space != Space::local || access.kind == AccessKind::load) return;
        LocalWrite* write = nullptr;
        s64 offset = 0;
        for (const u32 lane : Lanes{access.lanes}) {
            if (write == nullptr || access.offsets[lane] != offset) {
                offset = access.offsets[lane];
                write = &history.locals[place_on_stack(access.address(lane))];
                if (std::exchange(write->latest, done_ + 1) != done_ + 1) write->latest_lanes = 0;
                write->width = std::max(write->width, access.width);
            }
            write->latest_lanes |= lane_bit(lane);
            write->lanes |= write->latest_lanes;
        }
    }

    // Lanes that came by different paths make an event each.
    void on_warp_sync(const WarpView& warp, const WarpSync& sync) override {
        const OpInfo& info = warp.kernel().info[warp.pc()];
        if (!is_ours(warp) || !is_exchange(info)) return;
        std::deque<LaneExchange>& exchanges = history.exchanges;
        if (exchanges.empty() || exchanges.back().position != done_ + 1) {
            if (exchanges.size() == most_exchanges_kept) exchanges.pop_front();
            exchanges.push_back({.position = done_ + 1,
                                 .stack = warp.stack(),
                                 .where = &warp.where(),
                                 .after_access = std::exchange(accessed_since_exchange_, false)});
            results_.clear();
        }
        LaneExchange& exchange = exchanges.back();
        exchange.lanes |= sync.lanes;
        for (const u32 lane : Lanes{sync.lanes}) {
            exchange.values[lane] = sync.values[lane];
            exchange.sources[lane] = sync.sources(lane);
        }
        results_.push_back({warp.innermost(), info.writes.front().operand, sync.lanes});
    }

    // They are written after the event.
    void read_results(const WarpView& warp) {
        LaneExchange& exchange = history.exchanges.back();
        for (const auto& [frame, operand, lanes] : results_) {
            if (operand == nullptr || operand->kind != ptx::Operand::Kind::reg) continue;
            exchange.answered |= lanes;
            for (const u32 lane : Lanes{lanes}) exchange.results[lane] = warp.operand_bits(frame, *operand, lane);
        }
        results_.clear();
    }

    void on_executed(const WarpView& warp, const Executed& executed) override {
        ++done_;
        if (!is_ours(warp)) return;
        const OpInfo& info = warp.kernel().info[warp.pc()];
        if (!results_.empty()) read_results(warp);
        if (history.steps.empty()) history.whole = warp.step().instruction == 0;
        history.steps.push_back(
            {done_, warp.pc(), executed.active, info.kind == OpKind::ret || info.kind == OpKind::exit});
        if (info.is_matrix) history.matrix_step = done_;
        const bool accessed = std::exchange(accessed_, false);
        accessed_since_exchange_ |= accessed;
        const bool counts = session_.unit == Unit::access ? accessed || stops_at(session_, info)
                                                          : session_.unit == Unit::instruction || executed.ends_line;
        if (counts && done_ < moment_.position) history.since = done_;
    }

    struct AwaitedResults {
        StackFrame frame;
        const ptx::Operand* operand = nullptr;
        LaneMask lanes = 0;
    };

    const Session& session_;
    const Moment& moment_;
    Position done_;
    bool accessed_ = false;
    bool accessed_since_exchange_ = false;
    std::vector<AwaitedResults> results_;
};

}  // namespace

LocalWrite WarpHistory::writes_at(Address address) const {
    address = place_on_stack(address);
    LocalWrite all;
    for (auto write = locals.lower_bound(address - StepAccess::max_width);
         write != locals.end() && write->first <= address; ++write) {
        const LocalWrite& one = write->second;
        if (address - write->first >= one.width) continue;
        all.lanes |= one.lanes;
        if (one.latest > all.latest) all = {one.width, all.lanes, one.latest_lanes, one.latest};
    }
    return all;
}

WarpHistory warp_history(const Session& session) {
    const Span span = recent_steps_of_block(session, session.moment.warp.block);
    WarpHistorian historian(session, span.begin);
    session.run->replay.watch(span, historian);
    return std::move(historian.history);
}

}  // namespace warpchalk::gui
