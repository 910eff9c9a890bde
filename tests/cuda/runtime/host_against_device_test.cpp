#include <fmt/format.h>

#include <algorithm>

#include "sim/base/files.hpp"
#include "tests/cli/user.hpp"

using namespace warpchalk::testing;
using nlohmann::json;

namespace {

constexpr const char* host_cases = WARPCHALK_SOURCE_DIR "/tests/cuda/runtime/host_against_device.cu";

std::ptrdiff_t line_marked(const std::string& mark) {
    const std::string text = warpchalk::read_file(host_cases, 1 << 20);
    return std::ranges::count(text.substr(0, text.find("// " + mark + '\n')), '\n') + 1;
}

// Its recording must give the same report and output. The cases free nothing, so leaks are left out.
json findings_of_case(const std::string& name, int status, const std::string& output = {}) {
    const User user;
    const ShellResult live = user.run(
        fmt::format("warpchalk check {} --json live.json --record run.chalk -- {}", shell_quoted(host_cases), name),
        status);
    CHECK_THAT(live.out, ContainsSubstring(output));
    CHECK(user.run("warpchalk check run.chalk --json replayed.json", status).out == live.out);
    const json report = user.read_json("live.json");
    CHECK(user.read_json("replayed.json") == report);
    CHECK_THAT(report["remarks"].dump(), !ContainsSubstring("be watched"));
    json findings = json::array();
    std::ranges::copy_if(report["findings"], std::back_inserter(findings), [](const json& finding) {
        return finding["kind"] != "leak" && finding["severity"] != "note";
    });
    return findings;
}

void check_only_finding(const std::string& name, const std::string& kind, const std::string& mark,
                        const std::string& words) {
    CAPTURE(name);
    const json findings = findings_of_case(name, 1);
    REQUIRE(findings.size() == 1);
    CHECK(findings[0]["kind"] == kind);
    CHECK(findings[0]["line"] == line_marked(mark));
    CHECK_THAT(findings[0].dump(), ContainsSubstring(words));
}

}  // namespace

TEST_CASE("the host's use of memory on which work is pending is a race", "[host]") {
    const auto [name, words] = GENERATE(table<std::string, std::string>({
        {"variable", "reads tally"},
        {"printf", "reads p[0]"},
        {"memcpy", "reads p[131072]"},
        {"write", "reads p[131072]"},
        {"thread", "reads p[131072]"},
        {"heap", "reads p[63]"},
        {"static", "reads p[63]"},
        {"stack", "reads p[63]"},
        {"refill", "writes p[0]"},
        {"refill-registered", "writes p[5]"},
        {"read", "writes p[0]"},
        {"last-byte", "writes p[63]"},
        {"callback", "host function"},
    }));
    check_only_finding(name, "race", name, words);
}

TEST_CASE("managed and pinned memory is unset until the host or the device writes it", "[host]") {
    const auto [name, words] = GENERATE(table<std::string, std::string>({
        {"unset-few", "elements 10 to 262143"},
        {"unset-half", "in[196608]"},
        {"unset-last", "element 262143"},
        {"unset-pinned", "cudaMallocHost"},
        {"unset-upload", "copies bytes of p"},
    }));
    check_only_finding(name, "uninitialized", "unset", words);
}

TEST_CASE("the host may use the bytes beside pending ones, also in threads and system calls", "[host]") {
    CHECK(findings_of_case("beside", 0, "beside 6\nbeside 6\nbeside 6\n<de>\n") == json::array());
}

TEST_CASE("a thread that a host function starts comes after the stream's work", "[host]") {
    // With a lock, the program's threads count as one.
    const std::string options = GENERATE("", " -D LOCKS");
    const std::string file = shell_quoted(WARPCHALK_SOURCE_DIR "/tests/cuda/runtime/thread_from_callback.cu");
    CHECK_THAT(User{}.run("warpchalk check " + file + options).out, ContainsSubstring("got 7"));
}

TEST_CASE("a kernel may wait for its host and for other streams", "[host]") {
    CHECK(findings_of_case("waits", 0) == json::array());
}

TEST_CASE("a kernel that waits for what can never come makes no progress", "[host]") {
    const auto [name, words] = GENERATE(table<std::string, std::string>({
        {"never-told", "before it waits"},
        {"told-late", "before it waits"},
        {"told-after-join", "before it waits"},
        {"signal-behind", "another stream"},
    }));
    check_only_finding(name, "no-progress", "waits", words);
}
