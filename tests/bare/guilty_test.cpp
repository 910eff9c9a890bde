// Kernels with a bug, given alone; and kernels that no guess suits.
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/bare/bare_run.hpp"

namespace warpchalk::testing {
namespace {

std::string in_line(const std::string& body) {
    return "__global__ void k(const int* x, int* y, int n) {\n"
           "int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;\n" +
           body + "\n}";
}

std::string in_plane(const std::string& body) {
    return "__global__ void k(const float* x, float* y, int rows, int cols) {\n"
           "int c = blockIdx.x * blockDim.x + threadIdx.x, r = blockIdx.y * blockDim.y + threadIdx.y;\n" +
           body + "\n}";
}

TEST_CASE("no guess hides a bug, and each finding names the guess that it rests on") {
    const auto [source, kind, words] = GENERATE(table<std::string, std::string, std::string>({
        {in_line("y[i] = x[i];"), "out-of-bounds",
         "that n = 1000, which the block does not divide. It does not happen with --set n=1024."},
        {in_line("if (i <= n) y[i] = x[i];"), "out-of-bounds", "x[1000]"},
        {in_line("if (i < n) y[i] = x[i + 1];"), "out-of-bounds", "that x has 1,000 elements (--set x_size=...)"},
        {in_line("if (i < n) y[i] = x[i - 1];"), "out-of-bounds", "x[-1]"},
        {in_line("for (; i <= n; i += gridDim.x * blockDim.x) y[i] = 1;"), "out-of-bounds", "y[1000]"},
        {in_line("y[i] = 0; if (i < n) y[i] = x[i];"), "out-of-bounds", "y[1000]"},
        {in_line("if (i < n) *y += x[i];"), "race", "block = 256"},
        {in_line("if (i < n) y[x[i]]++;"), "race", "y["},
        {in_line("__shared__ int s[128]; s[t] = i < n ? x[i] : 0;\nif (i < n) y[i] = s[127 - t];"), "race",
         "block = 128"},
        {in_line("__shared__ int s[256]; if (i < n) s[i] = x[i];\n__syncthreads(); if (i < n) y[i] = s[t];"),
         "out-of-bounds", "s[256]"},
        {in_line("extern __shared__ int s[]; if (t % 32 == 0) s[t / 32] = t;\nif (t < blockDim.x / 32) atomicAdd(y, "
                 "s[t]);"),
         "race", "s["},
        {in_line("if (t < 64) __syncthreads();\nif (i < n) y[i] = 1;"), "barrier-divergence", "block = 256"},
        {in_line("__shared__ int s[256]; if (i < n) s[t] = x[i];\n__syncthreads(); if (i < n) y[i] = s[255 - t];"),
         "uninitialized", "--set n=1024"},
        {in_plane("y[r * cols + c] = x[r * cols + c];"), "out-of-bounds", "which the block does not divide"},
        {in_plane("if (c < cols) y[r * cols + c] = 1;"), "out-of-bounds", "which the block does not divide"},
        {in_plane("if (r < rows) y[r * cols + c] = r;"), "out-of-bounds", "which the block does not divide"},
        {in_plane("if (r < rows && c < cols) y[r * cols + c] = x[(r + 1) * cols + c];"), "out-of-bounds", "x_size"},
        {in_plane("if (r < rows && c < cols) y[r * rows + c] = r;"), "race", "y["},
        {in_plane("if (r < rows && c < cols) y[c * cols + r] = r;"), "out-of-bounds", "y_size"},
    }));
    CAPTURE(source);
    const Report report = run_bare(source);
    CHECK(report.has_errors());
    CHECK_THAT(complaints_in(report), ContainsSubstring(kind + ": ") && ContainsSubstring(words));
}

TEST_CASE("what may be a guess's fault is asked about, and is a finding only once the user has told") {
    const std::string source = R"(__global__ void k(float* y, int n, int mode) {
        assert(mode == 7);
        if (threadIdx.x < n) y[threadIdx.x] = 1; })";
    const Report report = run_bare(source);
    CHECK_FALSE(report.has_errors());
    CHECK_THAT(complaints_in(report),
               ContainsSubstring("unchecked: k needs to be told") && ContainsSubstring("--set mode="));
    CHECK_THAT(complaints_in(run_bare(source, {"mode=7"})), Catch::Matchers::Equals(""));
    CHECK(run_bare(source, {"mode=6"}).has_errors());
}

TEST_CASE("lengths that a trial was too short to measure are not held against a kernel") {
    const Report report = run_bare(R"(__global__ void k(const float* x, float* y, int rows, int columns) {
        if (blockIdx.x != 0) return;
        for (int i = 0; i < rows; i++)
            for (int j = 0; j < columns * 64; j++) y[i * 256 + threadIdx.x] += x[i * 256 + threadIdx.x]; })");
    CHECK_FALSE(report.has_errors());
}

TEST_CASE("what cannot be guessed is named") {
    const auto [source, words] = GENERATE(table<std::string, std::string>({
        {"__global__ void k(float** rows) { rows[0][0] = 1; }", "rows points to further pointers"},
        {"__global__ void k(cudaTextureObject_t t, float* y) { *y = tex1Dfetch<float>(t, 0); }", "t is a texture"},
        {"template <int W> __global__ void k(int* y) { static_assert(W == 5); *y = W; }", "--set W="},
        {"__global__ void k(int* y) { *y = SCALE; }", "-DSCALE=VALUE"},
    }));
    CHECK_THROWS_WITH(guess_for(source), ContainsSubstring(words));
}

}  // namespace
}  // namespace warpchalk::testing
