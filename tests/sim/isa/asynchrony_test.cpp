// Asynchronous copies, barriers in memory and grid-wide barriers, through the toolkit's own headers.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/sim/isa/bench.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;

namespace {

// Each of the first kernels leaves 1000 + 63 - n in word n of the second 64.
const std::string kernels = R"(
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda_pipeline.h>
namespace cg = cooperative_groups;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

__device__ void prepare(unsigned* out) {
    out[threadIdx.x] = 1000 + threadIdx.x;
    __syncthreads();
}
extern "C" __global__ void by_group(unsigned* out) {
    __shared__ unsigned tile[64];
    prepare(out);
    cg::memcpy_async(cg::this_thread_block(), tile, out, sizeof tile);
    cg::wait(cg::this_thread_block());
    out[64 + threadIdx.x] = tile[63 - threadIdx.x];
}
template <int alignment>
__device__ void by_barrier(unsigned* out) {
    __shared__ __align__(16) unsigned tile[64];
    __shared__ Barrier barrier;
    if (threadIdx.x == 0) init(&barrier, 64);
    prepare(out);
    cuda::memcpy_async(cg::this_thread_block(), tile, out, cuda::aligned_size_t<alignment>(sizeof tile), barrier);
    barrier.arrive_and_wait();
    out[64 + threadIdx.x] = tile[63 - threadIdx.x];
}
extern "C" __global__ void by_words(unsigned* out) { by_barrier<4>(out); }
extern "C" __global__ void in_bulk(unsigned* out) { by_barrier<16>(out); }
extern "C" __global__ void in_phases(unsigned* out) {
    __shared__ unsigned tile[64];
    __shared__ Barrier barrier;
    if (threadIdx.x == 0) init(&barrier, 64);
    __syncthreads();
    unsigned value = 1000 + threadIdx.x;
    for (int round = 0; round < 3; ++round) {
        tile[threadIdx.x] = value;
        barrier.arrive_and_wait();
        value = tile[63 - threadIdx.x];
        barrier.wait(barrier.arrive());
    }
    out[64 + threadIdx.x] = value;
}
extern "C" __global__ void in_wide_tile(unsigned* out) {
    const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
    asm volatile("griddepcontrol.wait;");
    out[64 + threadIdx.x] = tile.shfl(1000 + threadIdx.x, 63) - threadIdx.x;
}
extern "C" __global__ void across_blocks(unsigned* out) {
    const cg::grid_group grid = cg::this_grid();
    out[grid.thread_rank()] = 1000 + grid.thread_rank();
    grid.sync();
    out[64 + grid.thread_rank()] = out[63 - grid.thread_rank()];
}

extern "C" __global__ void fills_with_zeros(unsigned* out) {
    __shared__ __align__(16) unsigned tile[4];
    for (int i = 0; i < 4; ++i) tile[i] = out[i] = 0x11111111 * (i + 1);
    __pipeline_memcpy_async(tile, out, 16, 10);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    for (int i = 0; i < 4; ++i) out[i] = tile[i];
}
extern "C" __global__ void copies_too_far(unsigned* out) {
    __shared__ unsigned tile[4];
    __pipeline_memcpy_async(tile + threadIdx.x, out, 4);
}
extern "C" __global__ void arrives_without_waiting(unsigned* out) {
    __shared__ unsigned tile[64];
    __shared__ Barrier barrier;
    if (threadIdx.x == 0) init(&barrier, 64);
    __syncthreads();
    tile[threadIdx.x] = 1;
    (void)barrier.arrive();
    out[threadIdx.x] = tile[63 - threadIdx.x];
}
)";

}  // namespace

TEST_CASE("threads see what was copied or written before the barrier that they waited at", "[isa]") {
    const Build build = GENERATE(Build::optimised, Build::as_written);
    const Schedule schedule = GENERATE(Schedule::in_order, Schedule::shuffled);
    Bench bench = Bench::of_cuda(kernels, build, schedule);
    for (const std::string kernel : {"by_group", "by_words", "in_bulk", "in_phases", "in_wide_tile", "across_blocks"}) {
        CAPTURE(build, schedule, kernel);
        const u32 blocks = kernel == "across_blocks" ? 16 : 1;
        const std::vector<u32> words = bench.results_of(kernel, blocks, 64 / blocks, 128, blocks > 1);
        std::vector<u32> expected(64);
        for (u32 thread = 0; thread < 64; ++thread) expected[thread] = 1063 - thread;
        CHECK(std::vector(words.begin() + 64, words.end()) == expected);
        CHECK_THAT(bench.faults(), Catch::Matchers::Equals(""));
    }
}

TEST_CASE("a short asynchronous copy is filled up with zeros", "[isa]") {
    Bench bench = Bench::of_cuda(kernels, GENERATE(Build::optimised, Build::as_written));
    CHECK(bench.results_of("fills_with_zeros", 1, 1, 4) == std::vector<u32>{0x1111'1111, 0x2222, 0, 0});
}

TEST_CASE("asynchronous copies and barriers are checked", "[isa]") {
    const auto [kernel, kind] = GENERATE(
        table<const char*, const char*>({{"copies_too_far", "out-of-bounds"}, {"arrives_without_waiting", "race"}}));
    Bench bench = Bench::of_cuda(kernels, Build::as_written);
    bench.launch(kernel, 1, 64, {bench.upload(std::vector<u32>(64))});
    CHECK_THAT(bench.faults(), Catch::Matchers::ContainsSubstring(kind));
}
