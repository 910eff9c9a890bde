#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "sim/explain/thread_history.hpp"
#include "tests/sim/shapes/shaped_run.hpp"

namespace warpchalk::shapes {
namespace {

const std::string square = "grid = [2, 2], block = [4, 4]";

void check_shapes(const std::vector<KernelRow>& rows, const std::string& before = "") {
    Replay replay(record_rows(rows, before, GENERATE(Build::as_written, Build::optimised)));
    inspect::Inspector inspector;
    REQUIRE(replay.launches().size() == rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        CAPTURE(rows[i].body);
        CHECK(shapes_text(replay, inspector, replay.launches()[i]) == rows[i].expected);
    }
}

}  // namespace

TEST_CASE("rows and layers are read from subscripts", "[shapes]") {
    check_shapes(
        {
            {"for (int k = 0; k < n; k++) b[y * m + x] += a[y * n + k];", square, 8 * 6, 8 * 8, 6, 8, "8x6, 8x8"},
            {"for (int k = 0; k < 6; k++) b[y * 8 + x] += a[k * 8 + x];", square, 6 * 8, 8 * 8, 0, 0, "6x8, 8x8"},
            {"b[x * m + y] = a[x + n * y];", "grid = [3, 2], block = [4, 4]", 96, 96, 12, 8, "8x12, 12x8"},
            {"float sum = 0;\nfor (int k = 0; k < n; ++k) sum += a[(blockIdx.x * 4 + tx) * n + k];\nb[x] = sum;",
             "grid = 2, block = 4", 48, 8, 6, 0, "8x6, line"},
            // Each thread has several rows and columns.
            {"for (int i = 0; i < 2; i++) for (int j = 0; j < 8; j++)\n"
             "b[(blockIdx.y * 8 + ty * 2 + i) * n + blockIdx.x * 32 + tx * 8 + j] = a[(2 * y) * n + x];",
             square, 1024, 1024, 64, 0, "16x64, 16x64"},
            {"a += blockIdx.y * 4 * 16;\nb += blockIdx.y * 4 * n + blockIdx.x * 4;\nint r = tx / 4, c = tx % 4;\n"
             "for (int k = 0; k < 16; k += 4) {\nb[r * n + c] += a[r * 16 + c];\na += 4;\n}",
             "grid = [2, 2], block = 16", 8 * 16, 8 * 8, 8, 0, "8x16, 8x8"},
            {"for (int t = 0; t < n / m; t++) b[y * n + x] += a[(t * m + ty) * n + blockIdx.x * m + tx];", square, 64,
             64, 8, 4, "8x8, 8x8"},
            // The tile is larger than the matrix.
            {"for (int t = 0; t < (n + 15) / 16; t++) if (y < n && t * 16 + tx < n) b[y * n + x] = a[y * n + t * 16 + "
             "tx];",
             "grid = 1, block = [16, 16]", 25, 25, 5, 0, "5x5, 5x5"},
            {"float* row = a + blockIdx.x * n;\nfor (int c = tx; c < n; c += 32) b[blockIdx.x] = row[c];",
             "grid = 3, block = 32", 48, 3, 16, 0, "3x16, line"},
            {"int r = x / n, c = x % n;\nb[x] = a[c * m + r];", "grid = 3, block = 8", 24, 24, 6, 4, "6x4, 4x6"},
            {"b[(z * m + y) * n + x] = a[z * 48 + y * 8 + x];", "grid = [2, 3, 2], block = [4, 2, 2]", 192, 192, 8, 6,
             "4x6x8, 4x6x8"},
            {"for (int c = 0; c < n; c++) b[blockIdx.y * n * m + x * n + c] = a[m * n * blockIdx.y + n * x + c];",
             "grid = [2, 3], block = 4", 3 * 8 * 5, 3 * 8 * 5, 5, 8, "3x8x5, 3x8x5"},
            {"int i = y * n + x;\nb[i] = a[3 * i] + a[3 * i + 1] + a[3 * i + 2];", square, 192, 64, 8, 0, "8x24, 8x8"},
            {"((float4*)b)[y * (n / 4) + x] = *(float4*)&a[y * n + 4 * x];", square, 256, 256, 32, 0, "8x32, 8x32"},
            {"b[at(y, x, n)] = fetch<12>(a, y, x);", square, 96, 64, 8, 0, "8x12, 8x8"},
            {"auto get = [&](int r, int c) { return a[r * n + c]; };\nb[x] = get(x, tx);", "grid = 2, block = 4", 48, 8,
             6, 0, "8x6, line"},
            {"int i;\nif (m == 0)\ni = y * n + x;\nelse\ni = x * m + y;\nb[y * (m ? m : n) + x] = a[i];", square, 128,
             128, 16, 0, "8x16, 8x16"},
            // The source does not tell, and the first block's rectangle does.
            {"int sizes[2] = {n, m};\nb[y * sizes[0] + x] = 1;", square, 4, 96, 12, 0, "line, 8x12"},
            {"__shared__ float s[2][4 * 8];\nfor (int k = 0; k < 2; k++) s[k][ty * 8 + tx] = a[0];\nb[0] = s[n][m];",
             "grid = 1, block = [8, 4]", 1, 1, 0, 0, "line, line, s 2x4x8"},
            {"__shared__ float s[8][9];\ns[ty][tx] = a[0];\nb[0] = s[n][m];", "grid = 1, block = [8, 8]", 1, 1, 0, 0,
             "line, line, s 8x8+1"},
        },
        "__device__ int at(int r, int c, int width) { return r * width + c; }\n"
        "template <int W> __device__ float fetch(float* p, int r, int c) { return p[r * W + c]; }");
}

TEST_CASE("products that only share out a line make no rows", "[shapes]") {
    const std::string line = "grid = 2, block = 64";
    check_shapes({
        {"b[x] = a[blockIdx.x * 64 + tx];", line, 128, 128, 0, 0, "line, line"},
        {"for (int i = x; i < n; i += blockDim.x * gridDim.x) b[i] = a[i];", line, 512, 512, 512, 0, "line, line"},
        {"b[2 * x] = a[x * n + m];", line, 512, 256, 4, 1, "line, line"},
        {"for (int j = 0; j < 4; j++) b[4 * x + j] = a[blockIdx.x * 256 + j * 64 + tx];", line, 512, 512, 0, 0,
         "line, line"},
        {"for (int j = 0; j < n; j++) b[(blockIdx.x * n + j) * blockDim.x + tx] = a[j * 128 + x % 2];", line, 500, 512,
         4, 0, "line, line"},
        {"b[blockIdx.x * 64 + tx / 32 * 32 + tx % 32] = a[x ^ n];", line, 128, 128, 4, 0, "line, line"},
        {"b[(blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x * blockDim.y + ty * blockDim.x + tx] = a[x];", square,
         64, 64, 0, 0, "line, line"},
        {"b[x * n] = a[(ty * 8 + tx) * 32];", square, 1024, 64, 8, 0, "line, line"},
        {"for (int r = 0; r < 8; r++) {\nint row = tx * 8 + r;\nb[row] = a[(blockIdx.x * 32 + row) * n];\n}",
         "grid = 1, block = 4", 64, 32, 2, 0, "line, line"},
        // A merge's search, from the start of each thread's share.
        {"int k = min(tx * n, m), lo = 0, hi = k;\nwhile (lo < hi) {\nint i = (lo + hi) / 2;\n"
         "if (a[k - i - 1] > 0) lo = i + 1;\nelse hi = i;\n}\nfor (int j = k - lo; j < m; j++) b[tx] += a[j];",
         "grid = 1, block = 4", 16, 4, 4, 16, "line, line"},
        // They disagree; and the rows do not fill the array.
        {"b[y * n + x] = a[y * n + x] + a[x * m + y];", square, 96, 100, 12, 8, "line, line"},
    });
}

TEST_CASE("tiles are carved from one shared array", "[shapes]") {
    const std::string dynamic = "grid = 1, block = 32, shared = 1024";
    check_shapes(
        {
            {"__shared__ float pool[64 + 72];\nfloat* As = pool;\nfloat* Bs = pool + 64;\n"
             "As[ty * 8 + tx] = Bs[ty * 9 + tx] = a[0];\nb[0] = As[n] + Bs[n];",
             "grid = 1, block = [8, 8]", 1, 1, 0, 0, "line, line, As 8x8, Bs 8x8+1"},
            {"extern __shared__ char raw[];\nint* keys = (int*)raw;\nfloat (*rows)[16] = (float (*)[16])(keys + 32);\n"
             "float4* wide = (float4*)rows;\nkeys[tx] = wide[tx].x = 0;\nb[0] = keys[n] + rows[n][m];",
             dynamic, 1, 1, 0, 0, "line, line, keys line, rows 14x16"},
            {"extern __shared__ float s[];\nfloat* t = s + blockDim.x;\ns[tx] = t[tx] = 1;\nb[0] = s[n] + t[n];",
             dynamic, 1, 1, 0, 0, "line, line, s line, t line"},
            {"__shared__ Both both;\nBoth& s = both;\ns.v[tx / 8][tx % 8] = s.w[tx] = 1;\nb[0] = "
             "both.v[n][m] + both.w[n];",
             "grid = 1, block = 32", 1, 1, 0, 0, "line, line, both.v 4x8, both.w line"},
            // These are views.
            {"extern __shared__ float s[];\nfloat* centre = s + 2;\nfloat* mine = s + 4 * tx;\ns[tx] = 1;\nb[0] = "
             "centre[n] + mine[0];",
             dynamic, 1, 1, 0, 0, "line, line, s line"},
        },
        "struct Both { float v[4][8]; int w[32]; };");
}

TEST_CASE("a tile's source and halo are found by following its values", "[shapes]") {
    const std::string grid = "grid = [3, 3], block = [4, 4]";
    const std::string fill =
        "for (int e = ty * 4 + tx; e < 36; e += 16) s[e / 6][e % 6] = pixel(a, y - ty + e / 6 - m, x - tx + e % 6 - m, "
        "n);\n__syncthreads();\n";
    const std::vector<KernelRow> rows{
        {"__shared__ float s[6][6];\n" + fill + "b[y * n + x] = s[ty][tx] + s[ty + 2][tx + 2];", grid, 144, 144, 12, 1,
         "s: 6x6 at 3,3, own 4x4 at 4,4, 20 halo | s: 5x5 at 0,0, own 4x4 at 0,0, 20 halo"},
        // The output has no border.
        {"__shared__ float s[6][6];\n" + fill + "b[y * (n - 2) + x] = s[ty][tx] + s[ty + 2][tx + 2];", grid, 196, 144,
         14, 0, "s: 6x6 at 4,4, own 4x4 at 5,5, 20 halo | s: 6x6 at 0,0, own 4x4 at 1,1, 20 halo"},
        {"__shared__ int s[10];\ns[tx + 1] = 2 * a[x];\nif (tx == 0) s[0] = x > 0 ? a[x - 1] : 0, s[9] = a[x + 8];\n"
         "__syncthreads();\nb[x] = s[tx] + s[tx + 2];",
         "grid = 5, block = 8", 48, 48, 0, 0,
         "s: 1x10 at 0,31, own 1x8 at 0,32, 2 halo | s: 1x9 at 0,0, own 1x8 at 0,0, 2 halo"},
        {"__shared__ float s[4][4];\nfloat sum = 0;\nfor (int k = 0; k < n; k += 4) {\ns[ty][tx] = a[y * n + k + tx];\n"
         "__syncthreads();\nsum += s[tx][ty];\n__syncthreads();\n}\nb[y * n + x] = sum;",
         grid, 144, 144, 12, 0, "s: 4x4 at 4,8 | s: 4x4 at 0,8"},
        {"__shared__ __align__(16) float s[4][16];\n"
         "asm volatile(\"cp.async.cg.shared.global [%0], [%1], 16;\" "
         "::\"r\"((unsigned)__cvta_generic_to_shared(&s[ty][4 * tx])), \"l\"(a + y * n + 4 * x));\n"
         "asm volatile(\"cp.async.wait_all;\");\n__syncthreads();\nb[y * 12 + x] = s[tx][ty];",
         grid, 12 * 48, 144, 48, 0, "s: 4x16 at 4,16 | s: 4x16 at 0,0"},
        // A reduction in place has no halo; and a sum, or a result, was not loaded.
        {"__shared__ float s[8];\ns[tx] = a[x];\n__syncthreads();\nif (tx == 0) a[x] = s[1] + s[7];",
         "grid = 5, block = 8", 40, 1, 0, 0, "s: 1x8 at 0,32 | s: 1x8 at 0,0"},
        {"__shared__ float s[8];\ns[tx] = a[x] + a[x + 8];\n__syncthreads();\nb[x] = s[7 - tx];", "grid = 5, block = 8",
         48, 40, 0, 0, " | "},
    };
    Replay replay(record_rows(rows,
                              "__device__ float pixel(const float* p, int r, int c, int n) {\n"
                              "return r >= 0 && r < n && c >= 0 && c < n ? p[r * n + c] : 0.0f;\n}",
                              GENERATE(Build::as_written, Build::optimised)));
    inspect::Inspector inspector;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        CAPTURE(rows[i].body);
        const Launch& launch = *replay.launches().at(i).launch;
        CHECK(sources_text(replay, inspector, launch, 4) + " | " + sources_text(replay, inspector, launch, 0) ==
              rows[i].expected);
    }
}

