#include "sim/analysis/common/occurrence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "sim/base/text.hpp"
#include "sim/inspect/program_source.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t ranges_in_a_sentence = 4;
constexpr std::size_t ranges_in_a_finding = 256;

// The threads of the first block, if every block has just the same ones.
std::optional<ThreadSet> same_in_every_block(const Launch& launch, const ThreadSet& threads) {
    ThreadSet first;
    for (const auto& [warp, lanes] : threads.warps()) {
        if (warp.first == 0) first.add(0, warp.second, lanes);
        const auto twin = first.warps().find({0, warp.second});
        if (twin == first.warps().end() || twin->second != lanes) return std::nullopt;
    }
    return first.count() * launch.grid.count() == threads.count() ? std::optional(first) : std::nullopt;
}

std::string numbered_threads_text(const Launch& launch, const ThreadSet& threads) {
    return fmt::format("{} {}", threads.count() == 1 ? "thread" : "threads",
                       listed(threads.ranges(launch, ranges_in_a_sentence + 1), ranges_in_a_sentence));
}

// In two or three dimensions a thread's number says little, so the threads are given by the box around them.
std::string box_of_threads_text(const Launch& launch, const ThreadSet& threads) {
    std::array<Range, 3> box;
    box.fill({std::numeric_limits<s64>::max(), 0});
    for (const auto& [warp, lanes] : threads.warps()) {
        for (const u32 lane : Lanes{lanes}) {
            const auto position = grid_position(launch, launch.thread(warp.first, warp.second, lane));
            for (std::size_t axis = 0; axis < box.size(); ++axis)
                box[axis] = {std::min(box[axis].first, position[axis]), std::max(box[axis].last, position[axis])};
        }
    }
    std::vector<std::string> sides;
    u64 volume = 1;
    for (std::size_t axis = 0; axis < (launch.grid.z * launch.block.z > 1 ? 3U : 2U); ++axis) {
        const auto [first, last] = box[axis];
        volume *= static_cast<u64>(last - first + 1);
        sides.push_back(first == last ? fmt::format("{} = {}", "xyz"[axis], first)
                                      : fmt::format("{} from {} to {}", "xyz"[axis], first, last));
    }
    return fmt::format("{}those with {} in the grid", volume == threads.count() ? "" : "some of ", listed(sides));
}

// An instruction's location, and then those of the calls that it was inlined through, as Module::locations has them.
// The -G build tells only which instructions such a call has. The caller's last before them that has a line
// bears the call's.
std::vector<u32> inlined_locations(const Kernel& kernel, Pc pc) {
    const ptx::Instruction* instruction = kernel.info[pc].instruction;
    if (instruction == nullptr) return {};
    const KernelFunction& function = kernel.functions[kernel.info[pc].function];
    const std::vector<ptx::Location>& locations = kernel.program->modules()[function.module].locations;
    std::vector<u32> found;
    for (u32 at = instruction->location; at != 0; at = locations[at].inlined_at) found.push_back(at);
    const ptx::DebugFunction* debug = inspect::is_as_written(kernel, kernel.info[pc].function)
                                          ? inspect::debug_function(kernel, kernel.info[pc].function)
                                          : nullptr;
    if (debug == nullptr) return found;
    const std::vector<ptx::Instruction>& code = function.source->instructions;
    auto index = static_cast<u32>(instruction - code.data());
    const Pc entry = pc - index;
    const auto scope_at = [&](u32 at) -> const ptx::DebugScope& { return debug->scopes[debug->owner_at(at)]; };
    for (u32 depth = scope_at(index).inline_depth; depth > 0; --index) {
        const ptx::DebugScope& scope = scope_at(index);
        if (scope.inline_depth < depth && locations[code[index].location].line != 0) {
            depth = scope.inline_depth;
            found.push_back(code[index].location);
        }
        if (scope.inline_depth >= depth) {
            for (const ptx::CodeRange& range : scope.ranges) index = std::min(index, range.begin);
            // If it begins with calls of its own, the jumps into those lie just outside it, and bear its lines.
            for (u32 inner = scope_at(index).inline_depth;
                 inner > scope.inline_depth && index > 0 && kernel.info[entry + index - 1].kind == OpKind::branch;
                 --inner)
                --index;
        }
        if (index == 0) break;
    }
    return found;
}

}  // namespace

void ThreadSet::merge(const ThreadSet& other) {
    for (const auto& [warp, lanes] : other.warps_) warps_[warp] |= lanes;
}

