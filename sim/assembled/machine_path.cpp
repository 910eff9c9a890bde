#include "sim/assembled/machine_path.hpp"

#include <algorithm>
#include <map>

#include "sim/assembled/route_finder.hpp"

namespace warpchalk::assembled {

// Which of the instructions of its block that make the same access.
struct Rank {
    u32 place = 0;
    u32 count = 0;
};

namespace {

// Lanes that all went the same way.
struct Party {
    LaneMask lanes = 0;
    std::vector<u32> steps;  // At which it began each stretch that has copies.
    const std::vector<Visit>* route = nullptr;
    std::size_t next = 0;  // Into `route`.

    const Visit& visit() const { return (*route)[next]; }
};

std::vector<Party> parties_in(std::span<const PtxStep> steps) {
    std::vector<Party> parties{{steps.front().active}};
    LaneMask latest = 0;
    for (const PtxStep& step : steps) {
        if (std::exchange(latest, step.active) == step.active) continue;
        for (std::size_t index = parties.size(); index-- > 0;) {
            const LaneMask within = parties[index].lanes & step.active;
            if (within == 0 || within == parties[index].lanes) continue;
            parties[index].lanes &= ~within;
            parties.push_back({within});
        }
    }
    return parties;
}

// Finds the step of the PTX that a machine access stands for.
class AccessSteps {
public:
    AccessSteps(const Kernel& kernel, std::span<const PtxStep> steps) : steps_(steps), by_pc_(kernel.info.size()) {
        for (u32 index = 0; index < steps.size(); ++index) {
            const OpInfo& info = kernel.info[steps[index].pc];
            if (info.kind == OpKind::access || info.unit == ExecutionUnit::texture)
                by_pc_[steps[index].pc].push_back(index);
        }
    }

    // `copies` is of its stretch in the party's present block.
    u32 find(const Party& party, const PlacedInstruction& instruction, Rank rank, u32 copies) const {
        const Visit& visit = party.visit();
        const u32 from = visit.first < visit.last ? party.steps[visit.first]
                         : visit.first > 0        ? party.steps[visit.first - 1]
                                                  : 0;
        const u32 to = visit.last < party.steps.size() ? party.steps[visit.last] : no_index;
        const std::vector<u32>& made = by_pc_[instruction.pc];
        const auto is_its = [&](u32 step) { return (steps_[step].active & party.lanes) != 0; };
        const auto first = std::ranges::lower_bound(made, from);
        // In a block that took no stretch, a predicate is false.
        if (instruction.predicated && copies != 0 && visit.first == visit.last) return no_index;

        u32 skip = rank.place * (copies != 0 ? copies : rank.count) / rank.count;
        u32 found = no_index;
        for (auto at = first; at != made.end() && *at < to; ++at) {
            if (!is_its(*at)) continue;
            found = *at;
            if (skip-- == 0) return found;
        }
        if (instruction.predicated && copies != 0) return no_index;
        if (found != no_index) return found;
        // It was moved, so the nearest will do.
        constexpr std::ptrdiff_t farthest = 64;
        for (std::ptrdiff_t distance = 0; distance < farthest; ++distance) {
            if (distance < made.end() - first && is_its(first[distance])) return first[distance];
            if (distance < first - made.begin() && is_its(first[-distance - 1])) return first[-distance - 1];
        }
        return no_index;
    }

private:
    std::span<const PtxStep> steps_;
    std::vector<std::vector<u32>> by_pc_;
};

}  // namespace

struct PathFinder::State {
    State(const Kernel& its_kernel, const MachineKernel& its_code)
        : kernel(its_kernel),
          code(its_code),
          graph(code),
          placement(kernel, code, graph),
          finder(code, graph, placement),
          ranks(code.instructions.size()) {
        for (const MachineGraph::Block& block : graph.blocks) {
            std::map<Pc, u32> counts;
            for (u32 index = block.begin; index < block.end; ++index)
                if (code.instructions[index].is_ptx_access) ranks[index].place = counts[code.instructions[index].pc]++;
            for (u32 index = block.begin; index < block.end; ++index)
                ranks[index].count = counts[code.instructions[index].pc];
        }
    }

