#include "gui/model/debugging/lane_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "gui/model/debugging/thread_details.hpp"
#include "gui/model/session/phrases.hpp"
#include "sim/inspect/variables.hpp"
#include "sim/machine/observer.hpp"

namespace warpchalk::gui {
namespace {

// Where each lane of one warp last had its variables: a return takes them away.
class LatestSteps final : public Observer {
public:
    LatestSteps(WarpId warp, Position from) : Observer(0), warp_(warp), position_(from) { follow(true); }

    void on_executed(const WarpView& warp, const Executed& executed) override {
        ++position_;
        if (WarpId{warp.block(), warp.warp()} != warp_) return;
        active = executed.active;
        const OpKind kind = warp.kernel().info[warp.pc()].kind;
        if (kind == OpKind::ret || kind == OpKind::exit) return;
        for (const u32 lane : Lanes{executed.active}) by_lane[lane] = position_;
    }

    std::array<Position, max_lanes> by_lane{};
    LaneMask active = 0;

private:
    WarpId warp_;
    Position position_;
};

void add_lane_values(LaneTable& table, const std::vector<inspect::Variable>& variables, u32 lane) {
    for (const inspect::Variable& variable : variables) {
        if (variable.value.empty() || variable.value == variable.name) continue;
        auto row = std::ranges::find(table.rows, variable.name, &LaneRow::name);
        if (row == table.rows.end())
            row = table.rows.insert(row, {variable.name, std::vector<std::string>(table.lanes.size())});
        row->values[lane] = variable.value;
    }
}

void fold_alike_rows(LaneTable& table) {
    std::erase_if(table.rows, [&table](const LaneRow& row) {
        if (std::ranges::count(row.values, row.values.front()) != std::ssize(row.values)) return false;
        table.alike += fmt::format("{}{} = {}", table.alike.empty() ? "" : ", ", row.name, row.values.front());
        return true;
    });
}

}  // namespace

LaneTable lane_table(const Session& session) {
    const Moment& moment = session.moment;
    if (moment.launch == nullptr) return {.remark = "No thread has run."};
    const WarpId warp{moment.chosen.block, moment.chosen.thread / moment.warp_size()};
    LaneTable table{.title = fmt::format("{} · warp {}", block_text(*moment.launch, warp.block), warp.warp)};
    if (session.withholding()) {
        table.remark = "The variables are hidden until the answer is revealed.";
        return table;
    }

    Replay& replay = session.run->replay;
    const Span span = recent_steps_of_block(session, warp.block);
    LatestSteps latest(warp, span.begin);
    replay.watch(span, latest);
    std::map<Position, LaneMask> lanes_at;
    for (u32 lane = 0; lane < moment.lanes_in(warp.warp); ++lane) {
        const ThreadId thread{warp.block, warp.warp * moment.warp_size() + lane};
        table.lanes.push_back({thread, has_lane(latest.active, lane), thread == moment.chosen, latest.by_lane[lane]});
        if (latest.by_lane[lane] != 0) lanes_at[latest.by_lane[lane]] |= lane_bit(lane);
    }
    for (const auto& [position, lanes] : lanes_at) {
        replay.seek(position);
        const auto variables = inspect::lane_variables(replay.warp(), lanes);
        auto next = variables.begin();
        for (const u32 lane : Lanes{lanes}) add_lane_values(table, *next++, lane);
    }
    fold_alike_rows(table);
    if (lanes_at.empty()) {
        table.remark = "This warp has not run lately.";
        if (span.begin == replay.span_of_blocks(moment.launch->index, warp.block, warp.block).begin)
            table.remark = "This warp has not started.";
    } else if (table.rows.empty()) {
        table.remark = session.settings.build == Build::optimised
                           ? "The optimised build keeps no variables. Choose as-written to see them."
                           : "No variable differs between the lanes yet.";
    }
    return table;
}

void toggle_lane_table(Session& session) {
    bool& shown = session.window.lane_table;
    shown = !shown;
}

}  // namespace warpchalk::gui
