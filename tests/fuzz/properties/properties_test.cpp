// The fuzzers' targets, run briefly with fixed seeds, and on every input that a fuzzer has found a bug with.
#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <filesystem>

#include "sim/base/files.hpp"
#include "sim/device/simulation.hpp"
#include "tests/fuzz/targets/running.hpp"
#include "tests/fuzz/targets/targets.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;

TEST_CASE("a changed input is accepted, or refused with a reason", "[fuzz]") {
    constexpr int tries = 300;
    const fuzz::Target target = GENERATE(from_range(fuzz::targets().begin(), fuzz::targets().end()));
    CAPTURE(target.name);
    const std::vector<std::string> seeds = target.seeds();
    for (const std::string& seed : seeds) REQUIRE(target.accepts(seed));

    std::mt19937_64 random(20'261'225);
    int accepted = 0;
    for (int attempt = 0; attempt < tries; ++attempt) {
        std::string input = seeds[random() % seeds.size()];
        for (u64 changes = 1 + random() % 3; changes > 0; --changes)
            input = fuzz::mutated(input, target.is_text, random);
        CAPTURE(attempt);
        accepted += target.accepts(input) ? 1 : 0;
    }
    // Or else the changes test only one side.
    CHECK(accepted > tries / 20);
    CHECK(accepted < tries - tries / 20);
}

TEST_CASE("what a fuzzer once found does no harm", "[fuzz]") {
    for (const auto& file : std::filesystem::directory_iterator(WARPCHALK_SOURCE_DIR "/tests/fuzz/found")) {
        const std::string kind = file.path().extension().string().substr(1);
        CAPTURE(file.path().filename());
        const auto target = std::ranges::find(fuzz::targets(), kind, &fuzz::Target::name);
        REQUIRE(target != fuzz::targets().end());
        CHECK_NOTHROW(target->accepts(read_file(file.path(), 1 << 20)));
    }
}

TEST_CASE("a kernel cannot reach the simulator's own memory by any means", "[fuzz]") {
    const std::string deed = GENERATE(
        "out[t] = host[t];", "host[t] = 1;", "out[t] = __ldg(host + t);", "out[t] = atomicAdd(host, 1);",
        "reinterpret_cast<int4*>(out)[t] = reinterpret_cast<int4*>(host)[t];", "out[t] = in[host - in];",
        "in[host - in] = 1;", "__shared__ int s[4]; s[host - s] = 1; out[t] = s[host - s];",
        "int l[4] = {}; l[host - l] = 1; out[t] = l[host - l];", "memcpy(out, host, 4 * n); memset(host, 0, n);",
        "printf(\"%s\", (char*)host);", "printf((char*)host);", "printf(\"%n\", host); out[0] = *host;",
        "__assertfail((char*)host, (char*)host, 1, (char*)host, 1);", "free(host);",
        "reinterpret_cast<void (*)(int*)>(host)(out);", "out[t] = tex1Dfetch<int>((cudaTextureObject_t)host, t);",
        "__shared__ int4 s; asm volatile(\"cp.async.ca.shared.global [%0], [%1], 16, 8;\" :: "
        "\"r\"(unsigned(__cvta_generic_to_shared(&s))), \"l\"(host)); out[t] = s.x;");
    CAPTURE(deed);
    const std::string ptx =
        testing::compile_ptx(
            "#include <cassert>\n#include <cstdio>\n__global__ void reach(int* in, int* out, int* host, int n) {"
            "int t = threadIdx.x;" +
            deed + "}")
            .ptx;
    CHECK_NOTHROW(fuzz::run_beside_a_secret(ptx));

    // It did try, and was told so.
    const std::array<int, 64> elsewhere{};
    const Report report = simulate(fuzz::recording_of_ptx(ptx, reinterpret_cast<Address>(elsewhere.data())));
    CHECK((!report.findings.empty() || !report.unsupported.empty()));
}
