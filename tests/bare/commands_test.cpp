// A file of kernels on the command line.
#include "tests/cli/user.hpp"

namespace warpchalk::testing {
namespace {

constexpr const char* two_kernels = R"(#include "factor.h"
__global__ void safe(float* x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= FACTOR;
}
__global__ void rash(float* x, int n) {
  x[blockIdx.x * blockDim.x + threadIdx.x] *= FACTOR;
}
)";

TEST_CASE("a file of kernels is checked, traced and saved as a scenario") {
    const User user;
    user.write("two.cu", two_kernels);
    user.write("factor.h", "#define FACTOR 2\n");
    CHECK_THAT(user.run("warpchalk check two.cu", 1).err,
               ContainsSubstring("two.cu:7: error: out-of-bounds, in kernel rash") &&
                   ContainsSubstring("reads x[1000]") && ContainsSubstring("Assumed: safe<<<4, 256>>>") &&
                   !ContainsSubstring(".toml"));
    user.run("warpchalk check two.cu --set n=512", 0);
    CHECK_THAT(user.run("warpchalk trace two.cu --set kernel=safe --thread 3", 0).out, ContainsSubstring("x[3]"));
    CHECK_THAT(user.run("warpchalk check two.cu --set kernel=save", 2).err, ContainsSubstring("safe"));

    user.run("warpchalk new mine --from two.cu && rm two.cu factor.h", 0);
    CHECK(user.read("mine/two.cu") == two_kernels);
    user.run("warpchalk check ./mine --set kernel=safe", 0);
    user.run("warpchalk check ./mine", 1);
}

TEST_CASE("a recording of guessed inputs gives the same verdict") {
    const auto [body, status] = GENERATE(table<std::string, int>({
        {"assert(mode == 7); if (threadIdx.x < n) y[threadIdx.x] = 1;", 3},
        {"y[blockIdx.x * blockDim.x + threadIdx.x] = n;", 1},
    }));
    const User user;
    user.write("k.cu", "#include <cassert>\n__global__ void k(float* y, int n, int mode) { " + body + " }");
    const std::string live = user.run("warpchalk check k.cu --record k.chalk", status).err;
    const std::string words = status == 3 ? "needs to be told" : "depends on a guess";
    CHECK_THAT(live, ContainsSubstring(words));
    CHECK_THAT(user.run("warpchalk check k.chalk", status).err, ContainsSubstring(words));
}

}  // namespace
}  // namespace warpchalk::testing
