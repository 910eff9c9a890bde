#include "gui/model/threads/thread_cards.hpp"

#include <fmt/format.h>

namespace warpchalk::gui {
namespace {

std::string outcome_for(const inspect::Decision& decision, u32 lane) {
    return fmt::format("{} is {}", decision.condition, has_lane(decision.held, lane));
}

// A thread that never touches memory is idle from its last condition on.
LaneMask spare_lanes(const WarpTrace& warp, Position now) {
    if (!warp.saw_start || !warp.saw_end) return 0;
    LaneMask spare = 0;
    LaneMask open = ~warp.busy;
    for (auto traced = warp.decisions.rbegin(); traced != warp.decisions.rend(); ++traced) {
        const LaneMask asked = traced->decision.held | traced->decision.failed;
        if (traced->position <= now) spare |= asked & open;
        open &= ~asked;
    }
    return spare;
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
        // "t=3" would only say "t3" again.
        if (label.name + std::to_string(label.value) == card.name) continue;
        card.labels.emplace_back(label.name, hidden ? "?" : std::to_string(label.value));
    }
}

}  // namespace

WarpLook warp_look(const ThreadsScene& scene, WarpId id) {
    const Moment& moment = scene.moment;
    const WarpTrace& warp = scene.trace.of(id);
    WarpLook look{.begun = warp.first != 0 && (warp.first <= moment.position || !warp.saw_start),
                  .current = moment.step && id == moment.warp && !scene.over()};
    look.spare = spare_lanes(warp, moment.position);
    if (look.current) {
        look.active = moment.step->active & ~look.spare;
        look.resting = first_lanes(moment.lanes_in(id.warp)) & ~moment.step->active & ~look.spare;
    }
    return look;
}

ThreadCard::Look look_of(const WarpLook& warp, u32 lane) {
    return has_lane(warp.spare | warp.resting, lane) ? ThreadCard::Look::idle
           : has_lane(warp.active, lane)             ? ThreadCard::Look::active
           : warp.begun                              ? ThreadCard::Look::started
                                                     : ThreadCard::Look::waiting;
}

std::string why_spare(const ThreadsScene& scene, WarpId id, u32 lane) {
    const std::vector<TracedDecision>& decisions = scene.trace.of(id).decisions;
    for (auto traced = decisions.rbegin(); traced != decisions.rend(); ++traced) {
        if (has_lane(traced->decision.held | traced->decision.failed, lane)) return outcome_for(traced->decision, lane);
    }
    return {};
}

WarpBox warp_box(const ThreadsScene& scene, WarpId id) {
    const Session& session = scene.session;
    const Moment& moment = scene.moment;
    const WarpTrace& warp = scene.trace.of(id);
    const WarpLook look = warp_look(scene, id);
    // While a question is open, a warp's indices appear only as it reaches the array.
    const bool hidden = session.withholding() || (session.question_open() && !warp.accesses.empty() &&
                                                  warp.accesses.front().position > moment.position);
    if (look.current) session.run->replay.seek(moment.position);
    WarpBox box{id.warp, look.current};
    for (u32 lane = 0; lane < moment.lanes_in(id.warp); ++lane) {
        ThreadCard& card = box.threads.emplace_back();
        card.id = {id.block, id.warp * moment.warp_size() + lane};
        card.name = card_name(card.id.thread, scene.launch.block);
        card.chosen = card.id == moment.chosen;
        card.look = look_of(look, lane);
        label_card(session, card, has_lane(look.active, lane), lane, hidden);
        if (has_lane(look.spare, lane)) card.why_idle = "No calculation: " + why_spare(scene, id, lane);
        if (has_lane(look.resting, lane)) card.why_idle = why_it_sits_out(warp, lane, *moment.step);
    }
    return box;
}

std::string card_tip(const ThreadCard& card) {
    std::string tip = "Follow thread " + card.name.substr(card.name.starts_with('t') ? 1 : 0);
    for (const auto& [variable, value] : card.labels) tip.append("\n").append(variable).append(" = ").append(value);
    return card.why_idle.empty() ? tip : tip + "\n" + card.why_idle;
}

}  // namespace warpchalk::gui
