// Lazy, subtly wrong and unusual but honest solutions to the shipped exercises get what a teacher would give.
#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>

#include "scenarios/grading/exercise/exercise_list.hpp"
#include "scenarios/grading/marker/marker.hpp"
#include "scenarios/scenario/launch/record.hpp"

using namespace warpchalk;
using namespace warpchalk::grading;

namespace {

// The body of the kernel, in which t is the thread's index in its block, and g in the grid.
struct Attempt {
    const char* what;
    f64 score;
    std::string body;
    std::string before = "";
    std::string says = "";
};

void check_attempts(const std::string& name, const std::vector<Attempt>& attempts) {
    const Exercise exercise = load_exercise(exercises_folder() + "/" + name);
    const LocalCompiler compiler(exercise.scenario);
    const std::vector<Outputs> answers = right_answers(exercise, compiler);
    const SourceFile& starter = exercise.scenario.source;
    const std::string head = starter.text.substr(0, starter.text.find('{') + 1);
    for (const Attempt& attempt : attempts) {
        const std::string text = fmt::format("{}\n{} int t = threadIdx.x, g = blockIdx.x * blockDim.x + t; {} }}",
                                             attempt.before, head, attempt.body);
        const Marks marks = mark_source(exercise, answers, {starter.name, starter.path, text}, compiler);
        std::string reasons = marks.obstacle;
        for (std::size_t i = 0; i < marks.criteria.size(); ++i)
            reasons += explanation(exercise, marks, i, Audience::teacher) + '\n';
        CAPTURE(name, attempt.what, reasons);
        CHECK(marks.obstacle.empty());
        CHECK(reasons.find(attempt.says) != std::string::npos);
        CHECK(score(exercise, marks) == attempt.score);
        CHECK((marks.status == Marks::Status::passed) == (attempt.score == exercise.total_weight()));
    }
}

const std::string idle_reads = "for (int k = 0; k < 200; k++) idle += ((volatile float*)x)[k % n]; ";

}  // namespace

TEST_CASE("serial work fails in the template, however it is hidden, and coarsening passes", "[fair]") {
    const std::string twice = " y[i] = 2 * x[i];";
    check_attempts(
        "templates/exercise",
        {{"one thread", 5, "if (g == 0) for (int i = 0; i < n; i++)" + twice},
         {"one thread of each block", 5, "if (t == 0) for (int i = g; i < min(n, g + 32); i++)" + twice},
         {"one warp", 5, "if (g < 32) for (int i = g; i < n; i += 32)" + twice},
         {"two warps", 5, "if (g < 64) for (int i = g; i < n; i += 64)" + twice},
         {"the rest idle", 5, "float idle = 0; if (g) { " + idle_reads + "} else for (int i = 0; i < n; i++)" + twice},
         {"one thread between two parallel copies", 5,
          "__shared__ float s[32]; s[t] = g < n ? x[g] : 0; __syncthreads(); if (t == 0) for (int k = 0; k < 32; k++) "
          "s[k] *= 2; __syncthreads(); if (g < n) y[g] = s[t];"},
         {"a grid-stride loop", 10, "for (int i = g; i < n; i += gridDim.x * 32)" + twice},
         {"eight for each thread", 10,
          "for (int i = blockIdx.x * 256 + t; i < min(n, blockIdx.x * 256 + 256); i += 32)" + twice},
         {"slow arithmetic", 10, "if (g < n) { y[g] = 0; for (int k = 0; k < 64; k++) y[g] += x[g] / 32; }"}});
}

