#include "sim/timing/sample_choice.hpp"

#include <algorithm>
#include <memory_resource>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "sim/model/machine_timing.hpp"
#include "sim/timing/cache_pass.hpp"

namespace warpchalk::timing {
namespace {

// In instructions. A sample is a small part of a launch, within these bounds.
constexpr u64 least_effort = 4'000;
constexpr u64 most_effort = 100'000;
constexpr u64 part_of_launch = 16;
// A block is followed for this long at least, and for longer if there are many like it.
constexpr u64 short_block = 120'000;
constexpr u64 long_block = 600'000;
constexpr u64 followed_for_each_block = 20'000;
constexpr u64 longest_cooperative_grid = 2'000'000;
constexpr u64 fewest_blocks_wanted = 32;
constexpr u64 waves_wanted = 3;
// A launch up to this size whose blocks differ by so much is run whole, to find its longest.
constexpr u64 longest_census = 8'000'000;
constexpr double uneven = 1.25;

// Steps of the golden section fall in with no row length, and come to each block once.
class BlockOrder {
public:
    explicit BlockOrder(u64 blocks)
        : blocks_(blocks), step_(static_cast<u64>(static_cast<double>(blocks) * 0.6180339887)), next_(blocks / 2) {
        while (std::gcd(step_, blocks_) != 1) ++step_;
    }

    u64 take() { return std::exchange(next_, (next_ + step_) % blocks_); }

private:
    u64 blocks_;
    u64 step_;
    u64 next_;
};

class LongestBlock final : public Observer {
public:
    LongestBlock() : Observer(blocks) {}

    u64 index = 0;
    u64 instructions = 0;

private:
    void on_block_end(const BlockEvent& block) override {
        const u64 executed = block.executed - std::exchange(before_, block.executed);
        if (executed <= instructions) return;
        index = block.block;
        instructions = executed;
    }

    u64 before_ = 0;
};

// Rows of very unequal length, say, may leave one block running long after all the others.
std::optional<u64> find_straggler(const Launch& launch, GlobalMemory& memory, GridSample& sample) {
    const u64 blocks = launch.grid.count();
    if (sample.blocks.empty() || sample.blocks.size() == blocks || launch.cooperative) return std::nullopt;
    const auto [least, most] = std::ranges::minmax_element(sample.blocks, {}, &SampledBlock::instructions);
    double all = 0;
    for (const SampledBlock& block : sample.blocks) all += static_cast<double>(block.instructions);
    const double longest = static_cast<double>(most->instructions);
    if (longest < uneven * static_cast<double>(least->instructions) ||
        all / static_cast<double>(sample.blocks.size()) * static_cast<double>(blocks) > longest_census)
        return std::nullopt;
    LongestBlock census;
    Trial trial(launch, memory, {&census});
    trial.turn_to(0, blocks);
    sample.effort += trial.run(2 * longest_census) / part_of_launch;
    return static_cast<double>(census.instructions) > uneven * longest ? std::optional(census.index) : std::nullopt;
}

template <class Visit>
void for_each_global_part(const SampledBlock& block, const Visit& visit) {
    for (const SampledWarp& warp : block.warps)
        for (const SampledRequest& request : warp.requests)
            if (request.space == Space::global)
                for (const LinePart& part : std::span(warp.parts).subspan(request.first_part, request.parts))
                    visit(request.array, part);
}

class GridSampler {
public:
    GridSampler(const Launch& launch, GlobalMemory& memory, const assembled::MachineKernel& code)
        : launch_(launch), memory_(memory), blocks_(launch.grid.count()), sampler_(launch, memory, code) {}

    GridSample sample(u64 together) {
        const u64 wanted = std::min(blocks_, std::max(fewest_blocks_wanted, together * waves_wanted));
        if (launch_.cooperative) {
            take_together(wanted);
        } else {
            take_apart(wanted);
        }
        std::erase_if(sample_.blocks, [](const SampledBlock& block) { return block.instructions == 0; });
        if (sample_.blocks.empty()) return {};
        for (const SampledBlock& block : sample_.blocks) note_reach(block);
        if (sample_.blocks.size() < blocks_ || !sample_.blocks[0].whole) widen_reach();
        if (!launch_.cooperative && strains_l2()) compare_neighbours(sample_.blocks[0]);
        sample_.idleness = sampler_.idleness();
        return std::move(sample_);
    }

private:
    u64 block_limit() const {
        return std::clamp(std::min(blocks_, long_block) * followed_for_each_block, short_block, long_block);
    }

    SampledBlock take(u64 index) {
        SampledBlock block = sampler_.take(index, block_limit());
        sample_.effort += block.effort;
        return block;
    }

    SampledBlock take_accesses(u64 index) {
        SampledBlock block = sampler_.take_accesses(index, block_limit());
        sample_.effort += block.effort;
        return block;
    }

