#include "tests/grading/teacher.hpp"

using namespace warpchalk::testing;

namespace {

// Its argument is how its data comes to the GPU.
constexpr const char* copying_program = R"(#include <cstdio>
#include <cstdlib>
#include <string>
__global__ void work(float* x, int n, int rounds) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int k = 0; k < rounds; ++k) x[i] = x[i] * x[(i + k) % 32 + i / 32 * 32 + n] + 1;
}
int main(int, char** words) {
    const std::string way = words[1];
    const int n = 1 << 20, bytes = 2 * n * sizeof(float);
    float *host = (float*)calloc(1, bytes), *samples;
    if (way == "pinned") cudaHostRegister(host, bytes, 0);
    cudaMalloc(&samples, bytes);
    int blocks = n / 256;
    if (way == "asked" && scanf("%d", &blocks) != 1) return 9;
    for (int step = 0; step < (way == "again" ? 4 : 1); ++step) {
        cudaMemcpy(samples, host, bytes, cudaMemcpyHostToDevice);
        work<<<way == "busy" ? 1 : blocks, 256>>>(samples, n, way == "busy" ? 20000 : 1);
        if (way == "again") cudaMemcpy(host, samples, bytes, cudaMemcpyDeviceToHost);
    }
    cudaFree(samples);
}
)";

}  // namespace

TEST_CASE("a lesson as written has the optimised build's estimates, and so has its recording") {
    const User user;
    const ShellResult result = user.run("warpchalk check coalescing --set stride=8 --json a.json --record a.chalk", 0);
    CHECK_THAT(result.err, ContainsSubstring("Estimated time on an H100") && ContainsSubstring("note: uncoalesced"));
    CHECK(user.run("warpchalk check a.chalk", 0).err == result.err);
    user.run("warpchalk check coalescing --set stride=8 --build optimised --json b.json", 0);
    const nlohmann::json estimate = user.read_json("a.json")["launches"][0]["estimate"];
    CHECK(estimate["seconds"] > 0);
    CHECK(estimate == user.read_json("b.json")["launches"][0]["estimate"]);
}

TEST_CASE("--beside a knob says which value is faster") {
    const User user;
    user.write_scenario("strided",
                        "__global__ void k(float* x, int s) { x[(blockIdx.x * 256 + threadIdx.x) * s] += 1; }",
                        R"(knob = [{name = "stride", default = 16, range = [1, 16]}]
        buffer = [{name = "x", size = 4194304, fill = 0}]
        launch = [{kernel = "k", grid = 1024, block = 256, args = ["x", "stride"]}])");
    CHECK_THAT(user.run("warpchalk check ./strided --beside stride=1 --json r.json", 0).err,
               ContainsSubstring("=== stride=16 ===") && ContainsSubstring("stride=1 is faster"));
    const nlohmann::json report = user.read_json("r.json");
    CHECK(report["comparison"]["changes"]["global_sectors"].dump() == "[524288.0,65536.0]");
    CHECK(report["findings"][0]["seconds_saved"] > 0);
    CHECK(report["beside"]["findings"].empty());
    CHECK_THAT(user.run("warpchalk check ./strided --beside strid=1", 2).err,
               ContainsSubstring("Did you mean 'stride'"));
    CHECK_THAT(user.run("warpchalk check threads --beside bounds_check=false", 1).err,
               ContainsSubstring("not compared: bounds_check=false has errors"));
}

TEST_CASE("copies that dwarf the kernel get a note with the cure that fits") {
    const User user;
    user.write("a.cu", copying_program);
    const auto advice = [&](const std::string& way) {
        user.run("warpchalk check a.cu --json r.json -- " + way, 0);
        const nlohmann::json report = user.read_json("r.json");
        for (const nlohmann::json& note : report["findings"])
            if (note["kind"] == "copy-bound" && note["seconds_saved"] > 0) return note["advice"].get<std::string>();
        return std::string();
    };
    CHECK_THAT(advice("plain"), ContainsSubstring("cudaMallocHost"));
    CHECK_THAT(advice("again"), ContainsSubstring("Copy to samples once"));
    CHECK(advice("pinned").empty());
    CHECK(advice("busy").empty());

    user.write("blocks.txt", "64\n");
    CHECK_THAT(user.run("warpchalk check a.cu --beside ./a.cu -- asked < blocks.txt", 0).err,
               ContainsSubstring("about as long"));
    CHECK_THAT(user.run("warpchalk check a.cu --beside n=1", 2).err, ContainsSubstring("needs knobs"));
    user.run("warpchalk check threads --beside a.cu --json a.cu", 2);
}

TEST_CASE("a budget on time is earned only by code that is fast and right when optimised") {
    const Teacher teacher;
    teacher.write("hw/exercise.toml", teacher.read("hw/exercise.toml") + R"toml(
[[criterion]]
name = "Quick"
check = "budget"
measure = "estimate().microseconds"
label = "The time in microseconds"
at_most = 5
)toml");
    teacher.write("class/quick.cu", right_kernel);
    teacher.write("class/slow.cu", kernel_with("if (i < n) for (int k = 0; k < 200; ++k) "
                                               "((volatile float*)y)[i] = 2 * ((const volatile float*)x)[i];"));
    teacher.write("class/idle.cu", kernel_with("\n#ifdef __CUDACC_DEBUG__\nif (i < n) y[i] = 2 * x[i];\n#endif"));
    const ByStudent students = teacher.grade("class", 1);
    const auto budget_of = [&](const char* student) {
        for (const nlohmann::json& criterion : students.at(student)["criteria"])
            if (criterion["name"] == "Quick") return criterion.dump();
        return std::string();
    };
    CHECK_THAT(budget_of("quick"), ContainsSubstring("passed"));
    CHECK_THAT(budget_of("slow"), ContainsSubstring("must be at most 5") && ContainsSubstring("This is an estimate"));
    CHECK_THAT(budget_of("idle"), ContainsSubstring("does not give the right output"));
}

TEST_CASE("compare sets the estimate beside the GPU's time, for an optimised build") {
    const User user;
    const std::string data = shell_quoted(WARPCHALK_SOURCE_DIR "/tests/data/compare");
    CHECK_THAT(user.run("warpchalk compare " + data + " --no-device --json c.json", 0).out,
               ContainsSubstring("on the GPU, and an estimated"));
    CHECK(user.read_json("c.json")["launches"][0]["estimated_microseconds"] > 1);
    CHECK_THAT(user.run("warpchalk compare coalescing --no-device --json c.json", 0).out,
               ContainsSubstring("only with --build optimised"));
    CHECK(user.read_json("c.json")["launches"][0]["estimated_microseconds"].is_null());
}
