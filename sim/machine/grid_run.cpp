#include "sim/machine/grid_run.hpp"

#include <algorithm>
#include <numeric>

#include "sim/machine/barrier.hpp"
#include "sim/machine/frames.hpp"
#include "sim/machine/launch_bounds.hpp"
#include "sim/machine/residency.hpp"

namespace warpchalk {
namespace {

constexpr u64 blocks_that_take_turns = 4;
// Blocks are shuffled among near neighbours only: library code waits for earlier blocks, which hardware starts first.
constexpr u64 shuffle_window = 32;
constexpr std::size_t stalls_remembered = 64;
constexpr std::ptrdiff_t repeated_stalls_that_mean_deadlock = 3;

bool takes_turns_by_line(Schedule schedule) {
    return schedule == Schedule::round_robin || schedule == Schedule::shuffled;
}

bool is_at_bar_arrive(const Kernel& kernel, const Path& path) {
    return kernel.info[path.pc].kind == OpKind::barrier && !kernel.ops[path.pc].data_as<BarrierUse>().waits;
}

// `bar.arrive` counts a warp as a whole, so no lane goes past it while another can still catch up.
void gather_at_bar_arrive(const Kernel& kernel, Warp& warp) {
    while (is_at_bar_arrive(kernel, warp.path)) {
        const auto behind = std::ranges::find_if(
            warp.parked, [&](const Path& path) { return path.wait == Wait::none && !is_at_bar_arrive(kernel, path); });
        if (behind == warp.parked.end()) return warp.merge_paths();
        std::swap(warp.path, *behind);
        warp.settle();
    }
}

// Executes one instruction of one thread. The lanes that are left behind go on when that thread has to wait.
TurnEnd run_lane_alone(Execution& execution, Block& block, Warp& warp, bool highest_first, u64& budget) {
    gather_at_bar_arrive(execution.kernel(), warp);
    const LaneMask lanes = warp.path.lanes;
    const LaneMask alone = highest_first ? std::bit_floor(lanes) : lane_bit(lowest_lane(lanes));
    if (lanes != alone && !is_at_bar_arrive(execution.kernel(), warp.path)) {
        warp.parked.emplace_back(warp.path).lanes = lanes & ~alone;
        warp.path.lanes = alone;
    }
    u64 one = 1;
    --budget;
    return execution.run(block, warp, one, false);
}

std::vector<ChosenTurn> turns_of(const Launch& launch, std::vector<ChosenTurn> turns) {
    std::erase_if(turns, [&](const ChosenTurn& turn) { return turn.launch != launch.index; });
    std::ranges::stable_sort(turns, {}, &ChosenTurn::after);
    return turns;
}

}  // namespace

GridRun::GridRun(const Launch& launch, const Settings& settings, GlobalMemory& memory,
                 std::span<Observer* const> observers, State state)
    : launch_(launch),
      schedule_(settings.schedule),
      seed_(Digest().add(settings.seed).add(launch.index).value()),
      block_count_(launch.grid.count()),
      turns_(turns_of(launch, settings.turns)),
      state_(std::move(state)),
      execution_(launch, memory, state_.effects, observers) {}

u64 GridRun::run(u64 budget, bool only_residents, const WarpTest* stops_at) {
    u64 left = budget;
    while (left > 0 && state_.status == Status::running && (state_.in_turn || begin_turn())) {
        const u64 allowed = turns_.empty() ? left : std::min(left, apply_chosen_turns());
        u64 unused = allowed;
        Block& block = state_.blocks[state_.place];
        Warp& warp = block.warps[state_.warp];
        if (stops_at != nullptr && (*stops_at)(block.index, warp.index)) break;
        const TurnEnd how = schedule_ >= Schedule::thread_by_thread
                                ? run_lane_alone(execution_, block, warp, schedule_ == Schedule::reversed, unused)
                                : execution_.run(block, warp, unused, takes_turns_by_line(schedule_) && !state_.chosen);
        left -= allowed - unused;
        state_.executed += allowed - unused;
        if (how != TurnEnd::none) end_turn(block, warp, how);
        if (only_residents && state_.resident == 0) break;
    }
    return budget - left;
}

void GridRun::resume() {
    state_.status = Status::running;
    state_.stalls.clear();
    execution_.forget_regions();
}

void GridRun::skip_blocks(u64 count, u64 instructions) {
    state_.blocks_started += count;
    state_.blocks_done += count;
    state_.executed += instructions;
}

void GridRun::confine_to(u64 first, u64 count) {
    state_.status = Status::running;
    state_.blocks_started = first;
    block_count_ = first + count;
}

void GridRun::absorb(const GridRun& part) {
    const State& theirs = part.state_;
    if (theirs.resident != 0 && (state_.resident == 0 || theirs.blocks[0].index < state_.blocks[0].index)) {
        state_.blocks = theirs.blocks;
        state_.resident = theirs.resident;
        state_.place = theirs.place;
        state_.warp = theirs.warp;
    }
    state_.executed += theirs.executed;
    state_.blocks_done += theirs.blocks_done;
    state_.blocks_started = state_.blocks_done + state_.resident;
    if (state_.blocks_done == block_count_) state_.status = Status::finished;
    for (std::size_t counter = 0; counter < execution_.counts().size(); ++counter)
        execution_.counts()[counter] += part.execution_.counts()[counter];
}

// Gives how many instructions may be executed before the next chosen turn.
u64 GridRun::apply_chosen_turns() {
    auto next = std::ranges::lower_bound(turns_, state_.executed, {}, &ChosenTurn::after);
    for (; next != turns_.end() && next->after == state_.executed; ++next) give_turn(*next);
    return next == turns_.end() ? ~u64{0} : next->after - state_.executed;
}

void GridRun::give_turn(const ChosenTurn& turn) {
    const std::vector<u64> to_come = blocks_to_come(shuffle_window);
    if (const auto waiting = std::ranges::find(to_come, turn.block); waiting != to_come.end())
        start_blocks(static_cast<u64>(waiting - to_come.begin()) + 1);
    for (const Block& block : state_.blocks) {
        if (block.index != turn.block || turn.warp >= block.warps.size() || !block.warps[turn.warp].ready) continue;
        state_.place = block.place;
        state_.warp = turn.warp;
        state_.chosen = true;
    }
}

std::vector<u64> GridRun::blocks_to_come(u64 most) const {
    const u64 room = residency_limit() - std::min<u64>(state_.resident, residency_limit());
    std::vector<u64> blocks(std::min({most, room, block_count_ - state_.blocks_started}));
    for (u64 i = 0; i < blocks.size(); ++i) blocks[i] = block_in_turn(state_.blocks_started + i);
    return blocks;
}

// Blocks start here and not when the last ones end, so that a warp can still be looked at after its last step.
bool GridRun::begin_turn() {
    if (state_.resident == 0) {
        if (state_.blocks_started == block_count_) {
            state_.status = Status::finished;
            return false;
        }
        state_.random = Digest().add(seed_).add(state_.blocks_started).value();
        state_.stalls.clear();
        if (state_.effects.polls.wanted()) state_.effects.polls = {};
        start_blocks(launch_.cooperative              ? residency_limit()
                     : takes_turns_by_line(schedule_) ? blocks_that_take_turns
                                                      : 1);
        state_.place = static_cast<u32>(state_.blocks.size() - 1);
        state_.warp = schedule_ == Schedule::reversed ? 0 : static_cast<u32>(state_.blocks.back().warps.size() - 1);
    } else if (state_.blocks[state_.place].warps[state_.warp].spin.spinning) {
        break_stall();
        if (state_.status != Status::running) return false;
    }
    state_.in_turn = schedule_ == Schedule::shuffled   ? next_at_random()
                     : schedule_ == Schedule::reversed ? next_in_reverse()
                                                       : next_in_order();
    if (!state_.in_turn) state_.status = Status::deadlocked;
    return state_.in_turn;
}

bool GridRun::next_in_order() {
    const auto places = static_cast<u32>(state_.blocks.size());
    u32 place = state_.place;
    u32 warp = state_.warp + 1;
    for (u32 visited = 0; visited <= places; ++visited) {
        const Block& block = state_.blocks[place];
        for (; block.live_threads != 0 && warp < block.warps.size(); ++warp) {
            if (!block.warps[warp].ready) continue;
            state_.place = place;
            state_.warp = warp;
            return true;
        }
        warp = 0;
        place = place + 1 == places ? 0 : place + 1;
    }
    return false;
}

// Blocks have their places in the order in which they started, which is already reversed.
bool GridRun::next_in_reverse() {
    u32 place = state_.place;
    u32 warp = state_.warp;
    for (std::size_t visited = 0; visited <= state_.blocks.size(); ++visited) {
        const Block& block = state_.blocks[place];
        while (block.live_threads != 0 && warp-- > 0) {
            if (!block.warps[warp].ready) continue;
            state_.place = place;
            state_.warp = warp;
            return true;
        }
        warp = static_cast<u32>(block.warps.size());
        place = place + 1 == state_.blocks.size() ? 0 : place + 1;
    }
    return false;
}

bool GridRun::next_at_random() {
    const u64 warps = state_.blocks[0].warps.size();
    state_.random = Digest().add(state_.random).value();
    const u64 start = state_.random % (state_.blocks.size() * warps);
    state_.place = static_cast<u32>(start / warps);
    state_.warp = static_cast<u32>(start % warps);
    return next_in_order();
}

void GridRun::end_turn(Block& block, Warp& warp, TurnEnd how) {
    state_.in_turn = false;
    state_.chosen = false;
    if (how == TurnEnd::spinning) warp.spin.spinning = true;
    if (block.live_threads != 0) return;
    --state_.resident;
    ++state_.blocks_done;
    execution_.notify(Observer::blocks,
                      [&](Observer& observer) { observer.on_block_end({block.index, block.place, state_.executed}); });
}

void GridRun::start_blocks(u64 count) {
    u32 place = 0;
    for (; count > 0 && state_.blocks_started < block_count_; --count, ++place) {
        while (place < state_.blocks.size() && state_.blocks[place].live_threads != 0) ++place;
        if (place == state_.blocks.size()) state_.blocks.emplace_back().place = place;
        Block& block = state_.blocks[place];
        start_block(launch_, block_in_turn(state_.blocks_started++), block);
        ++state_.resident;
        execution_.notify(Observer::blocks, [&](Observer& observer) {
            observer.on_block_start({block.index, block.place, state_.executed});
        });
    }
}

u64 GridRun::block_in_turn(u64 turn) const {
    if (schedule_ == Schedule::reversed) {
        // Only among blocks that fit on the GPU together, for the same reason as `shuffle_window`.
        const u64 window = residency_limit();
        const u64 first = turn - turn % window;
        return std::min(first + window, block_count_) - 1 - turn % window;
    }
    if (schedule_ != Schedule::shuffled) return turn;
    const u64 first = turn - turn % shuffle_window;
    const u64 size = std::min(shuffle_window, block_count_ - first);
    std::array<u64, shuffle_window> order{};
    std::iota(order.begin(), order.end(), first);
    for (u64 i = 1; i < size; ++i) std::swap(order[i], order[Digest().add(seed_).add(first + i).value() % (i + 1)]);
    return order[turn - first];
}

// As many blocks as the GPU could hold at once.
u64 GridRun::residency_limit() const {
    const u64 shared = u64{launch_.kernel->static_shared_bytes} + launch_.dynamic_shared_bytes;
    const u64 blocks =
        residency_of(launch_.machine(), launch_.block.count(), shared, registers_of(*launch_.kernel)).blocks();
    return std::max<u64>(blocks, 1) * launch_.machine().limits.multiprocessors;
}

// When every warp that can move is spinning, what it waits for may be held at a join, or in a block yet to start.
void GridRun::break_stall() {
    for (const Block& block : state_.blocks)
        for (const Warp& warp : block.warps)
            if (warp.ready && !warp.spin.spinning) return;

    bool released = false;
    u64 spinning_warps = 0;
    Digest spinners;
    spinners.add(state_.blocks_done);
    for (Block& block : state_.blocks) {
        for (Warp& warp : block.warps) {
            if (!warp.ready) continue;
            warp.spin.spinning = false;
            ++spinning_warps;
            if (warp.break_join() && warp.rotate() && warp.settle()) released = true;
            warp.add_to(spinners);
        }
    }
    if (released) return;
    if (state_.blocks_started < block_count_ && state_.resident < residency_limit()) {
        start_blocks(std::min<u64>(state_.resident, residency_limit() - state_.resident));
        return;
    }
    if (may_wait_ && state_.effects.polls.stall(spinning_warps, state_.executed)) state_.status = Status::waiting;
    std::vector<u64>& stalls = state_.stalls;
    if (std::ranges::count(stalls, spinners.value()) >= repeated_stalls_that_mean_deadlock)
        state_.status = Status::deadlocked;
    if (stalls.size() == stalls_remembered) stalls.erase(stalls.begin());
    stalls.push_back(spinners.value());
}

std::vector<StuckLanes> GridRun::unfinished_lanes() const {
    std::vector<StuckLanes> stuck;
    const auto add_warp = [&](const Block& block, const Warp& warp) {
        const auto add_path = [&](const Path& path) {
            const Pc pc = path.wait == Wait::none ? path.pc : path.pc - 1;
            if (path.lanes != 0)
                stuck.push_back(
                    {block.index, warp.index, path.lanes, warp.user_pc(*launch_.kernel, path.frame, pc), path.wait});
        };
        add_path(warp.path);
        std::ranges::for_each(warp.parked, add_path);
        for (const Join& join : warp.joins)
            if (join.arrived != 0)
                stuck.push_back({block.index, warp.index, join.arrived,
                                 warp.user_pc(*launch_.kernel, join.frame, join.pc), Wait::none, true});
    };
    if (state_.blocks.empty()) return stuck;
    const Warp& current = state_.blocks[state_.place].warps[state_.warp];
    add_warp(state_.blocks[state_.place], current);
    for (const Block& block : state_.blocks)
        for (const Warp& warp : block.warps)
            if (&warp != &current) add_warp(block, warp);
    return stuck;
}

u64 GridRun::digest() const {
    Digest digest;
    digest.add(state_.blocks_started).add(state_.place).add(state_.warp).add(state_.random);
    for (const Block& block : state_.blocks) {
        digest.add(block.index).add(block.shared.view());
        for (const Barrier& barrier : block.barriers) digest.add(barrier.arrived);
        for (const Warp& warp : block.warps) warp.add_to(digest.add(warp.executed));
    }
    return digest.value();
}

}  // namespace warpchalk
