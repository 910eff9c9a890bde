// The machine instructions that a warp is found to issue.
#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "sim/assembled/machine_path.hpp"
#include "sim/replay/replay.hpp"
#include "tests/support/support.hpp"

namespace warpchalk::assembled {
namespace {

// One warp of `k(float* data, int n)`.
class WarpRun {
public:
    WarpRun(const std::string& source, int n)
        : replay_(std::make_shared<const Recording>(testing::record_inline(
              source,
              fmt::format("buffer = [{{name = \"data\", size = 8192, fill = 1}}]\n"
                          "launch = [{{kernel = \"k\", grid = 1, block = 32, args = [\"data\", {}]}}]",
                          n),
              {.build = Build::optimised}))),
          kernel(*replay_.launches().front().launch->kernel),
          code(read_machine_kernel(kernel).value()) {
        replay_.play({0, replay_.end()}, [&](const Step& step, const WarpView&) {
            steps.push_back({step.pc, step.active});
            return true;
        });
        path = PathFinder(kernel, code).follow(steps);
    }

    const PlacedInstruction& at(const MachineStep& step) const { return code.instructions[step.instruction]; }
    auto issued(std::string_view opcode) const {
        return std::ranges::count(path, opcode, [&](const MachineStep& step) { return at(step).opcode; });
    }

private:
    Replay replay_;

public:
    const Kernel& kernel;
    MachineKernel code;
    std::vector<PtxStep> steps;
    std::vector<MachineStep> path;
};

std::string kernel_with(std::string_view body, std::string_view type = "float") {
    return fmt::format(R"(__global__ void k(float* memory, int n) {{
  {1}* data = ({1}*)memory;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  {1} x = data[i];
  {0}
  data[i] = x;
}})",
                       body, type);
}

TEST_CASE("a warp issues as many instructions as Nsight Compute counts on an H100") {
    struct Row {
        std::string_view body;
        std::string_view type;
        int n;
        std::size_t measured;
    };
    constexpr std::string_view branches =
        "if (i / n % 2 == 0) { for (int k = 0; k < 512; ++k) x = x * 0.5f + 1.0f; }"
        "else { for (int k = 0; k < 512; ++k) x = x * 0.25f - 3.0f; }";
    const Row row = GENERATE_COPY(values<Row>({
        {branches, "float", 32, 561},
        {branches, "float", 1, 1083},
        {"for (int k = 0; k < 64; ++k) x = sinf(x) + 1;", "float", 0, 1932},
        {"for (int k = 0; k < 64; ++k) x = __sinf(x) + 1;", "float", 0, 203},
        {"for (int k = 0; k < 64; ++k) x = 3 / (x * x + 1);", "float", 0, 716},
        {"for (int k = 0; k < 64; ++k) x = ((0.01 * x - 0.1) * x + 0.3) * x + 1;", "double", 0, 209},
        {"for (int k = 0; k < 64; ++k) x = (x * 31 + 7) % (n + (x & 1));", "unsigned", 1009, 1309},
    }));
    CAPTURE(row.body, row.n);
    const WarpRun run(kernel_with(row.body, row.type), row.n);
    CHECK(run.path.size() >= row.measured - 2);
    CHECK(run.path.size() <= row.measured + 2);
}

TEST_CASE("the pieces of an unrolled loop make each trip once") {
    const int n = GENERATE(0, 1, 4, 7, 8, 15, 16, 31, 100);
    CAPTURE(n);
    const WarpRun run(kernel_with("for (int k = n - 1; k >= 0; --k) x = x * 0.5f + data[32 * k + i + 32];"), n);
    CHECK(run.issued("FFMA") == n);
    // Sixteen trips go in one piece.
    CHECK(run.issued("BRA") <= n / 16 + 11);
    std::vector<u32> made;
    for (const MachineStep& step : run.path) {
        if (run.at(step).opcode != "LDG" || step.ptx_step == no_index) continue;
        CHECK(run.steps[step.ptx_step].pc == run.at(step).pc);
        made.push_back(step.ptx_step);
    }
    std::ranges::sort(made);
    CHECK(std::ranges::adjacent_find(made) == made.end());
    CHECK(std::ssize(made) == n + 1);
}

