#include <fmt/format.h>

#include <set>

#include "tests/cli/user.hpp"

using namespace warpchalk::testing;

namespace {

void write_endless_scenario(const User& user) {
    user.write_scenario("endless", R"(
        __global__ void greet(unsigned* x) { printf("ready\n"); }
        __global__ void spin(unsigned* x) { for (;;) x[0] += 1; })",
                        R"(buffer = [{name = "x", size = 1, fill = "0"}]
        launch = [{kernel = "greet", grid = 1, block = 1, args = ["x"]},
                  {kernel = "spin", grid = 1, block = 1, args = ["x"]}])");
}

constexpr const char* doubling_program = R"(#include <cstdio>
#include <cstdlib>
__global__ void twice(int* x) { x[threadIdx.x] *= FACTOR; }
int main(int count, char** words) {
    int value = 0, *x;
    if (scanf("%d", &value) != 1) return 9;
    if (cudaError_t error = cudaMalloc(&x, sizeof value)) return error;
    cudaMemcpy(x, &value, sizeof value, cudaMemcpyHostToDevice);
    twice<<<1, atoi(words[1])>>>(x);
    cudaMemcpy(&value, x, sizeof value, cudaMemcpyDeviceToHost);
    printf("%d\n", value);
    cudaFree(x);
    if (count > 2) abort();
}
)";

}  // namespace

TEST_CASE("check finds the threads that overrun without the bounds check") {
    const User user;
    CHECK_THAT(user.run("warpchalk check threads", 0).err, ContainsSubstring("Found no errors"));
    const ShellResult result = user.run("warpchalk check threads --set bounds_check=false --json r.json", 1);
    CHECK(result.out.empty());
    CHECK_THAT(result.err, ContainsSubstring("error: out-of-bounds") && ContainsSubstring("18 to 23"));
    CHECK(user.read_json("r.json")["findings"][0]["threads"].dump() == "[[18,23]]");
}

TEST_CASE("check counts the sectors of any stride and offset") {
    const auto [machine, warp_size, sector_bytes] =
        GENERATE(table<std::string, int, int>({{"h100", 32, 32}, {"chalkboard", 4, 16}}));
    const auto [stride, offset] =
        GENERATE(table<int, int>({{0, 0}, {1, 0}, {1, 1}, {2, 0}, {3, 7}, {32, 0}, {64, 31}}));
    std::set<std::pair<int, int>> sectors;
    for (int i = 0; i < 4 * 64; ++i) sectors.emplace(i / warp_size, (i * stride + offset) * 4 / sector_bytes);

    const User user;
    user.run(fmt::format("warpchalk check coalescing --set stride={} --set offset={} --machine {} --json r.json",
                         stride, offset, machine),
             0);
    CAPTURE(machine, stride, offset);
    CHECK(user.read_json("r.json")["launches"][0]["counts"]["global_load_sectors"].get<std::size_t>() ==
          sectors.size());
}

TEST_CASE("options reach the run, and the defaults are as promised") {
    const auto [options, field, value] = GENERATE(table<std::string, std::string, std::string>({
        {"", "schedule", "\"in-order\""},
        {"", "build", "\"as-written\""},
        {"--build optimised", "build", "\"optimised\""},
        {"--schedule shuffled", "schedule", "\"shuffled\""},
        {"--seed 010", "seed", "10"},
        {"--checks bounds", "checks", "\"bounds\""},
        {"--machine wave64", "machine", "\"wave64\""},
    }));
    const ShellResult result = User().run("warpchalk check threads --json - " + options, 0);
    CHECK(nlohmann::json::parse(result.out)[field].dump() == value);
}

TEST_CASE("a scenario of one's own is found by its folder or its file, and takes compiler options") {
    const User user;
    user.write_scenario("my own", "#include <a.h>\n__global__ void k() { printf(\"%d\\n\", A + B + C + D); }\n",
                        R"(launch = [{kernel = "k", grid = 1, block = 1}])");
    user.write("headers/a.h", "#define A 1\n");
    const std::string target = GENERATE("'my own'", "'./my own/scenario.toml'");
    CHECK(user.run("warpchalk check -I headers -DB=20 --nvcc='-DC=300 -DD=4000' " + target, 0).out == "4321\n");
    CHECK_THAT(user.run("warpchalk check -I headers --json r.json " + target, 2).err,
               ContainsSubstring("kernel.cu(2)"));
    user.run("test ! -e r.json", 0);
}

