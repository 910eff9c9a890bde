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
    constexpr std::array binary{"add.s32",    "sub.s32", "mul.lo.s32", "and.b32",     "or.b32",     "xor.b32",
                                "min.s32",    "max.s32", "min.u32",    "max.u32",     "add.f32",    "sub.f32",
                                "mul.f32",    "shl.b32", "shr.s32",    "shr.u32",     "div.rn.f32", "mul.hi.s32",
                                "mul.hi.u32", "min.f32", "max.f32",    "copysign.f32"};
    constexpr std::array unary{"cvt.rn.f32.s32",  "cvt.rni.s32.f32", "cvt.rzi.s32.f32", "neg.s32",
                               "abs.s32",         "not.b32",         "neg.f32",         "abs.f32",
                               "rcp.rn.f32",      "sqrt.rn.f32",     "cvt.s32.s8",      "cvt.u32.u8",
                               "cvt.s32.s16",     "cvt.u32.u16",     "cvt.rn.f32.u32",  "cvt.sat.f32.f32",
                               "cvt.rni.f32.f32", "cvt.rmi.f32.f32", "cvt.rpi.f32.f32", "cvt.rzi.f32.f32"};
    constexpr std::array wide_unary{"not.b64", "neg.f64", "abs.f64", "rcp.rn.f64", "sqrt.rn.f64"};
    constexpr std::array narrowing{"cvt.u32.u64", "cvt.rn.f32.f64", "cvt.rni.s32.f64", "cvt.rzi.s32.f64"};
    constexpr std::array widening{"cvt.s64.s32", "cvt.u64.u32", "cvt.f64.f32", "cvt.rn.f64.s32"};
    constexpr std::array wide_shifts{"shl.b64", "shr.s64", "shr.u64"};
    constexpr std::array wide_relations{"ne.s64", "lt.s64", "ge.u64", "eq.f64", "gtu.f64", "le.f64"};
    constexpr std::array wide_binary{"add.s64",    "sub.s64",    "add.f64", "sub.f64", "mul.f64",
                                     "div.rn.f64", "mul.lo.s64", "and.b64", "or.b64",  "xor.b64"};
    constexpr std::array signs{'s', 'u'};
    constexpr std::array relations{"eq.s32", "ne.s32", "lt.s32",  "ge.s32", "gt.u32",  "le.u32",
                                   "eq.f32", "lt.f32", "geu.f32", "ge.f32", "neu.f32", "gtu.f32"};
    constexpr std::array logic{"and", "or", "xor"};
    const auto among = [&](const auto& choices) { return choices[random() % choices.size()]; };
    const auto cell = [&] { return fmt::format("%{}", random() % 16); };
    const auto predicate = [&] { return fmt::format("p{}", random() % 3); };
    const auto wide_cell = [&] { return fmt::format("w{}", random() % 4); };
    std::string text = ".reg .b64 sum; mov.b64 sum, 0;";
    for (int wide = 0; wide < 4; ++wide) text += fmt::format("mov.b64 w{}, {{{}, {}}};", wide, cell(), cell());
    for (int statement = 0; statement < 70; ++statement) {
        const std::array<std::string, 4> c{cell(), cell(), cell(), cell()};
        const std::array<std::string, 3> p{predicate(), predicate(), predicate()};
        const std::array<std::string, 4> w{wide_cell(), wide_cell(), wide_cell(), wide_cell()};
        const std::array forms{
            fmt::format("{} {}, {}, {};", among(binary), c[0], c[1], c[2]),
            fmt::format("{} {}, {}, {};", among(binary), c[0], c[0], c[2]),
            fmt::format("{} {}, {}, {};", among(binary), c[0], c[1], c[0]),
            fmt::format("fma.rn.f32 {}, {}, {}, {};", c[0], c[1], c[2], c[3]),
            fmt::format("mad.lo.s32 {}, {}, {}, {};", c[0], c[1], c[2], c[0]),
            fmt::format("shl.b32 {}, {}, 5; mov.b32 {}, {};", c[0], c[1], c[2], c[3]),
            fmt::format("{} {}, {};", among(unary), c[0], c[1]),
            fmt::format("{} {}, {};", among(unary), c[0], c[0]),
            fmt::format("selp.b32 {}, {}, {}, {};", c[0], c[1], c[2], p[0]),
            fmt::format("and.b32 {0}, {0}, 63; shr.s32 {1}, {2}, {0};", c[0], c[1], c[2]),
            fmt::format("{} {}, {}, {};", among(wide_binary), w[0], w[1], w[2]),
            fmt::format("{} {}, {}, {}; shl.b64 {}, {}, 3;", among(wide_binary), w[0], w[0], w[1], w[2], w[3]),
            fmt::format("fma.rn.f64 {}, {}, {}, {};", w[0], w[1], w[2], w[3]),
            fmt::format("mul.wide.{}32 {}, {}, {};", among(signs), w[0], c[0], c[1]),
            fmt::format("{} {}, {};", among(widening), w[0], c[0]),
            fmt::format("{} {}, {};", among(narrowing), c[0], w[0]),
            fmt::format("{} {}, {};", among(wide_unary), w[0], w[1]),
            fmt::format("mad.lo.s64 {}, {}, {}, {};", w[0], w[1], w[2], w[3]),
            fmt::format("and.b32 lo, {}, 127; {} {}, {}, lo;", c[0], among(wide_shifts), w[0], w[1]),
            fmt::format("mov.b64 {{lo, hi}}, {}; mov.b64 {}, {{{}, lo}}; mov.b32 {}, hi;", w[0], w[1], c[0], c[1]),
            fmt::format("selp.b64 {}, {}, {}, {};", w[0], w[1], w[2], p[0]),
            fmt::format("shf.{}.wrap.b32 {}, {}, {}, {};", "lr"[random() % 2], c[0], c[1], c[2], c[3]),
            fmt::format("setp.{} {}, {}, {};", among(wide_relations), p[0], w[0], w[1]),
            fmt::format("cvt.u16.u32 g, {}; cvt.u16.u32 h, {}; neg.s16 g, g; setp.eq.s16 {}, g, h;", c[0], c[1], p[0]),
            fmt::format("setp.{} {}, {}, {};", among(relations), p[0], c[1], c[2]),
            fmt::format("setp.{} {}, {}, {};", among(relations), p[0], c[1], c[3]),
            fmt::format("{}.pred {}, {}, {};", among(logic), p[0], p[1], p[2]),
        };
        // Each result counts, even if it is overwritten before the end.
        text += among(forms) + fmt::format("mad.lo.s32 %16, %16, 3, {};", c[0]);
        if (statement % 2 == 0)
            text += fmt::format("mad.lo.s64 sum, sum, 5, {}; selp.b32 lo, 1, 2, {}; xor.b32 %16, %16, lo;", w[0], p[0]);
    }
    for (int wide = 0; wide < 4; ++wide)
        text += fmt::format("mov.b64 {{lo, hi}}, w{}; mad.lo.s32 %16, %16, 7, lo; mad.lo.s32 %16, %16, 7, hi;", wide);
    return text + "mov.b64 {lo, hi}, sum; mad.lo.s32 %16, %16, 7, lo; mad.lo.s32 %16, %16, 7, hi;";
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
    asm volatile("{{ .reg .pred p<3>; .reg .b64 w<4>; .reg .b32 lo, hi; .reg .b16 g, h;"
                 "setp.lt.u32 p0, %0, %1; setp.lt.s32 p1, %2, %3; setp.eq.s32 p2, %4, %5; {}"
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

std::vector<std::byte> last_allocation_after(const Recording& recording, const RunControl& control = {}) {
    Simulation simulation(recording.settings, control);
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
          {name = "out", size = "260 * 40 * 17"}]
launch = [{kernel = "mix", grid = 260, block = 40, args = ["in", "out", 1]}])toml";
    std::mt19937 random(3);
    for (int kernel = 0; kernel < 16; ++kernel) {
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

// Lanes in rows of some length, with gaps, from some of the threads.
std::string random_accesses(std::mt19937& random) {
    const auto among = [&](std::initializer_list<std::string_view> choices) {
        return choices.begin()[random() % choices.size()];
    };
    const auto place = [&] {
        const std::string_view row = among({"1", "2", "3", "4", "8", "16", "64"});
        return fmt::format("(t / {0} * {1} + t % {0} * {2} + {3}) % 200", row,
                           among({"0", "1", "5", "16", "33", "199"}), among({"0", "1", "1", "2", "7"}), random() % 200);
    };
    std::string text;
    for (int statement = 0; statement < 8; ++statement) {
        const std::string_view type = among({"unsigned", "uint2", "uint4", "unsigned long long", "ulonglong2"});
        const std::string_view condition = among({"true", "true", "t < 5", "t % 3", "t >= 16", "t > 20 && t < 37"});
        const std::string from = place();
        const std::string to = place();
        text += fmt::format("if ({1}) {{ auto x = (({0}*)(in + 4 * b))[{2}]; (({0}*)s)[{3}] = x; }} __syncthreads();\n",
                            type, condition, from, to);
        text += fmt::format("if ({1}) v = v * 3 + sum((({0}*)s)[{2}]); __syncthreads();\n", type, condition, place());
        text += fmt::format("if ({1}) (({0}*)out)[b * 256 * 16 / sizeof({0}) + {2}] = (({0}*)s)[t];\n", type, condition,
                            place());
    }
    return fmt::format(R"(
__device__ unsigned sum(unsigned x) {{ return x; }}
__device__ unsigned sum(uint2 x) {{ return x.x + 5 * x.y; }}
__device__ unsigned sum(uint4 x) {{ return x.x + 5 * x.y + 7 * x.z + 9 * x.w; }}
__device__ unsigned sum(unsigned long long x) {{ return x + (x >> 31); }}
__device__ unsigned sum(ulonglong2 x) {{ return sum(x.x) + 5 * sum(x.y); }}
__global__ void move(unsigned* in, unsigned* out) {{
  __shared__ __align__(16) unsigned s[800];
  const int t = threadIdx.x, b = blockIdx.x;
  unsigned v = 1;
  {}
  out[b * 1024 + 900 + t] = v;
}})",
                       text);
}

TEST_CASE("a trace's code moves the bytes that its accesses do one by one", "[fusion]") {
    const std::string toml = R"toml(
buffer = [{name = "in", size = "259 * 4 + 800", fill = "i * 7919"}, {name = "out", size = "260 * 1024", fill = 0}]
launch = [{kernel = "move", grid = 260, block = 40, args = ["in", "out"]}])toml";
    std::mt19937 random(5);
    for (int kernel = 0; kernel < 8; ++kernel) {
        const std::string source = random_accesses(random);
        CAPTURE(source);
        Recording recording = record_inline(source, toml, {.build = Build::optimised, .checks = Checks::bounds});
        const std::vector<std::byte> expected = last_allocation_after(recording, {.instruction_limit = u64{1} << 40});
        on_every_target([&] {
            Shortcuts shortcuts;
            CHECK((last_allocation_after(recording, {.jobs = 1, .shortcuts = &shortcuts}) == expected));
            CHECK((shortcuts.traced > 250) == (make_accelerator({}, {}) != nullptr));
        });
    }
}

}  // namespace
}  // namespace warpchalk::testing
