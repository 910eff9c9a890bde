#include "scenarios/grading/program/kernel_work.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <map>

#include "cuda/handover/handover.hpp"
#include "sim/base/digest.hpp"

namespace warpchalk::grading {
namespace {

constexpr std::size_t words_in_stretch = 4;

// The same words in the run as it was, and with either half of its data disturbed.
struct ThreeRuns {
    std::array<const Words*, 3> runs;

    std::size_t size() const { return runs[0]->size(); }
    bool line_up() const { return runs[1]->size() == size() && runs[2]->size() == size(); }
    bool is_zero(std::size_t at) const { return ((*runs[0])[at] | (*runs[1])[at] | (*runs[2])[at]) == 0; }

    u64 digest(std::size_t at, std::size_t count) const {
        Digest all;
        for (std::size_t i = at; i < at + count; ++i)
            all.add((u64{(*runs[1])[i]} << 32U) | (*runs[2])[i]).add((*runs[0])[i]);
        return all.value();
    }

    // Adding a number and taking it away again leaves only rounding.
    bool changes(std::size_t run, std::size_t at) const {
        constexpr s64 last_bits = 256;
        const u32 before = (*runs[0])[at];
        const u32 after = (*runs.at(run))[at];
        return seems_float(before) && seems_float(after) ? std::abs(s64{before} - s64{after}) > last_bits
                                                         : before != after;
    }
};

class GivenStretches {
public:
    explicit GivenStretches(const ThreeRuns& given) : given_(given) {}

    bool hold_all_of(const ThreeRuns& piece) {
        const std::size_t length = std::min(words_in_stretch, piece.size());
        if (!given_.line_up()) return false;
        for (std::size_t at = 0; at < piece.size(); ++at) {
            if (piece.is_zero(at)) continue;
            // A stretch that starts here, or failing that any that reaches here.
            std::size_t start = std::min(at, piece.size() - length);
            for (; !has(piece, start, length); --start)
                if (start == 0 || start + length == at + 1) return false;
            at = start + length - 1;
        }
        return true;
    }

private:
    // Sorting pays only after a few searches, and a piece that was worked out is known by its first.
    bool has(const ThreeRuns& piece, std::size_t start, std::size_t length) {
        constexpr std::size_t searches_before_sorting = 16;
        auto& [digests, searches] = by_length_[length];
        if (searches == 0)
            for (std::size_t at = 0; at + length <= given_.size(); ++at) digests.push_back(given_.digest(at, length));
        if (++searches == searches_before_sorting) std::ranges::sort(digests);
        const u64 wanted = piece.digest(start, length);
        return searches < searches_before_sorting ? std::ranges::find(digests, wanted) != digests.end()
                                                  : std::ranges::binary_search(digests, wanted);
    }

    struct Index {
        std::vector<u64> digests;
        std::size_t searches = 0;
    };

    const ThreeRuns& given_;
    std::map<std::size_t, Index> by_length_;
};

PieceWork work_of(const ThreeRuns& piece, GivenStretches& given) {
    // The disturbed run went another way, or never got this far.
    if (!piece.line_up()) return {.changed = piece.size(), .combined = piece.size()};
    PieceWork work{.is_copy = given.hold_all_of(piece)};
    for (std::size_t at = 0; at < piece.size(); ++at) {
        work.changed += piece.changes(1, at) || piece.changes(2, at) ? 1 : 0;
        work.combined += piece.changes(1, at) && piece.changes(2, at) ? 1 : 0;
    }
    constexpr s32 small = 256;
    const Words& words = *piece.runs[0];
    const auto is_small = [&](u32 word) {
        const auto number = std::bit_cast<s32>(word);
        return number > -small && number < small && (words.size() <= words_in_stretch || word == words.front());
    };
    work.says_little = work.changed == 0 && std::ranges::all_of(words, is_small);
    return work;
}

}  // namespace

std::vector<PieceWork> work_in_round(const Recording& recording, const DataFlow& flow, FlowOptions options, u32 round,
                                     bool is_wary) {
    constexpr u64 spare_instructions = 10'000;
    options.instruction_limit = 4 * flow.longest_launch + spare_instructions;
    std::array<DataFlow, 2> halves;
    for (const bool is_second : {false, true}) {
        options.half = {round, is_second, is_wary};
        halves.at(is_second ? 1 : 0) = follow_data(recording, options);
        halves.at(is_second ? 1 : 0).results.resize(flow.results.size());
    }
    const ThreeRuns given{{&flow.given, &halves[0].given, &halves[1].given}};
    GivenStretches stretches(given);
    std::vector<PieceWork> work;
    work.reserve(flow.results.size());
    for (std::size_t i = 0; i < flow.results.size(); ++i) {
        const ThreeRuns piece{{&flow.results[i].words, &halves[0].results[i].words, &halves[1].results[i].words}};
        // A reference is not held to have combined what it merely failed on.
        work.push_back(is_wary && !piece.line_up() ? PieceWork{} : work_of(piece, stretches));
    }
    return work;
}

}  // namespace warpchalk::grading
