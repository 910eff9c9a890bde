#include "tests/cli/user.hpp"

using namespace warpchalk::testing;
using nlohmann::json;

TEST_CASE("NVTX names spans in the report, and in that of a recording") {
    const User user;
    const ShellResult live = user.run("warpchalk check --nvcc=-lnvToolsExt --json r.json --record run.chalk " +
                                          shell_quoted(WARPCHALK_SOURCE_DIR "/tests/cuda/runtime/nvtx_ranges.cu"),
                                      0);
    const json report = user.read_json("r.json");
    const json& ranges = report.at("ranges");
    CHECK(report["findings"].empty());
    REQUIRE(ranges.size() == 15);

    const auto row = [&](std::size_t index) {
        const json& range = ranges[index];
        return json::array({range["name"], range["parent"], range["launches"], range["copied_bytes"], range["ended"]})
            .dump();
    };
    CHECK(row(0) == R"(["whole",null,3,96,true])");
    CHECK(row(5) == R"(["step",null,1,32,true])");
    CHECK(row(6) == R"(["solver: relax",5,1,0,true])");
    CHECK(row(7) == "[\"d\u00e9j\u00e0\",5,0,0,true]");
    CHECK(row(8) == R"(["download",5,0,32,true])");
    CHECK(row(13) == R"(["rest",null,0,0,false])");
    CHECK(ranges[6]["first_launch"] == 1);
    CHECK(ranges[6]["instructions"] == report["launches"][1]["instructions"]);
    CHECK(ranges[7]["mark"] == true);
    CHECK(ranges[0]["line"] == 21);
    CHECK(report["remarks"].dump() == R"(["nvtxRangePop at nvtx_ranges.cu:33 has no open range to end."])");
    CHECK_THAT(live.err, ContainsSubstring("\n  step  ") && ContainsSubstring("\n    solver: relax  ") &&
                             ContainsSubstring("rest (left open)"));

    user.run("warpchalk check run.chalk --json replayed.json", 0);
    CHECK(user.read_json("replayed.json") == report);
}
