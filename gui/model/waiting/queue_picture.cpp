#include "gui/model/waiting/queue_picture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/run/block_hue.hpp"
#include "gui/model/run/quoted_code.hpp"
#include "gui/model/session/phrases.hpp"
#include "sim/machine/observer.hpp"

namespace warpchalk::gui {
namespace {

// An observer hears of an access before any byte moves.
class ValuesBefore final : public Observer {
public:
    ValuesBefore() : Observer(accesses) {}

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        for (const u32 lane : Lanes{access.lanes})
            warp.read(lane, access.address(lane), std::span(by_lane[lane]).first(access.width));
    }

    std::array<StepAccess::Value, max_lanes> by_lane{};
};

// Counts every warp's turns, and says of what. Where the trace has only some of them, that is nothing.
std::string count_turns(const Session& session, std::map<Address, AtomicQueue>& queues) {
    const Moment& moment = session.moment;
    const Trace& trace = moment.trace(*session.run);
    const bool shared = moment.access->space() == Space::shared;
    const Span block = session.run->replay.span_of_blocks(moment.launch->index, moment.warp.block, moment.warp.block);
    const bool has_block = trace.extent.begin <= block.begin && trace.extent.end >= block.end;
    if (!trace.extent.whole_launch && !has_block) return "";
    const bool whole_launch = trace.extent.whole_launch && !shared;
    for (const auto& [id, warp] : trace.warps) {
        if (!whole_launch && id.block != moment.warp.block) continue;
        for (const TracedAccess& access : warp.accesses) {
            if (access.kind != AccessKind::atomic) continue;
            for (const LaneAccess& lane : access.lanes)
                if (const auto queue = queues.find(lane.address); queue != queues.end()) ++queue->second.total;
        }
    }
    return whole_launch ? "the launch" : "this block";
}

std::string queue_caption(const Moment& moment, const QueuePicture& picture) {
    const AtomicQueue& longest = *std::ranges::max_element(
        picture.queues, {}, [](const AtomicQueue& queue) { return std::pair(lane_count(queue.lanes), queue.total); });
    const std::string who = warp_text(moment, true);
    const u32 lanes = lane_count(longest.lanes);
    if (lanes == 1) {
        return picture.queues.size() == 1
                   ? fmt::format("{} takes its turn at {}, which other atomics want too.", who, longest.element)
                   : fmt::format("{} has one lane at each of {} elements, which other atomics want too.", who,
                                 number_word(picture.queues.size()));
    }
    if (picture.queues.size() == 1)
        return fmt::format("{} has {} lanes queueing at {}: atomics on one address take turns.", who,
                           number_word(lanes), longest.element);
    return fmt::format("{} queues at {} elements. The longest queue, at {}, has {} lanes.", who,
                       number_word(picture.queues.size()), longest.element, number_word(lanes));
}

}  // namespace

std::optional<QueuePicture> queue_picture(const Session& session) {
    const Moment& moment = session.moment;
    if (!moment.access) return std::nullopt;
    const ShownAccess& access = *moment.access;
    const Step& step = access.step;
    if (!moment.launch->kernel->info[step.pc].is_atomic() || step.access->faulted != 0 ||
        access.space() == Space::local)
        return std::nullopt;

    ValuesBefore before;
    session.run->replay.watch({step.position - 1, step.position}, before);
    const u32 width = access.request().width;
    std::map<Address, AtomicQueue> queues;
    for (const LaneAccess& lane : access.lanes) {
        AtomicQueue& queue = queues[lane.address];
        if (queue.lanes == 0 && lane.array != nullptr) {
            const auto text = [&](const StepAccess::Value& value) {
                return inspect::value_text(*lane.array, lane.address, std::span(value).first(width));
            };
            queue = {element_text(lane, width), text(before.by_lane[lane.lane]), text(step.access->values[lane.lane])};
        }
        queue.lanes |= lane_bit(lane.lane);
    }
    QueuePicture picture{
        .heading = fmt::format("{} · warp {} · {} memory", block_text(*moment.launch, moment.warp.block),
                               moment.warp.warp, space_word(access.space())),
        .code = quoted_code(moment.launch->kernel->program->sources(), *step.where),
        .scope = session.withholding() ? "" : count_turns(session, queues),
        .block = moment.warp.block,
        .hue = block_hue(moment.launch->grid, moment.warp.block),
        .first_thread = moment.thread(0).thread,
        .chosen_lane = moment.chosen_lane(),
        .current = moment.accessed()};
    for (auto& [address, queue] : queues) picture.queues.push_back(std::move(queue));
    const auto is_crowded = [](const AtomicQueue& queue) { return lane_count(queue.lanes) > 1 || queue.total > 1; };
    if (std::ranges::none_of(picture.queues, is_crowded)) return std::nullopt;
    picture.caption = picture.current ? queue_caption(moment, picture) : step_caption(session);
    return picture;
}

}  // namespace warpchalk::gui
