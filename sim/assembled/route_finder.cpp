#include "sim/assembled/route_finder.hpp"

#include <algorithm>
#include <bit>
#include <queue>
#include <unordered_map>

namespace warpchalk::assembled {
namespace {

// Costs are in instructions. A disagreement with the PTX outweighs any saving of those.
constexpr u64 mismatch = 4096;
// How far behind the best a way may fall and still be followed.
constexpr u64 margin = 3 * Placement::certain * mismatch;
constexpr std::size_t most_ways_followed = 12;
// A subroutine that can be avoided is a slow path.
constexpr u64 reluctance_to_call = 64;

constexpr u32 before_start = no_index;  // For a block.
constexpr u32 the_exit = no_index;      // For a stretch.

}  // namespace

// A way that has come to the end of a block, and accounts for the stretches before `position`.
struct RouteFinder::Arrival {
    u32 block = before_start;
    u32 position = 0;
    Cost cost = 0;
    u32 previous = no_index;
    const Leg* leg = nullptr;  // Null if it passed over a stretch instead.
};

// Viterbi's algorithm.
class RouteFinder::Search {
public:
    Search(RouteFinder& finder, std::span<const u32> stretches)
        : finder_(finder),
          placement_(finder.placement_),
          stretches_(stretches),
          left_(placement_.stretches.size()),
          waiting_(std::bit_ceil(std::min<std::size_t>(finder.longest_leap_, stretches.size()) + 1)) {
        waiting_[0].emplace_back();
    }

    // From the start to the end.
    std::vector<Arrival> best_way(bool exits) {
        for (std::size_t position = 0; position < stretches_.size(); ++position) advance(waiting_at(position));
        std::vector<Arrival>& ends = waiting_at(stretches_.size());
        for (Arrival& end : ends) {
            if (!exits) continue;
            const std::vector<Leg>& legs = finder_.legs(end.block, the_exit);
            if (legs.empty()) {
                end.cost += margin;
                continue;
            }
            followed_.push_back(end);
            end = {end.block, end.position, end.cost + legs[0].cost, static_cast<u32>(followed_.size() - 1), &legs[0]};
        }
        std::vector<Arrival> way{*std::ranges::min_element(ends, {}, &Arrival::cost)};
        while (way.back().previous != no_index) way.push_back(followed_[way.back().previous]);
        std::ranges::reverse(way);
        return way;
    }

private:
    std::vector<Arrival>& waiting_at(std::size_t position) { return waiting_[position & (waiting_.size() - 1)]; }

    void advance(std::vector<Arrival>& arrivals) {
        std::ranges::sort(arrivals, {}, [](const Arrival& one) { return std::pair(one.cost, one.block); });
        if (arrivals.size() > most_ways_followed) arrivals.resize(most_ways_followed);
        for (const Arrival& from : arrivals) {
            if (from.cost > arrivals.front().cost + margin) break;
            const auto index = static_cast<u32>(followed_.size());
            followed_.push_back(from);
            const u32 stretch = stretches_[from.position];
            for (const Leg& leg : finder_.legs(from.block, stretch))
                offer(enter({leg.blocks.back(), from.position, from.cost + leg.cost, index, &leg}));
            offer({from.block, from.position + 1, from.cost + (placement_.stretches[stretch].weight + 1) * mismatch,
                   index});
        }
        arrivals.clear();
    }

    // The block takes stretches for as long as it has copies of them, in any order.
    Arrival enter(Arrival arrival) {
        const std::vector<Placement::Part>& parts = placement_.parts[arrival.block];
        for (const Placement::Part& part : parts) left_[part.stretch] = part.count;
        for (; arrival.position < stretches_.size() && left_[stretches_[arrival.position]] != 0; ++arrival.position)
            --left_[stretches_[arrival.position]];
        arrival.cost += finder_.length_of(arrival.block);
        for (const Placement::Part& part : parts) {
            const u32 unused = std::exchange(left_[part.stretch], 0);
            if (!part.predicated) arrival.cost += unused * mismatch;
        }
        return arrival;
    }

    void offer(const Arrival& arrival) {
        std::vector<Arrival>& rivals = waiting_at(arrival.position);
        const auto rival = std::ranges::find(rivals, arrival.block, &Arrival::block);
        if (rival == rivals.end()) {
            rivals.push_back(arrival);
        } else if (arrival.cost < rival->cost) {
            *rival = arrival;
        }
    }

