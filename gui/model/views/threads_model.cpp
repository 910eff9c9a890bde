#include "gui/model/views/threads_model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/views/phrases.hpp"

namespace warpchalk::gui {
namespace {

std::string outcome_for(const inspect::Decision& decision, u32 lane) {
    return fmt::format("{} is {}", decision.condition, has_lane(decision.held, lane));
}

// A thread that never touches memory is idle from its last condition on.
std::string why_it_never_works(const WarpTrace& warp, u32 lane, Position now) {
    if (!warp.saw_start || !warp.saw_end || has_lane(warp.busy, lane)) return {};
    for (auto traced = warp.decisions.rbegin(); traced != warp.decisions.rend(); ++traced) {
        if (!has_lane(traced->decision.held | traced->decision.failed, lane)) continue;
        return traced->position <= now ? "No calculation: " + outcome_for(traced->decision, lane) : "";
    }
    return {};
}

// The condition that parted a lane from those that made the step.
std::string why_it_sits_out(const WarpTrace& warp, u32 lane, const Step& step) {
    for (auto traced = warp.decisions.rbegin(); traced != warp.decisions.rend(); ++traced) {
        const inspect::Decision& decision = traced->decision;
        if (traced->position > step.position || !has_lane(decision.held | decision.failed, lane)) continue;
        if ((step.active & (has_lane(decision.held, lane) ? decision.failed : decision.held)) != 0) {
            return "Sitting out: " + outcome_for(decision, lane);
        }
    }
    return has_lane(step.live, lane) ? "Sitting out: it took another path" : "Finished";
}

std::string card_name(u32 thread, Dim3 block) {
    if (block.count() == block.x) return fmt::format("t{}", thread);
    const Dim3 at = block.coordinates(thread);
    return block.z > 1 ? fmt::format("{},{},{}", at.x, at.y, at.z) : fmt::format("{},{}", at.x, at.y);
}

void label_card(const Session& session, ThreadCard& card, bool in_step, u32 lane, bool hidden) {
    Run& run = *session.run;
    std::vector<inspect::ThreadLabel> labels;
    if (in_step) labels = run.inspector.labels(run.replay.warp(), lane);
    if (labels.empty()) labels = run.inspector.labels(*session.moment.launch, card.id);
    for (const inspect::ThreadLabel& label : labels) {
        card.labels.emplace_back(label.name, hidden ? "?" : std::to_string(label.value));
    }
}

WarpBox warp_box(const Session& session, const Trace& trace, WarpId id) {
    const Moment& moment = session.moment;
    const WarpTrace& warp = trace.of(id);
    const bool over = moment.position == session.run->replay.end() && !moment.accessed();
    const bool begun = warp.first != 0 && (warp.first <= moment.position || !warp.saw_start);
    // While a question is open, a warp's indices appear only as it reaches the array.
    const bool hidden = session.withholding() || (session.question_open() && !warp.accesses.empty() &&
                                                  warp.accesses.front().position > moment.position);
    WarpBox box{id.warp, moment.step && id == moment.warp && !over};
    for (u32 lane = 0; lane < moment.lanes_in(id.warp); ++lane) {
        ThreadCard& card = box.threads.emplace_back();
        card.id = {id.block, id.warp * moment.warp_size() + lane};
        card.name = card_name(card.id.thread, moment.launch->block);
        card.chosen = card.id == moment.chosen;
        const bool in_step = box.current && has_lane(moment.step->active, lane);
        label_card(session, card, in_step, lane, hidden);
        card.why_idle = why_it_never_works(warp, lane, moment.position);
        if (card.why_idle.empty() && box.current && !in_step) card.why_idle = why_it_sits_out(warp, lane, *moment.step);
        card.look = !card.why_idle.empty() ? ThreadCard::Look::idle
                    : in_step              ? ThreadCard::Look::active
                    : begun                ? ThreadCard::Look::started
                                           : ThreadCard::Look::waiting;
    }
    return box;
}

}  // namespace

ThreadsModel threads_model(const Session& session) {
    const Moment& moment = session.moment;
    ThreadsModel model{.caption = step_caption(session), .chosen = moment.chosen};
    if (moment.launch == nullptr) return model;
    const Launch& launch = *moment.launch;
    const u32 all_warps = launch.machine().warps_in(launch.block);
    const u32 fitting = launch.block.count() <= most_threads_on_stage
                            ? all_warps
                            : std::max(1U, (most_threads_on_stage - 4) / moment.warp_size());
    const u32 first_warp = moment.warp.warp / fitting * fitting;
    const u32 end_warp = std::min(all_warps, first_warp + fitting);

    const Trace& trace = moment.trace(*session.run);
    session.run->replay.seek(moment.position);
    const BlockRange blocks = moment.blocks_on_stage();
    u32 first_lane = 0;
    for (u64 block = blocks.first; block <= blocks.last; ++block) {
        BlockBox& box = model.blocks.emplace_back(BlockBox{block, block_text(launch, block)});
        for (u32 warp = first_warp; warp < end_warp; ++warp) {
            if (WarpId{block, warp} == moment.warp) first_lane = model.threads;
            box.warps.push_back(warp_box(session, trace, {block, warp}));
            model.threads += moment.lanes_in(warp);
        }
    }
    if (model.threads < launch.grid.count() * launch.block.count()) model.strip = grid_strip(moment);
    model.arrays = array_rows(session, model.threads, first_lane);
    return model;
}

}  // namespace warpchalk::gui
