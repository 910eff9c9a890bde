// Correct kernels, given alone.
#include <catch2/matchers/catch_matchers_string.hpp>
#include <filesystem>

#include "sim/base/text_file.hpp"
#include "tests/bare/bare_run.hpp"

namespace warpchalk::testing {
namespace {

TEST_CASE("each lesson's and exercise's kernel runs alone with no false alarm") {
    // These are shipped with the bug that their lessons are about.
    const std::map<std::string, std::string> racing{{"races", "total"}, {"barriers", "across"}};
    // These have macros with no value, or need data of one kind.
    const std::set<std::string> asking{"coarsening", "halo-tiles", "scan", "stencil", "warp-shuffles"};
    u32 count = 0;
    for (const auto& [folder, file] : {std::pair("lessons", "kernel.cu"), std::pair("exercises", "reference.cu")}) {
        const std::filesystem::path all = std::filesystem::path(WARPCHALK_SOURCE_DIR) / "scenarios" / folder;
        for (const auto& entry : std::filesystem::directory_iterator(all)) {
            if (!std::filesystem::exists(entry.path() / file)) continue;
            const std::string name = entry.path().filename();
            CAPTURE(name);
            const auto guess = [&] { return guessed_scenario({entry.path() / file}, LocalCompiler()); };
            if (name == "occupancy") {
                CHECK_THROWS_WITH(guess(), ContainsSubstring("REGISTERS"));
                continue;
            }
            const std::optional<Scenario> scenario = guess();
            if (!scenario) continue;  // A whole program.
            Report report = run_guessed(*scenario);
            const auto asks = [](const Unchecked& part) {
                return part.why.find("needs to be told") != std::string::npos;
            };
            CHECK((std::erase_if(report.unchecked, asks) > 0) == asking.contains(name));
            const auto is_meant = [&](const Finding& found) {
                return racing.contains(name) && racing.at(name) == found.kernel && found.kind == FindingKind::race;
            };
            CHECK((std::erase_if(report.findings, is_meant) > 0) == racing.contains(name));
            CHECK_THAT(complaints_in(report), Catch::Matchers::Equals(""));
            if (name == "graph-search") continue;  // No made-up vertex is in the frontier.
            CHECK(report.launches.at(0).counts.global_store.requests +
                      report.launches.at(0).counts.global_atomic.requests +
                      report.launches.back().counts.global_store.requests >
                  0);
            ++count;
        }
    }
    CHECK(count >= 66);
}

TEST_CASE("what is assumed follows from how the parameters are used") {
    const auto [source, assumed] = GENERATE(table<std::string, std::string>({
        {R"(__global__ void k(const float* x, float* y, float a, int n) {
              int i = blockIdx.x * blockDim.x + threadIdx.x;
              if (i < n) y[i] = a * x[i]; })",
         "k<<<4, 256>>> with a = 0.5, n = 1000, float x[1000], float y[1000]."},
        {R"(__global__ void k(const double* a, const double* b, double* c, int M, int N, int K) {
              int r = blockIdx.y * blockDim.y + threadIdx.y, s = blockIdx.x * blockDim.x + threadIdx.x;
              if (r >= M || s >= N) return;
              for (int j = 0; j < K; j++) c[r * N + s] += a[r * K + j] * b[j * N + s]; })",
         "double a[45][40], double b[40][59], double c[45][59]."},
        {R"(__global__ void k(float* v, int nx, int ny, int nz) {
              int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
              int z = blockIdx.z * blockDim.z + threadIdx.z;
              if (x < nx && y < ny && z < nz) v[(z * ny + y) * nx + x] = 1; })",
         "dim3(8, 8, 4)>>>"},
        {R"(__global__ void k(unsigned* seeds, int n) {
              int i = blockIdx.x * blockDim.x + threadIdx.x;
              if (i < n) seeds[i] += i ^ blockIdx.y; })",
         "k<<<dim3(4, 1), 256>>>"},
        {R"(template <class T> __global__ void k(const T* x, T* sums, int n) {
              extern __shared__ T s[];
              int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
              s[t] = i < n ? x[i] : 0;
              for (int d = blockDim.x / 2; d > 0; d /= 2) { __syncthreads(); if (t < d) s[t] += s[t + d]; }
              if (t == 0) sums[blockIdx.x] = s[0]; })",
         "k<float><<<4, 256, 1024>>> with n = 1000, float x[1000], float sums[4]."},
        {R"(__global__ void k(const int* starts, const int* columns, const float* values, const float* x, float* y, int rows) {
              int r = blockIdx.x * blockDim.x + threadIdx.x;
              if (r < rows) for (int j = starts[r]; j < starts[r + 1]; j++) y[r] += values[j] * x[columns[j]]; })",
         "int starts[1001], int columns[3000] below 1000, float values[3000], float x[1000], float y[1000]."},
        {R"(__global__ void k(const char* text, int* counts, float* y, float eps, float lo, float hi, int n) {
              int i = blockIdx.x * blockDim.x + threadIdx.x;
              if (i < n) y[i] = (atomicAdd(&counts[text[i] - 'a'], 1) + eps) / (hi - lo); })",
         "eps = 1e-05, lo = 0, hi = 1, n = 1000, char text[1000], int counts[26]"},
        {R"(__global__ void k(const int* x, int* sum, int N, int S, int E) {
              int i = blockIdx.x * blockDim.x + threadIdx.x;
              if (i < E - S + 1) atomicAdd(sum, x[S + i]); })",
         "E = 488, int x[489]"},
        {R"(struct Image { int width, height; unsigned char* pixels; };
            __global__ void k(Image image) {
              int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
              if (x < image.width && y < image.height) image.pixels[3 * (y * image.width + x) + 2] = 0; })",
         "image_width = 45, image_height = 59, unsigned char image.pixels[177][45]."},
        {R"(#include <torch/extension.h>
            namespace mine { __global__ void k(float* x, int n) {
              for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) x[i] *= 2; } }
            torch::Tensor twice(torch::Tensor x) { return x; })",
         "mine::k<<<3, 256>>> with n = 1000, float x[1000]."},
        {R"(__global__ void k(const float* in, float* out) {
              __shared__ float s[64 + 2];
              int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
              s[t + 1] = in[i];
              if (t == 0) s[0] = in[i - 1], s[65] = in[i + 64];
              __syncthreads();
              out[i] = s[t] + s[t + 2]; })",
         "k<<<3, 64>>> with float in[194], float out[192]."},
    }));
    CAPTURE(source);
    const Report report = run_bare(source);
    CHECK_THAT(complaints_in(report), Catch::Matchers::Equals(""));
    CHECK_THAT(report.remarks.at(0), ContainsSubstring(assumed));
}

