#include "gui/model/views/finding_picture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/model/run/block_hue.hpp"
#include "gui/model/run/copy_ends.hpp"
#include "gui/model/run/quoted_code.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/phrases.hpp"
#include "sim/analysis/common/array_words.hpp"
#include "sim/source/excerpt.hpp"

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
    u32 bytes = 0;  // More than `width` in a bulk copy.
};

// A helper such as `copy16(to, from)` says less than the line that calls it with the array's name.
SourceLine line_naming(const Session& session, const inspect::Array& array, const SourceLine& where,
                       std::span<const SourceLine> callers) {
    const auto names_array = [&](const SourceLine& line) {
        return inspect::Excerpt(source_line_text(session.run->report().sources, line)).has(array.name);
    };
    if (names_array(where)) return where;
    const auto caller = std::ranges::find_if(callers, names_array);
    return caller != callers.end() ? *caller : where;
}

// What the thread touches at the step: one place or, if it starts a copy, the target and then the source.
std::vector<RacingAccess> racing_accesses(const Session& session, const StepName& name, ThreadId thread,
                                          std::span<const SourceLine> callers) {
    Run& run = *session.run;
    const std::optional<Position> position = run.replay.find(name);
    if (!position) return {};
    const Moment moment = moment_at(run, *position, thread);
    const LaneAccess* lane = moment.accessed() ? moment.access->of_lane(thread.thread % moment.warp_size()) : nullptr;
    if (lane == nullptr || lane->array == nullptr) return {};

    const Request& request = moment.access->request();
    const auto element = [&](const LaneAccess& place) {
        return inspect::element_name(*place.array, place.address, request.width);
    };
    std::vector<RacingAccess> found;
    const auto add = [&](const LaneAccess& place, u32 bytes, bool writes, std::string deed) {
        found.push_back(
            {{.thread = thread,
              .position = *position,
              .title = fmt::format("{} · warp {} · thread {}", block_text(*moment.launch, thread.block), name.warp,
                                   index_text(thread.thread, moment.launch->block)),
              .brief_title = fmt::format("block {} · thread {}", thread.block, thread.thread),
              .line = quoted_line(session, line_naming(session, *place.array, *moment.step->where, callers)),
              .deed = std::move(deed),
              .writes = writes,
              .hue = block_hue(moment.launch->grid, thread.block)},
             *place.array,
             place.address,
             request.width,
             bytes});
    };
    run.replay.seek(*position);
    for (const CopyEnds& copy : copy_ends(run.replay.warp(), lane_bit(lane->lane), run.inspector)) {
        const std::string deed = fmt::format(
            "starts copying {} to {}", copy.from.array != nullptr ? element(copy.from) : "zeros", element(copy.to));
        add(copy.to, copy.bytes, true, deed);
        if (copy.from.array != nullptr) add(copy.from, copy.bytes, false, deed);
    }
    if (!found.empty()) return found;
    const std::string value = inspect::value_text(
        *lane->array, lane->address, std::span(moment.access->step.access->values[lane->lane]).first(request.width));
    const bool writes = request.kind != AccessKind::load;
    add(*lane, request.width, writes,
        fmt::format("{} {} {} {}", verb_of(request.kind), element(*lane), writes ? "←" : "→", value));
    return found;
}

// The first that overlaps one of the others, or else the first.
const RacingAccess& meeting(std::span<const RacingAccess> own, std::span<const RacingAccess> others) {
    const auto found = std::ranges::find_if(own, [&](const RacingAccess& one) {
        return std::ranges::any_of(others, [&](const RacingAccess& other) {
            return one.address < other.address + other.bytes && other.address < one.address + one.bytes;
        });
    });
    return found != own.end() ? *found : own.front();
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
                WarpChoice::of(arrival.launch, arrival.block), [&](const Step& step, const WarpView& warp) {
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
    const std::vector<RacingAccess> ours = racing_accesses(session, *finding->step, *finding->thread, finding->callers);
    const std::vector<RacingAccess> theirs = racing_accesses(session, *related.step, *related.thread, related.callers);
    if (ours.empty() || theirs.empty()) return std::nullopt;
    const RacingAccess& own = meeting(ours, theirs);

    RacePicture picture{.sides = {own.side, meeting(theirs, ours).side}};
    std::ranges::stable_sort(picture.sides, {}, &RaceSide::position);
    add_neighbours(own, picture);
    picture.caption = fmt::format("{} touch {}, and nothing says which comes first.",
                                  *finding->thread == *related.thread ? "A thread and its copy" : "Two threads",
                                  inspect::element_name(own.array, own.address, own.width));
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
