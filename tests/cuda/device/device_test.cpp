// The parts of cuda/device that need no GPU. The rest is tested through the command line.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "cuda/device/profiler.hpp"
#include "cuda/device/ptx_rewriting.hpp"
#include "sim/ptx/module_text.hpp"

using namespace warpchalk;
using namespace warpchalk::gpu;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("PTX is lowered to an older driver or GPU, and never raised") {
    const auto [architecture, cuda, head] = GENERATE(table<int, int, std::string>({
        {90, 13000, ".version 9.0\n.target sm_90"},
        {120, 13010, ".version 9.0\n.target sm_90"},
        {75, 12020, ".version 8.2\n.target sm_75"},
        {89, 12060, ".version 8.5\n.target sm_89"},
        {90, 12080, ".version 8.7\n.target sm_90"},
        {86, 11040, ".version 7.4\n.target sm_86"},
    }));
    CHECK(ptx_for("// A comment\n.version 9.0\n.target sm_90, debug\n", {architecture, cuda}) ==
          "// A comment\n" + head + ", debug\n");
}

TEST_CASE("a hint that an older driver would refuse is dropped for it alone") {
    const std::string ptx = ".version 8.2\n\t.pragma \"used_bytes_mask 4095\";\n\tret;\n";
    CHECK(ptx_for(ptx, {90, 12020}) == ".version 8.2\n\t\n\tret;\n");
    CHECK(ptx_for(ptx, {90, 12030}) == ptx);
}

TEST_CASE("only a floating-point multiply with no rounding mode is kept from fusing") {
    const auto [before, after] = GENERATE(table<std::string, std::string>({
        {"\tmul.f32 a, b, c;", "\tmul.rn.f32 a, b, c;"},
        {"@p mul.ftz.f32 a, b, c;", "@p mul.rn.ftz.f32 a, b, c;"},
        {"{mul.f16x2 a,b,c;}", "{mul.rn.f16x2 a,b,c;}"},
        {"\tmul.rz.f64 a, b, c;", "\tmul.rz.f64 a, b, c;"},
        {"\tmul.lo.s32 a, b, c;", "\tmul.lo.s32 a, b, c;"},
        {".file 1 \"matmul.f.cu\"", ".file 1 \"matmul.f.cu\""},
    }));
    CHECK(ptx::unfused_ptx(before) == after);
}

TEST_CASE("the profiler's rows become counters, and its refusal becomes advice") {
    compare::GpuResults results{.launches = {{}, {}}};
    std::string output =
        "==PROF== Connected\n\"ID\",\"Kernel Name\",\"Metric Name\",\"Metric Unit\",\"Metric Value\"\n";
    for (const compare::CounterKind& kind : compare::counter_kinds)
        output += "\"0\",\"k(int, int)\",\"" + std::string(kind.metric) + "\",\"\",\"1,234\"\n";
    SECTION("all there") {
        add_profile(output, 1, results);
        CHECK(results.launches[0].counters.value().back() == 1234);
        CHECK(results.no_counters.empty());
    }
    SECTION("cut short") {
        add_profile(output + "==ERROR== LaunchFailed\n", 2, results);
        CHECK_FALSE(results.launches[1].counters);
        CHECK_THAT(results.no_counters, ContainsSubstring("From launch 2 on, ncu read no counters: LaunchFailed"));
    }
    SECTION("forbidden") {
        add_profile("==ERROR== ERR_NVGPUCTRPERM - The user does not have permission\n", 2, results);
        CHECK_FALSE(results.launches[0].counters);
        CHECK_THAT(results.no_counters, ContainsSubstring("NVreg_RestrictProfilingToAdminUsers=0"));
    }
}