    void take_together(u64 wanted) {
        BlockOrder order(blocks_);
        std::vector<u64> chosen(static_cast<std::size_t>(wanted));
        std::ranges::generate(chosen, [&] { return order.take(); });
        sample_.blocks = sampler_.take_together(chosen, longest_cooperative_grid);
        for (const SampledBlock& block : sample_.blocks) sample_.effort += block.effort * blocks_ / wanted;
    }

    void take_apart(u64 wanted) {
        BlockOrder order(blocks_);
        for (u64 taken = 1; taken <= wanted; ++taken) {
            SampledBlock block = take(order.take());
            // One that waits for an earlier block shows only its start. The first has none to wait for.
            const bool is_stuck = !block.whole && block.instructions < block_limit();
            if (is_stuck && sample_.blocks.empty()) sample_.blocks.push_back(block.index == 0 ? block : take(0));
            if (is_stuck) return;
            sample_.blocks.push_back(std::move(block));
            const double mean = static_cast<double>(sample_.effort) / static_cast<double>(taken);
            const double allowed =
                std::clamp<double>(mean * static_cast<double>(blocks_) / part_of_launch, least_effort, most_effort);
            if (static_cast<double>(sample_.effort) + mean > allowed) return;
        }
    }

    void note_reach(const SampledBlock& block) {
        u32 latest = local_array;
        ArrayReach* reach = nullptr;
        for_each_global_part(block, [&](u32 array, const LinePart& part) {
            if (std::exchange(latest, array) != array) reach = &sample_.arrays[array];
            reach->begin = std::min(reach->begin, part.line * line_bytes);
            reach->end = std::max(reach->end, (part.line + 1) * line_bytes);
        });
    }

    // The first and the last block mostly touch the ends. Where they would cost too much, the allocations' stand in.
    void widen_reach() {
        const SampledBlock& usual = sample_.blocks[0];
        if (usual.whole && usual.effort <= most_effort / 8 && !launch_.cooperative) {
            note_reach(take_accesses(0));
            note_reach(take_accesses(blocks_ - 1));
            return;
        }
        for (auto& [array, reach] : sample_.arrays) {
            const Allocation& allocation = memory_.allocations()[array];
            reach = {allocation.address, allocation.address + allocation.size};
        }
    }

    // Only then does it matter how soon other blocks come back to what one has read.
    bool strains_l2() const {
        double reach = 0;
        for (const auto& [array, known] : sample_.arrays) reach += static_cast<double>(known.end - known.begin);
        return blocks_ > 1 && reach > timing_of(launch_.machine()).memory.l2_usable_bytes;
    }

    void compare_neighbours(const SampledBlock& block) {
        const auto fetch_bytes = static_cast<u32>(timing_of(launch_.machine()).memory.dram_fetch_bytes);
        std::pmr::monotonic_buffer_resource pool;
        std::pmr::unordered_set<u64> taken(&pool);  // Lines.
        const Dim3 grid = launch_.grid;
        const Dim3 place = grid.coordinates(block.index);
        const auto note = [&](u32, const LinePart& part) { taken.insert(part.line); };
        const auto add_neighbours = [&](u32 coordinate, u32 extent, u64 stride) {
            if (coordinate > 0) for_each_global_part(take_accesses(block.index - stride), note);
            if (coordinate + 1 < extent) for_each_global_part(take_accesses(block.index + stride), note);
        };
        add_neighbours(place.x, grid.x, 1);
        add_neighbours(place.y, grid.y, grid.x);
        add_neighbours(place.z, grid.z, u64{grid.x} * grid.y);

        std::pmr::unordered_map<u64, u32> own(&pool);
        std::map<u32, std::pair<double, double>> words;  // By array: all, and those that are not shared.
        for_each_global_part(block, [&](u32 array, const LinePart& part) {
            u32& seen = own[part.line];
            const u32 fresh = whole_pieces(part.words, fetch_bytes) & ~seen;
            if (fresh == 0) return;
            seen |= fresh;
            words[array].first += std::popcount(fresh);
            words[array].second += taken.contains(part.line) ? 0 : std::popcount(fresh);
        });
        for (const auto& [array, counts] : words) sample_.arrays[array].unshared = counts.second / counts.first;
    }

    const Launch& launch_;
    const GlobalMemory& memory_;
    u64 blocks_;
    BlockSampler sampler_;
    GridSample sample_;
};

}  // namespace

GridSample sample_grid(const Launch& launch, GlobalMemory& memory, const assembled::MachineKernel& code, u64 together) {
    GridSample sample = GridSampler(launch, memory, code).sample(together);
    if (const std::optional<u64> straggler = find_straggler(launch, memory, sample)) {
        sample.straggler = BlockSampler(launch, memory, code).take(*straggler, long_block);
        sample.effort += sample.straggler->effort;
    }
    return sample;
}

}  // namespace warpchalk::timing
