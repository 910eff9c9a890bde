// Races in whole programs: barriers taken out, and the witnesses of the learners' bugs.
#include <fmt/format.h>

#include <algorithm>

#include "sim/base/files.hpp"
#include "tests/cli/user.hpp"

using namespace warpchalk::testing;
using nlohmann::json;

namespace {

std::string program_text(const std::string& path) {
    return warpchalk::read_file(WARPCHALK_SOURCE_DIR "/tests/programs/" + path, 1 << 24);
}

std::vector<json> race_errors(const json& report) {
    std::vector<json> races;
    std::ranges::copy_if(report.at("findings"), std::back_inserter(races), [](const json& finding) {
        return finding.at("kind") == "race" && finding.at("severity") == "error";
    });
    return races;
}

}  // namespace

TEST_CASE("a barrier that is taken out is missed, as one race nearby") {
    constexpr std::string_view barrier = "__syncthreads();";
    constexpr int nearby_lines = 8;
    const std::string name =
        GENERATE("matmul_tiled", "nbody_tile", "reduction_ladder", "scan_blelloch", "scan_kogge_stone", "transpose");
    const std::string whole = program_text("programs/" + name + ".cu");
    REQUIRE(whole.find(barrier) != std::string::npos);
    for (std::size_t at = whole.find(barrier); at != std::string::npos; at = whole.find(barrier, at + 1)) {
        const auto line = static_cast<int>(std::ranges::count(whole.substr(0, at), '\n')) + 1;
        const User user;
        user.write("main.cu", std::string(whole).erase(at, barrier.size()));
        const ShellResult result = user.run("warpchalk check main.cu --json report.json", 1);
        CAPTURE(name, line, result.err);
        const std::vector<json> races = race_errors(user.read_json("report.json"));
        REQUIRE(races.size() == 1);
        CHECK(std::abs(races[0].at("line").get<int>() - line) <= nearby_lines);
        CHECK_THAT(races[0].at("advice"), ContainsSubstring("__syncthreads()"));
        CHECK_THAT(result.err, !ContainsSubstring("error: uninitialized"));
    }
}

TEST_CASE("the commands of a witness reproduce its two values") {
    const std::string name =
        GENERATE("barrier_does_not_span_blocks", "histogram_without_atomics", "reverse_missing_barrier",
                 "stencil_in_place", "tile_loop_missing_second_barrier", "warp_reduction_without_syncwarp");
    const User user;
    user.write("it's mine.cu", program_text("bugs/" + name + ".cu"));
    const ShellResult search =
        user.run("warpchalk check \"it's mine.cu\" --witness --json report.json -- 'an argument'", 1);
    CAPTURE(name, search.err);
    const json witness = race_errors(user.read_json("report.json")).at(0).at("witness");
    const json& runs = witness.at("runs");
    REQUIRE(runs.size() == 2);
    CHECK(runs[0].at("value") != runs[1].at("value"));
    for (const json& run : runs) {
        const std::string command = run.at("command");
        CHECK_THAT(search.err, ContainsSubstring(command + "\n"));
        CHECK_THAT(user.run(command, 1).err,
                   ContainsSubstring(fmt::format("{} = {}.", witness.at("element").get<std::string>(),
                                                 run.at("value").get<std::string>())));
    }
}