TEST_CASE("the arrays and the launch follow their knobs") {
    const Scenario scenario = guess_for(R"(
        __global__ void k(const float* in, float* out, int n, int stride, int offset) {
          int i = blockIdx.x * blockDim.x + threadIdx.x;
          if (i < n) out[i] = in[i * stride + offset]; })");
    const Report larger = run_guessed(scenario, {"n=5000", "stride=7", "offset=40", "block=64"});
    CHECK_THAT(complaints_in(larger), Catch::Matchers::Equals(""));
    CHECK(larger.launches.at(0).grid.x == 79);
    CHECK(run_guessed(scenario, {"blocks=2"}).launches.at(0).grid.x == 2);
    CHECK_THAT(complaints_in(run_guessed(scenario, {"out_size=999"})), ContainsSubstring("writes out[999]"));
}

TEST_CASE("a tiled kernel with no guard at all is given whole tiles, and says so") {
    const std::string source = read_text_file(WARPCHALK_SOURCE_DIR "/scenarios/lessons/tiled-matmul/kernel.cu");
    CHECK_THAT(run_bare(source).remarks.at(0), ContainsSubstring("T = 16, n = 48") && ContainsSubstring("--set n=45"));
    CHECK(run_bare(source, {"n=45"}).has_errors());
}

}  // namespace
}  // namespace warpchalk::testing