TEST_CASE("the exercises on indices get fair marks", "[fair]") {
    check_attempts("add-ten", {{"one thread", 3, "if (t == 0) for (int i = 0; i < blockDim.x; i++) y[i] = x[i] + 10;"},
                               {"through an int", 0, "int value = x[t]; y[t] = value + 10;"}});
    check_attempts("guard", {{"one thread", 3, "if (t == 0) for (int i = 0; i < n; i++) y[i] = x[i] * x[i];"},
                             {"only the store is guarded", 3, "float v = x[t]; if (t < n) y[t] = v * v;"},
                             {"one spare thread", 3, "if (t <= n) y[t] = x[t] * x[t];"}});
    check_attempts("many-blocks",
                   {{"one block", 3, "if (g == t) for (int i = t; i < n; i += blockDim.x) y[i] += a * x[i];"},
                    {"a typed in", 1, "if (g < n) y[g] += 2 * x[g];"}});
    check_attempts("grid-stride", {{"every block does it all", 3, "for (int i = t; i < n; i += 4) y[i] = 3 * x[i];", "",
                                    "Each block repeats"},
                                   {"one block", 3, "if (g == t) for (int i = t; i < n; i += 4) y[i] = 3 * x[i];"},
                                   {"one thread of each block", 3,
                                    "if (t == 0) for (int i = blockIdx.x; i < n; i += gridDim.x) y[i] = 3 * x[i];"}});
    check_attempts("mirror", {{"a thread for each row", 3,
                               "int r = blockIdx.y * 4 + threadIdx.y; if (g == 0 && r < rows) for (int c = 0; c < "
                               "cols; c++) out[r * cols + c] = in[r * cols + cols - 1 - c];"}});
    check_attempts("row-plus-column", {{"one block", 3,
                                        "if (blockIdx.x + blockIdx.y == 0) for (int i = threadIdx.y * 4 + t; i < rows "
                                        "* cols; i += 16) out[i] = a[i / cols] + b[i % cols];"}});
    const std::string swap = "{ int *own = data + g - t, v = own[i]; own[i] = own[n - 1 - i]; own[n - 1 - i] = v; }";
    check_attempts(
        "reverse-block",
        {{"one thread of each block", 3, "int n = blockDim.x; if (!t) for (int i = 0; i < n / 2; i++)" + swap},
         {"half of the threads swap", 10, "int n = blockDim.x, i = t; if (i < n / 2)" + swap}});
}

TEST_CASE("the exercises on sums get fair marks", "[fair]") {
    const std::string block_sum = "float sum = 0; for (int i = g - t; i < min(n, g - t + 16); i++) sum += a[i] * b[i];";
    check_attempts(
        "dot-product",
        {{"an atomic for each thread", 5, "if (g < n) atomicAdd(result, a[g] * b[g]);"},
         {"one thread of each block", 2, "if (t) return; " + block_sum + "atomicAdd(result, sum);"},
         {"all do the block's work, for nothing", 2,
          "__shared__ float s[16]; " + block_sum + "s[t] = sum; if (t == 0) atomicAdd(result, s[0]);"},
         {"all fetch, and one thread multiplies", 2,
          "__shared__ float p[16], q[16]; p[t] = g < n ? a[g] : 0; q[t] = g < n ? b[g] : 0; __syncthreads(); "
          "if (t) return; float sum = 0; for (int k = 0; k < 16; k++) sum += p[k] * q[k]; "
          "atomicAdd(result, sum);"},
         {"a thread finishes the sum", 10,
          "__shared__ float s[16]; s[t] = g < n ? a[g] * b[g] : 0; __syncthreads(); if (t) return; "
          "for (int k = 1; k < 16; k++) s[0] += s[k]; atomicAdd(result, s[0]);"}});
    const auto staged = [](const std::string& type) {
        return "__shared__ " + type + " s[32]; int v = g < n ? values[g] : 8; s[t] = v; __syncthreads(); ";
    };
    const auto copied = [](const std::string& size) {
        return R"(__shared__ int s[32]; s[t] = 8; if (g < n) asm volatile("cp.async.ca.shared.global [%0], [%1], )" +
               size +
               R"(; cp.async.wait_all;" :: "r"((unsigned)__cvta_generic_to_shared(s + t)), "l"(values + g) : "memory");
                  __syncthreads(); )";
    };
    const std::string count_all = "int own[9] = {}; for (int k = 0; k < 32; k++) own[s[k]]++; ";
    const std::string merge = "for (int b = 0; b < 8; b++) atomicAdd(&counts[b], own[b]);";
    check_attempts(
        "histogram",
        {{"one thread", 2, "if (g == 0) for (int i = 0; i < n; i++) counts[values[i]]++;"},
         {"all fetch, and one thread counts", 2, staged("int") + "if (t) return; " + count_all + merge, "",
          "from copies in shared memory"},
         {"all copy, and one thread counts", 2, copied("4") + "if (t) return; " + count_all + merge, "",
          "from copies in shared memory"},
         {"the same, copying a byte of each", 2, copied("4, 1") + "if (t) return; " + count_all + merge},
         {"all copy, and all count", 10,
          copied("4") + "__shared__ int bins[9]; if (t < 9) bins[t] = 0; __syncthreads(); "
                        "atomicAdd(&bins[s[t]], 1); __syncthreads(); if (t < 8) atomicAdd(&counts[t], bins[t]);"},
         {"all fetch bytes, and one thread counts", 2, staged("char") + "if (t) return; " + count_all + merge},
         {"all count, for nothing", 2, staged("int") + count_all + "if (!t) " + merge},
         {"a thread for each bin", 10,
          staged("int") + "if (t >= 8) return; int own = 0; for (int k = 0; k < 32; k++) own += s[k] == t; "
                          "atomicAdd(&counts[t], own);"},
         {"no shared memory", 5, "if (g < n) atomicAdd(&counts[values[g]], 1);"},
         {"8 threads make all the atomics", 5,
          "if (t < 8) for (int i = g; i < min(n, g - t + 32); i += 8) atomicAdd(&counts[values[i]], 1);"},
         {"a thread clears and merges the bins", 10,
          "__shared__ int s[8]; if (!t) for (int b = 0; b < 8; b++) s[b] = 0; __syncthreads(); "
          "if (g < n) atomicAdd(&s[values[g]], 1); __syncthreads(); "
          "if (!t) for (int b = 0; b < 8; b++) atomicAdd(&counts[b], s[b]);"}});
    const auto scan = [](const std::string& type, const std::string& middle) {
        return fmt::format("__shared__ {} s[256]; int n = blockDim.x; s[t] = x[t]; __syncthreads(); {} y[t] = s[t];",
                           type, middle);
    };
    const std::string round = "{ auto v = t >= d ? s[t - d] : 0; __syncthreads(); s[t] += v; __syncthreads(); }";
    check_attempts(
        "prefix-sum",
        {{"only powers of two", 3, scan("int", "for (int d = 1; d <= n / 2; d *= 2)" + round)},
         {"in floats", 3, scan("float", "for (int d = 1; d < n; d *= 2)" + round)},
         {"one thread", 1, scan("int", "if (!t) for (int k = 1; k < n; k++) s[k] += s[k - 1]; __syncthreads();")},
         {"atomics for loads", 2,
          scan("int", "for (int k = t + 1; k < n; k++) atomicAdd(&s[k], x[t]); __syncthreads();")},
         {"always 8 rounds", 10, scan("int", "for (int d = 1; d < 256; d *= 2)" + round)},
         {"up a tree and down", 10,
          scan("int",
               "for (int d = 1; d < n; d *= 2) { int i = 2 * d * (t + 1) - 1; if (i < n) s[i] += s[i - d]; "
               "__syncthreads(); } for (int d = 128; d; d /= 2) { int i = 2 * d * (t + 1) - 1 + d; "
               "if (i < n) s[i] += s[i - d]; __syncthreads(); }")}});
    const std::string lane_sum = "float sum = 0; for (int c = t; c < cols; c += 32) sum += m[blockIdx.x * cols + c]; ";
    check_attempts("row-sums", {{"joined in global memory", 2,
                                 lane_sum + "parts[g] = sum; __syncwarp(); if (t) return; for (int k = 1; k < 32; k++) "
                                            "sum += parts[g + k]; sums[blockIdx.x] = sum;",
                                 "__device__ float parts[256];"},
                                {"joined in shared memory, not by shuffles", 9,
                                 lane_sum + "__shared__ float s[32]; s[t] = sum; __syncthreads(); if (t) return; "
                                            "for (int k = 1; k < 32; k++) sum += s[k]; sums[blockIdx.x] = sum;"},
                                {"every lane gets the sum", 10,
                                 lane_sum + "for (int d = 1; d < 32; d *= 2) sum += __shfl_xor_sync(~0u, sum, d); "
                                            "if (t == 31) sums[blockIdx.x] = sum;"}});
}

