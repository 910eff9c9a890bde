#include "tests/cli/user.hpp"

using namespace warpchalk::testing;

namespace {

const std::string compare_data = shell_quoted(WARPCHALK_SOURCE_DIR "/tests/data/compare");

void skip_without_gpu(const User& user) {
    const ShellResult tried = user.run("warpchalk compare one-operation --device 0");
    if (tried.status == 3) SKIP("This needs a real GPU. " << tried.err);
}

}  // namespace

TEST_CASE("with no GPU, a lesson is compared with its recorded results") {
    const User user;
    const ShellResult result = user.run("warpchalk compare coalescing --no-device --json c.json --record c.chalk", 0);
    for (const char* words :
         {"NVIDIA H100", "recorded on 20", "global load sectors", "useful GB/s", "agree bit for bit"})
        CHECK_THAT(result.out, ContainsSubstring(words));
    const nlohmann::json report = user.read_json("c.json");
    CHECK(report["mismatch"] == false);
    CHECK(report["launches"][0]["counters"]["global_load_sectors"]["gpu"] == 64);

    user.run("warpchalk check c.chalk --record again.chalk", 0);
    CHECK_THAT(user.run("warpchalk compare again.chalk --no-device", 0).out, ContainsSubstring("agree bit for bit"));
}

TEST_CASE("with neither GPU nor record, compare says so") {
    const User user;
    user.run("cp -r " + shell_quoted(WARPCHALK_SOURCE_DIR "/scenarios/lessons/threads") + " mine", 0);
    user.run("warpchalk compare ./mine --no-device", 0);
    const std::string change = GENERATE("sed -i s/2.0f/3.0f/ mine/kernel.cu", "rm mine/scenario.gpu.json",
                                        "sed -i 's/fill = .4,/fill = [5,/' mine/scenario.toml");
    user.run(change, 0);
    CHECK_THAT(user.run("warpchalk compare ./mine --no-device", 3).err, ContainsSubstring("not recorded"));
}

TEST_CASE("a mismatch exits with 1") {
    const User user;
    user.run("cp -r " + shell_quoted(WARPCHALK_SOURCE_DIR "/scenarios/lessons/threads") + " mine", 0);
    user.run("sed -i 's/\"00000041/\"01000041/' mine/scenario.gpu.json", 0);
    CHECK_THAT(user.run("warpchalk compare ./mine --no-device", 1).out, ContainsSubstring("GPU 8.000001, 1 ULP apart"));
}

TEST_CASE("compare refuses options that do not go together") {
    const auto [options, message] = GENERATE(table<std::string, std::string>({
        {"threads --sweep", "names no sweep"},
        {"threads --no-device --device 0", "need a GPU"},
        {"threads --store --set n=3", "takes only"},
        {"threads --store --schedule shuffled", "takes only"},
    }));
    CHECK_THAT(User().run("warpchalk compare " + options, 2).err, ContainsSubstring(message));
}

TEST_CASE("a real GPU differs only as expected", "[gpu]") {
    const User user;
    skip_without_gpu(user);
    const std::string command = "warpchalk compare " + compare_data + " --record r.chalk --set way=";
    for (const std::string way : {"fused", "queue", "race", "wild"}) {
        const ShellResult result = user.run(command + way, 0);
        CHECK_THAT(result.out, ContainsSubstring(", run on 20"));
        CHECK_THAT(user.run("warpchalk compare r.chalk --no-device", 0).out, ContainsSubstring(", recorded on 20"));
    }
    CHECK_THAT(user.run("warpchalk compare " + compare_data + " --set way=endless --timeout 2", 3).out,
               ContainsSubstring("not sent"));
    CHECK_THAT(user.run("warpchalk compare threads --device 99", 2).err, ContainsSubstring("there is no GPU 99"));
}

TEST_CASE("every kind of pointer is valid on a real GPU", "[gpu]") {
    const User user;
    skip_without_gpu(user);
    CHECK_THAT(user.run("warpchalk compare " + compare_data + "/pointers.cu", 0).out,
               ContainsSubstring("agree bit for bit"));
}
