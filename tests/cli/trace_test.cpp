#include "tests/cli/user.hpp"

using namespace warpchalk::testing;

TEST_CASE("trace shows what the chosen threads do, and no others") {
    const auto [arguments, shown, left_out] = GENERATE(table<std::string, std::string, std::string>({
        {"threads --thread 17", "= 2 * 8 + 1 = 17", "x[16]"},
        {"threads --block 2 --thread 1", "i < n is 17 < 18: true", "Block 0"},
        {"threads --thread 18", "i < n is 18 < 18: false", "load"},
        {"threads --block 2 --warp 0", "true for threads 0 and 1, and false for threads 2 and 3", "warp 1"},
        {"threads --thread 6-9 --by access", "load  x[8], x[9]", "x[5]"},
        {"threads --thread 1 --thread 9 --schedule round-robin", "store y[9]", "y[5]"},
        {"threads --thread 5 --by instruction", "mov.u32", "Block 1"},
        {"coalescing --warp 1 --block 0 --by access", "in[64], in[66], in[68], ..., in[126]", "in[0]"},
        {"coalescing --set stride=32 --limit 1 --by access", "(32 sectors; 4 would do)", "store"},
        {"bank-conflicts --set stride=2 --by access", "(2 passes; 1 would do)", "Stopped"},
        {"threads --thread 23 --by access", "take no such step", "load"},
    }));
    CAPTURE(arguments);
    CHECK_THAT(User().run("warpchalk trace " + arguments, 0).out,
               ContainsSubstring(shown) && !ContainsSubstring(left_out));
}

TEST_CASE("trace shows a refused access, and then the finding") {
    const ShellResult result = User().run("warpchalk trace threads --set bounds_check=false --thread 16-19", 1);
    CHECK_THAT(result.out, ContainsSubstring("store y[18], y[19] REFUSED: y has 18 floats"));
    CHECK_THAT(result.err, ContainsSubstring("error: out-of-bounds"));
}

TEST_CASE("trace takes coordinates, and picks a launch") {
    const User user;
    user.write_scenario("grid", R"(__global__ void mark(int* a, int value) {
        a[(blockIdx.y * 2 + blockIdx.x) * 8 + threadIdx.y * 4 + threadIdx.x] = value; })",
                        R"(buffer = [{name = "a", size = 32}]
        launch = [{kernel = "mark", grid = [2, 2], block = [4, 2], args = ["a", 5]},
                  {kernel = "mark", grid = [2, 2], block = [4, 2], args = ["a", 6]}])");
    CHECK_THAT(user.run("warpchalk trace grid --launch 2 --block 0,1 --thread 3,1", 0).out,
               ContainsSubstring("Block (0, 1), warp 0: thread (3, 1)") && ContainsSubstring("store a[23] = 6") &&
                   ContainsSubstring("Launch 2") && !ContainsSubstring("Launch 1"));
    CHECK_THAT(user.run("warpchalk trace grid --launch 0", 2).err, ContainsSubstring("a number from 1"));
    user.run("warpchalk trace grid --block 2,0", 2);
}

TEST_CASE("a trace that stops at its limit goes on where it says") {
    const User user;
    const std::string trace =
        "warpchalk trace coalescing --by " + std::string(GENERATE("access", "line", "instruction"));
    const auto step_rows = [&](const std::string& options) {
        return user.run(trace + options + " | grep -E '^ {2,4}[0-9]'", 0).out;
    };
    CHECK_THAT(user.run(trace + " --limit 5", 0).out, ContainsSubstring("--from 6"));
    CHECK(step_rows(" --limit 5") + step_rows(" --from 6 --limit 0") == step_rows(" --limit 0"));
}

TEST_CASE("a version 1 recording opens in every later release") {
    const User user;
    const std::string file = shell_quoted(WARPCHALK_SOURCE_DIR "/tests/cli/version-1.chalk");
    CHECK_THAT(user.run("warpchalk check --json r.json " + file, 1).err,
               ContainsSubstring("y[i] = x[i] * 2.0f;") && ContainsSubstring("18 to 23"));
    CHECK(user.read_json("r.json")["launches"][0]["counts"]["global_load_sectors"].get<int>() == 5);
    CHECK_THAT(user.run("warpchalk trace --thread 17 " + file, 1).out, ContainsSubstring("store y[17] = 18"));
}
