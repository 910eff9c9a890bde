// The H100's constants, each against the lines that its benchmark in tests/bench/calibrate printed on one.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include "sim/model/machine_timing.hpp"
#include "tests/support/measured.hpp"

using namespace warpchalk;
using testing::measured;

namespace {

const MachineTiming& h100_constants() {
    return timing_of(machine_named("h100"));
}

auto about(double value) {
    return Catch::Matchers::WithinRel(value, 0.04);
}

double per_cycle(const std::string& rate_per_nanosecond) {
    return measured(rate_per_nanosecond) * 1e9 / measured("sm.cycles_per_second");
}

// What a dependent request takes more than the plainest of its kind.
double more_latency(const std::string& name, const std::string& plainest) {
    return measured(name + ".latency") - measured(plainest + ".latency");
}

}  // namespace

TEST_CASE("an H100's instructions take what was measured") {
    const SmTiming& sm = h100_constants().sm;
    for (const auto& [name, timing] : {std::pair{"fp32", sm.fp32},
                                       {"fp64_add", sm.fp64},
                                       {"half", sm.half},
                                       {"integer", sm.integer},
                                       {"multiply", sm.multiply},
                                       {"multiply_wide", sm.multiply_wide},
                                       {"bit_count", sm.bit_count},
                                       {"convert", sm.convert},
                                       {"convert_fp64", sm.convert_fp64},
                                       {"special", sm.special},
                                       {"shuffle", sm.shuffle},
                                       {"reduce", sm.reduce},
                                       {"match", sm.match},
                                       {"mma_half", sm.mma_half},
                                       {"mma_tf32", sm.mma_tf32},
                                       {"mma_int8", sm.mma_int8},
                                       {"mma_fp64", sm.mma_fp64}}) {
        INFO(name);
        CHECK_THAT(timing.latency, about(measured(std::string("sm.") + name + ".latency")));
        CHECK_THAT(timing.interval, about(measured(std::string("sm.") + name + ".interval")));
    }
    CHECK_THAT(sm.vote.latency, about(more_latency("sm.compare+vote", "sm.integer")));
    CHECK_THAT(sm.vote.interval, about(measured("sm.compare+vote.interval") - sm.integer.interval));
    CHECK_THAT(sm.special_register.latency, about(measured("loop.special_register.1") - measured("loop.one_step.1")));
    CHECK_THAT(sm.special_register.interval, about(measured("loop.special_register.32") / 8));
    CHECK_THAT(sm.branch_latency, about(measured("loop.16_steps.1") - 15 * sm.fp32.latency - 1));
    CHECK_THAT(sm.taken_branch_interval, about(measured("loop.one_step.32") / 8));
    CHECK_THAT(sm.fence_latency, about(measured("loop.fence.1") - measured("loop.one_step.1")));
    for (const int warps : {4, 8, 16, 32}) {
        const std::string count = std::to_string(warps);
        CHECK_THAT(sm.barrier_latency + warps * sm.barrier_latency_per_warp,
                   about((measured("loop.9_barriers." + count) - measured("loop.barrier." + count)) / 8));
    }
}

TEST_CASE("an H100's blocks start as fast as was measured") {
    const SmTiming& sm = h100_constants().sm;
    CHECK_THAT(sm.cycles_per_second, Catch::Matchers::WithinRel(measured("sm.cycles_per_second"), 0.005));
    CHECK_THAT(sm.block_interval, about(measured("block.empty.threads.32")));
    // The model runs a block's own instructions, so the constants leave out those of the benchmarks.
    constexpr double own_instructions = 85;
    CHECK_THAT(sm.block_latency, about(measured("block.alone.lives.0.threads.32") - own_instructions));
    // Events count in steps of 32 ns.
    CHECK_THAT((sm.kernel_start_cycles + own_instructions) / sm.cycles_per_second * 1e6,
               Catch::Matchers::WithinAbs(measured("kernel.store.blocks.132.threads.32"), 0.04));
    CHECK_THAT(sm.launch_seconds * 1e6, about(measured("gap.launch", "host_timing.txt")));
    CHECK_THAT(
        sm.block_latency_per_warp,
        about((measured("block.alone.lives.2000.threads.1024") - measured("block.alone.lives.2000.threads.32")) / 31));
}

