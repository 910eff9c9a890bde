// Each kernel's answer is worked out by hand, and must be the same in both builds.
#include "sim/origin/origin.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <set>

#include "sim/base/error.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;

namespace {

using Names = std::set<std::string>;
using Maker = TracedValue::Maker;

struct TracedRun {
    explicit TracedRun(Recording recording) : replay(std::make_shared<const Recording>(std::move(recording)), {}, 50) {}
    TracedRun(std::string kernel, std::string toml, Build build)
        : TracedRun(testing::record_inline(std::move(kernel), std::move(toml),
                                           {.build = build, .schedule = Schedule::round_robin})) {}

    // Of a 4-byte element, at the end of the run.
    Origin of(std::string_view array, u64 index, const OriginLimits& limits = {}) {
        replay.seek(replay.end());
        const auto found = std::ranges::find(replay.allocations(), array, &Allocation::name);
        REQUIRE(found != replay.allocations().end());
        return origin_of(replay, replay.end(), CellQuestion{found->address + 4 * index}, limits);
    }

    Replay replay;
};

// "x[3]=7"; what only chose an address begins with "@".
Names sources_of(const Origin& origin, u32 index = 0) {
    Names names;
    for (const ValueLink& link : origin.values[index].sources) {
        const TracedValue& source = origin.values[link.value];
        names.insert(fmt::format("{}{}={}", link.as_address ? "@" : "", source.name, source.text));
    }
    return names;
}

Names made_by(const Origin& origin, Maker maker) {
    Names names;
    for (const TracedValue& value : origin.values)
        if (value.maker == maker) names.insert(value.name);
    return names;
}

constexpr const char* matmul_kernels = R"(
    __global__ void naive(const float* a, const float* b, float* c, int n) {
        int row = blockIdx.y * 4 + threadIdx.y, col = blockIdx.x * 4 + threadIdx.x;
        float sum = 0;
        for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
        c[row * n + col] = sum;
    }
    __global__ void tiled(const float* a, const float* b, float* c, int n) {
        __shared__ float ta[4][4], tb[4][4];
        int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 4 + ty, col = blockIdx.x * 4 + tx;
        float sum = 0;
        for (int base = 0; base < n; base += 4) {
            ta[ty][tx] = a[row * n + base + tx];
            tb[ty][tx] = b[(base + ty) * n + col];
            __syncthreads();
            for (int k = 0; k < 4; ++k) sum += ta[ty][k] * tb[k][tx];
            __syncthreads();
        }
        c[row * n + col] = sum;
    })";

}  // namespace

TEST_CASE("a cell of a matrix product comes from one row and one column", "[origin]") {
    const Build build = GENERATE(Build::as_written, Build::optimised);
    const std::string kernel = GENERATE("naive", "tiled");
    CAPTURE(name_of(build), kernel);
    TracedRun run(matmul_kernels,
                  R"(buffer = [{name = "a", size = 144, fill = "i"}, {name = "b", size = 144, fill = 1},
                               {name = "c", size = 144}]
                     launch = [{kernel = ")" +
                      kernel + R"(", grid = [3, 3], block = [4, 4], args = ["a", "b", "c", 12]}])",
                  build);
    const Origin origin = run.of("c", 5 * 12 + 9);
    Names expected;
    for (int k = 0; k < 12; ++k) expected.insert({fmt::format("a[{}]", 60 + k), fmt::format("b[{}]", 12 * k + 9)});
    CHECK(made_by(origin, Maker::host) == expected);
    CHECK(origin.whole);
    CHECK(origin.values.size() == (kernel == "tiled" ? 49 : 25));
    CHECK(origin.values[0].text == "786");
    CHECK(origin.values[0].made.thread == ThreadId{5, 5});
    CHECK(origin.values[0].where.line == (kernel == "tiled" ? 19 : 6));
    // Each tile's cell holds three values in turn.
    if (kernel == "tiled")
        CHECK(sources_of(origin).count("ta[1][2]=62") + sources_of(origin).count("ta[1][2]=70") == 2);
}

TEST_CASE("a value is followed through calls, local arrays, structs and choices", "[origin]") {
    const Build build = GENERATE(Build::as_written, Build::optimised);
    CAPTURE(name_of(build));
    TracedRun run(R"(
        struct Pair { int kept, dropped; };
        __device__ __noinline__ Pair swapped(Pair p) { return {p.dropped, p.kept}; }
        __device__ __noinline__ int sum(const int* v, int n) { return n == 0 ? 0 : v[n - 1] + sum(v, n - 1); }
        __constant__ int weights[2] = {3, 4};
        __global__ void mix(const int* x, const int* pick, int* out, int scale) {
            int t = threadIdx.x, held[4];
            for (int k = 0; k < 4; ++k) held[k] = x[4 * t + k];
            out[t] = held[pick[t]] * scale;
            out[4 + t] = swapped({x[t], x[t + 8]}).kept;
            out[8 + t] = sum(held, t) + weights[1];
            out[12 + t] = t % 2 ? x[0] : x[1];
            out[16 + t] = t + x[16];
            int4 four = reinterpret_cast<const int4*>(x)[t];
            reinterpret_cast<int4*>(out + 20)[t] = {four.w, four.z, four.y, four.x};
        })",
                  R"(buffer = [{name = "x", size = 16, fill = "i + 100"}, {name = "pick", size = 4, fill = "3 - i"},
                               {name = "out", size = 36}]
                     launch = [{kernel = "mix", grid = 1, block = 4, args = ["x", "pick", "out", 2]}])",
                  build);
    CHECK(sources_of(run.of("out", 1)) == Names{"x[6]=106", "@pick[1]=2", "scale=2"});
    CHECK(sources_of(run.of("out", 5)) == Names{"x[9]=109"});
    const Origin summed = run.of("out", 10);
    CHECK(sources_of(summed) == Names{"x[8]=108", "x[9]=109", "weights[1]=4"});
    CHECK(made_by(summed, Maker::initialiser) == Names{"weights[1]"});
    CHECK(sources_of(run.of("out", 13)) == Names{"x[0]=100"});
    const Origin overrun = run.of("out", 19);
    CHECK(sources_of(overrun) == Names{"threadIdx.x=3", "x[16]="});
    CHECK(made_by(overrun, Maker::refusal) == Names{"x[16]"});
    CHECK(sources_of(run.of("out", 25)) == Names{"x[6]=106"});
}

