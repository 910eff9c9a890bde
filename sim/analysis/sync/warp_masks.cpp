// The masks of `_sync` operations, and values that are shuffled in from lanes that take no part.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/analysis/common/analysis.hpp"
#include "sim/analysis/common/speculation.hpp"
#include "sim/analysis/flow/taint_tracker.hpp"
#include "sim/analysis/sync/missed_code.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk {
namespace {

// Each may bring about those that come after it.
enum class MaskProblem : u8 { omits_caller, names_absent_lanes, differs, absent_source };

struct MaskMistake {
    Occurrence occurrence;
    u32 mask = 0;
    LaneMask lanes = 0;  // The absent ones, the one whose mask differs, or the source.
    u32 other_mask = 0;
    bool source_exists = true;
    bool source_live = true;
    Occurrence used;
};

struct MaskLine {
    std::optional<MaskMistake> first;  // Empty while the absent lanes' values have not been used.
    ThreadSet threads;
};

struct MaskWords {
    std::string action;
    std::string advice;
};

MaskWords absent_source_words(const Launch& launch, const MaskMistake& mistake) {
    const std::string why =
        !mistake.source_exists ? fmt::format("does not exist in a block of {}", counted(launch.block.count(), "thread"))
        : mistake.source_live  ? "takes no part in the shuffle"
                               : "has already returned";
    return {
        fmt::format("fetches a value from {}, which {}. What it gets is undefined, not 0.", lanes_text(mistake.lanes),
                    why),
        std::string(
            mistake.source_exists
                ? "Let all 32 lanes take part, and give the spare ones a value that does no harm, such as 0 in a sum."
                : "Make the block a multiple of 32 threads.") +
            " Or use what is fetched only where its lane took part: `if (lane + offset < count)`."};
}

MaskWords mask_words(const Launch& launch, MaskProblem problem, const MaskMistake& mistake) {
    const u32 lane = mistake.occurrence.thread.thread % launch.machine().warp_size;
    const std::string passes = fmt::format("passes the mask {:#010x}", mistake.mask);
    switch (problem) {
        case MaskProblem::omits_caller:
            return {fmt::format("{}, which names {} and leaves out its own lane, {}.", passes,
                                mistake.mask == 0 ? "no lane" : lanes_text(mistake.mask), lane),
                    "The mask has one bit for each lane that makes the call, the caller included; it does not choose "
                    "which lanes "
                    "do. If the whole warp comes here, pass 0xffffffff."};
        case MaskProblem::names_absent_lanes:
            return {fmt::format("{}, which promises that {} will make this call too, but {} elsewhere.", passes,
                                lanes_text(mistake.lanes), lane_count(mistake.lanes) == 1 ? "it goes" : "they go"),
                    "Move the call out of the `if` or loop, so that all lanes make it. Or work out who will, before "
                    "the branch: "
                    "`mask = __ballot_sync(0xffffffff, condition)`."};
        case MaskProblem::differs:
            return {fmt::format("{}, which names {}, but that lane passes {:#010x}.", passes, lanes_text(mistake.lanes),
                                mistake.other_mask),
                    "All the lanes that a mask names must pass that same mask."};
        case MaskProblem::absent_source:
            break;
    }
    return absent_source_words(launch, mistake);
}

class WarpMasks : public TaintTracker {
public:
    WarpMasks(const Launch& launch, const GlobalMemory& /*memory*/)
        : TaintTracker(kernel_has(*launch.kernel, OpKind::warp_sync) ? synchronisation | faults | blocks : 0),
          launch_(launch),
          code_(launch) {}

    void on_block_start(const BlockEvent& block) override {
        if (block.place >= exits_.size()) exits_.resize(block.place + 1);
        exits_[block.place].clear();
    }

    void on_exit(const WarpView& warp, const Exit& exit) override {
        if (exit.lanes != warp.live()) exits_[warp.place()].emplace_back(warp, exit);
    }

    void on_warp_sync(const WarpView& warp, const WarpSync& sync) override {
        TaintTracker::on_warp_sync(warp, sync);
        const u32 mask = sync.masks[lowest_lane(sync.lanes)];
        u32 differences = 0;
        for (const u32 other : sync.masks) differences |= other ^ mask;
        if (differences != 0 || (sync.lanes & ~LaneMask{mask}) != 0 || (sync.named & ~sync.present) != 0)
            check_masks(warp, sync);
    }

    void on_absent_source(const WarpView& warp, LaneMask lanes, std::span<const u8> sources) override {
        if (!warp.where().known()) return;
        const u32 line_id = line_id_of(warp);
        MaskLine& line = lines_[{MaskProblem::absent_source, line_id}];
        line.threads.add(warp, lanes);
        if (line.first) return;
        TaintSource source{line_id, Occurrence::at(warp, 0)};
        for (const u32 lane : Lanes{lanes})
            source.origin[lane] = sources[lane] + (has_lane(warp.live(), sources[lane]) ? 0 : exited_source);
        track(warp, lanes, std::move(source));
    }