TEST_CASE("an H100's shared memory, constants and L1 take what was measured") {
    const MemoryTiming& memory = h100_constants().memory;
    CHECK_THAT(memory.shared_latency, about(measured("chase.shared")));
    CHECK_THAT(memory.shared_wavefront_interval, about(measured("shared.load4.stride_128.interval") / 32));
    CHECK_THAT(memory.conflict_latency, about(more_latency("shared.load4.stride_128", "shared.load4.stride_4") / 31));
    CHECK_THAT(memory.memory_issue_cycles, about(measured("shared.load4.one_scheduler.interval")));
    CHECK_THAT(memory.constant_latency, about(measured("chase.constant.kb.2")));
    CHECK_THAT(memory.constant_address_interval, about(measured("constant.crowd_1.interval") / 32));
    CHECK_THAT(memory.constant_address_latency, about(more_latency("constant.crowd_1", "constant.crowd_32") / 31));
    CHECK_THAT(memory.texture_latency, about(measured("chase.texture")));
    CHECK_THAT(memory.texture_interval, about(measured("texture.fetch.stride_4.interval")));
    CHECK_THAT(memory.l1_fill_cycles,
               Catch::Matchers::WithinAbs(measured("mix.miss") - measured("l1.load4.stride_4.interval"), 0.05));
    CHECK_THAT(memory.l1_latency, about(measured("chase.shared_kb.0.kb.8")));
    CHECK_THAT(memory.l1_line_interval, about(measured("l1.load4.stride_4100.interval") / 32));
}

TEST_CASE("an H100's L2 and DRAM take what was measured") {
    const MemoryTiming& memory = h100_constants().memory;
    const double timing_a_hop = measured("hop.l1.percentile.55") - memory.l1_latency;
    CHECK_THAT(memory.l2_latency, about(measured("chase.written_by_all.mb.8")));
    CHECK_THAT(memory.l2_first_latency, about(measured("hop.read_by_others.mean") - timing_a_hop));
    CHECK_THAT(memory.l2_read_bytes_per_cycle, about(per_cycle("l2.load16_gbs.stride.16")));
    CHECK_THAT(memory.l2_write_bytes_per_cycle, about(per_cycle("l2.store16_gbs.stride.16")));
    CHECK_THAT(memory.l2_scattered_reads_per_cycle, about(per_cycle("scattered.load4.kb.16384")));
    CHECK_THAT(memory.sm_read_bytes_per_cycle, about(measured("path.read.sms_apart.1.used.1")));
    CHECK_THAT(memory.sm_write_bytes_per_cycle, about(measured("path.write.sms_apart.1.used.1")));
    CHECK_THAT(memory.sm_request_cycles, about(measured("sm_l2.load4.stride_128.interval") / 32));
    CHECK_THAT(memory.sm_store_cycles, about(measured("sm_l2.store4.stride_128.interval") / 32));

    CHECK_THAT(memory.dram_latency, about(measured("chase.evicted.mb.64")));
    CHECK_THAT(memory.dram_latency_spread, Catch::Matchers::WithinRel(measured("hop.evicted.deviation"), 0.1));
    CHECK_THAT(memory.dram_fetch_bytes,
               about(measured("dram.load16_gbs.stride.16") / measured("dram.load4.stride.64")));
    CHECK_THAT(memory.dram_peak_bytes_per_second, about(measured("device.dram_bytes_per_second")));
    CHECK_THAT(memory.dram_read_bytes_per_second / 1e9, about(measured("stream.read16_gbs.mb.960")));
    CHECK_THAT(memory.dram_write_bytes_per_second / 1e9, about(measured("stream.write16_gbs.mb.960")));
    CHECK_THAT(memory.dram_copy_bytes_per_second / 1e9, about(measured("stream.copy16_gbs.mb.960")));
    CHECK_THAT(memory.dram_random_bytes_per_second / 1e9,
               about(measured("scattered.load4.kb.1048576") * memory.dram_fetch_bytes));
}

