#include <fmt/format.h>

#include "tests/cli/user.hpp"

using namespace warpchalk::testing;
using nlohmann::json;

namespace {

std::string check_texels(const std::string& options) {
    return fmt::format("warpchalk check {} --json r.json {}",
                       shell_quoted(WARPCHALK_SOURCE_DIR "/tests/cuda/runtime/texel_mistakes.cu"), options);
}

json texel_faults(const User& user, const std::string& file) {
    json faults = json::array();
    const json report = user.read_json(file);
    for (const json& finding : report["findings"])
        if (finding["severity"] != "note") faults.push_back(finding);
    return faults;
}

}  // namespace

TEST_CASE("textures and surfaces of each shape are clean, and give a GPU's values", "[textures]") {
    const std::string options = GENERATE("", "--build as-written");
    CAPTURE(options);
    const User user;
    CHECK(user.run(check_texels(options), 0).out == "5.5 9.5 14.5 42.5 2.5 23 9 \n");
    CHECK(texel_faults(user, "r.json").empty());
}

TEST_CASE("a mistake with a texture or a surface is one finding, and the same from a recording", "[textures]") {
    const auto [name, kind, words] = GENERATE(table<std::string, std::string, std::string>({
        {"wide", "out-of-bounds", "the surface over image at x = 20, y = 0, but a row has 20 bytes, for 5 elements"},
        {"tall", "out-of-bounds", "y = 3, but it has 3 rows"},
        {"columns", "misaligned", "x counts bytes"},
        {"no_barrier", "race", "image[0]["},
        {"no_wait", "race", "`second`"},
        {"layered", "bad-call", "Use tex2DLayered"},
        {"swapped", "bad-call", "the surface over image as if it were a texture"},
        {"short_copy", "uninitialized", "block[2][0]["},
        {"empty_level", "uninitialized", "(level 1 of pyramid)[0][0]"},
        {"kept_mipmap", "leak", "cudaFreeMipmappedArray(pyramid)"},
    }));
    CAPTURE(name);
    const User user;
    user.run(check_texels("--record run.chalk -- " + name));
    const json findings = texel_faults(user, "r.json");
    INFO(findings.dump());
    REQUIRE(findings.size() == 1);
    CHECK(findings[0]["kind"] == kind);
    CHECK_THAT(findings.dump(), ContainsSubstring(words));
    user.run("warpchalk check run.chalk --json replayed.json");
    CHECK(texel_faults(user, "replayed.json") == findings);
}
