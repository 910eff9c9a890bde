// Real kernels, in both builds and under every schedule, against what the same C++ gives on the host.
#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <functional>

#include "sim/device/simulation.hpp"
#include "sim/model/machine.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using Catch::Matchers::ContainsSubstring;

namespace {

constexpr int row_threads = 3 * 70;

struct KernelRow {
    std::string_view name;
    std::string_view declarations;
    std::string_view body;  // Has `out`, a zeroed `scratch`, and the thread's index in the grid `i` and block `t`.
    std::function<int(int i)> expected;
    bool needs_warps_of_32 = false;
};

Recording record_row(const KernelRow& row, const Settings& settings) {
    return testing::record_inline(
        fmt::format("{}\n__global__ void k(int* out, int* scratch) {{\n int t = threadIdx.x, i = blockIdx.x * "
                    "blockDim.x + t;\n{}\n}}",
                    row.declarations, row.body),
        R"(buffer = [{name = "out", size = 210, fill = -1}, {name = "scratch", size = 64, fill = 0}]
           launch = [{kernel = "k", grid = 3, block = 70, shared = 280, args = ["out", "scratch"]}])",
        settings);
}

int collatz_steps(int n) {
    int steps = 0;
    for (; n != 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    return steps;
}

int fibonacci_of(int n) {
    return n < 2 ? n : fibonacci_of(n - 1) + fibonacci_of(n - 2);
}

const std::vector<KernelRow>& kernel_rows() {
    static const std::vector<KernelRow> rows{
        {"a loop that lanes leave at different times", "",
         "int n = i + 1, s = 0; while (n != 1) { if (n % 2) n = 3 * n + 1; else n /= 2; ++s; } out[i] = s;",
         [](int i) { return collatz_steps(i + 1); }},
        {"break, continue and return", "",
         "int s = 0; for (int k = 0; k < 9; ++k) { if (k == i % 4) continue; if (k > i % 7) break; if (i % 11 == k) "
         "return; s += k; } out[i] = s;",
         [](int i) {
             int sum = 0;
             for (int k = 0; k <= i % 7; ++k) {
                 if (k == i % 4) continue;
                 if (i % 11 == k) return -1;
                 sum += k;
             }
             return sum;
         }},
        {"a switch", "",
         "switch (i % 9) { case 0: out[i] = 5; break; case 1: out[i] = i; break; case 2: case 3: out[i] = -i; break;"
         " case 4: out[i] = i * i; break; case 5: out[i] = i / 3; break; case 7: break; default: out[i] = 9; }",
         [](int i) { return std::array{5, i, -i, -i, i * i, i / 3, 9, -1, 9}[static_cast<std::size_t>(i % 9)]; }},
        {"recursion", "__device__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }",
         "out[i] = fib(i % 10);", [](int i) { return fibonacci_of(i % 10); }},
        {"calls through pointers",
         "__device__ int twice(int n) { return 2 * n; } __device__ int less(int n) { return n - 7; }\n"
         "__device__ int (*table[2])(int) = {twice, less};",
         "out[i] = table[i % 2](i);", [](int i) { return i % 2 == 0 ? 2 * i : i - 7; }},
        {"structs passed and returned by value",
         "struct S { char c; double d; short v[3]; };\n"
         "__device__ __noinline__ S turn(S s, int k) { s.v[k] += s.c; s.d *= 2; return s; }",
         "S s = turn({-3, 0.5 * i, {10, 20, 30}}, i % 3); out[i] = s.v[i % 3] + (int)s.d;",
         [](int i) { return 10 * (i % 3 + 1) - 3 + i; }},
        {"local arrays, also through a callee",
         "__device__ __noinline__ int sum(const int* a, int n) { int b[4] = {}; for (int k = 0; k < n; ++k) b[k % 4] "
         "+= a[k]; return b[0] + b[1] + b[2] + b[3]; }",
         "int a[8]; char c[5]; for (int k = 0; k < 8; ++k) { a[k] = k + i; c[k % 5] = k; } out[i] = sum(a, i % 8) + "
         "c[i % 5];",
         [](int i) { return i % 8 * i + i % 8 * (i % 8 - 1) / 2 + (i % 5 < 3 ? i % 5 + 5 : i % 5); }},
        {"constant and device variables",
         "__constant__ short c[3] = {-4, 5, 6}; __device__ long long d[2] = {1ll << 33, 7};",
         "out[i] = c[i % 3] + (d[i % 2] >> 30);",
         [](int i) { return std::array{-4, 5, 6}[static_cast<std::size_t>(i % 3)] + (i % 2 == 0 ? 8 : 0); }},
        {"static and dynamic shared memory across a barrier", "",
         "__shared__ int a[70]; extern __shared__ int b[]; a[t] = i; b[t] = 2 * i; __syncthreads(); out[i] = a[69 - t] "
         "+ b[(t + 1) % 70];",
         [](int i) { return 3 * (i - i % 70) + 69 - i % 70 + 2 * ((i + 1) % 70); }},
        {"a barrier does not wait for threads that have returned", "",
         "__shared__ int a[70]; if (t >= 37) return; a[t] = i; __syncthreads(); out[i] = a[36 - t];",
         [](int i) { return i % 70 >= 37 ? -1 : i - 2 * (i % 70) + 36; }},
        {"barriers that count", "",
         "out[i] = __syncthreads_count(t % 3 == 0) + 100 * __syncthreads_and(t < 69) + 1000 * __syncthreads_or(t == "
         "69);",
         [](int) { return 1024; }},
        {"lanes of one warp take a lock in turn", "",
         "while (atomicCAS(&scratch[0], 0, 1) != 0) {} __threadfence(); volatile int* n = &scratch[1]; *n = *n + 1; "
         "__threadfence();"
         " atomicExch(&scratch[0], 0); atomicAdd(&scratch[2], 1); while (atomicAdd(&scratch[2], 0) < 210) {} "
         "__threadfence(); out[i] = *n;",
         [](int) { return row_threads; }},
        {"a block waits for one that has not started", "",
         "if (i == 209) atomicExch(&scratch[0], 42); int v; while ((v = atomicAdd(&scratch[0], 0)) == 0) {} out[i] = "
         "v;",
         [](int) { return 42; }},
        {"lanes meet at a shuffle from both sides of a branch", "",
         "if (t >= 64) return; int v; if (t % 2) v = __shfl_xor_sync(~0u, 10 * i, 1) + 1; else { atomicAdd(scratch, "
         "1); v = __shfl_xor_sync(~0u, i, 1); } out[i] = v;",
         [](int i) { return i % 70 >= 64 ? -1
                            : i % 2 == 1 ? i
                                         : 10 * (i + 1); }, true},
    };
    return rows;
}

}  // namespace

