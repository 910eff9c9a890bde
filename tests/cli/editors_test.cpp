// --sarif and --kernel, on real runs.
#include "tests/cli/user.hpp"

using namespace warpchalk::testing;

TEST_CASE("SARIF names files from the repository's top, and --kernel keeps a bug in a shared helper") {
    const User user;
    user.write(".git/HEAD", "");
    std::string toml = "[[buffer]]\nname = 'x'\nsize = 8\n";
    for (const std::string kernel : {"first", "fine", "second"})
        toml += "[[launch]]\nkernel = '" + kernel + "'\ngrid = 1\nblock = 8\nargs = ['x']\n";
    user.write_scenario("src/demo", R"(__device__ void put(int* x) { x[threadIdx.x + 1] = 1; }
__global__ void first(int* x) { put(x); }
__global__ void fine(int* x) { x[threadIdx.x] = 1; }
__global__ void second(int* x) { put(x); }
)",
                        toml);
    for (const std::string target : {"demo --record ../run.chalk", "../run.chalk"}) {
        user.run("cd src && warpchalk check --sarif ../r.sarif " + target, 1);
        const nlohmann::json result = user.read_json("r.sarif")["runs"][0]["results"][0];
        CHECK(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "src/demo/kernel.cu");
    }
    user.run("warpchalk check run.chalk --kernel second", 1);
    CHECK_THAT(user.run("warpchalk check run.chalk --kernel secnd", 3).err,
               ContainsSubstring("Did you mean 'second'?"));
    user.run("warpchalk check run.chalk --kernel fine --sarif r.sarif", 0);
    CHECK(user.read_json("r.sarif")["runs"][0]["results"].empty());
    user.run("warpchalk check src/demo --sarif src/demo/kernel.cu", 2);
}
