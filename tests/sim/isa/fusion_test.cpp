// Fused runs and traces against one instruction at a time, which is how the `round-robin` schedule executes.
#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <random>

#include "sim/device/simulation.hpp"
#include "sim/isa/memory/transfer.hpp"
#include "sim/machine/accelerator.hpp"
#include "tests/sim/isa/vector_targets.hpp"
#include "tests/support/support.hpp"

namespace warpchalk::testing {
namespace {

// Each statement is one instruction, which the compiler can neither drop nor change.
std::string random_arithmetic(std::mt19937& random) {
    constexpr std::array binary{"add.s32", "sub.s32", "mul.lo.s32", "and.b32", "or.b32",  "xor.b32", "min.s32",
                                "max.s32", "min.u32", "max.u32",    "add.f32", "sub.f32", "mul.f32"};
    constexpr std::array relations{"eq.s32", "ne.s32", "lt.s32",  "ge.s32", "gt.u32",  "le.u32",
                                   "eq.f32", "lt.f32", "geu.f32", "ge.f32", "neu.f32", "gtu.f32"};
    constexpr std::array logic{"and", "or", "xor"};
    const auto among = [&](const auto& choices) { return choices[random() % choices.size()]; };
    const auto cell = [&] { return fmt::format("%{}", random() % 16); };
    const auto predicate = [&] { return fmt::format("p{}", random() % 3); };
    std::string text;
    for (int statement = 0; statement < 40; ++statement) {
        const std::array<std::string, 4> c{cell(), cell(), cell(), cell()};
        const std::array<std::string, 3> p{predicate(), predicate(), predicate()};
        const std::array<std::string, 10> forms{
            fmt::format("{} {}, {}, {};", among(binary), c[0], c[1], c[2]),
            fmt::format("{} {}, {}, {};", among(binary), c[0], c[0], c[2]),
            fmt::format("{} {}, {}, {};", among(binary), c[0], c[1], c[0]),
            fmt::format("fma.rn.f32 {}, {}, {}, {};", c[0], c[1], c[2], c[3]),
            fmt::format("mad.lo.s32 {}, {}, {}, {};", c[0], c[1], c[2], c[0]),
            fmt::format("shl.b32 {}, {}, 5; mov.b32 {}, {};", c[0], c[1], c[2], c[3]),
            fmt::format("cvt.rn.f32.s32 {}, {};", c[0], c[1]),
            fmt::format("setp.{} {}, {}, {};", among(relations), p[0], c[1], c[2]),
            fmt::format("setp.{} {}, {}, {};", among(relations), p[0], c[1], c[3]),
            fmt::format("{}.pred {}, {}, {};", among(logic), p[0], p[1], p[2]),
        };
        text += among(forms);
    }
    return text;
}

std::string kernel_around(const std::string& arithmetic) {
    std::string operands;
    for (int cell = 0; cell < 17; ++cell) operands += fmt::format(R"({}"+r"(r[{}]))", cell == 0 ? "" : ", ", cell);
    return fmt::format(R"(
__global__ void mix(const unsigned* in, unsigned* out, int trips) {{
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned r[17];
  for (int k = 0; k < 17; ++k) r[k] = in[(i + k) * (k + 1) % 1021];
  #pragma unroll 1
  for (int trip = 0; trip < trips + threadIdx.x % 3; ++trip)
    asm volatile("{{ .reg .pred p<3>; setp.lt.u32 p0, %0, %1; setp.lt.s32 p1, %2, %3; setp.eq.s32 p2, %4, %5; {}"
                 "@p0 add.s32 %16, %16, 1; @p1 xor.b32 %16, %16, 64; @p2 mul.lo.s32 %16, %16, 3; }}" : {});
  for (int k = 0; k < 17; ++k) out[i * 17 + k] = r[k];
}})",
                       arithmetic, operands);
}

bool has_fused_run(const Recording& recording) {
    Simulation simulation(recording.settings);
    for (const HostEvent& event : recording.events) {
        if (const auto* launch = std::get_if<host::LaunchKernel>(&event.action))
            return std::ranges::any_of(simulation.program(0).kernel(launch->kernel).ops,
                                       [](const Op& op) { return op.covers > 4; });
        simulation.apply(event);
    }
    return false;
}

std::vector<std::byte> last_allocation_after(const Recording& recording) {
    Simulation simulation(recording.settings);
    for (const HostEvent& event : recording.events) simulation.apply(event);
    const Allocation out = simulation.live_allocations().back();
    std::vector<std::byte> bytes(out.size);
    REQUIRE(simulation.read(out.address, bytes));
    return bytes;
}

TEST_CASE("fused instructions give the bits that they give one by one", "[fusion]") {
    // Zeros, ones, infinities, NaNs with payloads and subnormal numbers, among ordinary ones.
    const std::string toml = R"toml(
buffer = [{name = "in", size = 1021, fill = [0, 1, 0x80000000, 0x3f800000, 0x7f800000, 0xff800000, 0x7fc01234, 0xffffffff, 0x40490fdb, 0xc2f70000, 0x00400000, 7, 0x3f800000]},
          {name = "out", size = "100 * 40 * 17"}]
launch = [{kernel = "mix", grid = 100, block = 40, args = ["in", "out", 1]}])toml";
    std::mt19937 random(3);
    for (int kernel = 0; kernel < 10; ++kernel) {
        const std::string arithmetic = random_arithmetic(random);
        CAPTURE(arithmetic);
        Recording recording =
            record_inline(kernel_around(arithmetic), toml, {.build = Build::optimised, .checks = Checks::bounds});
        recording.settings.schedule = Schedule::round_robin;
        const std::vector<std::byte> expected = last_allocation_after(recording);
        recording.settings.schedule = Schedule::in_order;
        on_every_target([&] {
            CHECK(has_fused_run(recording) == (make_accelerator({}, {}) && vectorized::word_lanes() >= 8));
            CHECK((last_allocation_after(recording) == expected));
        });
    }
}

}  // namespace
}  // namespace warpchalk::testing
