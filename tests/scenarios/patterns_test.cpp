// The lessons on parallel patterns: the values that they teach, and their results against the host's loops.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <numeric>
#include <set>

#include "scenarios/course/catalogue.hpp"
#include "scenarios/scenario/launch/timed_cache.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/scenario/timed_knobs.hpp"
#include "sim/device/simulation.hpp"
#include "sim/model/estimate_sum.hpp"
#include "tests/scenarios/taught_run.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using testing::final_values;

namespace {

using Ints = std::vector<int>;

Recording clean_run(std::string_view lesson, const std::vector<std::string>& knobs) {
    Recording recording = testing::record_lesson(lesson, knobs);
    for (const Finding& finding : simulate(recording).findings) {
        CAPTURE(lesson, knobs, finding.message);
        CHECK(finding.severity == Severity::note);
    }
    return recording;
}

std::vector<float> blurred(const std::vector<float>& in, int n, int radius) {
    std::vector<float> out(in.size());
    for (int cell = 0; cell < n * n; ++cell) {
        for (int row = std::max(0, cell / n - radius); row <= std::min(n - 1, cell / n + radius); ++row) {
            for (int col = std::max(0, cell % n - radius); col <= std::min(n - 1, cell % n + radius); ++col) {
                const int weight = (radius + 1 - std::abs(row - cell / n)) * (radius + 1 - std::abs(col - cell % n));
                out[cell] += static_cast<float>(weight) * in[row * n + col];
            }
        }
    }
    return out;
}

// Of each run that a page's answer times: its own first, and then the one beside it or those of its sweep.
std::vector<f64> timed_microseconds(std::string_view lesson, std::size_t page) {
    const Scenario scenario = load_scenario(find_lesson(lesson).value().folder);
    std::vector<f64> times;
    for (const TimedCase& timed : timed_cases(scenario, scenario.pages.at(page - 1).prediction.value().setup))
        times.push_back(sum_of_launches(timed_run(scenario, timed.knobs, timed.machine).report).seconds() * 1e6);
    return times;
}

}  // namespace

// clang-format off
TEST_CASE("the lessons on patterns give their values", "[patterns]") {
    check_taught(GENERATE(values<TaughtRun>({
        {"halo-tiles", {}, {{"loads(in, block=4).lanes", {36}}, {"stores(out, block=4).lanes", {16}}}},
        {"halo-tiles", {"version=direct"}, {{"loads(in, block=4).lanes", {144}}}},
        {"stencil", {}, {{"launch().threads", {512}}, {"stores(v).threads", {216}}}},
        {"stencil", {"version=march"}, {{"stores(v).elements", {216}}, {"stores(s).elements", {64}}}},
        {"warp-shuffles", {}, {{"y[0]", {496}}, {"accesses().requests", {2}}}},
        {"warp-shuffles", {"kernel=vote"}, {{"votes[0] - 0x55555555", {0}}, {"y[0]", {2}}, {"y[1]", {1}}}},
        {"scan", {}, {{"x", {2, 5, 1, 0, 3, 4, 1, 2}}, {"y", {2, 7, 8, 8, 11, 15, 16, 18}}}},
        {"scan", {"n=16"}, {{"stores(s, line=10).lanes", {49}}, {"stores(s, line=10, thread=15).requests", {4}}}},
        {"scan", {"n=16", "job=brent-kung"},
         {{"stores(s).lanes - 16", {26}}, {"stores(s, thread=0).requests - 1", {7}}}},
        {"merge", {}, {{"A", {2, 3, 8, 9}}, {"B", {1, 3, 5, 10}}, {"loads(A, thread=0, line=24).lanes", {2}},
                       {"loads(B, thread=0, line=24).lanes", {2}}}},
        {"merge", {"each=1"}, {{"loads(A, thread=2, line=24).lanes", {1}}, {"loads(B, thread=3, line=24).lanes", {1}}}},
        {"radix-sort", {}, {{"keys", {5, 2, 7, 0, 3, 6, 1, 4}}, {"once", {2, 0, 6, 4, 5, 7, 3, 1}}}},
    })));
}
// clang-format on

TEST_CASE("halo-tiles equals the host's convolution", "[patterns]") {
    const std::string version = GENERATE("direct", "tiled");
    const auto [tile, radius, blocks] = GENERATE(table<int, int, int>({{4, 1, 3}, {4, 3, 1}, {8, 1, 1}, {8, 3, 2}}));
    const Recording run = clean_run("halo-tiles", {"version=" + version, fmt::format("T={}", tile),
                                                   fmt::format("R={}", radius), fmt::format("blocks={}", blocks)});
    CHECK(final_values<float>(run, "out") == blurred(final_values<float>(run, "in"), tile * blocks, radius));
}

TEST_CASE("a test of the flat index spoils the first and last columns alone", "[patterns]") {
    const Recording run = clean_run("halo-tiles", {"mistake=flat-test"});
    const auto out = final_values<float>(run, "out");
    const std::vector<float> right = blurred(final_values<float>(run, "in"), 12, 1);
    std::set<std::size_t> columns;
    for (std::size_t i = 0; i < out.size(); ++i)
        if (out[i] != right[i]) columns.insert(i % 12);
    CHECK(columns == std::set<std::size_t>{0, 11});
}

TEST_CASE("every stencil equals the host's, whether or not its tiles fit", "[patterns]") {
    const std::string version = GENERATE("plain", "cube", "march");
    const auto [tile, n] = GENERATE(table<int, int>({{4, 3}, {4, 7}, {8, 8}, {8, 9}, {8, 16}}));
    const Recording run =
        clean_run("stencil", {"version=" + version, fmt::format("T={}", tile), fmt::format("n={}", n)});
    const auto u = final_values<float>(run, "u");
    std::vector<float> v(u.size());
    for (int i = 0; i < n * n * n; ++i) {
        const auto [least, most] = std::minmax({i % n, i / n % n, i / (n * n)});
        if (least == 0 || most == n - 1) continue;
        for (const int step : {1, n, n * n}) v[i] += u[i - step] + u[i + step] - 2 * u[i];
    }
    CHECK(final_values<float>(run, "v") == v);
}