    RouteFinder& finder_;
    const Placement& placement_;
    std::span<const u32> stretches_;
    std::vector<u32> left_;                      // By stretch: the copies that a block has not used.
    std::vector<std::vector<Arrival>> waiting_;  // By position, in a ring.
    std::vector<Arrival> followed_;
};

RouteFinder::RouteFinder(const MachineKernel& code, const MachineGraph& graph, const Placement& placement)
    : code_(code), graph_(graph), placement_(placement), subroutines_(graph.blocks.size()) {
    for (const MachineGraph::Block& block : graph.blocks) ways_.push_back(block.successors);
    for (const std::vector<Placement::Part>& parts : placement.parts) {
        u32 copies = 0;
        for (const Placement::Part& part : parts) copies += part.count;
        longest_leap_ = std::max(longest_leap_, copies);
    }
    link_calls();
}

// A function returns to any of its callers, since the stretches that follow tell them apart.
void RouteFinder::link_calls() {
    const std::size_t functions = graph_.entries.size();
    std::vector<bool> is_seen(functions);
    std::vector<std::vector<u32>> returns(functions);
    for (u32 block = 0; block < ways_.size(); ++block) {
        const u32 function = graph_.blocks[block].function;
        if (!placement_.parts[block].empty()) is_seen[function] = true;
        if (last_of(block).flow == Flow::ret) returns[function].push_back(block);
    }
    std::vector<std::vector<u32>> shortest(functions);
    for (u32 function = 1; function < functions; ++function) {
        if (is_seen[function]) continue;
        const auto is_return = [&](u32 block) { return last_of(block).flow == Flow::ret; };
        for (Leg& leg : search({&graph_.entries[function], 1}, is_return, 1))
            shortest[function] = std::move(leg.blocks);
    }
    for (u32 block = 0; block + 1 < ways_.size(); ++block) {
        const auto link = [&](u32 function) {
            ways_[block].push_back(graph_.entries[function]);
            for (const u32 from : returns[function]) ways_[from].push_back(block + 1);
        };
        const PlacedInstruction& last = last_of(block);
        for (u32 function = 1; last.flow == Flow::indirect_call && function < functions; ++function)
            if (is_seen[function]) link(function);
        if (last.flow != Flow::call) continue;
        const u32 function = graph_.blocks[graph_.block_at(last.target)].function;
        if (is_seen[function]) {
            if (!last.predicated) std::erase(ways_[block], block + 1);
            link(function);
        } else if (!last.predicated) {
            subroutines_[block] = shortest[function];
        }
    }
}

const PlacedInstruction& RouteFinder::last_of(u32 block) const {
    return code_.instructions[graph_.blocks[block].end - 1];
}

RouteFinder::Cost RouteFinder::length_of(u32 block) const {
    return graph_.blocks[block].end - graph_.blocks[block].begin +
           (subroutines_[block].empty() ? 0 : reluctance_to_call);
}

RouteFinder::Cost RouteFinder::cost_of_passing(u32 block) const {
    Cost cost = length_of(block);
    for (const Placement::Part& part : placement_.parts[block])
        if (!part.predicated) cost += Cost{part.count} * placement_.stretches[part.stretch].weight * mismatch;
    return cost;
}

// Dijkstra's algorithm. The cheapest comes first.
template <class IsWanted>
std::vector<RouteFinder::Leg> RouteFinder::search(std::span<const u32> starts, const IsWanted& is_wanted,
                                                  std::size_t most) const {
    using Entry = std::tuple<Cost, u32, u32>;  // With the block, and the one before it.
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
    for (const u32 block : starts) queue.emplace(0, block, before_start);
    std::unordered_map<u32, u32> came_from;
    std::vector<Leg> found;
    while (!queue.empty() && found.size() < most) {
        const auto [cost, block, before] = queue.top();
        queue.pop();
        if (!found.empty() && cost > found.front().cost + margin) break;
        if (!came_from.try_emplace(block, before).second) continue;
        if (is_wanted(block)) {
            Leg& leg = found.emplace_back(Leg{.cost = cost});
            for (u32 at = block; at != before_start; at = came_from.at(at)) leg.blocks.push_back(at);
            std::ranges::reverse(leg.blocks);
        }
        const Cost onward = cost + cost_of_passing(block);
        for (const u32 next : ways_[block])
            if (!came_from.contains(next)) queue.emplace(onward, next, block);
    }
    return found;
}

const std::vector<RouteFinder::Leg>& RouteFinder::legs(u32 from, u32 stretch) {
    const auto [place, is_new] = legs_.try_emplace(u64{from} << 32 | stretch);
    if (is_new) place->second = find_legs(from, stretch);
    return place->second;
}

std::vector<RouteFinder::Leg> RouteFinder::find_legs(u32 from, u32 stretch) const {
    const std::span<const u32> starts =
        from == before_start ? std::span(graph_.entries).first(1) : std::span<const u32>(ways_[from]);
    if (stretch != the_exit) {
        const std::vector<Placement::Copies>& copies = placement_.stretches[stretch].copies;
        const auto has_copy = [&](u32 block) {
            return std::ranges::binary_search(copies, block, {}, &Placement::Copies::block);
        };
        return search(starts, has_copy, copies.size());
    }
    const auto exits = [&](u32 block) { return last_of(block).opcode == "EXIT"; };
    if (from != before_start && exits(from)) return {Leg{}};
    std::vector<Leg> found = search(starts, exits, most_ways_followed);
    for (Leg& leg : found) leg.cost += cost_of_passing(leg.blocks.back());
    std::ranges::stable_sort(found, {}, &Leg::cost);
    return found;
}

void RouteFinder::append(std::vector<Visit>& route, u32 block, u32 first, u32 last) const {
    u32 depth = 0;
    if (!route.empty()) {
        const Visit& before = route.back();
        const Flow flow = last_of(before.block).flow;
        const bool is_entry = graph_.entries[graph_.blocks[block].function] == block;
        depth = before.depth;
        if ((flow == Flow::call || flow == Flow::indirect_call) && is_entry) ++depth;
        const bool stays =
            block == before.block + 1 && graph_.blocks[block].function == graph_.blocks[before.block].function;
        if (flow == Flow::ret && !(stays && last_of(before.block).predicated) && depth > 0) --depth;
    }
    route.push_back({block, depth, first, last});
    for (const u32 inner : subroutines_[block]) route.push_back({inner, depth + 1, last, last});
}

std::vector<Visit> RouteFinder::find(std::span<const u32> stretches, bool exits) {
    std::vector<Visit> route;
    u32 position = 0;
    for (const Arrival& arrival : Search(*this, stretches).best_way(exits)) {
        if (arrival.leg != nullptr) {
            const std::vector<u32>& blocks = arrival.leg->blocks;
            for (std::size_t i = 0; i < blocks.size(); ++i)
                append(route, blocks[i], position, i + 1 == blocks.size() ? arrival.position : position);
        }
        position = arrival.position;
    }
    return route;
}

}  // namespace warpchalk::assembled
