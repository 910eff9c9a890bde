#include "sim/analysis/culprits.hpp"

#include <fmt/format.h>

#include "sim/machine/machine.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t ranges_in_a_sentence = 4;
constexpr std::size_t ranges_in_a_finding = 256;

}  // namespace

void ThreadSet::merge(const ThreadSet& other) {
    for (const auto& [warp, lanes] : other.warps_) warps_[warp] |= lanes;
}

u64 ThreadSet::count() const {
    u64 total = 0;
    for (const auto& [warp, lanes] : warps_) total += lane_count(lanes);
    return total;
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

Culprit Culprit::at(const WarpView& warp, u32 lane) {
    Culprit culprit{warp.thread(lane), warp.step(), warp.where(), {}};
    const Kernel& kernel = warp.kernel();
    for (const StackFrame& frame : warp.stack()) {
        const ptx::Instruction* instruction = kernel.info[frame.pc].instruction;
        const u32 module = kernel.functions[frame.function].module;
        const std::vector<ptx::Location>& locations = kernel.program->modules()[module].locations;
        for (u32 at = instruction != nullptr ? instruction->location : 0; at != 0; at = locations[at].inlined_at) {
            const SourceLine line = kernel.program->user_line(module, at);
            const SourceLine& inner = culprit.callers.empty() ? culprit.where : culprit.callers.back();
            if (line.known() && (line.line != inner.line || line.file != inner.file)) culprit.callers.push_back(line);
        }
    }
    return culprit;
}

std::string thread_text(const Launch& launch, ThreadId thread) {
    return fmt::format("block {}, thread {}", index_text(thread.block, launch.grid),
                       index_text(thread.thread, launch.block));
}

std::string others_text(const Launch& launch, const ThreadSet& threads) {
    const u64 count = threads.count();
    if (count < 2) return {};
    if (count == launch.grid.count() * launch.block.count())
        return fmt::format("All {} threads do this.", with_commas(count));
    return fmt::format("{} threads do this: threads {} of the grid.", with_commas(count),
                       listed(threads.ranges(launch, ranges_in_a_sentence + 1), ranges_in_a_sentence));
}

Finding finding_about(FindingKind kind, const Launch& launch, const Culprit& culprit, const ThreadSet& threads) {
    return {.kind = kind,
            .where = culprit.where,
            .callers = culprit.callers,
            .kernel = launch.kernel->name,
            .step = culprit.step,
            .thread = culprit.thread,
            .thread_count = threads.count(),
            .threads = threads.ranges(launch, ranges_in_a_finding)};
}

std::string sentence_case(std::string text) {
    if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] = static_cast<char>(text[0] - 'a' + 'A');
    return text;
}

}  // namespace warpchalk