TEST_CASE("an attention kernel has four named tiles, and heads as layers", "[shapes]") {
    const std::string body = R"(
        constexpr int D = 8, BR = 8, BC = 8;
        extern __shared__ float smem[];
        float* Qs = smem;
        float* Ks = Qs + BR * D;
        float* Vs = Ks + BC * (D + 1);
        float* Ps = Vs + BC * D;
        const int lane = tx % 8, warp = tx / 8, q0 = blockIdx.x * BR, base = blockIdx.y * n * D;
        for (int e = tx; e < BR * D; e += blockDim.x) Qs[e / D * D + e % D] = a[base + (q0 + e / D) * D + e % D];
        for (int k0 = 0; k0 < n; k0 += BC) {
            for (int e = tx; e < BC * D; e += blockDim.x) {
                int r = e / D, c = e % D;
                Ks[r * (D + 1) + c] = a[base + (k0 + r) * D + c];
                Vs[r * D + c] = a[base + (q0 + r) * D + c];
            }
            __syncthreads();
            for (int r = 0; r < 2; ++r) {
                const int row = warp * 2 + r;
                float s = a[lane];
                for (int d = 0; d < D; ++d) s += Qs[row * D + d] * Ks[lane * (D + 1) + d];
                Ps[row * BC + lane] = s;
                __syncwarp();
                for (int j = 0; j < BC; ++j) b[base + (q0 + row) * D + lane] += Ps[row * BC + j] * Vs[j * D + lane];
            }
            __syncthreads();
        })";
    Replay replay(record_rows({{body, "grid = [3, 2], block = 32, shared = 1056", 384, 384, 24}}, "",
                              GENERATE(Build::as_written, Build::optimised)));
    inspect::Inspector inspector;
    const LaunchSpan& span = replay.launches().at(0);
    CHECK(shapes_text(replay, inspector, span) == "2x24x8, 2x24x8, Qs 8x8, Ks 8x8+1, Vs 8x8, Ps 8x8");
    CHECK(sources_text(replay, inspector, *span.launch, 4) == "Ks: 8x8 at 40,0; Qs: 8x8 at 32,0; Vs: 8x8 at 32,0");

    inspect::ThreadHistory history(inspector, 0, {0, 9});
    replay.play(span.steps, [&](const Step& step, const WarpView& warp) {
        history.feed(step, warp);
        return history.accesses().size() < 16;
    });
    const auto& accesses = history.accesses();
    for (const char* element : {"Qs[9]", "Ks[10]", "Vs[9]"})
        CHECK(std::ranges::count(accesses, element, &inspect::ThreadAccess::element) > 0);
}

