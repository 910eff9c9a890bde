#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "sim/base/files.hpp"
#include "sim/base/text.hpp"
#include "tests/cli/user.hpp"

using namespace warpchalk::testing;
using nlohmann::json;

namespace {

std::string runtime_test_file(const std::string& name) {
    return warpchalk::read_file(WARPCHALK_SOURCE_DIR "/tests/cuda/runtime/" + name, 1 << 20);
}

std::string check_runtime_file(const std::string& name) {
    return "warpchalk check " + shell_quoted(WARPCHALK_SOURCE_DIR "/tests/cuda/runtime/" + name);
}

bool mentions(const std::string& name, std::string_view word) {
    return runtime_test_file(name).find(word) != std::string::npos;
}

void check_answers(const std::string& name) {
    const std::string options = mentions(name + ".cu", "-rdc=true") ? " --nvcc=-rdc=true" : "";
    const ShellResult result = User{}.run(check_runtime_file(name + ".cu") + options);
    const std::string recorded = runtime_test_file(name + ".txt");
    const std::vector<std::string_view> answers = warpchalk::split_lines(result.out);
    const std::vector<std::string_view> expected = warpchalk::split_lines(recorded);
    for (std::size_t line = 0; line < std::min(answers.size(), expected.size()); ++line) {
        INFO(name << ".txt:" << line + 1);
        CHECK(answers[line] == expected[line]);
    }
    INFO(result.err);
    CHECK(answers.size() == expected.size());
}

std::ptrdiff_t line_of_mistake(const std::string& name) {
    const std::string text = runtime_test_file("host_mistakes.cu");
    const std::string before = text.substr(0, text.find('"' + name + '"'));
    return std::ranges::count(before, '\n') + 1;
}

// At -O2, where calls are inlined and could be merged.
std::string make_mistake(const std::string& name) {
    return check_runtime_file("host_mistakes.cu") + " --nvcc=-O2 --json r.json -- " + name;
}

}  // namespace

TEST_CASE("queries and doubtful calls are answered as by an H100") {
    const std::string name = GENERATE("recorded/device_queries", "recorded/error_codes");
    CHECK(User{}.run(check_runtime_file(name + ".cu")).out == runtime_test_file(name + ".txt"));
}

TEST_CASE("registers limit blocks and occupancy as on an H100, whichever build is simulated") {
    const auto [options, answers] = GENERATE(table<std::string, std::string>(
        {{"", "registers"}, {" --build as-written", "registers"}, {" --nvcc=-rdc=true", "registers_rdc"}}));
    CAPTURE(options);
    CHECK(User{}.run(check_runtime_file("recorded/registers.cu") + options).out ==
          runtime_test_file("recorded/" + answers + ".txt"));
}

TEST_CASE("a frame that the table for unwinding leaves out is still counted") {
    const User user;
    user.write("frame.cu", R"(#include <cstdio>
__global__ void keep(int* out) { volatile char bytes[13]; bytes[*out] = 1; *out = bytes[threadIdx.x]; }
int main() {
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, keep);
    printf("%zu\n", attributes.localSizeBytes);
})");
    CHECK(user.run("warpchalk check frame.cu").out == "16\n");
}

TEST_CASE("a copy past a host array is reported by the array's name") {
    const User user;
    user.run(check_runtime_file("host_bounds.cu") + " --json r.json", 1);
    const json report = user.read_json("r.json");
    std::map<std::size_t, std::string> found;
    for (const json& finding : report["findings"]) found[finding["line"]] = finding.dump();
    const std::string source = runtime_test_file("host_bounds.cu");
    std::size_t number = 0;
    for (const std::string_view line : warpchalk::split_lines(source)) {
        constexpr std::string_view mark = "// wrong: ";
        const std::size_t at = line.find(mark);
        const std::string& finding = found[++number];
        CAPTURE(line, finding);
        if (at == std::string_view::npos)
            CHECK(finding.empty());
        else
            CHECK(finding.find(line.substr(at + mark.size())) != std::string::npos);
    }
}

TEST_CASE("each table of odd calls is answered as on a GPU") {
    for (const auto& file : std::filesystem::directory_iterator(WARPCHALK_SOURCE_DIR "/tests/cuda/runtime/recorded")) {
        const std::string name = "recorded/" + file.path().stem().string();
        if (file.path().extension() != ".cu" || !mentions(name + ".cu", "answers.cuh")) continue;
        DYNAMIC_SECTION(file.path().stem().string()) {
            check_answers(name);
        }
    }
}

TEST_CASE("processes that both work on memory that they share get no all-clear") {
    CHECK_THAT(User{}.run(check_runtime_file("recorded/interprocess.cu"), 3).err,
               ContainsSubstring("Not checked: races and unwritten elements in memory that processes share"));
}

TEST_CASE("a kernel's fault reaches the host as on an H100") {
    const User user;
    std::string output;
    for (const std::string fault : {"padding", "far", "null", "misaligned", "assert", "trap", "printf"}) {
        const std::string command = check_runtime_file("recorded/kernel_faults.cu") + " -- " + fault;
        output += "== " + fault + '\n' + user.run(command, fault == "printf" ? 0 : 1).out;
    }
    CHECK(output == runtime_test_file("recorded/kernel_faults.txt"));
}

