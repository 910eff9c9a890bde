#include "tests/cli/user.hpp"

using namespace warpchalk::testing;

TEST_CASE("help and version go to standard output") {
    const auto [arguments, words] = GENERATE(table<std::string, std::string>({
        {"--help", "warpchalk check homework.cu"},
        {"help", "Examples:"},
        {"check --help", "--json FILE"},
        {"help trace", "--by UNIT"},
        {"export -h", "--size WxH"},
        {"--version", "(CUDA 13."},
    }));
    const ShellResult result = User().run("warpchalk " + arguments, 0);
    CHECK_THAT(result.out, ContainsSubstring(words));
    CHECK(result.err.empty());
}

TEST_CASE("a mistake on the command line gives status 2, and says how to mend it") {
    const auto [arguments, words] = GENERATE(table<std::string, std::string>({
        {"chek threads", "Did you mean 'check'?"},
        {"coalesing", "Did you mean 'coalescing'?"},
        {"check thread", "Did you mean 'threads'?"},
        {"check add-tn", "Did you mean 'add-ten'?"},
        {"histgram", "Did you mean 'histogram'?"},
        {"grade gaurd main.cu", "Did you mean 'guard'?"},
        {"grade guard main.cu --cvs m.csv", "Did you mean '--csv'?"},
        {"grade main.cu guard", "The exercise comes first"},
        {"grade guard", "then the files or folders to mark"},
        {"grade guard missing.cu", "cannot read missing.cu"},
        {"grade guard empty", "there is no submission to mark"},
        {"grade guard main.cu --shard 0/4", "from 1/N to N/N"},
        {"grade guard main.cu --csv main.cu", "named like a source file"},
        {"grade guard main.cu --feedback notes.txt", "cannot make the folder notes.txt"},
        {"new main.cu", "exists already"},
        {"check main", "Did you mean 'main.cu'?"},
        {"check threads --jsn r.json", "Did you mean '--json'?"},
        {"check coalescing --set strde=1", "Did you mean 'stride'?"},
        {"check coalescing stride=1", "--set KNOB=VALUE"},
        {"--machine h100 check threads", "the command comes before its options"},
        {"check", "`warpchalk list` shows the lessons"},
        {"check missing.cu", "there is no file or folder missing.cu"},
        {"check notes.txt", "is not a source file"},
        {"check empty", "scenario.toml"},
        {"check main.cu 1000", "arguments go after --"},
        {"check main.cu --set n=1", "has no knobs"},
        {"check threads -- 5", "runs no host code"},
        {"check threads --machine a100", "chalkboard"},
        {"check threads --page 99", "there is no page 99"},
        {"check threads --jobs 0", "--jobs: expected a whole number from 1 to 1024, not '0'"},
        {"check threads --seed=-1", "--seed: expected a whole number"},
        {"check threads --timeout nan", "--timeout: expected seconds"},
        {"check threads --json", "--json"},
        {"check threads --json nowhere/r.json", "cannot write nowhere/r.json"},
        {"check --record main.cu threads", "named like a source file"},
        {"trace threads --thread 5-", "a range such as 16-23"},
        {"trace threads --thread 24", "3 blocks of 8 threads"},
        {"trace threads --by lines", "Did you mean 'line'?"},
        {"export threads", "-o picture.png"},
        {"export threads -o x.png --size 800", "WIDTHxHEIGHT"},
        {"list threads", "does not take 'threads'"},
    }));
    const User user;
    user.write("main.cu", "int main() {}\n");
    user.write("notes.txt", "Hello.\n");
    user.write("empty/README", "");
    const ShellResult result = user.run("warpchalk " + arguments, 2);
    CHECK_THAT(result.err, ContainsSubstring(words));
    CHECK(result.out.empty());
    CHECK(user.read("main.cu") == "int main() {}\n");
}

TEST_CASE("list names the lessons, as text and as JSON") {
    const User user;
    CHECK_THAT(user.run("warpchalk list --json l.json", 0).out, ContainsSubstring("bank-conflicts"));
    const nlohmann::json list = user.read_json("l.json");
    CHECK(list["lessons"][0]["name"].get<std::string>() == "one-operation");
    CHECK(list["exercises"][0]["name"].get<std::string>() == "add-ten");
    CHECK(list["exercises"][0]["chapter"].get<std::string>() == "Threads");
    CHECK(list["lessons"][1]["needs"].dump() == R"(["one-operation"])");
    CHECK(user.run("warpchalk list --json -", 0).out == user.read("l.json"));

    user.write_scenario("own/mine", "__global__ void rest() {}",
                        "chapter = 'Ours'\nneeds = ['gather', 'coalescing', 'raecs']\n"
                        "launch = [{kernel = 'rest', grid = 1, block = 1}]");
    const ShellResult own = user.run("WARPCHALK_PATH=own warpchalk list", 0);
    CHECK_THAT(own.out, ContainsSubstring(". Ours\n   Needs first: gather\n\n  mine "));
    CHECK(own.err == "warpchalk: mine needs 'raecs', and there is no such lesson. Did you mean 'races'?\n");
}

TEST_CASE("output that cannot be written is an error") {
    CHECK_THAT(User().run("warpchalk list > /dev/full", 2).err, ContainsSubstring("cannot write to standard output"));
}

TEST_CASE("with no display, the bare command traces the opening lesson") {
    const User user;
    const ShellResult result = user.run("warpchalk", 0);
    CHECK_THAT(result.err, ContainsSubstring("The window cannot open"));
    CHECK(result.out == user.run("warpchalk trace one-operation", 0).out);
    CHECK_THAT(result.out, ContainsSubstring("Block 1, warp 0"));
}

TEST_CASE("export draws with no display, and view does not") {
    const User user;
    const std::string picture = "warpchalk export coalescing --view memory --step 1 --size 1280x720 -o x.png";
    user.run("warpchalk export coalescing -o x.bmp", 3);
    if (WARPCHALK_GUI == 0) {
        CHECK_THAT(user.run(picture, 3).err, ContainsSubstring("WARPCHALK_GUI=OFF"));
        CHECK_THAT(user.run("warpchalk view threads", 3).err, ContainsSubstring("WARPCHALK_GUI=OFF"));
        return;
    }
    user.run(picture, 0);
    const std::string first = user.read("x.png");
    CHECK(first.substr(1, 3) == "PNG");
    CHECK(first.substr(16, 8) == std::string("\0\0\x05\0\0\0\x02\xd0", 8));
    const std::string change = GENERATE(" --step 2", " --thread 70", " --set stride=8");
    user.run(picture + change, 0);
    CHECK((user.read("x.png") != first));
    CHECK_THAT(user.run("warpchalk view threads", 2).err, ContainsSubstring("no display"));
}
