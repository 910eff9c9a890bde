#include <catch2/generators/catch_generators_range.hpp>
#include <set>

#include "cuda/toolchain/toolkit.hpp"
#include "scenarios/course/catalogue.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "sim/format/chalk_file.hpp"
#include "tests/cli/user.hpp"

namespace warpchalk::testing {
namespace {

const std::string export_data = WARPCHALK_SOURCE_DIR "/tests/export/";

// The command that the program's opening comment gives after these words.
std::string advised_command(const std::string& program, const std::string& lead) {
    const std::size_t begin = program.find(lead);
    REQUIRE(begin != std::string::npos);
    return program.substr(begin + lead.size(), program.find('\n', begin) - begin - lead.size());
}

// What each allocation holds once all the kernels have run.
std::vector<std::vector<std::byte>> final_memory(const std::string& path) {
    Recording recording = load_chalk(path).recording;
    std::erase_if(recording.events,
                  [](const HostEvent& event) { return std::holds_alternative<host::Free>(event.action); });
    std::vector<std::vector<std::byte>> memory;
    for (const HostEvent& event : recording.events) {
        // cudaMalloc makes nothing of an empty buffer.
        if (const auto* allocation = std::get_if<host::Allocate>(&event.action); allocation && allocation->size != 0)
            memory.push_back(final_bytes(recording, allocation->name));
    }
    return memory;
}

nlohmann::json essentials(nlohmann::json report) {
    for (auto& launch : report["launches"])
        launch = {launch["kernel"], launch["grid"], launch["block"], launch["counts"]};
    std::set<std::string> errors;
    for (const auto& finding : report["findings"]) {
        if (finding["severity"] == "error") errors.insert(finding["kind"].get<std::string>());
    }
    return {report["launches"], errors};
}

// Leaves the program in out.cu, and returns what it prints.
std::string check_same_results(const User& user, const std::string& target) {
    INFO(target);
    const TemporaryFolder runs;
    const auto saving = [&](const std::string& name) {
        return " --json " + name + ".json --record " + shell_quoted(runs.path() + "/" + name + ".chalk");
    };
    const ShellResult scenario = user.run("warpchalk check " + target + saving("scenario"));
    user.run("warpchalk export " + target + " -o out.cu", 0);
    INFO(user.read("out.cu"));
    std::string check = advised_command(user.read("out.cu"), "Without one: ");
    check.insert(check.find("out.cu") + 6, saving("program"));
    const ShellResult program = user.run(check, scenario.status);
    CHECK(essentials(user.read_json("program.json")) == essentials(user.read_json("scenario.json")));
    CHECK((final_memory(runs.path() + "/program.chalk") == final_memory(runs.path() + "/scenario.chalk")));
    return program.out;
}

void build_with_plain_nvcc(const User& user) {
    std::string command = advised_command(user.read("out.cu"), "nvcc -arch=native ");
    command.erase(command.find(" && "));
    user.run(
        shell_quoted(toolkit().nvcc) + " -ccbin " + shell_quoted(toolkit().host_compiler) + " -arch=sm_90 " + command,
        0);
}

}  // namespace

TEST_CASE("an exported program gives its scenario's results", "[standalone]") {
    const User user;
    const std::string printed = check_same_results(user, shell_quoted(export_data + "everything") + " --set BIAS=4");
    CHECK_THAT(printed, ContainsSubstring("p[3]: tag="));
    CHECK_THAT(user.read("out.cu"), ContainsSubstring("scale<float, n><<<1, n, 50000>>>(d_x, d_y, settings,"));
}

TEST_CASE("plain nvcc builds an exported program, with the flags that it names", "[standalone]") {
    const User user;
    const std::string printed = check_same_results(user, shell_quoted(export_data + "children"));
    CHECK(printed ==
          "out =\n      1      0      0      0\n      1      2      0      0\n      1      2      3      0\n");
    CHECK_THAT(user.read("out.cu"), ContainsSubstring("nvcc -arch=native -std=c++20 -rdc=true out.cu"));
    build_with_plain_nvcc(user);
}

TEST_CASE("an exported program shifts 64 bits, and its knobs may have names that C has taken", "[standalone]") {
    const User user;
    user.write_scenario("wide", "__global__ void halve(long* x) { x[threadIdx.x] /= 2; }",
                        R"(knob = [{name = "exit", default = 3}]
                           buffer = [{name = "x", size = 40, fill = '(1 << i) + (exit << i)'}]
                           launch = [{kernel = "halve", grid = 1, block = 40, args = ["x"]}])");
    check_same_results(user, "./wide");
}

TEST_CASE("an exported program keeps the bug that its knobs put in", "[standalone]") {
    const User user;
    check_same_results(user, "threads --set bounds_check=false");
    CHECK(user.read_json("program.json")["findings"][0]["kind"] == "out-of-bounds");
}

TEST_CASE("a lesson that is a whole program is exported as its knobs have it", "[standalone]") {
    const User user;
    user.write_scenario("whole",
                        "#include <cstdio>\nint main(int, char** words) { printf(\"%d %s old\", N, words[1]); }",
                        R"(program = {args = ["n + 1"]}
                           knob = [{name = "n", default = 1, macro = "N"},
                                   {name = "newer", default = false, edit = [{when = true, replace = "old", with = "new"}]}])");
    user.run("warpchalk export whole --set n=5 --set newer=true -o out.cu", 0);
    CHECK(user.run(advised_command(user.read("out.cu"), "Without one: "), 0).out == "5 6 new");
}

TEST_CASE("export replaces its own program, but nobody's work", "[standalone]") {
    const User user;
    user.run("warpchalk export threads -o out.cu && warpchalk export threads --set n=5 -o out.cu", 0);
    CHECK_THAT(user.read("out.cu"), ContainsSubstring("const int n = 5;"));
    user.run("sed -i 's/n = 5;/n = 6;/' out.cu", 0);
    CHECK_THAT(user.run("warpchalk export threads -o out.cu", 2).err, ContainsSubstring("will not be replaced"));
    CHECK_THAT(user.read("out.cu"), ContainsSubstring("const int n = 6;"));
    CHECK_THAT(user.run("warpchalk export out.cu -o other.cu", 2).err,
               ContainsSubstring("only a lesson or a scenario"));
}

// Some minutes of nvcc: run it by its tag.
TEST_CASE("every lesson's program gives the lesson's results", "[.every-lesson]") {
    const User user;
    check_same_results(user, GENERATE(from_range(lessons(lessons_folder()))).name);
    build_with_plain_nvcc(user);
}

}  // namespace warpchalk::testing
