#include "gui/model/views/lane_history.hpp"
#include "gui/model/run/trace.hpp"

#include <algorithm>
#include <list>

namespace warpchalk::gui {
namespace {

class LaneFollower {
public:
    explicit LaneFollower(LaneHistory& history) : history_(history) {}

    void add(const Step& step, const WarpView& warp, inspect::Inspector& inspector) {
        history_.saw_start |= step.name.instruction == 0;
        stop_waiting(step.active, step.position);
        if (has_own_line(step)) note(step, warp, inspector);
        if (step.kind == OpKind::barrier) {
            history_.waits.push_back({.begin = step.position, .lanes = step.active, .line = step.where->line});
            waiting_ |= step.active;
        }
        live_ = warp.live();
        if (live_ == 0) history_.finished = step.position;
    }

    bool has_arrived() const { return (live_ & ~waiting_) == 0; }

    void stop_waiting(LaneMask lanes, Position position) {
        for (auto wait = history_.waits.rbegin(); (waiting_ & lanes) != 0 && wait != history_.waits.rend(); ++wait) {
            if ((wait->lanes & waiting_ & lanes) == 0) continue;
            wait->end = position;
            waiting_ &= ~wait->lanes;
        }
    }

private:
    struct Split {
        Pc pc = 0;
        LaneMask lanes = 0;
        LaneMask true_side = 0;
        bool sides_known = false;

        // If one side has merely returned, the other is still that side.
        bool is_closed_by(const Step& step) const {
            const bool one_side = (step.active & ~true_side) == 0 || (step.active & ~(lanes & ~true_side)) == 0;
            return (lanes & step.live & ~step.active) == 0 && !one_side;
        }
    };

    // A plain jump, and what the compiler puts where paths meet, merely keep the line of the code before them.
    bool has_own_line(const Step& step) const {
        if ((step.kind == OpKind::branch && !step.conditional) || !step.where->known()) return false;
        if (history_.rows.empty() || step.kind != OpKind::compute) return true;
        const LineTurn& row = history_.rows.back();
        const bool joins = step.active != row.active && (row.active & ~step.active) == 0;
        return !joins || row.where->line != step.where->line;
    }

    bool continues_row(const Step& step) const {
        if (history_.rows.empty()) return false;
        const LineTurn& row = history_.rows.back();
        if (row.active != step.active || row.barrier) return false;
        if (row.where->line == step.where->line && row.where->file == step.where->file)
            return row.condition.empty() || step.site >= row.last_pc;
        // The optimiser shuffles the instructions of neighbouring lines.
        return step.kind != OpKind::barrier && !step.conditional &&
               std::ranges::count(straight_lines_, step.where->line) != 0;
    }

    void begin_row(const Step& step) {
        const LaneMask before = history_.rows.empty() ? 0 : history_.rows.back().active;
        bool closed = false;
        for (; !splits_.empty() && splits_.back().is_closed_by(step); closed = true) splits_.pop_back();
        if (before != step.active) straight_lines_.clear();
        straight_lines_.push_back(step.where->line);
        history_.rows.push_back({.where = step.where,
                                 .first = step.position,
                                 .active = step.active,
                                 .live = step.live,
                                 .waiting = waiting_,
                                 .depth = static_cast<u32>(splits_.size()),
                                 .true_side = splits_.empty() ? 0 : splits_.back().true_side,
                                 .sides_known = !splits_.empty() && splits_.back().sides_known,
                                 .rejoins = closed && (before & step.active) != 0 && (step.active & ~before) != 0});
    }

    void note(const Step& step, const WarpView& warp, inspect::Inspector& inspector) {
        if (!continues_row(step)) begin_row(step);
        LineTurn& row = history_.rows.back();
        row.last = step.position;
        row.last_pc = step.site;
        row.barrier = step.kind == OpKind::barrier;
        ++row.instructions;
        if (step.kind > OpKind::fence) straight_lines_.clear();
        if (!step.conditional) return;

        LaneMask true_side = step.active & ~step.taken;
        const std::optional<inspect::Decision> decision = inspector.decision(step, warp);
        if (decision) {
            row.condition = decision->condition;
            row.held = true_side = decision->held;
        }
        if (step.taken == 0 || step.taken == step.active) return;
        row.split_off = true_side;
        if (!decision) row.condition.clear();
        row.opens_split = splits_.empty() || splits_.back().pc != step.pc;
        if (row.opens_split) splits_.push_back({step.pc, step.active});
        splits_.back().true_side = true_side;
        splits_.back().sides_known = decision.has_value();
    }

    LaneHistory& history_;
    std::vector<Split> splits_;
    std::vector<u32> straight_lines_;  // Those run since the last instruction that steered the warp.
    LaneMask waiting_ = 0;
    LaneMask live_ = ~LaneMask{0};
};

void fill_history(Run& run, BlockHistory& history) {
    std::vector<LaneFollower> followers(history.warps.begin(), history.warps.end());
    run.replay.play(history.span, WarpChoice::of(history.launch, history.block),
                    [&](const Step& step, const WarpView& warp) {
                        followers[step.name.warp].add(step, warp, run.inspector);
                        if (step.kind > OpKind::call && std::ranges::all_of(followers, &LaneFollower::has_arrived)) {
                            for (LaneFollower& follower : followers) follower.stop_waiting(~LaneMask{0}, step.position);
                        }
                        return true;
                    });
}

struct BlockHistories {
    std::list<BlockHistory> recent;
};

}  // namespace

const BlockHistory& block_history(Run& run, const Launch& launch, u64 block, Position around) {
    constexpr std::size_t most_kept = 8;
    const Span whole = run.replay.span_of_blocks(launch.index, block, block);
    const Span span = stretch_around(whole, around);
    std::list<BlockHistory>& recent = run.cache<BlockHistories>().recent;
    const auto found = std::ranges::find_if(recent, [&](const BlockHistory& history) {
        return history.launch == launch.index && history.block == block && history.span.begin == span.begin;
    });
    if (found != recent.end()) return *found;

    BlockHistory history{launch.index, block, span, span.begin == whole.begin,
                         std::vector<LaneHistory>(launch.machine().warps_in(launch.block))};
    fill_history(run, history);
    if (recent.size() == most_kept) recent.pop_front();
    return recent.emplace_back(std::move(history));
}

}  // namespace warpchalk::gui