u64 ThreadSet::count() const {
    u64 total = 0;
    for (const auto& [warp, lanes] : warps_) total += lane_count(lanes);
    return total;
}

ThreadId ThreadSet::first(const Launch& launch) const {
    const auto& [warp, lanes] = *warps_.begin();
    return launch.thread(warp.first, warp.second, lowest_lane(lanes));
}

bool ThreadSet::includes(const ThreadSet& other) const {
    return std::ranges::all_of(other.warps_, [&](const auto& warp) {
        const auto own = warps_.find(warp.first);
        return own != warps_.end() && (warp.second & ~own->second) == 0;
    });
}

std::vector<Range> ThreadSet::ranges(const Launch& launch, std::size_t most) const {
    std::vector<Range> ranges;
    for (const auto& [warp, lanes] : warps_) {
        for (const u32 lane : Lanes{lanes}) {
            const auto thread =
                static_cast<s64>(warp.first * launch.block.count() + warp.second * launch.machine().warp_size + lane);
            if (!ranges.empty() && ranges.back().last + 1 == thread) {
                ranges.back().last = thread;
                continue;
            }
            if (ranges.size() == most) return ranges;
            ranges.push_back({thread, thread});
        }
    }
    return ranges;
}

Occurrence Occurrence::at(const WarpView& warp, u32 lane) {
    return {warp.thread(lane), warp.step(), warp.where(), callers_of(warp.kernel(), warp.stack(), warp.where())};
}

std::vector<SourceLine> callers_of(const Kernel& kernel, std::span<const StackFrame> stack, const SourceLine& where) {
    std::vector<SourceLine> callers;
    for (const StackFrame& frame : stack) {
        for (const u32 location : inlined_locations(kernel, frame.pc)) {
            const SourceLine line = kernel.program->user_line(kernel.functions[frame.function].module, location);
            const SourceLine& inner = callers.empty() ? where : callers.back();
            if (line.known() && (line.line != inner.line || line.file != inner.file)) callers.push_back(line);
        }
    }
    return callers;
}

RelatedLine related_line(const Occurrence& occurrence, std::string message) {
    return {occurrence.where, std::move(message), occurrence.step, occurrence.thread, occurrence.callers};
}

std::string thread_text(const Launch& launch, ThreadId thread) {
    return fmt::format("block {}, thread {}", index_text(thread.block, launch.grid),
                       index_text(thread.thread, launch.block));
}

std::array<s64, 3> grid_position(const Launch& launch, ThreadId thread) {
    const Dim3 block = launch.grid.coordinates(thread.block);
    const Dim3 inside = launch.block.coordinates(thread.thread);
    return {s64{block.x} * launch.block.x + inside.x, s64{block.y} * launch.block.y + inside.y,
            s64{block.z} * launch.block.z + inside.z};
}

std::string threads_text(const Launch& launch, const ThreadSet& threads) {
    if (launch.grid.count() != launch.grid.x || launch.block.count() != launch.block.x)
        return box_of_threads_text(launch, threads);
    if (launch.grid.count() == 1) return numbered_threads_text(launch, threads);
    if (const std::optional<ThreadSet> each = same_in_every_block(launch, threads))
        return numbered_threads_text(launch, *each) + " of every block";
    return numbered_threads_text(launch, threads) + " of the grid";
}

std::string others_text(const Launch& launch, const ThreadSet& threads) {
    const u64 count = threads.count();
    if (count < 2) return {};
    if (count == launch.grid.count() * launch.block.count())
        return fmt::format("All {} threads do this.", with_commas(count));
    return fmt::format("{} threads do this: {}.", with_commas(count), threads_text(launch, threads));
}

Finding finding_about(FindingKind kind, const Launch& launch, const Occurrence& occurrence, const ThreadSet& threads) {
    return {.kind = kind,
            .where = occurrence.where,
            .callers = occurrence.callers,
            .kernel = launch.kernel->name,
            .step = occurrence.step,
            .thread = occurrence.thread,
            .thread_count = threads.count(),
            .threads = threads.ranges(launch, ranges_in_a_finding)};
}

Finding finding_about(FindingKind kind, const Launch& launch, const Occurrence& occurrence, const ThreadSet& threads,
                      std::string_view action) {
    Finding finding = finding_about(kind, launch, occurrence, threads);
    finding.message = fmt::format("{} {}", capitalised(thread_text(launch, occurrence.thread)), action);
    if (threads.count() > 1) finding.message += " " + others_text(launch, threads);
    return finding;
}

}  // namespace warpchalk