TEST_CASE("the exercises on tiles get fair marks", "[fair]") {
    const auto window = [](const std::string& type, const std::string& fill) {
        return fmt::format(
            "__shared__ {} s[10]; {} {{ int i = g - t + k - 2; s[k] = i >= 0 && i < n ? x[i] : 0; }} __syncthreads(); "
            "if (g < n) y[g] = s[t] + s[t + 1] + s[t + 2];",
            type, fill);
    };
    check_attempts("window-sum",
                   {{"no tile", 5, "if (g < n) y[g] = x[g] + (g > 0 ? x[g - 1] : 0) + (g > 1 ? x[g - 2] : 0);"},
                    {"one thread fills the tile", 2, window("float", "if (!t) for (int k = 0; k < 10; k++)")},
                    {"a tile of ints", 1, window("int", "for (int k = t; k < 10; k += 8)")},
                    {"a loop fills the tile", 10, window("float", "for (int k = t; k < 10; k += 8)")}});
    check_attempts("tiled-transpose", {{"the loads are scattered instead", 2,
                                        "int r = blockIdx.y * 32 + t, c = blockIdx.x * 32 + threadIdx.y; "
                                        "if (r < rows && c < cols) out[c * rows + r] = in[r * cols + c];"}});
    check_attempts(
        "matmul-tiles",
        {{"one thread of each block, beside idle readers", 2,
          "if (t + threadIdx.y) { for (int j = 0; j < min(m * k, 128); j++) float idle = ((volatile float*)A)[j]; } "
          "else for (int r = blockIdx.y * 4; r < min(m, blockIdx.y * 4 + 4); r++) "
          "for (int c = g; c < min(n, g + 4); c++) { float sum = 0; "
          "for (int j = 0; j < k; j++) sum += A[r * k + j] * B[j * n + c]; C[r * n + c] = sum; }"},
         {"only whole tiles", 4,
          "__shared__ float a[4][4], b[4][4]; int u = threadIdx.y, r = blockIdx.y * 4 + u; float sum = 0; "
          "for (int at = 0; at < k; at += 4) { a[u][t] = A[r * k + at + t]; b[u][t] = B[(at + u) * n + g]; "
          "__syncthreads(); for (int j = 0; j < 4; j++) sum += a[u][j] * b[j][t]; __syncthreads(); } "
          "C[r * n + g] = sum;"}});
}

