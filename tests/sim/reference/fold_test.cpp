// Origins through tensor cores and asynchronous copies, and folded.
#include "sim/origin/fold.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <set>

#include "tests/support/support.hpp"

using namespace warpchalk;

namespace {

using Elements = std::set<u64>;

struct FoldedRun {
    FoldedRun(std::string kernel, std::string toml, Build build)
        : replay(std::make_shared<const Recording>(
              testing::record_inline(std::move(kernel), std::move(toml), {.build = build}))) {}

    // Of an element of the last buffer.
    void follow(u64 index, u32 width = 4) {
        replay.seek(replay.end());
        origin =
            origin_of(replay, replay.end(), CellQuestion{replay.allocations().back().address + width * index, width});
        fold = fold_origin(replay, origin, 0);
        CHECK(std::ranges::all_of(origin.values, &std::string::empty, &TracedValue::obstacle));
    }

    const FoldedNode& node(std::string_view name) const {
        const auto found = std::ranges::find(fold.nodes, name, &FoldedNode::name);
        REQUIRE(found != fold.nodes.end());
        return *found;
    }

    Elements elements_of(std::string_view name) const {
        Elements elements;
        for (const u32 member : node(name).members) {
            const TracedValue& cell = origin.values[member];
            for (u32 at = 0; at < cell.width; at += cell.array->element.size)
                elements.insert((cell.address + at - cell.array->begin) / cell.array->element.size);
        }
        return elements;
    }

    Replay replay;
    Origin origin;
    Fold fold;
};

Elements every(u64 first, u64 step, u64 count) {
    Elements elements;
    for (u64 at = 0; at < count; ++at) elements.insert(first + at * step);
    return elements;
}

}  // namespace

TEST_CASE("an element of wmma's product comes from a row and a column", "[origin]") {
    const Build build = GENERATE(Build::as_written, Build::optimised);
    CAPTURE(name_of(build));
    FoldedRun run(
        R"(
        #include <mma.h>
        using namespace nvcuda::wmma;
        __global__ void product(const half* a, const half* b, float* c) {
            fragment<matrix_a, 16, 16, 16, half, row_major> left;
            fragment<matrix_b, 16, 16, 16, half, row_major> right;
            fragment<accumulator, 16, 16, 16, float> sum;
            fill_fragment(sum, 0);
            for (int k = 0; k < 32; k += 16) {
                load_matrix_sync(left, a + k, 32);
                load_matrix_sync(right, b + 16 * k, 16);
                mma_sync(sum, left, right, sum);
            }
            store_matrix_sync(c, sum, 16, mem_row_major);
        })",
        R"(buffer = [{name = "a", size = 512, fill = 2}, {name = "b", size = 512, fill = 1}, {name = "c", size = 256}]
                     launch = [{kernel = "product", grid = 1, block = 32, args = ["a", "b", "c"]}])",
        build);
    run.follow(11 * 16 + 13);
    CHECK(run.elements_of("a") == every(11 * 32, 1, 32));
    CHECK(run.elements_of("b") == every(13, 16, 32));
    const std::vector<u32>& sums = run.node("wmma sum").members;
    REQUIRE(sums.size() == 2);
    const TracedValue& first = run.origin.values[sums[1]];
    CHECK(run.origin.values[sums[0]].text == "64");
    CHECK(first.text == "32");
    CHECK(origin_of(run.replay, first).values[0].sources.size() == first.sources.size());
}

