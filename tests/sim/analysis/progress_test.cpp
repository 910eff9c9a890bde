// A launch that reaches its limit has a finding only if one of its loops is shown never to end.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "sim/model/exit_status.hpp"
#include "sim/report/text_report.hpp"
#include "tests/sim/analysis/verdicts.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;
using Catch::Matchers::ContainsSubstring;

namespace {

constexpr u64 short_limit = 200'000;
constexpr const char* lone_block = "grid = 1, block = 48";

}  // namespace

TEST_CASE("a loop is endless if what its exits depend on repeats", "[progress]") {
    std::vector<Suspect> suspects{
        {"no exit", "for (;;) out[t] += 1; //!"},
        {"the wrong counter", "for (int j = 0; j < n; ++i) //!\nif (i % 7 == 0) out[t] += i;"},
        {"too narrow a counter", "for (unsigned char j = t; j < n + 300; ++j) out[t] += j; //!"},
        {"steps over its bound", "for (unsigned j = 0; j != n + 1; j += n / 24) out[t] += j; //!"},
        {"halving that stays at 1", "for (int s = n; s > 0; s = (s + 1) / 2) { //!\nout[t] += s;\n__syncthreads();\n}"},
        {"a list that is a ring", "for (int at = t; at >= 0; at = (in[at] + 1) % n) //!\nout[t] += at;"},
        {"a wait that counts its tries", "while (atomicAdd(out, 0) == 0) //!\nraw[t] = ++i;"},
        {"a vote that never changes", "while (__syncthreads_or(t == in[3])) //!\nout[t] += 1;"},
    };
    for (Suspect& suspect : suspects) {
        suspect.kind = "no-progress";
        suspect.says = {"can never end"};
        suspect.launch = lone_block;
    }
    check_in_both_builds(suspects, {.instruction_limit = short_limit});
}

TEST_CASE("a loop that may yet end leaves the run unchecked", "[progress]") {
    const std::vector<Suspect> suspects{
        {"a long count", "for (int j = 0; j < n << 20; ++j) out[t] ^= j * out[t]; //!"},
        {"a count up to equality", "for (unsigned j = 0; j != n << 20; j += n / 16) out[t] ^= j * out[t]; //!"},
        {"a count in memory", "while (atomicAdd(out + t, 1) >> 30 == 0) {} //!"},
        {"a short loop in a long one",
         "for (int j = 0; j < n << 20; ++j) //!\nfor (int q = 0; q < in[2]; ++q)\nout[t] += q ^ j;"},
        {"a flag that the loop will set",
         "while (atomicAdd(out + t, 0) == 0) //!\nif (++i == n << 20) atomicExch(out + t, 1);"},
        {"an assertion that will fail", "for (;; ++i) { out[t] += 1; assert(i < n << 20); } //!"},
        {"a count in another lane",
         "while (__shfl_sync(0xffff << (t & 16), t % 16 ? 0 : ++i, t & 16) < n << 20) out[t] += 1; //!"},
        {"a wait for a warp that is at work",
         "if (t < 32) { while (atomicAdd(out, 0) == 0) {} } else { //!\n"
         "for (int j = 0; j < n << 20; ++j) out[t] ^= j * out[t]; //!\natomicExch(out, 1); }"},
    };
    for (Suspect suspect : suspects) {
        suspect.launch = lone_block;
        for (const Build build : {Build::as_written, Build::optimised}) {
            CAPTURE(suspect.name, name_of(build));
            const Report report =
                simulate(record_suspect(suspect, {.build = build}), {.instruction_limit = short_limit});
            INFO(text_report(report, {}));
            CHECK_FALSE(report.has_errors());
            CHECK(exit_status(report) == exit_unsupported);
            CHECK(report.unchecked.size() == 1);
            for (const Unchecked& part : report.unchecked)
                CHECK(report.sources.front().line(part.where.line).ends_with("//!"));
        }
    }
}

TEST_CASE("a launch that is stopped says how far it got", "[progress]") {
    const auto stopped = [](const std::string& launch, u32 trips) {
        const Recording recording =
            record_suspect({.body = "for (int j = 0; j < n; ++j) i = i * i + j;\nif (i == 5) out[0] = 0;",
                            .launch = launch,
                            .n = static_cast<int>(trips)});
        const u64 whole = simulate(recording).launches.at(0).instructions;
        return text_report(simulate(recording, {.instruction_limit = whole / 4 + 1}), {});
    };
    const std::string many_blocks = stopped("grid = 400, block = 32", 10);
    CHECK_THAT(many_blocks, ContainsSubstring("It had finished 100") && ContainsSubstring("25%"));
    CHECK(many_blocks.ends_with("\nNot checked: the rest of k, and all that follows it.\n"));
    CHECK_THAT(stopped("grid = 1, block = 64", 10'000),
               ContainsSubstring("loop at kernel.cu:6") && ContainsSubstring("25%"));
}

TEST_CASE("a silenced deadlock does not make a run clean", "[progress]") {
    const Report report =
        simulate(record_suspect({.body = "while (atomicAdd(out, 0) == 0) {} // warpchalk: ignore no-progress"}));
    CHECK(report.findings.empty());
    CHECK(exit_status(report) == exit_unsupported);
}