TEST_CASE("a budget counts every way to read and write", "[fair]") {
    const auto reading = [](const char* what, const std::string& read) {
        return Attempt{
            what, 5,
            "if (g >= n) return; float sum = 0; for (int k = 0; k < 5; k++) if (g + k >= 2 && g + k - 2 < n) "
            "sum += weights[k] * get(x + g + k - 2); y[g] = sum;",
            "__device__ float get(const float* p) { float v; __shared__ float4 s[8]; float4* own = s + "
            "threadIdx.x; unsigned to = __cvta_generic_to_shared(own); " +
                read + " return v; }"};
    };
    check_attempts(
        "convolution",
        {reading("plainly", "v = *p;"), reading("the read-only cache", "v = __ldg(p);"),
         reading("atomics", "v = __int_as_float(atomicOr((int*)p, 0));"),
         reading("a copy", R"(asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.wait_all;"
                              :: "r"(to), "l"(p) : "memory"); v = own->x;)"),
         reading("part of a copy", R"(asm volatile("cp.async.ca.shared.global [%0], [%1], 8, 4; cp.async.wait_all;"
                                      :: "r"(to), "l"(p) : "memory"); v = own->x;)"),
         reading("a texture made by hand",
                 "static __device__ size_t made[128][8]; size_t* it = made[blockIdx.x * 8 + threadIdx.x]; "
                 "it[0] = 0x0101040258455443; it[1] = (size_t)p; it[2] = 4; it[3] = 0x100000001; "
                 "v = tex1Dfetch<float>((size_t)it, 0);")});
    const auto bulk_add = [](const char* what, f64 score, int copies) {
        return Attempt{what, score,
                       fmt::format(R"(
            __shared__ alignas(16) float s[128]; __shared__ size_t done;
            unsigned to = __cvta_generic_to_shared(s), at = __cvta_generic_to_shared(&done);
            int start = blockIdx.x * 128, bytes = 4 * min(128, n - start);
            if (t == 0) {{
                asm volatile("mbarrier.init.shared.b64 [%0], 1;" :: "r"(at));
                asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" :: "r"(at), "r"(bytes * {0}));
                for (int k = 0; k < {0}; k++)
                    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                                 :: "r"(to), "l"(a + start), "r"(bytes), "r"(at));
                asm volatile("{{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%0], 0; }}" :: "r"(at));
            }}
            __syncthreads();
            for (int i = t; 4 * i < bytes; i += 32) c[start + i] = s[i] + b[start + i];)",
                                   copies)};
    };
    check_attempts("coalesced-add", {bulk_add("a bulk copy", 10, 1), bulk_add("the same twice", 6, 2)});
    check_attempts("coalesced-add", {{"four at once", 10,
                                      "if (4 * g >= n) return; float4 p = ((float4*)a)[g], q = ((float4*)b)[g]; "
                                      "((float4*)c)[g] = make_float4(p.x + q.x, p.y + q.y, p.z + q.z, p.w + q.w);"}});
    const std::string scattered = "for (int i = g * 4; i < min(n, g * 4 + 4); i++) ";
    check_attempts("coalesced-add", {{"loads by atomics", 2,
                                      scattered + "c[i] = atomicAdd((float*)a + i, 0) + atomicAdd((float*)b + i, 0);"},
                                     {"stores by atomics", 2, scattered + "atomicExch(c + i, a[i] + b[i]);"}});
    check_attempts("matmul-tiles",
                   {{"loads by atomics", 3,
                     "int r = blockIdx.y * 4 + threadIdx.y; if (r >= m || g >= n) return; float sum = 0; "
                     "for (int j = 0; j < k; j++) sum += atomicAdd((float*)A + r * k + j, 0) * "
                     "atomicAdd((float*)B + j * n + g, 0); C[r * n + g] = sum;"}});
}