TEST_CASE("a pitch, a struct's method and a fragment's stride give rows", "[shapes]") {
    Replay replay(std::make_shared<const Recording>(testing::record_inline(R"(
        #include <mma.h>
        struct Matrix {
            float* data;
            int width;
            __device__ float& at(int r, int c) { return data[r * width + c]; }
        };
        __global__ void pitched(Matrix out, const float* in, size_t pitch, int width) {
            int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
            if (x < width) out.at(y, x) = ((const float*)((const char*)in + y * pitch))[x];
        }
        template <int N> __global__ void fragments(float* c) {
            nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> sum;
            nvcuda::wmma::fill_fragment(sum, 0.0f);
            nvcuda::wmma::store_matrix_sync(c + blockIdx.y * 16 * N + blockIdx.x * 16, sum, N, nvcuda::wmma::mem_row_major);
        })",
                                                                           R"(
        machine = "h100"
        buffer = [{name = "out", size = 30, type = "float"}, {name = "in", size = 48, fill = 1}, {name = "c", size = 1536}]
        launch = [{kernel = "pitched", grid = [2, 3], block = 8, args = [{data = "out", width = 10}, "in", 64, 10]},
                  {kernel = "fragments<48>", grid = [3, 2], block = 32, args = ["c"]}])")));
    inspect::Inspector inspector;
    CHECK(shapes_text(replay, inspector, replay.launches().at(0)) == "3x10, 3x10+6");
    CHECK(shapes_text(replay, inspector, replay.launches().at(1)) == "32x48");
}

TEST_CASE("a set of elements is covered by few boxes", "[shapes]") {
    const ElementSet set({{18, 20}, {2, 4}, {10, 12}, {11, 12}, {24, 43}});
    CHECK(boxes_text(set, 8) == "3x2 at 0,2 and 2x8 at 3,0 and 1x3 at 5,0");
    CHECK(set.size() == 25);
    CHECK((set.holds(3) && !set.holds(4) && !set.holds(43)));
    CHECK(boxes_text(set.within(ElementSet({{3, 11}})), 0) == "1x1 at 0,3 and 1x1 at 0,10");
}

}  // namespace warpchalk::shapes
