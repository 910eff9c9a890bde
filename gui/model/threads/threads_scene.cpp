#include "gui/model/threads/threads_scene.hpp"

#include <algorithm>

#include "gui/model/run/quoted_code.hpp"
#include "gui/model/threads/array_shape.hpp"

namespace warpchalk::gui {
namespace {

// In warp instructions: a launch this short is counted whole, whatever the colours.
constexpr u64 longest_cheap_log = 1'000'000;

std::vector<const TracedAccess*> accesses_of_line(const Moment& moment, const WarpTrace& warp, Build build) {
    // The optimiser unrolls loops, and leaves no sign of where a trip ends.
    const std::size_t most = build == Build::optimised ? 3 : 8;
    std::vector<const TracedAccess*> line;
    if (!moment.step) return line;
    // A condition in between means that it was an earlier trip round a loop, and so does the same instruction.
    const auto later = std::ranges::upper_bound(warp.decisions, moment.position, {}, &TracedDecision::position);
    const Position since = later == warp.decisions.begin() ? 0 : std::prev(later)->position;
    auto access = std::ranges::upper_bound(warp.accesses, moment.position, {}, &TracedAccess::position);
    while (access != warp.accesses.begin() && line.size() < most) {
        --access;
        // A copy is two accesses at once.
        const auto repeats = [&](const TracedAccess* next) {
            return next->pc == access->pc && next->position != access->position;
        };
        if (access->position < since || access->where->line != moment.step->where->line ||
            std::ranges::any_of(line, repeats)) {
            break;
        }
        line.insert(line.begin(), &*access);
    }
    return line;
}

}  // namespace

const ArrayAccesses* ThreadsScene::touches(const inspect::Array& array) const {
    return (array.space == Space::global || array.space == Space::constant ? log : traced)->of(array);
}

bool ThreadsScene::knows_all_of(const inspect::Array& array, u64 block) const {
    if (array.space == Space::global || array.space == Space::constant)
        return log->covers_until != 0 && log->covers_until >= moment.position;
    const Span span = session.run->replay.span_of_blocks(launch.index, block, block);
    return trace.extent.blocks.holds(block) && trace.extent.begin <= span.begin &&
           trace.extent.end >= std::min(span.end, moment.position);
}

bool ThreadsScene::is_plumbing(const inspect::Array& array) const {
    if (is_compilers_variable(array.name)) return true;
    if (array.space != Space::global || !array.name.empty() || array.declared_at.known()) return false;
    const std::vector<Allocation>& allocations = session.run->replay.allocations();
    return array.id >= allocations.size() || allocations[array.id].kind == AllocationKind::heap;
}

bool ThreadsScene::over() const {
    return moment.position == session.run->replay.end() && !moment.accessed();
}

WarpId warp_of(const Launch& launch, ThreadId thread) {
    return {thread.block, thread.thread / launch.machine().warp_size};
}

ShowOptions stage_options(const Session& session) {
    ShowOptions options = show_options(session.show);
    if (session.moment.launch == nullptr) return options;
    const std::vector<inspect::Array>& arrays = named_arrays(session);
    for (const inspect::Array& array : arrays) {
        const std::string other = host_name(session, array);
        if (other.empty() || std::ranges::count(arrays, other, &inspect::Array::name) > 0) continue;
        for (auto* names : {&options.pinned, &options.hidden, &options.order})
            std::ranges::replace(*names, other, array.name);
        for (ByArray* numbers : {&options.widths, &options.heights, &options.around, &options.spans, &options.images}) {
            if (const auto entry = numbers->extract(other)) numbers->try_emplace(array.name, entry.mapped());
        }
    }
    return options;
}

ThreadsScene threads_scene(const Session& session, WarpId focus) {
    Run& run = *session.run;
    const Moment& moment = session.moment;
    const Launch& launch = *moment.launch;
    const Trace& stepping = moment.trace(run);
    ThreadsScene scene{.session = session,
                       .moment = moment,
                       .launch = launch,
                       .options = stage_options(session),
                       .focus = focus,
                       .trace = stepping.extent.blocks.holds(focus.block)
                                    ? stepping
                                    : run.trace(launch.index, {focus.block, focus.block}, moment.position)};
    scene.traced = traced_touches(run, scene.trace);
    const Span steps = run.replay.launches()[launch.index].steps;
    const bool counting = scene.options.colouring != Colouring::step && scene.options.colouring != Colouring::value;
    const bool whole = counting || steps.end - steps.begin <= longest_cheap_log;
    scene.log = whole && !scene.trace.extent.whole_launch ? launch_log(run, launch.index) : scene.traced;
    scene.lights = value_highlights(session);
    // The step's wires would be taken for those of the followed value.
    if (!scene.over() && !scene.lights)
        scene.line = accesses_of_line(moment, stepping.of(moment.warp), session.settings.build);
    return scene;
}

}  // namespace warpchalk::gui