TEST_CASE("lanes with different trips run the pieces of a loop apart") {
    // Half make 16 trips in the long piece, and half make 8 in the next.
    const WarpRun run(kernel_with("for (int k = (n >> i / 16) - 1; k >= 0; --k) x += data[32 * k + i];"), 16);
    CHECK(run.issued("FADD") == 24);
    CHECK(run.path.back().active == first_lanes(32));
}

TEST_CASE("a predicated store is issued whether or not a lane makes it") {
    const int n = GENERATE(0, 5);
    const WarpRun run(kernel_with("if (i < n) data[i + 64] = x; x += 1;"), n);
    REQUIRE(run.issued("STG") == 2);
    const auto touches = [&](const MachineStep& step) {
        return run.at(step).opcode == "STG" && step.ptx_step != no_index;
    };
    CHECK(std::ranges::count_if(run.path, touches) == (n == 0 ? 1 : 2));
}

TEST_CASE("calls are followed, through recursion and pointers") {
    const WarpRun run(R"(
__device__ __noinline__ float power(float x, int n) { return n == 0 ? 1 : __sinf(power(x, n - 1)) + power(x, 0); }
__device__ __noinline__ float up(float x) { return __log2f(x); }
__device__ __noinline__ float down(float x) { return rsqrtf(x) + __cosf(x); }
__device__ float (*ways[])(float) = {up, down};
)" + kernel_with("x = ways[i & 1](power(x, n));"),
                      5);
    CHECK(run.issued("MUFU") == 5 + 1 + 2);
    CHECK(run.issued("RET") == 11 + 2);
    CHECK(run.at(run.path.back()).opcode == "EXIT");
    CHECK(run.path.back().active == first_lanes(32));
}

TEST_CASE("work on matrices is followed, though each instruction of it becomes several") {
    const auto [trips, products] = GENERATE(std::pair("1", 2), std::pair("4", 8), std::pair("n", 2 * 23));
    CAPTURE(trips);
    const WarpRun run(fmt::format(R"(#include <mma.h>
using namespace nvcuda::wmma;
__global__ void k(float* data, int n) {{
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * 16;
  if (row >= n) return;
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  for (int k = 0; k < {}; ++k) {{
    load_matrix_sync(a, (half*)data + row * 64 + 16 * k, 64);
    load_matrix_sync(b, (half*)data + 16 * k, 64);
    mma_sync(sum, a, b, sum);
  }}
  store_matrix_sync(data + 4096 + row * n, sum, 16, mem_row_major);
}})",
                                  trips),
                      23);
    CHECK(run.issued("HMMA") == products);
    CHECK(run.issued("STG") > 0);
}

TEST_CASE("a subroutine is followed where it cannot be avoided") {
    const WarpRun run(kernel_with("x = (x | 1LL << 50) % ((1LL << 40) + n);", "long long"), 3);
    CHECK(run.issued("RET") == 1);
    CHECK(run.path.size() > 60);
}

TEST_CASE("the start of a path gives the start of the machine's") {
    const WarpRun run(kernel_with("for (int k = 0; k < n; ++k) x = sinf(x) + 1;"), 40);
    const std::vector<MachineStep> half =
        PathFinder(run.kernel, run.code).follow(std::span(run.steps).first(run.steps.size() / 2));
    CHECK(half.size() > run.path.size() * 45 / 100);
    CHECK(half.size() < run.path.size() * 55 / 100);
}

TEST_CASE("spills are told from a thread's own arrays") {
    const WarpRun own(kernel_with("float a[64]; for (int k = 0; k < n; ++k) a[k] = x + k; x = a[n / 2];"), 8);
    CHECK(own.issued("STL") > 0);
    CHECK(own.kernel.functions[0].assembled.spill_bytes == 0);
    const WarpRun crowded(R"(__global__ void __launch_bounds__(1024, 2) k(float* f, int n) {
  float a[48];
  #pragma unroll
  for (int k = 0; k < 48; k++) a[k] = f[k * n + threadIdx.x];
  for (int j = 0; j < n; j++) {
    #pragma unroll
    for (int k = 0; k < 48; k++) a[k] = a[k] * a[(k + 7) % 48] + 1;
  }
  #pragma unroll
  for (int k = 0; k < 48; k++) f[k * n + threadIdx.x] = a[k];
})",
                          32);
    // As `ptxas -v` reports.
    CHECK(crowded.kernel.functions[0].assembled.spill_bytes == 960);
}

}  // namespace
}  // namespace warpchalk::assembled