TEST_CASE("kernels compute the same in both builds, on every machine and schedule", "[machine]") {
    const KernelRow& row = kernel_rows()[GENERATE(range(std::size_t{0}, kernel_rows().size()))];
    const Build build = GENERATE(Build::as_written, Build::optimised);
    std::vector<int> expected(row_threads);
    for (int i = 0; i < row_threads; ++i) expected[static_cast<std::size_t>(i)] = row.expected(i);
    Recording recording = record_row(row, {.build = build});
    for (const Machine& machine : machines()) {
        if (row.needs_warps_of_32 && !machine.runs_warp_intrinsics) continue;
        for (const Schedule schedule : {Schedule::in_order, Schedule::round_robin, Schedule::shuffled}) {
            CAPTURE(row.name, name_of(build), machine.name, name_of(schedule));
            recording.settings = {.machine = std::string(machine.name), .build = build, .schedule = schedule};
            const Report report = simulate(recording, {.instruction_limit = 50'000'000});
            REQUIRE(report.unsupported.empty());
            REQUIRE_FALSE(report.has_errors());
            CHECK(testing::final_values<int>(recording, "out") == expected);
        }
    }
}

TEST_CASE("lanes rejoin after a branch, also where some return early", "[machine]") {
    const std::string_view body =
        GENERATE("if (i % 2) atomicAdd(scratch, 1); else atomicAdd(scratch + 1, 1); out[i] = 1;",
                 "for (int k = 0; k < i % 5; ++k) atomicAdd(scratch, 1); out[i] = 1;",
                 "if (i % 2) { if (i % 4 == 1) return; atomicAdd(scratch, 1); } out[i] = 1;");
    const Build build = GENERATE(Build::as_written, Build::optimised);
    CAPTURE(body, name_of(build));
    const Report report = simulate(record_row({.body = body}, {.build = build}));
    // One request for each of three warps in three blocks.
    CHECK(report.launches.at(0).counts.global_store.requests == 9);
    CHECK(report.launches.at(0).counts.divergent_branches > 0);
}

TEST_CASE("every thread of a 3D launch has its own coordinates", "[machine]") {
    const Recording recording = testing::record_inline(R"(__global__ void k(int* out) {
        int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
        int b = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
        out[b * 45 + t] += b * 45 + t + gridDim.z * blockDim.z;
    })",
                                                       R"(buffer = [{name = "out", size = 540, fill = 0}]
            launch = [{kernel = "k", grid = [2, 3, 2], block = [5, 3, 3], args = ["out"]}])");
    const std::vector<int> out = testing::final_values<int>(recording, "out");
    for (std::size_t i = 0; i < out.size(); ++i) REQUIRE(out[i] == static_cast<int>(i) + 6);
    CHECK(out.size() == 540);
}

TEST_CASE("a warp intrinsic is refused by name where warps are not of 32", "[machine]") {
    const std::string machine = GENERATE("chalkboard", "wave64");
    const Report report = simulate(record_row({.body = "out[i] = __shfl_down_sync(~0u, i, 1);"}, {.machine = machine}));
    CHECK_THAT(report.unsupported,
               ContainsSubstring("kernel.cu:4") && ContainsSubstring("shfl") && ContainsSubstring(machine));
}

TEST_CASE("an instruction that is not modelled stops only the run that reaches it", "[machine]") {
    const auto run = [](int thread) {
        const std::string body = fmt::format(
            R"(int count; if (i == scratch[0] + {}) asm volatile("mov.u32 %0, %%pm0;" : "=r"(count));)", thread);
        return simulate(record_row({.body = body}, {})).unsupported;
    };
    CHECK(run(row_threads).empty());
    CHECK_THAT(run(5), ContainsSubstring("kernel.cu:4") && ContainsSubstring("%pm0"));
}

TEST_CASE("a recursion that never ends is stopped with its line", "[machine]") {
    const Report report = simulate(record_row(
        {.declarations = "__device__ int f(int n) { return f(n + 1) / 2 + n; }", .body = "out[i] = f(i);"}, {}));
    CHECK_THAT(report.unsupported, ContainsSubstring("kernel.cu:1") && ContainsSubstring("recursion"));
}
