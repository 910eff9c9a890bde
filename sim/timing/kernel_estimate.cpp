#include "sim/timing/kernel_estimate.hpp"

#include <algorithm>
#include <utility>

#include "sim/timing/launch_time.hpp"
#include "sim/timing/savings.hpp"

namespace warpchalk::timing {
namespace {

// Below this, it is waiting and not any unit that limits a kernel.
constexpr double least_use_that_limits = 0.6;
// A unit takes the blame for the issue slots that it mostly fills.
constexpr double most_of_the_slots = 0.8;

double share_of(double part, double whole) {
    return whole > 0 ? std::clamp(part / whole, 0.0, 1.0) : 0;
}

void add_bottleneck(KernelEstimate& estimate, const Recipe& recipe, const LaunchTime& time) {
    const Machine& machine = *recipe.workload->machine;
    const u64 on_sm = blocks_on_an_sm(machine, recipe.blocks);
    const double busy_sms = static_cast<double>(recipe.blocks) / static_cast<double>(on_sm);
    std::array<double, bottleneck_count> use = time.busy;
    for (std::size_t i = 0; i < use.size(); ++i) {
        const auto kind = static_cast<Bottleneck>(i);
        const bool is_machines = kind == Bottleneck::dram || kind == Bottleneck::atomics;
        use[i] *= (is_machines ? 1 : busy_sms / machine.limits.multiprocessors) / time.cycles;
    }
    auto busiest = std::ranges::max_element(use);
    const auto fp32 = use.begin() + static_cast<std::ptrdiff_t>(Bottleneck::fp32);
    if (busiest == use.begin() + static_cast<std::ptrdiff_t>(Bottleneck::issue) &&
        *fp32 >= most_of_the_slots * *busiest)
        busiest = fp32;
    estimate.bottleneck = static_cast<Bottleneck>(busiest - use.begin());
    estimate.bottleneck_use = std::min(*busiest, 1.0);
    estimate.share_of_machine = std::min(std::max(estimate.residency.waves, *busiest), 1.0);

    if (estimate.seconds < timing_of(machine).sm.launch_seconds) {
        estimate.bottleneck = Bottleneck::launch;
    } else if (*busiest < least_use_that_limits) {
        estimate.bottleneck = estimate.residency.waves <= 0.5 ? Bottleneck::too_few_blocks : Bottleneck::latency;
    }
}

void add_traffic(KernelEstimate& estimate, const Recipe& recipe, double blocks) {
    const Workload& workload = *recipe.workload;
    const Machine& machine = *workload.machine;
    const MachineTiming& timing = timing_of(machine);
    const BlockTotals& totals = workload.totals;
    const double sector = machine.sector_bytes * blocks;
    const double banks_peak = machine.banks * Machine::bank_bytes / timing.memory.shared_wavefront_interval *
                              machine.limits.multiprocessors * timing.sm.cycles_per_second;
    estimate.shared = {totals.shared_read_bytes * blocks, totals.shared_written_bytes * blocks, 0, banks_peak};
    estimate.l1 = {totals.l1_read_sectors * sector, totals.l1_written_sectors * sector,
                   share_of(totals.l1_read_sectors - totals.l1_missed_sectors, totals.l1_read_sectors), banks_peak};

    estimate.l2.peak_bytes_per_second = timing.memory.l2_read_bytes_per_cycle * timing.sm.cycles_per_second;
    double hits = 0;
    for (std::size_t i = 0; i < workload.footprints.size(); ++i) {
        const Footprint& footprint = workload.footprints[i];
        estimate.l2.read_bytes += footprint.read_sectors * sector;
        estimate.l2.written_bytes += footprint.written_sectors * sector;
        hits += footprint.read_sectors * sector * (1 - recipe.dram[i].miss_rate);
    }
    estimate.l2.hit_rate = share_of(hits, estimate.l2.read_bytes);
    const DramBytes dram = dram_bytes_of(workload, recipe.dram);
    estimate.dram = {dram.read * blocks, dram.written * blocks, 0, timing.memory.dram_peak_bytes_per_second};
}

void add_operations(KernelEstimate& estimate, const Workload& workload, double blocks) {
    const Machine& machine = *workload.machine;
    const SmTiming& sm = timing_of(machine).sm;
    const double slots = machine.limits.multiprocessors * sm.schedulers * sm.cycles_per_second;
    const double multiply_adds = 2.0 * machine.warp_size * slots;
    estimate.fp32 = {workload.totals.fp32_operations * blocks, multiply_adds / sm.fp32.interval};
    estimate.fp64 = {workload.totals.fp64_operations * blocks, multiply_adds / sm.fp64.interval};
    estimate.tensor = {workload.totals.tensor_operations * blocks, tensor_operations_per_cycle(sm) * slots};
    estimate.machine_instructions = workload.totals.machine_instructions * blocks;
    estimate.asked_bytes = workload.totals.asked_bytes * blocks;
}

}  // namespace

KernelEstimate estimate_from(const Recipe& recipe, bool with_scheduler_sample, u64& steps) {
    const Workload& workload = *recipe.workload;
    const double cycles_per_second = timing_of(*workload.machine).sm.cycles_per_second;
    const LaunchTime time = time_launch(recipe);
    steps += time.steps;
    KernelEstimate estimate{
        .seconds = time.cycles / cycles_per_second, .cycles = time.cycles, .residency = workload.occupancy};
    estimate.residency.waves =
        static_cast<double>(recipe.blocks) / recipe.resident / workload.machine->limits.multiprocessors;
    const double blocks = static_cast<double>(recipe.blocks) * recipe.work;
    add_operations(estimate, workload, blocks);
    add_traffic(estimate, recipe, blocks);
    add_bottleneck(estimate, recipe, time);

    std::vector<double> by_line(workload.code->lines.size());
    for (std::size_t i = 0; i < recipe.instructions.size(); ++i)
        by_line[recipe.instructions[i].line] += time.by_instruction[i];
    for (std::size_t line = 0; line < by_line.size(); ++line)
        if (by_line[line] > 0)
            estimate.lines.push_back({workload.code->lines[line], by_line[line] / cycles_per_second});
    estimate.savings = savings_of(recipe, time, steps);
    if (with_scheduler_sample) estimate.sample = watch_launch(std::make_shared<const SmJob>(recipe));
    return estimate;
}

void correct_traffic(KernelEstimate& estimate, const Workload& workload, const Counts& counts, const L2Contents& l2) {
    const Machine& machine = *workload.machine;
    // Gives the change.
    const auto correct = [&](double& bytes, u64 transactions, u32 each) {
        const double counted = static_cast<double>(transactions) * each;
        const double before = std::exchange(bytes, workload.has_uncounted ? std::max(bytes, counted) : counted);
        return bytes - before;
    };
    const auto used_share = [&](const Traffic& traffic) {
        return share_of(static_cast<double>(traffic.bytes),
                        static_cast<double>(traffic.transactions) * machine.sector_bytes);
    };
    const u32 row = machine.banks * Machine::bank_bytes;
    correct(estimate.shared.read_bytes, counts.shared_load.transactions, row);
    correct(estimate.shared.written_bytes, counts.shared_store.transactions + counts.shared_atomic.transactions, row);

    Traffic writes = counts.global_store;
    writes += counts.global_atomic;
    const double read = correct(estimate.l1.read_bytes, counts.global_load.transactions, machine.sector_bytes);
    const double written = correct(estimate.l1.written_bytes, writes.transactions, machine.sector_bytes);
    estimate.asked_bytes =
        std::max(estimate.asked_bytes + read * used_share(counts.global_load) + written * used_share(writes),
                 static_cast<double>(counts.global_load.bytes + writes.bytes));

    // L1 passes on every write, and L2 reads what an atomic changes.
    estimate.l2.written_bytes = estimate.l1.written_bytes;
    estimate.l2.read_bytes = estimate.l1.read_bytes * (1 - estimate.l1.hit_rate) +
                             static_cast<double>(counts.global_atomic.transactions) * machine.sector_bytes;
    const double fetched = timing_of(machine).memory.dram_fetch_bytes / machine.sector_bytes;
    estimate.dram.read_bytes = std::min(estimate.dram.read_bytes, estimate.l2.read_bytes * fetched);
    const double missed = std::max(written, 0.0) * used_share(writes);
    estimate.dram.written_bytes =
        std::min(estimate.dram.written_bytes + missed * (1 - l2.kept_share(missed + estimate.dram.read_bytes)),
                 estimate.l2.written_bytes);
}

void rescale(KernelEstimate& estimate, double time, double work) {
    estimate.seconds *= time;
    estimate.cycles *= time;
    for (LineTime& line : estimate.lines) line.seconds *= time;
    for (Saving& saving : estimate.savings) saving.seconds *= time;
    estimate.machine_instructions *= work;
    estimate.asked_bytes *= work;
    for (Operations* operations : {&estimate.fp32, &estimate.fp64, &estimate.tensor}) operations->count *= work;
    for (LevelTraffic* level : {&estimate.shared, &estimate.l1, &estimate.l2, &estimate.dram}) {
        level->read_bytes *= work;
        level->written_bytes *= work;
    }
}

}  // namespace warpchalk::timing
