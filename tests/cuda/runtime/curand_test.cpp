// The numbers and statuses themselves are in recorded/curand_*.
#include "tests/cli/user.hpp"

using namespace warpchalk::testing;
using nlohmann::json;

namespace {

std::string check_with_curand(const std::string& file) {
    return "warpchalk check --nvcc=-lcurand --json r.json " +
           shell_quoted(WARPCHALK_SOURCE_DIR "/tests/cuda/runtime/" + file);
}

}  // namespace

TEST_CASE("a mistake with cuRAND is one finding, on its line") {
    const auto [name, kind, line, words] = GENERATE(table<std::string, std::string, int, std::string>({
        {"bytes", "out-of-bounds", 22, "512 bytes"},
        {"negative", "out-of-bounds", 23, "d_values"},
        {"host-array", "host-pointer", 24, "ordinary host memory"},
        {"device-array", "device-pointer", 25, "d_values"},
        {"odd", "bad-call", 26, "CURAND_STATUS_LENGTH_NOT_MULTIPLE"},
        {"no-wait", "race", 9, "curandGenerateNormal"},
    }));
    CAPTURE(name);
    const User user;
    user.run(check_with_curand("curand_mistakes.cu") + " -- " + name, 1);
    const json findings = user.read_json("r.json")["findings"];
    REQUIRE(findings.size() == 1);
    CHECK(findings[0]["kind"] == kind);
    CHECK(findings[0]["line"] == line);
    CHECK_THAT(findings[0].dump(), ContainsSubstring(words));
}

TEST_CASE("cuRAND's work is no launch, and a recording of it gives the same report") {
    const User user;
    const ShellResult live = user.run(check_with_curand("curand_mistakes.cu") + " --record run.chalk -- none", 0);
    const json report = user.read_json("r.json");
    CHECK(report["findings"].empty());
    CHECK(report["remarks"].empty());
    CHECK(report["launches"].size() == 1);
    CHECK(user.run("warpchalk check run.chalk --json replayed.json", 0).out == live.out);
    CHECK(user.read_json("replayed.json") == report);
}

TEST_CASE("what cuRAND lacks is refused by name when it is called") {
    const ShellResult result = User{}.run(check_with_curand("curand_mistakes.cu") + " -- lacking", 3);
    CHECK_THAT(result.err, ContainsSubstring("curandCreatePoissonDistribution"));
}

TEST_CASE("cuRAND's device functions raise no alarm in a scenario") {
    const User user;
    user.write_scenario("dice", R"(#include <curand_kernel.h>
__global__ void dice(curandState* states, float* out) {
    curand_init(7, threadIdx.x, 0, &states[threadIdx.x]);
    out[threadIdx.x] = curand_uniform(&states[threadIdx.x]) + curand_normal(&states[threadIdx.x]);
})",
                        R"(format = 1
title = "Dice"
[[buffer]]
name = "states"
size = 40
[[buffer]]
name = "out"
size = 40
[[launch]]
kernel = "dice"
grid = 1
block = 40
args = ["states", "out"]
)");
    user.run("warpchalk check dice --json r.json", 0);
    const json findings = user.read_json("r.json")["findings"];
    INFO(findings.dump());
    CHECK(std::ranges::all_of(findings, [](const json& finding) { return finding["severity"] == "note"; }));
}
