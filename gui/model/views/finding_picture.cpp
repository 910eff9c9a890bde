#include "gui/model/views/finding_picture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/run/block_hue.hpp"
#include "gui/model/run/quoted_code.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/phrases.hpp"
#include "sim/analysis/common/array_words.hpp"

namespace warpchalk::gui {
namespace {

constexpr s64 neighbours_of_a_race = 3;

const Finding* pictured_finding(const Session& session, FindingKind kind) {
    if (!session.at_finding || !session.finding || *session.finding >= session.run->report().findings.size())
        return nullptr;
    const Finding& finding = session.run->report().findings[*session.finding];
    return finding.kind == kind && finding.step && finding.thread ? &finding : nullptr;
}

std::string quoted_line(const Session& session, const SourceLine& where) {
    const std::string code = quoted_code(session.run->report().sources, where);
    return code.empty() ? "in library code" : fmt::format("line {}: {}", where.line, code);
}

struct RacingAccess {
    RaceSide side;
    inspect::Array array;
    Address address = 0;
    u32 width = 0;
};

std::optional<RacingAccess> racing_access(const Session& session, const StepName& name, ThreadId thread) {
    Run& run = *session.run;
    const std::optional<Position> position = run.replay.find(name);
    if (!position) return std::nullopt;
    const Moment moment = moment_at(run, *position, thread);
    const LaneAccess* lane = moment.accessed() ? moment.access->of_lane(thread.thread % moment.warp_size()) : nullptr;
    if (lane == nullptr || lane->array == nullptr) return std::nullopt;

    const Request& request = moment.access->request();
    const inspect::Array& array = *lane->array;
    const std::string value = inspect::value_text(
        array, lane->address, std::span(moment.access->step.access->values[lane->lane]).first(request.width));
    const bool writes = request.kind != AccessKind::load;
    return RacingAccess{
        {.thread = thread,
         .position = *position,
         .title = fmt::format("{} · warp {} · thread {}", block_text(*moment.launch, thread.block), name.warp,
                              index_text(thread.thread, moment.launch->block)),
         .brief_title = fmt::format("block {} · thread {}", thread.block, thread.thread),
         .line = quoted_line(session, *moment.step->where),
         .deed = fmt::format("{} {} {} {}", verb_of(request.kind),
                             inspect::element_name(array, lane->address, request.width), writes ? "←" : "→", value),
         .writes = writes,
         .hue = block_hue(moment.launch->grid, thread.block)},
        array,
        lane->address,
        request.width};
}

void add_neighbours(const RacingAccess& access, RacePicture& picture) {
    const inspect::Array& array = access.array;
    const s64 size = array.element_size(access.width);
    for (s64 step = -neighbours_of_a_race; step <= neighbours_of_a_race; ++step) {
        const Address address = access.address + static_cast<u64>(step * size);
        if (address - array.begin >= array.bytes) continue;
        if (step == 0) picture.contested = picture.elements.size();
        picture.elements.push_back(array.name.empty()
                                       ? std::to_string(inspect::element_index(array, address, access.width))
                                       : inspect::element_name(array, address, access.width));
    }
    picture.array = inspect::array_title(array);
    picture.extent = fmt::format("{} memory · {}", space_word(array.space), inspect::size_text(array));
}

// The line of each barrier that each thread of the block came to, until the finding's thread went on from its own.
std::vector<std::vector<const SourceLine*>> barriers_visited(Replay& replay, const Finding& finding,
                                                             const Launch& launch) {
    std::vector<std::vector<const SourceLine*>> visited(launch.block.count());
    const StepName& arrival = *finding.step;
    replay.play(replay.span_of_blocks(arrival.launch, arrival.block, arrival.block),
                [&](const Step& step, const WarpView& warp) {
                    if (step.name.block != arrival.block) return true;
                    if (takes_part(*finding.thread, step) && step.name.instruction > arrival.instruction) return false;
                    if (step.kind == OpKind::barrier)
                        for (const u32 lane : Lanes{step.active})
                            visited[warp.thread(lane).thread].push_back(step.where);
                    return true;
                });
    return visited;
}

// A long list of threads is cut short, and those past its end may be among them.
bool may_be_named(const Finding& finding, s64 thread) {
    u64 listed = 0;
    for (const Range& range : finding.threads) {
        if (thread >= range.first && thread <= range.last) return true;
        listed += static_cast<u64>(range.last - range.first + 1);
    }
    return listed < finding.thread_count && (finding.threads.empty() || thread > finding.threads.back().last);
}

}  // namespace

std::optional<RacePicture> race_picture(const Session& session) {
    const Finding* finding = pictured_finding(session, FindingKind::race);
    if (finding == nullptr || finding->related.empty()) return std::nullopt;
    const RelatedLine& related = finding->related.front();
    if (!related.step || !related.thread) return std::nullopt;
    const std::optional<RacingAccess> own = racing_access(session, *finding->step, *finding->thread);
    const std::optional<RacingAccess> other = racing_access(session, *related.step, *related.thread);
    if (!own || !other) return std::nullopt;

    RacePicture picture{.sides = {own->side, other->side}};
    std::ranges::stable_sort(picture.sides, {}, &RaceSide::position);
    add_neighbours(*own, picture);
    picture.caption = fmt::format("Two threads touch {}, and nothing says which comes first.",
                                  inspect::element_name(own->array, own->address, own->width));
    if (!finding->details.empty()) picture.reason = finding->details.front();
    return picture;
}

std::optional<BarrierPicture> barrier_picture(const Session& session) {
    const Finding* finding = pictured_finding(session, FindingKind::barrier_divergence);
    if (finding == nullptr || session.moment.launch == nullptr) return std::nullopt;
    const Launch& launch = *session.moment.launch;
    const auto visited = barriers_visited(session.run->replay, *finding, launch);
    const std::size_t round = visited.at(finding->thread->thread).size();
    if (round == 0) return std::nullopt;

    BarrierPicture barrier{.block = finding->thread->block, .warp_size = launch.machine().warp_size};
    barrier.title =
        fmt::format("{} · roll call at the barrier on line {}", block_text(launch, barrier.block), finding->where.line);
    for (std::size_t thread = 0; thread < visited.size(); ++thread) {
        const bool waits = visited[thread].size() >= round;
        if (waits && *visited[thread][round - 1] == *visited[finding->thread->thread].back()) {
            barrier.threads.push_back(BarrierStatus::came);
        } else {
            const bool named = may_be_named(*finding, static_cast<s64>(barrier.block * visited.size() + thread));
            barrier.threads.push_back(waits || named ? BarrierStatus::missed : BarrierStatus::returned);
        }
    }
    const auto count = [&](BarrierStatus status) {
        return static_cast<u64>(std::ranges::count(barrier.threads, status));
    };
    barrier.caption =
        fmt::format("Only {} of the block's {} {} to this barrier: {} {} it.", with_commas(count(BarrierStatus::came)),
                    counted(visited.size(), "thread"), count(BarrierStatus::came) == 1 ? "comes" : "come",
                    with_commas(count(BarrierStatus::missed)), count(BarrierStatus::missed) == 1 ? "misses" : "miss");
    if (!finding->related.empty())
        barrier.absentees = "They go on to " + quoted_line(session, finding->related.front().where);
    return barrier;
}

void GoToRaceSide::operator()(Session& session) const {
    session.followed = thread;
    move_to(session, position);
}

}  // namespace warpchalk::gui