    u64 evidence() const {
        u64 total = 0;
        for (const auto& [key, line] : lines_) total += line.threads.count();
        return total;
    }

    // One wrong mask is, as a rule, passed to several calls in a row, and it makes their values wrong too.
    void report(Findings& findings) const {
        constexpr std::size_t most_related = 3;
        std::optional<Finding> finding;
        MaskProblem reported{};
        for (const auto& [key, line] : lines_) {
            if (!line.first || findings.is_silenced(FindingKind::warp_sync, line.first->occurrence.where)) continue;
            const MaskMistake& mistake = *line.first;
            if (finding) {
                if (key.first == reported && finding->related.size() < most_related)
                    finding->related.push_back(related_line(mistake.occurrence, "the same happens here."));
                continue;
            }
            reported = key.first;
            finding = finding_about(FindingKind::warp_sync, launch_, mistake.occurrence, {});
            if (!findings.needs_words(*finding)) break;
            MaskWords words = mask_words(launch_, reported, mistake);
            finding = finding_about(FindingKind::warp_sync, launch_, mistake.occurrence, line.threads, words.action);
            finding->advice = std::move(words.advice);
            if (mistake.used.where.known() && mistake.used.where.line != finding->where.line)
                finding->related.push_back({.where = mistake.used.where,
                                            .message = "the undefined value ends up here.",
                                            .callers = mistake.used.callers});
        }
        if (finding) findings.add(std::move(*finding), {FindingKind::race});
    }

private:
    static constexpr u64 exited_source = max_lanes;

    u32 line_id_of(const WarpView& warp) const { return launch_.kernel->info[warp.user_pc()].line_id; }

    void note(const WarpView& warp, MaskProblem problem, LaneMask at_fault, const WarpSync& sync, LaneMask others) {
        if (at_fault == 0 || !warp.where().known()) return;
        MaskLine& line = lines_[{problem, line_id_of(warp)}];
        line.threads.add(warp, at_fault);
        const u32 lane = lowest_lane(at_fault);
        if (!line.first)
            line.first = {Occurrence::at(warp, lane), sync.masks[lane], others, sync.masks[lowest_lane(others)]};
    }

    // A mask may name lanes that return early.
    LaneMask absent_lanes(const WarpView& warp, const WarpSync& sync) {
        LaneMask absent = sync.named & ~sync.present;
        for (const ExitedLanes& exit : exits_[warp.place()])
            if (exit.warp == warp.warp() && (exit.lanes & absent) != 0 && !code_.ran_past(pc_in_kernel(warp), exit.way))
                absent &= ~exit.lanes;
        return absent;
    }

    void check_masks(const WarpView& warp, const WarpSync& sync) {
        const LaneMask absent = absent_lanes(warp, sync);
        LaneMask omitted = 0;
        LaneMask waiting = 0;
        for (const u32 lane : Lanes{sync.lanes}) {
            if (!has_lane(sync.masks[lane], lane)) omitted |= lane_bit(lane);
            if ((sync.masks[lane] & absent) != 0) waiting |= lane_bit(lane);
        }
        note(warp, MaskProblem::omits_caller, omitted, sync, omitted);
        note(warp, MaskProblem::names_absent_lanes, waiting, sync, absent);
        u32 checked = 0;
        for (const u32 lane : Lanes{sync.lanes}) {
            const u32 mask = sync.masks[lane];
            if (std::exchange(checked, mask) == mask) continue;
            for (const u32 partner : Lanes{mask & sync.present})
                if (((sync.masks[partner] ^ mask) & sync.present) != 0)
                    note(warp, MaskProblem::differs, lane_bit(lane), sync, lane_bit(partner));
        }
    }

    void on_use(const WarpView& warp, const TaintedUse& use) override {
        MaskLine& line = lines_[{MaskProblem::absent_source, use.source.subject}];
        if (line.first) return;
        const u64 origin = use.source.origin[use.lane];
        const auto source = static_cast<u32>(origin % exited_source);
        line.first = {.occurrence = use.occurrence(),
                      .lanes = lane_bit(source),
                      .source_exists = use.source.occurrence.thread.thread + source < launch_.block.count(),
                      .source_live = origin < exited_source,
                      .used = Occurrence::at(warp, 0)};
    }

    const Launch& launch_;
    MissedCode code_;
    std::map<std::pair<MaskProblem, u32>, MaskLine> lines_;  // By line.
    std::vector<std::vector<ExitedLanes>> exits_;            // By place.
};

}  // namespace

std::unique_ptr<Analysis> make_warp_masks(const GlobalMemory& memory) {
    return std::make_unique<EachLaunch<ControlFlowOnly<WarpMasks>>>(memory);
}

}  // namespace warpchalk
