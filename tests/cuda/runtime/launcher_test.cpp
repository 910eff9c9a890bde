// Files with a launcher and no main, as practice sites hand out.
#include "tests/cli/user.hpp"

using namespace warpchalk::testing;

TEST_CASE("a launcher's overrun is found, and says which guess it rests on") {
    const User user;
    user.write("relu.cu", R"(__global__ void relu(const float* in, float* out, int N) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= N) out[i] = fmaxf(in[i], 0.f);
}
extern "C" void solve(const float* input, float* output, int N) { relu<<<(N + 255) / 256, 256>>>(input, output, N); }
)");
    user.run("warpchalk check relu.cu --json r.json", 1);
    const nlohmann::json report = user.read_json("r.json");
    CHECK(report["findings"][0]["kind"] == "out-of-bounds");
    CHECK(report["findings"][0]["line"] == 3);
    CHECK_THAT(report["findings"][0]["details"].back(),
               ContainsSubstring("This depends on a guess: that input has N floats (the knob input_size)"));
    CHECK_THAT(report["remarks"][0], ContainsSubstring("Assumed for solve: N = 1000;"));
    user.run("warpchalk check relu.cu --set N=512", 0);
    user.run("warpchalk check relu.cu --set input_size=1001 --set output_size=1001", 0);
}

TEST_CASE("a launcher that launches nothing with the guesses gets no all-clear") {
    const User user;
    user.write("rare.cu", R"(#include "solve.h"
__global__ void fill(float* out) { out[threadIdx.x] = 1; }
void solve(float* output, int N) { if (N == 8) fill<<<1, N>>>(output); }
)");
    CHECK_THAT(user.run("warpchalk check rare.cu", 3).err, ContainsSubstring("solve launched no kernel"));
    user.run("warpchalk check rare.cu --set N=8", 0);
}

TEST_CASE("a launcher gets each of many arguments, and a shape that both sides can read") {
    const User user;
    user.write("sums.cu", R"(#include <cstdio>
__global__ void sum(const double* in, double* out, const size_t* shape) {
  size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= shape[0] * shape[2]) return;
  for (size_t j = 0; j < shape[1]; ++j) out[i] += in[(i / shape[2] * shape[1] + j) * shape[2] + i % shape[2]];
}
void solution(const double* input, int dim, float eps, double* output, const size_t* shape, size_t ndim,
                         bool flag, double scale, int seed, cudaStream_t stream, short pad) {
  printf("%d %g %zu %d %g %d %d %d\n", dim, eps, ndim, flag, scale, seed, stream == 0, pad);
  sum<<<(shape[0] * shape[2] + 127) / 128, 128>>>(input, output, shape);
}
)");
    const ShellResult result = user.run("warpchalk check sums.cu --set seed=-9 --set pad=4 --json r.json", 0);
    CHECK(result.out == "1 1e-05 3 0 0.5 -9 1 4\n");
    CHECK_THAT(user.read_json("r.json")["remarks"][0],
               ContainsSubstring("output (zeros) has shape_0 * shape_2 doubles"));
}
