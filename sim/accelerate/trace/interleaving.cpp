#include "sim/accelerate/trace/interleaving.hpp"

#include <algorithm>

#include "sim/accelerate/trace/trace_footprint.hpp"

namespace warpchalk {
namespace {

using Stage = CompiledTrace::Stage;

constexpr std::size_t warps_together = 4;
constexpr std::size_t most_stores_passed = 64;

// The turns of a few different warps, one after another.
class TurnGroup {
public:
    TurnGroup(const BlockTrace& trace, const Kernel& kernel, const CompiledTrace::Watched& watched)
        : trace_(trace), kernel_(kernel), watched_(watched) {}

    // False if it must begin another group.
    bool add(std::span<const Stage> turn) {
        const auto is_of_its_warp = [&](const Turn& other) { return other.warp == turn[0].warp; };
        if (turns_.size() == warps_together || !can_be_passed_ || std::ranges::any_of(turns_, is_of_its_warp))
            return false;
        const auto must_wait = [&](const Stage& stage) {
            return !std::ranges::all_of(stage.steps, [&](const TraceStep& step) { return may_go_early(step); });
        };
        const auto early = static_cast<std::size_t>(std::ranges::find_if(turn, must_wait) - turn.begin());
        turns_.push_back({turn[0].warp, turn.first(early), turn.subspan(early)});
        for (const Stage& stage : turn.subspan(early))
            for (const TraceStep& step : stage.steps) note_store(step);
        return true;
    }

    void move_to(std::vector<Stage>& order) {
        for (std::size_t round = 0, before = ~order.size(); std::exchange(before, order.size()) != order.size();
             ++round)
            for (const Turn& turn : turns_)
                if (round < turn.early.size()) order.push_back(turn.early[round]);
        for (const Turn& turn : turns_) order.insert(order.end(), turn.late.begin(), turn.late.end());
        turns_.clear();
        stores_.clear();
        can_be_passed_ = true;
    }

private:
    struct Turn {
        u32 warp = 0;
        std::span<const Stage> early;
        std::span<const Stage> late;
    };
    struct Bytes {
        u32 base = 0;
        Address begin = 0;
        Address end = 0;
    };

    Bytes bytes_of(const TraceStep& step) const {
        const WarpAccess access = known_access(trace_, step);
        return {step.op->slots[1], access.lowest_address(), access.lowest_address() + access.span};
    }

    static bool is_store(const TraceStep& step) {
        return step.op->data_as<AccessPattern>().access.kind != AccessKind::load;
    }

    bool is_unknown_access(const TraceStep& step) const {
        return step.kind == TraceStep::Kind::instruction && kernel_.info[step.op->pc].kind == OpKind::access;
    }

    bool may_go_early(const TraceStep& step) const {
        if (step.kind != TraceStep::Kind::transfer) return !is_unknown_access(step);
        if (is_store(step) || watched_[step.op->slots[1]].first) return false;
        const Bytes loaded = bytes_of(step);
        // Two bases of one array move apart from block to block.
        return std::ranges::none_of(stores_, [&](const Bytes& stored) {
            return stored.base == loaded.base ? stored.begin < loaded.end && loaded.begin < stored.end
                                              : trace_.bases[stored.base].region == trace_.bases[loaded.base].region;
        });
    }

    void note_store(const TraceStep& step) {
        if (is_unknown_access(step) || stores_.size() == most_stores_passed) {
            can_be_passed_ = false;
        } else if (step.kind == TraceStep::Kind::transfer && is_store(step)) {
            stores_.push_back(bytes_of(step));
        }
    }

    const BlockTrace& trace_;
    const Kernel& kernel_;
    const CompiledTrace::Watched& watched_;
    std::vector<Turn> turns_;
    std::vector<Bytes> stores_;  // Of their late stages, which a further warp's early ones would pass.
    bool can_be_passed_ = true;
};

}  // namespace

void interleave_warps(std::vector<Stage>& stages, const BlockTrace& trace, const Kernel& kernel,
                      const CompiledTrace::Watched& watched) {
    std::vector<Stage> order;
    order.reserve(stages.size());
    TurnGroup group(trace, kernel, watched);
    for (auto begin = stages.begin(); begin != stages.end();) {
        const auto end =
            std::find_if(begin, stages.end(), [&](const Stage& stage) { return stage.warp != begin->warp; });
        while (!group.add({begin, end})) group.move_to(order);
        begin = end;
    }
    group.move_to(order);
    stages = std::move(order);
}

}  // namespace warpchalk