    void find_routes(std::span<const PtxStep> steps, std::vector<Party>& parties) {
        constexpr std::size_t most_remembered_visits = 1 << 20;
        if (remembered_visits > most_remembered_visits) {
            routes.clear();
            remembered_visits = 0;
        }
        std::vector<u32> beginnings;
        for (u32 index = 0; index < steps.size(); ++index) {
            const Placement::Stretch& stretch = placement.stretches[placement.stretch_of[steps[index].pc]];
            if (stretch.begin == steps[index].pc && !stretch.copies.empty()) beginnings.push_back(index);
        }
        std::vector<PtxStep> last_steps;
        LaneMask seen = 0;
        for (auto step = steps.rbegin(); step != steps.rend() && seen != steps.front().active; ++step) {
            if ((step->active & ~seen) != 0) last_steps.push_back(*step);
            seen |= step->active;
        }
        for (Party& party : parties) {
            const auto is_its = [&](const PtxStep& step) { return (step.active & party.lanes) != 0; };
            std::vector<u32> stretches;
            for (const u32 index : beginnings) {
                if (!is_its(steps[index])) continue;
                party.steps.push_back(index);
                stretches.push_back(placement.stretch_of[steps[index].pc]);
            }
            const bool exits = kernel.info[std::ranges::find_if(last_steps, is_its)->pc].kind == OpKind::exit;
            const auto [place, is_new] = routes.try_emplace({exits, std::move(stretches)});
            if (is_new) {
                place->second = finder.find(place->first.second, exits);
                remembered_visits += place->second.size() + party.steps.size();
            }
            party.route = &place->second;
        }
    }

    u32 copies_in(u32 block, Pc pc) const {
        const std::vector<Placement::Part>& parts = placement.parts[block];
        const auto part = std::ranges::find(parts, placement.stretch_of[pc], &Placement::Part::stretch);
        return part != parts.end() ? part->count : 0;
    }

    void issue(std::span<const Party> together, const AccessSteps& accesses, std::vector<MachineStep>& path) const {
        LaneMask lanes = 0;
        for (const Party& party : together) lanes |= party.lanes;
        const u32 block = together.front().visit().block;
        for (u32 index = graph.blocks[block].begin; index < graph.blocks[block].end; ++index) {
            MachineStep step{.instruction = index, .active = lanes};
            if (const PlacedInstruction& instruction = code.instructions[index]; instruction.is_ptx_access) {
                const u32 copies = copies_in(block, instruction.pc);
                for (auto party = together.begin(); party != together.end() && step.ptx_step == no_index; ++party)
                    step.ptx_step = accesses.find(*party, instruction, ranks[index], copies);
            }
            path.push_back(step);
        }
    }

    const Kernel& kernel;
    const MachineKernel& code;
    MachineGraph graph;
    Placement placement;
    RouteFinder finder;
    std::vector<Rank> ranks;  // By instruction.
    std::map<std::pair<bool, std::vector<u32>>, std::vector<Visit>> routes;
    std::size_t remembered_visits = 0;
};

PathFinder::PathFinder(const Kernel& kernel, const MachineKernel& code)
    : state_(std::make_unique<State>(kernel, code)) {}
PathFinder::~PathFinder() = default;

// The lanes that are furthest behind in the code go first, which makes them meet the others where a GPU does.
std::vector<MachineStep> PathFinder::follow(std::span<const PtxStep> steps) {
    if (steps.empty()) return {};
    std::vector<Party> parties = parties_in(steps);
    state_->find_routes(steps, parties);
    const AccessSteps accesses(state_->kernel, steps);
    const auto place_of = [](const Party& party) { return std::pair(~party.visit().depth, party.visit().block); };
    std::vector<MachineStep> path;
    path.reserve(steps.size());
    for (;;) {
        std::erase_if(parties, [](const Party& party) { return party.next == party.route->size(); });
        if (parties.empty()) return path;
        const auto behind = place_of(*std::ranges::min_element(parties, {}, place_of));
        std::size_t count = 0;
        for (Party& party : parties)
            if (place_of(party) == behind) std::swap(party, parties[count++]);
        const std::span together = std::span(parties).first(count);
        state_->issue(together, accesses, path);
        for (Party& party : together) ++party.next;
    }
}

}  // namespace warpchalk::assembled
