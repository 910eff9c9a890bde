#include <fmt/format.h>

#include "tests/cli/user.hpp"

using namespace warpchalk::testing;
using nlohmann::json;

namespace {

std::string check_waits(const std::string& options, const std::string& arguments) {
    return fmt::format("warpchalk check {} --nvcc=-rdc=true --json r.json {} -- {}",
                       shell_quoted(WARPCHALK_SOURCE_DIR "/tests/cuda/runtime/missing_waits.cu"), options, arguments);
}

json errors_in(const json& report) {
    json errors = json::array();
    for (const json& finding : report["findings"])
        if (finding["severity"] != "note") errors.push_back(finding);
    return errors;
}

}  // namespace

TEST_CASE("a program of streams is clean, and any one wait left out of it is one finding", "[streams]") {
    const auto [name, waits, kind, words] = GENERATE(table<std::string, int, std::string, std::string>({
        {"upload", 1, "race", "Call cudaStreamWaitEvent(second, ready) before the launch"},
        {"unrecorded", 1, "race", "event `done` has not been recorded"},
        {"recorded_again", 1, "race", "but then again in stream `second`"},
        {"pipeline", 16, "race", "stream `second`"},
        {"legacy_between", 1, "race", "reads in[0], and block 0, thread 0 of kernel fill writes it"},
        {"made_later", 2, "race", "cudaStreamNonBlocking"},
        {"early_returns", 5, "race", "cudaMemcpy can return before"},
        {"constants", 1, "race", "scales[0]"},
        {"side_by_side", 1, "race", "atomically updates"},
        {"pinned_between", 1, "race", "pinned[0]"},
        {"pool", 3, "race", "The memory may not be there yet"},
        {"graph", 2, "race", "a branch of a graph"},
        {"per_thread", 1, "race", "per-thread default stream"},
        {"threads", 1, "race", "Two host threads"},
        {"flag", 1, "race", "data[0]"},
        {"children", 4, "race", "__syncthreads()"},
        {"many_children", 1, "invalid-launch", "512 threads"},
        {"elapsed", 2, "bad-call", "cudaEventSynchronize(done)"},
    }));
    CAPTURE(name);
    const User user;
    CHECK(user.run(check_waits("", name), 0).out.ends_with(fmt::format("{} waits\n", waits)));
    CHECK(errors_in(user.read_json("r.json")).empty());
    for (int wait = 0; wait < waits; ++wait) {
        CAPTURE(wait);
        user.run(check_waits("", fmt::format("{} {}", name, wait)), 1);
        const json errors = errors_in(user.read_json("r.json"));
        INFO(errors.dump());
        CHECK(errors.size() == 1);
        if (wait != 0) continue;
        CHECK(errors.at(0)["kind"] == kind);
        CHECK_THAT(errors.dump(), ContainsSubstring(words));
    }
}

TEST_CASE("a missing wait is made to happen, and its recording gives the same report", "[streams]") {
    const auto [arguments, kind, as_issued, overtaken] =
        GENERATE(table<std::string, std::string, std::string, std::string>({
            {"upload 0", "race", "100", "0"},
            {"constants 0", "race", "102", "104"},
            {"pinned_between 0", "race", "0", "100"},
            {"graph 0", "race", "9", "0"},
            {"pool 1", "use-after-free", "0", "freed memory"},
        }));
    CAPTURE(arguments);
    const User user;
    user.run(check_waits("--witness --record run.chalk", arguments), 1);
    const json report = user.read_json("r.json");
    const json finding = report["findings"].at(0);
    CHECK(finding["kind"] == kind);
    CHECK(finding["witness"]["runs"].at(0)["value"] == as_issued);
    CHECK(finding["witness"]["runs"].at(1)["value"] == overtaken);
    user.run("warpchalk check run.chalk --witness --json replayed.json", 1);
    CHECK(user.read_json("replayed.json") == report);
}