TEST_CASE("a lesson's name comes before a folder's, and says so") {
    const User user;
    user.write_scenario("threads", "__global__ void mine() {}", R"(launch = [{kernel = "mine", grid = 1, block = 1}])");
    CHECK_THAT(user.run("warpchalk check threads", 0).err,
               ContainsSubstring("write ./threads") && !ContainsSubstring("mine"));
    CHECK_THAT(user.run("warpchalk check ./threads", 0).err, ContainsSubstring("Kernel mine"));
}

TEST_CASE("a recording gives the report of the run that made it") {
    const User user;
    const ShellResult live =
        user.run("warpchalk check threads --set bounds_check=false --record a.chalk --json live.json", 1);
    CHECK(user.run("mv a.chalk renamed; warpchalk check renamed --json replayed.json", 1).err == live.err);
    CHECK(user.read("replayed.json") == user.read("live.json"));
    CHECK_THAT(user.run("head -c 200 renamed > cut.chalk; warpchalk check cut.chalk", 2).err,
               ContainsSubstring("cut short"));
    CHECK_THAT(user.run("warpchalk check renamed -DX", 2).err, ContainsSubstring("already compiled"));
}

TEST_CASE("a program keeps its arguments and streams, and its recording needs no source") {
    const User user;
    user.write("twice.cu", doubling_program);
    const ShellResult live =
        user.run("echo 21 | warpchalk check twice.cu -DFACTOR=2 --json r.json --record a.chalk -- 1", 0);
    CHECK(live.out == "42\n");
    CHECK_THAT(live.err, ContainsSubstring("Kernel twice: 1 launch"));
    CHECK(user.read_json("r.json")["build"].get<std::string>() == "optimised");

    const ShellResult replayed = user.run("rm twice.cu; warpchalk check a.chalk", 0);
    CHECK(replayed.out == live.out);
    CHECK(replayed.err == live.err);
    CHECK_THAT(user.run("warpchalk trace a.chalk", 0).out, ContainsSubstring("store x[0] = 42"));
}

TEST_CASE("the JSON report is written however a program ends") {
    const auto [command, exit_code, launches] = GENERATE(table<std::string, int, std::size_t>({
        {"echo | warpchalk check twice.cu -DFACTOR=2 --json r.json -- 1", 9, 0},
        {"echo 1 | warpchalk check twice.cu -DFACTOR=2 --json r.json -- 2", 0, 1},  // An overrun.
        {"echo 1 | warpchalk check twice.cu -DFACTOR=2 --json r.json --record a.chalk -- 1 crash", 134, 1},
        {"echo 1 | warpchalk check twice.cu -DFACTOR=2 --json r.json --no-device -- 1", 100, 0},
    }));
    const User user;
    user.write("twice.cu", doubling_program);
    user.run(command, 1);
    const nlohmann::json report = user.read_json("r.json");
    CHECK(report["exit_code"].get<int>() == exit_code);
    CHECK(report["launches"].size() == launches);
}

TEST_CASE("an executable from `warpchalk nvcc` is a target") {
    const User user;
    user.write("twice.cu", doubling_program);
    CHECK(user.run("warpchalk nvcc -DFACTOR=3 twice.cu -o thrice && echo 5 | warpchalk check thrice -- 1", 0).out ==
          "15\n");
}

TEST_CASE("Ctrl-C gives the report so far") {
    const User user;
    write_endless_scenario(user);
    const ShellResult result = user.run(R"(warpchalk check endless --json r.json > out & run=$!
        while [ ! -s out ] && kill -0 $run; do sleep 0.05; done; kill -INT $run; wait $run)",
                                        1);
    CHECK_THAT(result.err, ContainsSubstring("Kernel greet") && ContainsSubstring("interrupted"));
    CHECK(user.read_json("r.json")["interrupted"].get<bool>());
}

TEST_CASE("colour and progress are for terminals only") {
    const User user;
    if (user.run("command -v script").status != 0) SKIP("`script` is needed to make a terminal");
    const auto on_terminal = [&](const std::string& command) {
        return user.run("script -qec '" + command + "' /dev/null", 1).out;
    };
    const std::string overrun = "warpchalk check threads --set bounds_check=false";
    CHECK_THAT(on_terminal(overrun), ContainsSubstring("\x1b[1;31merror:"));
    CHECK_THAT(on_terminal("NO_COLOR=1 " + overrun), !ContainsSubstring("\x1b"));
    CHECK_THAT(user.run(overrun, 1).err, !ContainsSubstring("\x1b"));

    write_endless_scenario(user);
    CHECK_THAT(on_terminal("warpchalk check endless --timeout 3"),
               ContainsSubstring("spin (launch 2): 0 of 1 block") && ContainsSubstring("no-progress"));
}