TEST_CASE("an H100's L2 keeps as much as was measured") {
    const MemoryTiming& memory = h100_constants().memory;
    const auto at = [](const std::string& name, double bytes) {
        return measured(name + ".mb." + std::to_string(static_cast<u64>(bytes) >> 20));
    };
    const double dram = measured("stream.read16_gbs.mb.960");
    CHECK(at("stream.read16_gbs", memory.l2_usable_bytes) > 2 * dram);
    CHECK(at("stream.read16_gbs", memory.l2_keeps_none_bytes) < 1.05 * dram);
    CHECK(at("l2.reread_by_one_sm_gbs", memory.l2_own_usable_bytes) > 2 * dram);
    CHECK(memory.l2_own_keeps_none_bytes > 56 << 20);
    CHECK(memory.l2_own_keeps_none_bytes <= 64 << 20);
    CHECK(measured("l2.reread_by_one_sm_gbs.mb.56") > 1.05 * dram);
    CHECK(measured("l2.reread_by_one_sm_gbs.mb.64") < 1.05 * dram);
}

TEST_CASE("an H100's latencies rise with the load as was measured") {
    const auto check = [](const LoadedCurve& curve, const std::array<const char*, 8>& points) {
        constexpr double making_the_address = 20;
        for (std::size_t i = 0; i < curve.size(); ++i) {
            const std::string name = std::string("loaded.") + points[i];
            INFO(name);
            CHECK_THAT(curve[i].bytes_per_cycle, about(per_cycle(name + ".gbs")));
            CHECK_THAT(curve[i].cycles, about(measured(name + ".cycles") - making_the_address));
        }
    };
    const MemoryTiming& memory = h100_constants().memory;
    check(memory.dram_read_curve,
          {"dram_read4.warps.1", "dram_read4.warps.16", "dram_read4.warps.32", "dram_read4.warps.48",
           "dram_read4.warps.64", "dram_read8.warps.48", "dram_read8.warps.64", "dram_read16.warps.64"});
    check(memory.dram_copy_curve,
          {"dram_copy4.warps.1", "dram_copy4.warps.8", "dram_copy4.warps.16", "dram_copy4.warps.24",
           "dram_copy4.warps.32", "dram_copy4.warps.48", "dram_copy4.warps.64", "dram_copy8.warps.48"});
    check(memory.l2_read_curve,
          {"l2_read4.warps.1", "l2_read4.warps.16", "l2_read4.warps.32", "l2_read4.warps.48", "l2_read4.warps.64",
           "l2_read16.warps.24", "l2_read16.warps.32", "l2_read16.warps.64"});
}

TEST_CASE("an H100's atomics take what was measured") {
    const AtomicTiming& atomics = h100_constants().atomics;
    const MemoryTiming& memory = h100_constants().memory;
    const double making_the_address = measured("l1.load4.stride_4.latency") - memory.l1_latency;
    CHECK_THAT(atomics.global_latency, about(measured("sm_l2.fetch_add.crowd_1.latency") - making_the_address));
    CHECK_THAT(atomics.same_address_interval, about(1 / per_cycle("atomic.add.one_address")));
    CHECK_THAT(atomics.float_address_interval, about(1 / per_cycle("atomic.add_float.one_address")));
    CHECK_THAT(atomics.same_line_interval, about(32 / per_cycle("atomic.add.in_order.words.32")));
    CHECK_THAT(atomics.sectors_per_cycle, about(per_cycle("atomic.add.scattered.words.1048576")));
    // One queue serves four lines, which need not be neighbours: 1,024 bytes go twice as fast as one line.
    CHECK_THAT(1024 / atomics.granule_bytes,
               Catch::Matchers::WithinRel(
                   measured("atomic.add.in_order.words.256") / measured("atomic.add.in_order.words.32"), 0.1));
    CHECK_THAT(atomics.shared_latency,
               about(memory.shared_latency + more_latency("shared.fetch_add.crowd_1", "shared.load4.stride_4")));
    CHECK_THAT(atomics.shared_retry_latency, about(measured("shared.add_float.warps.1.words.1") / 32));
    CHECK_THAT(atomics.shared_retry_interval, about(measured("shared.add_float.warps.32.words.1") / 32));
}