TEST_CASE("a value is followed through cp.async, ldmatrix, mma and stmatrix", "[origin]") {
    const Build build = GENERATE(Build::as_written, Build::optimised);
    CAPTURE(name_of(build));
    FoldedRun run(
        R"(
        #include <cuda_fp16.h>
        __device__ unsigned at(const void* p) { return __cvta_generic_to_shared(p); }
        __device__ void copy(void* to, const void* from, int bytes) {
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(at(to)), "l"(from), "r"(bytes));
        }
        __global__ void product(const half* a, const half* b, half* c) {
            __shared__ __align__(16) half as[16][8], bs[8][8], cs[16][8];
            int t = threadIdx.x;
            if (t < 16) copy(as[t], a + 8 * t, t == 3 ? 8 : t == 4 ? 0 : 16);
            if (t < 8) copy(bs[t], b + 8 * t, 16);
            asm volatile("cp.async.wait_all;" ::: "memory");
            __syncwarp();
            unsigned a0, a1, b0, c0, c1;
            asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];" : "=r"(a0), "=r"(a1) : "r"(at(as[t % 16])));
            asm volatile("ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%0}, [%1];" : "=r"(b0) : "r"(at(bs[t % 8])));
            asm volatile("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3}, {%4}, {%5,%5};"
                         : "=r"(c0), "=r"(c1) : "r"(a0), "r"(a1), "r"(b0), "r"(0));
            asm volatile("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%0], {%1,%2};" ::"r"(at(cs[t % 16])), "r"(c0), "r"(c1) : "memory");
            __syncwarp();
            for (int i = t; i < 128; i += 32) c[i] = cs[i / 8][i % 8];
        })",
        R"(buffer = [{name = "a", size = 128, fill = 1}, {name = "b", size = 64, fill = 1}, {name = "c", size = 128}]
                     launch = [{kernel = "product", grid = 1, block = 32, args = ["a", "b", "c"]}])",
        build);
    run.follow(10 * 8 + 5, 2);
    CHECK(run.elements_of("a") == every(80, 1, 8));
    // Two halves share the register of the sum.
    Elements columns = every(5, 8, 8);
    columns.merge(every(4, 8, 8));
    CHECK(run.elements_of("b") == columns);
    CHECK(run.node("a").where.line == 10);
    CHECK(run.fold.nodes[run.node("as").stages.value()].name == "a");
    run.follow(3 * 8, 2);
    CHECK(run.elements_of("a") == every(24, 1, 4));
    run.follow(4 * 8, 2);
    CHECK(std::ranges::count(run.fold.nodes, "a", &FoldedNode::name) == 0);
}

TEST_CASE("a fold has a node for each array, and a clue only where something is odd", "[origin]") {
    const auto [index, scale, clue] = GENERATE(table<std::string, std::string, std::string>({
        {"base + t", "1.0f", ""},
        {"t", "1.0f", "Line 7 copies the same 4 cells of b into tb 3 times, while line 6 moves on through a."},
        {"base + t + 1", "1.0f", "Line 7 reads b[12], and is refused."},
        {"base + t", "(t == 2 && base == 4 ? 3e38f : 1.0f)",
         "Line 7 has tb[2] = inf, although all that went into it is finite."},
    }));
    FoldedRun run(
        fmt::format(R"(__global__ void dot(const float* a, const float* b, float* c) {{
            __shared__ float ta[4], tb[4];
            int t = threadIdx.x;
            float sum = 0;
            for (int base = 0; base < 12; base += 4) {{
                ta[t] = a[base + t];
                tb[t] = b[{}] * {};
                __syncthreads();
                for (int k = 0; k < 4; ++k) sum += ta[k] * tb[k];
                __syncthreads();
            }}
            c[t] = sum;
        }})",
                    index, scale),
        R"(buffer = [{name = "a", size = 12, fill = 1}, {name = "b", size = 12, fill = 2}, {name = "c", size = 4}]
                     launch = [{kernel = "dot", grid = 1, block = 4, args = ["a", "b", "c"]}])",
        Build::as_written);
    run.follow(0);
    std::string clues;
    for (const FoldedNode& node : run.fold.nodes) clues += node.clue;
    CHECK(clues == clue);
    CHECK(run.fold.nodes.size() == 5);
    CHECK(run.node("ta").amount == "12 values in 4 cells");
    CHECK(run.node("a").amount == "12 of 12 cells");
    CHECK(run.node("a").read_as == "a[base + t]");
    CHECK(way_back(run.origin, 0, run.node("a").example).size() == 2);
}

TEST_CASE("a fold leads to the line that made an infinity, and quotes no line that a read was moved to", "[origin]") {
    FoldedRun run(
        R"(__global__ void weigh(const float* __restrict__ x, const float* __restrict__ bias, float* y) {
            __shared__ float tile[4];
            float weight = __expf(x[threadIdx.x]);
            tile[threadIdx.x] = weight;
            __syncthreads();
            float sum = 0;
            for (int k = 0; k < 4; ++k)
                if (tile[k] > 0) sum += tile[k] * bias[threadIdx.x];
            y[threadIdx.x] = sum;
        })",
        R"(buffer = [{name = "x", size = 4, fill = 100}, {name = "bias", size = 4, fill = 2}, {name = "y", size = 4}]
           launch = [{kernel = "weigh", grid = 1, block = 4, args = ["x", "bias", "y"]}])",
        GENERATE(Build::as_written, Build::optimised));
    run.follow(0);
    CHECK(run.node("tile").clue.ends_with("See the finding on line 3."));
    const FoldedNode& bias = run.node("bias");
    CHECK(bias.read_as == (bias.where.known() ? "bias[threadIdx.x]" : ""));
}
