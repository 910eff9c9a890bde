// `check --reference`.
#include "tests/cli/user.hpp"

using namespace warpchalk::testing;

namespace {

// Each way of keeping a reference is chosen by an argument, so that it is built once.
constexpr const char* squares_program = R"(
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>
constexpr int n = 1000;
__global__ void square(const float* x, float* y, int end) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) y[i] = i < end ? x[i] * x[i] : 0;
}
template <typename T>
void work_out(T* right) { for (int i = 0; i < n; ++i) right[i] = T(i) * i; }
int main(int argc, char** argv) {
    std::vector<float> in(n), out(n);
    for (int i = 0; i < n; ++i) in[i] = i;
    float *x, *y;
    cudaMalloc(&x, 4 * n);
    cudaMallocManaged(&y, 4 * n);
    cudaMemcpy(x, in.data(), 4 * n, cudaMemcpyHostToDevice);
    square<<<4, 256>>>(x, y, atoi(argv[2]));
    const std::string way = argv[1];
    cudaDeviceSynchronize();
    if (way != "managed" && way != "changed") cudaMemcpy(out.data(), y, 4 * n, cudaMemcpyDeviceToHost);
    if (way == "changed") {
        std::vector<float> want(n);
        work_out(want.data());
        y[5] = want[5] = -1;
    }
    cudaFree(x);
    cudaFree(y);
    if (way == "vector" || way == "managed") {
        std::vector<double> gold(n);
        work_out(gold.data());
    } else if (way == "malloc") {
        float* h_ref = (float*)malloc(4 * n);
        float* spare = (float*)calloc(n, 4);
        work_out(h_ref);
        free(h_ref);
        free(spare);
    } else if (way == "owner") {
        std::unique_ptr<float[]> b(new float[n]);
        work_out(b.get());
    } else if (way == "exit") {
        float expected[n];
        work_out(expected);
        exit(0);
    }
})";

}  // namespace

TEST_CASE("a program's own reference is found, however it is kept", "[reference]") {
    const User user;
    user.write("squares.cu", squares_program);
    for (const auto& [way, name] : {std::pair{"vector", "gold"},
                                    {"managed", "gold"},
                                    {"changed", "want"},
                                    {"malloc", "h_ref"},
                                    {"owner", "b"},
                                    {"exit", "expected"}}) {
        const std::string command = std::string("warpchalk check squares.cu --reference host -- ") + way;
        CHECK_THAT(user.run(command + " 768", 1).err,
                   ContainsSubstring(std::string("y differs from the host's array ") + name +
                                     " in 232 of 1,000 elements.\n"
                                     "  The first 768 agree, and none after that.\n  All of them are 0."));
        CHECK_THAT(user.run(command + " 1000", 0).err, ContainsSubstring("y agrees with the host's array"));
    }
    CHECK_THAT(user.run("warpchalk check squares.cu --reference host -- none 768", 2).err,
               ContainsSubstring("the host has no array"));

    user.run("warpchalk check squares.cu --record run.chalk -- malloc 999", 0);
    user.run("warpchalk check run.chalk --reference h_ref --json report.json", 1);
    const nlohmann::json difference = user.read_json("report.json").at("differences").at(0);
    CHECK(difference.at("differing") == 1);
    CHECK(difference.at("first").at(0).at("element") == "y[999]");
    CHECK(difference.at("origin").at("nodes").at(0).at("line") == 9);
    CHECK_THAT(user.run("warpchalk check run.chalk --reference href", 2).err,
               ContainsSubstring("Did you mean 'h_ref'?"));
    CHECK_THAT(user.run("warpchalk check squares.cu --reference run.chalk -- none 1000", 1).err,
               ContainsSubstring("y differs from y of run.chalk in 1 of 1,000 elements."));
}

TEST_CASE("a scenario is compared with a file, or with another of its variants", "[reference]") {
    const User user;
    user.write_scenario("scale",
                        "__global__ void scale(const int* x, int* y, int by) { y[threadIdx.x] = by * x[threadIdx.x]; }",
                        R"(knob = [{name = "by", default = 2, range = [1, 4]}]
                           buffer = [{name = "x", size = 6, fill = "i + 1"}, {name = "y", size = 6}]
                           launch = [{kernel = "scale", grid = 1, block = 6, args = ["x", "y", "by"]}])");
    user.write("right.csv", "y\r\n2\r\n4\r\n6\r\n8\r\n10\r\n12\r\n");
    user.write("short.txt", "2 4 6");
    CHECK_THAT(user.run("warpchalk check ./scale --reference right.csv", 0).err,
               ContainsSubstring("y agrees with right.csv in all 6 elements."));
    CHECK_THAT(user.run("warpchalk check ./scale --reference by=4", 1).err,
               ContainsSubstring("Each is 0.5 times what it should be."));
    CHECK_THAT(user.run("warpchalk check ./scale --reference short.txt", 2).err,
               ContainsSubstring("short.txt has 3 numbers, while y has 6"));
    user.run("warpchalk check ./scale --reference missing.npy", 2);
    user.run("warpchalk check ./scale --reference right.csv --tolerance -1", 2);
    user.run("warpchalk check ./scale --reference right.csv --json right.csv", 2);
    CHECK(user.read("right.csv").starts_with("y\r\n"));
}