TEST_CASE("every histogram equals the host's", "[patterns]") {
    const std::string version = GENERATE("global", "private", "coarsened");
    const Recording run = clean_run(
        "privatisation", {"version=" + version, GENERATE("BINS=4", "BINS=256"), GENERATE("n=8", "n=300"), "blocks=3"});
    const Ints bins = final_values<int>(run, "bins");
    Ints counts(bins.size());
    for (const int key : final_values<int>(run, "keys")) ++counts.at(key);
    CHECK(bins == counts);
}

TEST_CASE("shuffles move and add as the host's loops do", "[patterns]") {
    for (const int distance : {0, 4, 31}) {
        Ints shifted(64);
        for (int t = 0; t < 64; ++t) shifted[t] = t % 32 + distance < 32 ? t + distance : t;
        const Recording run = clean_run("warp-shuffles", {"kernel=shift", "threads=64", fmt::format("d={}", distance)});
        CHECK(final_values<int>(run, "y") == shifted);
    }
    const Recording run = clean_run("warp-shuffles", {"shuffle=xor", "threads=64"});
    const Ints x = final_values<int>(run, "x");
    Ints sums(32, std::accumulate(x.begin(), x.begin() + 32, 0));
    sums.resize(64, std::accumulate(x.begin() + 32, x.end(), 0));
    CHECK(final_values<int>(run, "y") == sums);
}

TEST_CASE("every scan equals the host's, and so does the compaction", "[patterns]") {
    const std::string size = GENERATE("n=8", "n=16", "n=32");
    const Recording packing = clean_run("scan", {"job=compaction", size});
    const Ints x = final_values<int>(packing, "x");
    Ints kept(x.size());
    std::ranges::copy_if(x, kept.begin(), [](int number) { return number > 2; });
    CHECK(final_values<int>(packing, "out") == kept);

    Ints totals(x.size());
    std::partial_sum(x.begin(), x.end(), totals.begin());
    for (const char* job : {"job=kogge-stone", "job=brent-kung", "job=four-blocks"})
        CHECK(final_values<int>(clean_run("scan", {job, size}), "y") == totals);
}

TEST_CASE("merge equals the host's for any share", "[patterns]") {
    const auto [a, b] = GENERATE(table<Ints, Ints>({{{2, 3, 8, 9}, {1, 3, 5, 10}},
                                                    {{7}, {1, 2, 3, 4, 5, 6, 8, 9, 9, 9}},
                                                    {{4, 4, 4, 4, 4}, {4, 4}},
                                                    {{5, 6, 7, 8, 9, 10}, {-3, 0, 1}}}));
    Ints merged(a.size() + b.size());
    std::ranges::merge(a, b, merged.begin());
    for (int each = 1; each <= 8; ++each) {
        const Recording run =
            clean_run("merge", {fmt::format("a={}", fmt::join(a, " ")), fmt::format("b={}", fmt::join(b, " ")),
                                fmt::format("each={}", each)});
        CHECK(final_values<int>(run, "C") == merged);
    }
}

TEST_CASE("radix-sort sorts, but not if a split is unstable or the highest bit is first", "[patterns]") {
    Ints keys = GENERATE(Ints{5, 2, 7, 0, 3, 6, 1, 4}, Ints{3}, Ints{7, 7, 0, 5, 1, 1, 6, 2, 5, 3, 0});
    const Recording run = clean_run("radix-sort", {fmt::format("values={}", fmt::join(keys, " "))});
    std::ranges::sort(keys);
    CHECK(final_values<int>(run, "thrice") == keys);
    for (const char* mistake : {"stable=off", "first=highest"})
        CHECK_FALSE(std::ranges::is_sorted(final_values<int>(clean_run("radix-sort", {mistake}), "thrice")));
}

TEST_CASE("the histograms' estimates are near an H100's times", "[patterns]") {
    const std::vector<f64> times = timed_microseconds("privatisation", 6);
    const std::vector<f64> measured{12.67, 1082.18, 183.65};  // Coarsened, global and private.
    REQUIRE(times.size() == measured.size());
    for (std::size_t i = 0; i < times.size(); ++i)
        CHECK_THAT(times[i], Catch::Matchers::WithinAbs(measured[i], measured[i] / 4));
}

TEST_CASE("a choice about speed has the answer that its estimates give", "[patterns]") {
    // The time of the page's own run, divided by that of `other`.
    const auto [lesson, page, other, least, most] = GENERATE(table<std::string, std::size_t, std::size_t, f64, f64>({
        {"divergence", 7, 1, 1.5, 2.5},
        {"aos-vs-soa", 7, 1, 2, 5},
        {"matmul", 7, 1, 5, 50},
        {"bank-conflicts", 7, 1, 10, 17},
        {"tiled-matmul", 9, 1, 1 / 3.0, 1},
        {"transpose", 9, 1, 0, 0.8},
        {"transpose", 9, 2, 0, 0.8},
        {"reduction", 9, 1, 0, 0.5},
        {"halo-tiles", 7, 1, 0.5, 1},
        {"stencil", 6, 1, 0, 0.8},
    }));
    const std::vector<f64> times = timed_microseconds(lesson, page);
    CAPTURE(lesson, times);
    CHECK(times.at(0) / times.at(other) > least);
    CHECK(times.at(0) / times.at(other) < most);
}
