// Cycles that can be counted by hand, on the chalkboard machine.
#include <catch2/catch_test_macros.hpp>

#include "sim/timing/launch_time.hpp"
#include "sim/timing/scheduler_sample.hpp"
#include "sim/timing/thinning.hpp"

namespace warpchalk::timing {
namespace {

constexpr TimedInstruction independent{.unit = Unit::fp32};
constexpr TimedInstruction awaited{.unit = Unit::fp32, .stall = 2};
constexpr TimedInstruction special{.unit = Unit::special, .interval = 2};
constexpr TimedInstruction shared_load{.unit = Unit::memory, .role = Role::access, .on_result = 0, .latency = 4};
constexpr TimedInstruction global_load{.unit = Unit::memory, .role = Role::access, .on_result = 0, .latency = 5};
constexpr TimedInstruction use{.unit = Unit::fp32, .awaits = 1};
constexpr TimedInstruction barrier{.role = Role::barrier};

constexpr Access in_l1{};
constexpr Access past_l1{.lines = 1, .sectors = 1};
constexpr DramUse in_dram{.miss_rate = 1, .read_bytes = 16};

// One SM's blocks, whose warps all go once through the code. Each access is the same.
Recipe straight_code(const std::vector<TimedInstruction>& code, u32 warps, Access access = {}, DramUse dram = {}) {
    Workload workload{.machine = &machine_named("chalkboard"),
                      .code = std::make_shared<TimedCode>(TimedCode{code, {SourceLine{"kernel.cu", 1}}}),
                      .warps_in_block = warps,
                      .blocks = {{.instructions = 1, .share = 1}},
                      .l1_lines = 2048,
                      .accesses = {access},
                      .makers = {{}},
                      .footprints = {{}},
                      .uses = std::vector<InstructionUse>(code.size()),
                      .totals = {.instructions = 1}};
    std::vector<Step> steps;
    steps.reserve(code.size());
    for (u32 i = 0; i < code.size(); ++i) steps.push_back({i, code[i].role == Role::access ? 0 : no_access});
    workload.blocks[0].warps.assign(warps, steps);
    return {std::make_shared<Workload>(workload), code, {access}, {dram}, 1, 1};
}

double cycles_of(const std::vector<TimedInstruction>& code, u32 warps, Access access = {}, DramUse dram = {}) {
    return time_launch(straight_code(code, warps, access, dram)).cycles;
}

TEST_CASE("a second warp fills the gaps between dependent instructions, and a third has to wait") {
    const std::vector chain(10, awaited);
    CHECK(cycles_of(std::vector(10, independent), 1) == 10);
    CHECK(cycles_of(chain, 1) == 19);
    CHECK(cycles_of(chain, 2) == 20);
    CHECK(cycles_of(chain, 4) == 40);
}

TEST_CASE("a slow unit holds up only the instructions that need it") {
    CHECK(cycles_of(std::vector(4, special), 2) == 15);
    CHECK(cycles_of({special, independent, special, independent}, 2) == 8);
}

TEST_CASE("a load takes as long as the level that serves it") {
    CHECK(cycles_of({shared_load, use}, 1, {.route = Route::shared}) == 5);
    CHECK(cycles_of({global_load, use}, 1, in_l1) == 6);
    CHECK(cycles_of({global_load, use}, 1, past_l1) == 11);
    CHECK(cycles_of({global_load, use}, 1, past_l1, in_dram) == 21);
}

TEST_CASE("work that does not need a load is done while it is on its way") {
    std::vector code(12, independent);
    code.front() = global_load;
    code.back() = use;
    CHECK(cycles_of(code, 1, past_l1, in_dram) == 21);
}

TEST_CASE("each further pass through the banks costs a cycle, and other warps wait for it") {
    constexpr Access conflict{.route = Route::shared, .passes = 4};
    CHECK(cycles_of({shared_load, use}, 1, conflict) == 8);
    CHECK(cycles_of({shared_load, use}, 3, conflict) == 16);
}

TEST_CASE("a barrier lets warps go on two cycles after the last has come") {
    CHECK(cycles_of({independent, barrier, independent}, 1) == 4);
    CHECK(cycles_of({independent, barrier, independent}, 3) == 10);
}

TEST_CASE("one block more than a whole number of waves costs a further wave") {
    Recipe recipe = straight_code(std::vector(10, awaited), 1);
    const auto with_blocks = [&](u64 blocks) {
        recipe.blocks = blocks;
        return time_launch(recipe).cycles;
    };
    constexpr double block = 19;
    constexpr double between = 2;
    CHECK(with_blocks(132) == block);
    CHECK(with_blocks(133) == 2 * block + between);
    CHECK(with_blocks(132 * 1000) == 1000 * block + 999 * between);
}

TEST_CASE("the sample of a scheduler tells what each warp did in each cycle") {
    const SchedulerSample sample = watch_launch(std::make_shared<SmJob>(straight_code({global_load, use}, 2, in_l1)));
    const auto states = [](const WarpLife& warp) {
        std::vector<std::pair<u32, WarpState>> found;
        found.reserve(warp.stretches.size());
        for (const WarpStretch& stretch : warp.stretches) found.emplace_back(stretch.first_cycle, stretch.state);
        return found;
    };
    using enum WarpState;
    REQUIRE(sample.warps.size() == 2);
    CHECK(sample.cycles == 7);
    CHECK(states(sample.warps[1]) ==
          decltype(states({})){{0, ready}, {1, issuing}, {2, global_memory}, {6, issuing}, {7, absent}});
    CHECK(whole_sample({.job = sample.job}) == sample);
    CHECK(sample_with_warps(sample, 1).cycles == 6);
    CHECK(sample_with_warps(sample, 5).warps.size() == 5);
}

TEST_CASE("a thinned loop is still a path through the code, with the same barriers in each warp") {
    const TimedCode code{{independent, independent, independent, barrier, independent}, {}};
    BlockWork block;
    for (const u32 inner_trips : {1U, 7U}) {
        std::vector<Step>& steps = block.warps.emplace_back(std::vector<Step>{{0}});
        for (u32 trip = 0; trip < 500; ++trip) {
            for (u32 inner = 0; inner < inner_trips; ++inner) steps.insert(steps.end(), {{1}, {2}});
            steps.push_back({3});
        }
        steps.push_back({4});
    }
    thin_out(block, code, 0.1);
    const auto times = [&](u32 warp, u32 instruction) {
        return std::ranges::count(block.warps[warp], instruction, &Step::instruction);
    };
    CHECK(times(0, 3) > 40);
    CHECK(times(0, 3) < 60);
    CHECK(times(1, 3) == times(0, 3));
    CHECK(times(1, 1) == 7 * times(1, 3));
    CHECK(times(1, 0) + times(1, 4) == 2);
}

}  // namespace
}  // namespace warpchalk::timing