TEST_CASE("programs that check the runtime themselves pass, and their recordings give the same report") {
    // A program that reads timers is told that they show estimates, and that the build as written has none.
    const auto [name, options, remarks] = GENERATE(table<std::string, std::string, std::size_t>({
        {"memory", "", 0},
        {"graphs", "", 0},
        {"matrices", "", 0},
        {"streams", "", 1},
        {"streams", "--build as-written '--nvcc=--default-stream per-thread'", 2},
    }));
    const User user;
    const ShellResult live = user.run(fmt::format("{} {} --json live.json --record run.chalk",
                                                  check_runtime_file("self_checking/" + name + ".cu"), options),
                                      0);
    const json report = user.read_json("live.json");
    CHECK_THAT(live.err, !ContainsSubstring("warning"));
    CHECK(report["remarks"].size() == remarks);
    CHECK(user.run("warpchalk check run.chalk --json replayed.json", 0).out == live.out);
    CHECK(user.read_json("replayed.json") == report);
}

TEST_CASE("a mistake of the host's is one finding, on its line and in the user's names") {
    const auto [name, kind, words] = GENERATE(table<std::string, std::string, std::string>({
        {"large-block", "invalid-launch", "4,096 threads"},
        {"swapped", "invalid-launch", "<<<4000, 256>>>"},
        {"no-blocks", "invalid-launch", "Round up"},
        {"shared", "invalid-launch", "60,000 bytes"},
        {"registers", "invalid-launch", "__launch_bounds__(1024)"},
        {"stack", "invalid-launch", "17 calls deep, it needs 1,088 bytes, and a thread has 1,024"},
        {"no-device", "bad-call", "cudaSetDevice failed with cudaErrorInvalidDevice"},
        {"in-macro", "bad-call", "numbered from 0"},
        {"passed-through", "bad-call", "numbered from 0"},
        {"handed-on", "bad-call", "numbered from 0"},
        {"too-much", "bad-call", "it may be the cause of `bad-copy`"},
        {"last-call", "bad-call", "cudaStreamDestroy failed"},
        {"direction", "bad-copy", "say cudaMemcpyDeviceToHost"},
        {"tolerated", "bad-copy", "does not promise"},
        {"ampersand", "bad-copy", "without the &"},
        {"too-long", "bad-copy", "read 64 bytes from d_a"},
        {"memset", "bad-copy", "byte 4 of d_a"},
        {"symbol", "bad-copy", "table, which has only 16 bytes"},
        {"shadow", "bad-copy", "cudaMemcpyToSymbol"},
        {"in-helper", "bad-copy", "17 bytes"},
        {"small-host", "bad-copy", "it would write 400 bytes, but its destination, a host array"},
        {"large-host", "bad-copy", "it would write 4,000,000 bytes, but its destination, a host array"},
        {"copy-freed", "bad-copy", "already been freed"},
        {"free-host", "bad-free", "ordinary host memory"},
        {"free-inside", "bad-free", "byte 4 of d_a"},
        {"free-pinned", "bad-free", "cudaFreeHost"},
        {"free-twice", "bad-free", "d_a has already been freed"},
        {"libc-free", "bad-free", "Free it with cudaFree"},
        {"read", "device-pointer", "read byte 8 of d_a"},
        {"write", "device-pointer", "wrote to d_a"},
        {"memcpy", "device-pointer", "d_a"},
        {"printf", "device-pointer", "d_a"},
        {"stale", "use-after-free", "byte 4 of managed"},
        {"leak", "leak", "3 allocations made here, of 300 bytes"},
    }));
    CAPTURE(name);
    const User user;
    const bool warning = name == "leak" || name == "tolerated";
    CHECK(user.run(make_mistake(name), warning ? 0 : 1).out.starts_with("started\n"));
    const json findings = user.read_json("r.json")["findings"];
    REQUIRE(findings.size() == 1);
    CHECK(findings[0]["kind"] == kind);
    CHECK(findings[0]["severity"] == (warning ? "warning" : "error"));
    CHECK(findings[0]["line"] == line_of_mistake(name));
    CHECK(findings[0]["callers"].size() == (name == "in-helper" || name == "handed-on" ? 1 : 0));
    CHECK_THAT(findings[0].dump(), ContainsSubstring(words));
}

TEST_CASE("there is a report however the program ends, and no leak is blamed on an early end") {
    const auto [name, status, exit_code, words] = GENERATE(table<std::string, int, int, std::string>({
        {"innocent", 0, 0, "fill"},
        {"null", 1, 139, "null pointer (segmentation fault) at host_mistakes.cu:{}"},
        {"abort", 1, 134, "aborted at host_mistakes.cu:{}"},
        {"_exit", 1, 7, "fill"},
        {"quick_exit", 1, 5, "fill"},
        {"give-up", 1, 4, "fill"},
        {"killed", 3, 137, "killed from outside"},
        {"spin", 1, 130, R"("interrupted":true)"},
        {"lacking", 3, 0, "host_mistakes.cu:{}: The CUDA runtime function cudaDestroyExternalMemory is not supported"},
    }));
    CAPTURE(name);
    const User user;
    user.run(make_mistake(name), status);
    const json report = user.read_json("r.json");
    CHECK(report["exit_code"] == exit_code);
    CHECK(report["findings"].empty());
    CHECK_THAT(report.dump(), ContainsSubstring(fmt::format(fmt::runtime(words), line_of_mistake(name))));
}
