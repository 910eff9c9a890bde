#include "sim/timing/thinning.hpp"

#include <algorithm>
#include <span>

namespace warpchalk::timing {
namespace {

constexpr std::size_t stretches_kept = 3;
constexpr std::size_t shortest_stretch = 48;
constexpr std::size_t fewest_phases = 4;

struct Gap {
    std::size_t begin = 0;
    std::size_t end = 0;
};

// Each gap leads from an instruction to a later execution of the same, and passes over none that is new. The stretches
// between them lie in the middles of equal parts, since a loop's first trips are not like the rest.
std::vector<Gap> gaps_in(std::span<const Step> steps, std::size_t instructions, double share, std::size_t shortest) {
    const std::size_t part = steps.size() / stretches_kept;
    const auto stretch = std::max(static_cast<std::size_t>(static_cast<double>(part) * share), shortest);
    if (stretch + stretch / 4 >= part) return {};
    std::vector<Gap> gaps;
    std::vector<bool> seen(instructions);
    std::size_t owed = (part - stretch) / 2;
    std::size_t kept_until = 0;
    for (std::size_t at = 0; at < steps.size(); ++at) {
        if (at >= kept_until && seen[steps[at].instruction]) {
            std::size_t end = at;
            for (std::size_t i = at; i < std::min(at + owed + 1, steps.size()) && seen[steps[i].instruction]; ++i)
                if (steps[i].instruction == steps[at].instruction) end = i;
            if (end != at) gaps.push_back({at, end});
            kept_until = end + (end != at ? stretch : std::max<std::size_t>(stretch / 4, 1));
            owed = part - stretch;
            at = end;
        }
        seen[steps[at].instruction] = true;
    }
    return gaps;
}

void append_without(std::vector<Step>& kept, std::span<const Step> steps, const std::vector<Gap>& gaps) {
    auto from = steps.begin();
    for (const Gap& gap : gaps) {
        kept.insert(kept.end(), from, steps.begin() + static_cast<std::ptrdiff_t>(gap.begin));
        from = steps.begin() + static_cast<std::ptrdiff_t>(gap.end);
    }
    kept.insert(kept.end(), from, steps.end());
}

std::vector<std::size_t> barriers_in(const std::vector<Step>& steps, const TimedCode& code) {
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < steps.size(); ++i)
        if (code.instructions[steps[i].instruction].role == Role::barrier) places.push_back(i);
    return places;
}

// Leaves out the same phases between barriers in all warps.
void thin_phases(BlockWork& block, const TimedCode& code, double share) {
    const std::vector<Step>& longest = *std::ranges::max_element(block.warps, {}, &std::vector<Step>::size);
    std::vector<Step> barriers;
    for (const std::size_t place : barriers_in(longest, code)) barriers.push_back(longest[place]);
    const std::vector<Gap> phases = gaps_in(barriers, code.instructions.size(), share, fewest_phases);
    if (phases.empty()) return;
    for (std::vector<Step>& steps : block.warps) {
        const std::vector<std::size_t> places = barriers_in(steps, code);
        std::vector<Gap> gaps;
        for (const Gap& gap : phases)
            if (gap.begin < places.size())
                gaps.push_back({places[gap.begin], places[std::min(gap.end, places.size() - 1)]});
        std::vector<Step> kept;
        append_without(kept, steps, gaps);
        steps = std::move(kept);
    }
}

double steps_in(const BlockWork& block) {
    double steps = 0;
    for (const std::vector<Step>& warp : block.warps) steps += static_cast<double>(warp.size());
    return steps;
}

}  // namespace

void thin_out(BlockWork& block, const TimedCode& code, double share) {
    if (share >= 1) return;
    const double wanted = steps_in(block) * share;
    thin_phases(block, code, share);
    share = wanted / steps_in(block);
    if (share >= 0.5) return;
    for (std::vector<Step>& steps : block.warps) {
        std::vector<std::size_t> ends = barriers_in(steps, code);
        ends.push_back(steps.size());
        std::vector<Step> kept;
        std::size_t begin = 0;
        for (const std::size_t end : ends) {
            const std::span<const Step> phase = std::span(steps).subspan(begin, end - begin);
            append_without(kept, phase, gaps_in(phase, code.instructions.size(), share, shortest_stretch));
            begin = end;
        }
        steps = std::move(kept);
    }
}

}  // namespace warpchalk::timing
