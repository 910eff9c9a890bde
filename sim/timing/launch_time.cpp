#include "sim/timing/launch_time.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace warpchalk::timing {
namespace {

constexpr u64 fewest_waves = 4;
constexpr u64 most_waves = 10;

// The last wave is as full as the launch's.
u64 blocks_in_waves(u64 blocks_on_sm, u32 resident, u64 waves) {
    const u64 all_waves = (blocks_on_sm + resident - 1) / resident;
    return blocks_on_sm - (all_waves - std::min(waves, all_waves)) * resident;
}

std::vector<BlockTurn> turns_of(const SmJob& job) {
    const Workload& workload = *job.workload;
    double steps = 1;
    for (const std::vector<Step>& warp : workload.blocks[0].warps) steps += static_cast<double>(warp.size());
    const u64 waves =
        std::clamp(static_cast<u64>(steps_of_a_run / 2 / (steps * job.resident)), fewest_waves, most_waves);
    const u64 on_sm = blocks_on_an_sm(*workload.machine, job.blocks);

    std::vector<BlockTurn> turns(static_cast<std::size_t>(blocks_in_waves(on_sm, job.resident, waves)));
    std::size_t next = 0;
    for (BlockTurn& turn : turns) {
        turn = {&workload.blocks[next], workload.warps_in_block};
        if (++next == workload.blocks.size()) next = workload.cold_blocks;
    }
    // No block makes up for another, so the launch lasts as long as the SM that has the longest.
    const BlockWork* longest = &*std::ranges::max_element(workload.blocks, {}, &BlockWork::instructions);
    if (on_sm <= job.resident && std::ranges::find(turns, longest, &BlockTurn::work) == turns.end())
        turns[0].work = longest;
    return turns;
}

// Between the ends of two whole waves, both before the SM has run out of blocks to start.
double cycles_of_a_block(const std::vector<double>& ends, u32 resident) {
    const std::size_t later = ends.size() - 2 * std::size_t{resident};
    const std::size_t apart = std::max<std::size_t>(later / resident * 2 / 3, 1) * resident;
    double cycles = 0;
    for (std::size_t i = later; i < later + resident; ++i) cycles += ends[i] - ends[i - apart];
    return cycles / resident / static_cast<double>(apart);
}

// The standard deviation of a block's work, as a share of the mean.
double unevenness(const Workload& workload) {
    double variance = 0;
    for (const BlockWork& block : workload.blocks) {
        const double off = block.instructions / workload.totals.instructions - 1;
        variance += block.share * off * off;
    }
    return variance > 1e-6 ? std::sqrt(variance) : 0;
}

Bottleneck bottleneck_of(Unit unit) {
    switch (unit) {
        case Unit::alu:
        case Unit::multiplier:
        case Unit::uniform:
            return Bottleneck::integer;
        case Unit::fp32:
        case Unit::fp16:
            return Bottleneck::fp32;
        case Unit::fp64:
            return Bottleneck::fp64;
        case Unit::special:
            return Bottleneck::special;
        case Unit::tensor:
            return Bottleneck::tensor;
        case Unit::texture:
            return Bottleneck::l1;
        case Unit::constant:  // It also reads parameters and indices. The constant cache is a Resource.
        case Unit::control:
        case Unit::memory:
        case Unit::system:
            break;
    }
    return Bottleneck::issue;
}

// Of an average block.
std::array<double, bottleneck_count> busy_cycles(const SmJob& job) {
    const Workload& workload = *job.workload;
    const SmTiming& sm = timing_of(*workload.machine).sm;
    std::array<double, bottleneck_count> busy{};
    const auto raise = [&](Bottleneck bottleneck, double cycles) {
        double& most = busy[static_cast<std::size_t>(bottleneck)];
        most = std::max(most, cycles);
    };

    std::array<double, unit_count> units{};
    double slots = 0;
    for (std::size_t i = 0; i < job.instructions.size(); ++i) {
        units[static_cast<std::size_t>(job.instructions[i].unit)] +=
            workload.uses[i].executions * job.instructions[i].interval;
        slots += workload.uses[i].executions * job.instructions[i].slots;
    }
    for (std::size_t unit = 0; unit < unit_count; ++unit)
        raise(bottleneck_of(static_cast<Unit>(unit)), units[unit] / sm.schedulers);
    raise(Bottleneck::issue, slots / sm.schedulers);

    std::array<double, resource_count> resources{};
    std::array<double, bottleneck_count> in_banks{};
    double atomics_in_network = 0;
    for (std::size_t i = 0; i < job.demands.size(); ++i) {
        const Demand& demand = job.demands[i];
        const double times = workload.makers[i].times;
        for (std::size_t resource = 0; resource < resource_count; ++resource)
            resources[resource] += times * demand.cycles[resource];
        const bool is_atomic = demand.kind == AccessKind::atomic;
        const Bottleneck user = demand.route != Route::shared ? Bottleneck::l1
                                : is_atomic                   ? Bottleneck::atomics
                                                              : Bottleneck::shared;
        in_banks[static_cast<std::size_t>(user)] += times * demand[Resource::banks];
        if (is_atomic) atomics_in_network += times * demand[Resource::network];
    }
    const auto of = [&](Resource resource) { return resources[static_cast<std::size_t>(resource)]; };
    raise(static_cast<Bottleneck>(std::ranges::max_element(in_banks) - in_banks.begin()), of(Resource::banks));
    raise(Bottleneck::constant, of(Resource::constant_cache));
    raise(2 * atomics_in_network > of(Resource::network) ? Bottleneck::atomics : Bottleneck::l2,
          std::max(of(Resource::port_out), of(Resource::network)));
    raise(Bottleneck::l2, std::max(of(Resource::port_in), of(Resource::l2)));
    raise(Bottleneck::atomics, of(Resource::atomic_queue));
    raise(Bottleneck::dram, of(Resource::dram));
    return busy;
}

}  // namespace