TEST_CASE("a total is followed through shuffles and atomics", "[origin]") {
    const Build build = GENERATE(Build::as_written, Build::optimised);
    CAPTURE(name_of(build));
    TracedRun run(R"(
        __global__ void reduce(const float* x, float* total, int* next, int* tickets) {
            float v = x[blockIdx.x * 32 + threadIdx.x];
            for (int d = 2; d > 0; d /= 2) v += __shfl_down_sync(~0u, v, d);
            if (threadIdx.x == 8) atomicAdd(total, v);
            if (blockIdx.x == 0) tickets[threadIdx.x] = atomicAdd(next, 10);
        })",
                  R"(buffer = [{name = "x", size = 64, fill = "i"}, {name = "total", size = 1, fill = 5},
                               {name = "next", size = 1, fill = 0}, {name = "tickets", size = 32}]
                     launch = [{kernel = "reduce", grid = 2, block = 32, args = ["x", "total", "next", "tickets"]}])",
                  build);
    const Origin origin = run.of("total", 0);
    CHECK(origin.values[0].maker == Maker::atomics);
    CHECK(sources_of(origin) == Names{"total[0]=5", "add=38", "add=166"});
    CHECK(made_by(origin, Maker::host) ==
          Names{"total[0]", "x[8]", "x[9]", "x[10]", "x[11]", "x[40]", "x[41]", "x[42]", "x[43]"});
    const auto first = std::ranges::find(origin.values, "38", &TracedValue::text);
    const Names parts{"x[8]=8", "shuffle=10", "shuffle=20"};
    CHECK(sources_of(origin, static_cast<u32>(first - origin.values.begin())) == parts);
    CHECK(sources_of(origin_of(run.replay, *first)) == parts);
    const auto exchanged = std::ranges::find(origin.values, "20", &TracedValue::text);
    CHECK(exchanged->made.thread == ThreadId{0, 9});
    CHECK(sources_of(origin_of(run.replay, *exchanged)) == Names{"x[9]=9", "shuffle=11"});

    const Origin ticket = run.of("tickets", 3);
    CHECK(sources_of(ticket) == Names{"next[0]=30"});
    CHECK(ticket.values[1].sources.size() == 4);
}

TEST_CASE("a value is followed through earlier launches and the host's copies, and on from a limit", "[origin]") {
    Recording recording = testing::record_inline(
        R"(__global__ void blur(const int* in, int* out) {
               int i = blockIdx.x * 8 + threadIdx.x;
               out[i] = in[i] + in[(i + 1) % 64];
           })",
        R"(buffer = [{name = "a", size = 64, fill = "i"}, {name = "b", size = 64}, {name = "c", size = 64},
                     {name = "d", size = 64}]
           launch = [{kernel = "blur", grid = 8, block = 8, args = ["a", "b"]},
                     {kernel = "blur", grid = 8, block = 8, args = ["c", "a"]},
                     {kernel = "blur", grid = 1, block = 1, args = ["d", "b"]}])");
    std::vector<Address> buffers;
    for (const HostEvent& event : recording.events)
        if (const auto* allocate = std::get_if<host::Allocate>(&event.action)) buffers.push_back(allocate->address);
    const auto first = std::ranges::find_if(recording.events, [](const HostEvent& event) {
        return std::holds_alternative<host::LaunchKernel>(event.action);
    });
    recording.events.insert(first + 1, {host::CopyWithin{buffers[2], buffers[1] + 4, 63 * 4}, "cudaMemcpy", {}});
    TracedRun run(std::move(recording));

    const Origin origin = run.of("a", 7);
    CHECK(sources_of(origin) == Names{"c[7]=17", "c[8]=19"});
    CHECK(made_by(origin, Maker::host) == Names{"c[7]", "c[8]", "a[8]", "a[9]", "a[10]"});
    CHECK(made_by(origin, Maker::thread) == Names{"a[7]", "b[8]", "b[9]"});
    CHECK(sources_of(origin_of(run.replay, *std::ranges::find(origin.values, "b[8]", &TracedValue::name))) ==
          Names{"a[8]=8", "a[9]=9"});
    CHECK(made_by(run.of("b", 0), Maker::nobody) == Names{"d[0]", "d[1]"});

    const Origin cut = run.of("a", 7, {.values = 3});
    CHECK_FALSE(cut.whole);
    const auto end = std::ranges::find(cut.values, "c[7]", &TracedValue::name);
    CHECK(end->cut_short);
    CHECK(sources_of(origin_of(run.replay, *end)) == Names{"b[8]=17"});
    CHECK(run.of("a", 7, {.effort = 0}).values[0].maker == Maker::unknown);
    CHECK_THROWS_AS(run.of("a", 64), InputError);
}