u64 blocks_to_time(u64 blocks_on_sm, u32 resident) {
    return blocks_in_waves(blocks_on_sm, resident, fewest_waves);
}

LaunchTime time_launch(const Recipe& recipe) {
    const Workload& workload = *recipe.workload;
    const SmTiming& sm = timing_of(*workload.machine).sm;
    const u64 on_sm = blocks_on_an_sm(*workload.machine, recipe.blocks);
    const SmJob job(recipe);
    const std::vector<BlockTurn> turns = turns_of(job);
    SmResult run = run_sm(job, turns, recipe.resident);

    double cycles = run.cycles;
    if (on_sm > turns.size())
        cycles += static_cast<double>(on_sm - turns.size()) * cycles_of_a_block(run.block_ends, recipe.resident);
    // The trips that were left out take as long as those that were timed.
    LaunchTime time{.by_instruction = std::move(run.by_instruction), .busy = busy_cycles(job), .steps = run.steps};
    const double timed = std::accumulate(time.by_instruction.begin(), time.by_instruction.end(), 0.0);
    for (std::size_t i = 0; i < time.by_instruction.size(); ++i) time.by_instruction[i] *= workload.uses[i].stands_for;
    const double all = std::accumulate(time.by_instruction.begin(), time.by_instruction.end(), 0.0);
    if (timed > 0) cycles *= all / timed;
    for (std::size_t i = 0; i < time.by_instruction.size(); ++i)
        time.by_instruction[i] = std::max(time.by_instruction[i] + run.passed_on[i], 0.0);
    // Over several waves, each SM gets an even share of the work, but for what luck deals it in one wave.
    if (on_sm > recipe.resident) {
        double instructions = 0;
        for (const BlockTurn& turn : turns) instructions += turn.work->instructions;
        const double mix = workload.totals.instructions * static_cast<double>(turns.size()) / instructions;
        if (mix < 0.999 || mix > 1.001) cycles *= mix;
        cycles += unevenness(workload) * std::sqrt(recipe.resident) * std::ranges::max(time.busy);
    }

    for (double& busy : time.busy) busy *= static_cast<double>(on_sm) * recipe.work;
    time.busy[static_cast<std::size_t>(Bottleneck::block_starts)] = static_cast<double>(on_sm - 1) * sm.block_interval;
    time.cycles = std::max(cycles * recipe.work, std::ranges::max(time.busy));
    if (workload.straggler) {
        const BlockTurn alone{&*workload.straggler, workload.warps_in_block};
        const SmResult last = run_sm(job, {&alone, 1}, 1);
        const double first_wave = static_cast<double>(recipe.resident) / static_cast<double>(on_sm);
        time.cycles =
            std::max(time.cycles, std::max(workload.straggler_place - first_wave, 0.0) * time.cycles + last.cycles);
        time.steps += last.steps;
    }
    time.cycles += sm.kernel_start_cycles;
    if (all > 0) {
        for (double& part : time.by_instruction) part *= time.cycles / all;
    } else {
        time.by_instruction[0] = time.cycles;
    }
    return time;
}

SchedulerSample watch_launch(std::shared_ptr<const SmJob> job) {
    SchedulerSample sample = watch_sm(*job, turns_of(*job), job->resident, false);
    sample.job = std::move(job);
    return sample;
}

}  // namespace warpchalk::timing
