// The lessons from sparse to attention, against loops on the host.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <numeric>

#include "scenarios/course/catalogue.hpp"
#include "scenarios/scenario/host_scope.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/scenario/run_scope.hpp"

namespace warpchalk {
namespace {

using Reals = std::vector<f64>;

class LessonRun {
public:
    // The buffer `scrambled` gets irregular numbers, where the lesson's own would hide a mistake.
    LessonRun(std::string_view lesson, const std::vector<std::string>& set, std::optional<Schedule> schedule = {},
              std::string_view scrambled = {})
        : scenario_(scenario_for(lesson, scrambled)),
          knobs_(knob_values(scenario_.knobs, set)),
          replay_(recording(schedule)),
          host_(scenario_, knobs_),
          scope_(host_, replay_) {}

    f64 number(const std::string& measure) { return as_number(evaluate(parse_expression(measure, {}), scope_)); }
    Reals list(const std::string& buffer) { return as_list(evaluate(parse_expression(buffer, {}), scope_)); }

    std::string mistakes() const {
        std::string kinds;
        for (const Finding& finding : replay_.report().findings)
            if (finding.severity != Severity::note && kinds != name_of(finding.kind)) kinds += name_of(finding.kind);
        return replay_.report().unsupported.empty() ? kinds : "unsupported";
    }

private:
    static Scenario scenario_for(std::string_view lesson, std::string_view scrambled) {
        Scenario scenario = load_scenario(find_lesson(lesson).value().folder);
        for (auto& buffer : scenario.buffers)
            if (buffer.name == scrambled) buffer.fill.expression = parse_expression("i * i % 251 % 9 - 4", {});
        return scenario;
    }

    std::shared_ptr<const Recording> recording(std::optional<Schedule> schedule) const {
        Settings settings = scenario_.setup.settings;
        settings.schedule = schedule.value_or(settings.schedule);
        return std::make_shared<const Recording>(record(scenario_, knobs_, settings));
    }

    Scenario scenario_;
    KnobValues knobs_;
    Replay replay_;
    HostScope host_;
    RunScope scope_;
};

std::string knob_at(const std::string& knob, std::integral auto value) {
    return knob + "=" + std::to_string(value);
}

bool nearly(std::span<const f64> found, std::span<const f64> expected, f64 tolerance = 1e-5) {
    return std::ranges::equal(found, expected, [&](f64 a, f64 b) { return std::abs(a - b) <= tolerance; });
}

// `a` has rows of `inner`. So has `b`, if it is turned over.
Reals host_product(const Reals& a, const Reals& b, std::size_t inner, bool turned = false) {
    const std::size_t columns = b.size() / inner;
    Reals product(a.size() / inner * columns);
    for (std::size_t cell = 0; cell < product.size(); ++cell) {
        const std::size_t column = cell % columns;
        for (std::size_t k = 0; k < inner; ++k)
            product[cell] += a[cell / columns * inner + k] * b[turned ? column * inner + k : k * columns + column];
    }
    return product;
}

Reals host_softmax(Reals scores, std::size_t width) {
    for (std::size_t first = 0; first < scores.size(); first += width) {
        const std::span row = std::span(scores).subspan(first, width);
        const f64 top = std::ranges::max(row);
        for (f64& score : row) score = std::exp(score - top);
        const f64 sum = std::accumulate(row.begin(), row.end(), 0.0);
        for (f64& share : row) share /= sum;
    }
    return scores;
}

}  // namespace

TEST_CASE("a measure sees every request of a fragment, and both ends of a copy", "[lessons]") {
    LessonRun tensor("tensor-cores", {});
    CHECK(tensor.number("stores(C, thread=5).elements") == 8);
    CHECK(tensor.number("store(C, thread=5).elements") == 8);
    CHECK(tensor.number("loads(A, thread=5).elements") == 8);
    CHECK(tensor.number("loads(B).elements") == 256);
    CHECK(tensor.number("stores(C).bytes") == 256 * 4);
    CHECK(tensor.number("access(skip=2).elements") == 256);

    LessonRun copies("async-copies", {});
    CHECK(copies.number("stores(s).lanes") == 32);
    CHECK(copies.number("loads(x).lanes") == 32);
    CHECK(copies.number("store(s, thread=5, skip=1).index") == 8 + 5);
}

TEST_CASE("a bulk copy's elements are measured, and its cost is refused by name", "[lessons]") {
    const Scenario scenario = parse_scenario(
        "buffer = [{name = 'y', size = 64}]\nlaunch = [{kernel = 'k', grid = 1, block = 1, args = ['y']}]", R"(
__global__ void k(int* y) {
  __shared__ alignas(16) int s[64];
  for (int i = 0; i < 64; i++) s[i] = i;
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 256;"
               :: "l"(y), "r"(unsigned(__cvta_generic_to_shared(s))) : "memory");
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
})");
    Replay replay(std::make_shared<const Recording>(record(scenario, {}, scenario.setup.settings)));
    const KnobValues knobs;
    HostScope host(scenario, knobs);
    RunScope scope(host, replay);
    CHECK(as_number(evaluate(parse_expression("stores(y).elements", {}), scope)) == 64);
    CHECK_THROWS_WITH(evaluate(parse_expression("stores(y).sectors", {}), scope),
                      Catch::Matchers::ContainsSubstring(".sectors is not known for a bulk copy"));
}

TEST_CASE("every sparse format gives the dense product", "[model-lessons]") {
    const int length = GENERATE(range(2, 9));
    for (const char* layout : {"layout=dense", "layout=CSR", "layout=ELL", "layout=COO"}) {
        CAPTURE(length, layout);
        LessonRun run("sparse", {layout, knob_at("length", length)});
        CHECK(run.mistakes().empty());
        CHECK(run.list("y") == host_product(run.list("A"), run.list("x"), run.list("x").size()));
    }
}

TEST_CASE("rows of 1, 4, 2 and 1 take 8 values in CSR and 16 in ELL", "[model-lessons]") {
    LessonRun csr("sparse", {});
    CHECK(csr.list("start") == Reals{0, 1, 5, 7, 8});
    CHECK(csr.number("loads(value).elements") == 8);
    CHECK(LessonRun("sparse", {"layout=ELL"}).number("loads(ell_val).elements") == 16);
    LessonRun plain("sparse", {"layout=COO", "atomic=off"});
    CHECK(plain.mistakes() == "race");
    CHECK(plain.number("y[1]") < 20);
}

TEST_CASE("the search finds every distance, from every vertex", "[model-lessons]") {
    const int source = GENERATE(range(0, 16));
    CAPTURE(source);
    Reals levels;
    Reals sizes(7);
    for (int vertex = 0; vertex < 16; ++vertex) {
        levels.push_back(std::abs(vertex / 4 - source / 4) + std::abs(vertex % 4 - source % 4));
        ++sizes.at(static_cast<std::size_t>(levels.back()));
    }
    LessonRun run("graph-search", {knob_at("source", source)}, Schedule::shuffled);
    CHECK(run.mistakes().empty());
    CHECK(run.list("level") == levels);
    CHECK(run.list("size") == sizes);
    if (source == 0) CHECK(run.list("size") == Reals{1, 2, 3, 4, 3, 2, 1});
    for (const char* trap : {"plan=look-then-write", "plan=one-launch"})
        CHECK(LessonRun("graph-search", {knob_at("source", source), trap}).mistakes() == "race");
}

TEST_CASE("a search in one launch gives a wrong level", "[model-lessons]") {
    CHECK(LessonRun("graph-search", {"plan=one-launch", "source=5"}, Schedule::in_order).number("level[14]") == 5);
}

TEST_CASE("floats are rounded as the host rounds them", "[model-lessons]") {
    const int power = GENERATE(range(0, 13));
    CAPTURE(power);
    const auto large = static_cast<float>(std::pow(10.0, power));
    const std::string size = knob_at("power", power);
    const Reals sums = LessonRun("floating-point", {size}).list("sums");
    CHECK(sums == Reals{(large + 1) - large, 1});
    CHECK((sums[0] == 0) == (power >= 8));
    CHECK(LessonRun("floating-point", {size, "kernel=gaps"}).number("gap[3]") ==
          std::nextafter(large, 2 * large) - large);
    CHECK(LessonRun("floating-point", {size, "kernel=total"}, Schedule::in_order).number("sum[0]") == 1);
    CHECK(LessonRun("floating-point", {size, "kernel=total"}, Schedule::reversed).number("sum[0]") ==
          (1 - large) + large);
}

TEST_CASE("a half stops counting at 2,048, and the fast sine fails at large angles", "[model-lessons]") {
    CHECK(LessonRun("floating-point", {"kernel=count", "counter=half"}).list("reached") ==
          Reals{1000, 2000, 2048, 2048});
    CHECK(LessonRun("floating-point", {"kernel=count"}).list("reached") == Reals{1000, 2000, 3000, 4000});
    const Reals sines{std::sin(1.0), std::sin(1e3), std::sin(1e6), std::sin(1e9)};
    CHECK(nearly(LessonRun("floating-point", {"kernel=sines"}).list("y"), sines, 1e-6));
    const Reals fast = LessonRun("floating-point", {"kernel=sines", "sine=__sinf"}).list("y");
    CHECK(std::abs(fast[0] - sines[0]) < 1e-6);
    for (std::size_t i = 1; i < 4; ++i) CHECK(std::abs(fast[i] - sines[i]) > std::abs(fast[i - 1] - sines[i - 1]));
}

TEST_CASE("every softmax equals the host's", "[model-lessons]") {
    const std::string version = GENERATE("plain", "three-pass", "online");
    for (const std::size_t n : {1U, 3U, 4U, 7U, 16U, 65U, 300U}) {
        for (const int shift : {-200, 0, 1000}) {
            CAPTURE(version, n, shift);
            LessonRun run("softmax", {"version=" + version, knob_at("n", n), knob_at("shift", shift), "rows=3"});
            const bool overflows = version == "plain" && shift != 0;
            CHECK(run.mistakes() == (overflows ? "arithmetic" : ""));
            CHECK(nearly(run.list("y"), host_softmax(run.list("x"), n)) == !overflows);
        }
    }
}

TEST_CASE("1000 1001 1002 give NaN until the maximum is taken off", "[model-lessons]") {
    LessonRun plain("softmax", {"version=plain", "shift=1000"});
    CHECK(plain.list("x") == Reals{1000, 1001, 1002});
    CHECK(std::ranges::count_if(plain.list("y"), [](f64 share) { return std::isnan(share); }) == 3);
    CHECK(nearly(LessonRun("softmax", {"shift=1000"}).list("y"), Reals{0.0900, 0.2447, 0.6652}, 5e-5));
    CHECK(LessonRun("softmax", {"version=online", "n=8", "rescale=off"}).number("sum(y)") < 0.6);
    CHECK(LessonRun("softmax", {"version=online", "n=4", "rescale=off"}).number("sum(y)") > 0.999);
}

TEST_CASE("the tensor cores' product is the host's", "[model-lessons]") {
    const std::size_t n = GENERATE(16U, 48U);
    for (const char* kernel : {"kernel=plain", "kernel=tensor"}) {
        CAPTURE(n, kernel);
        LessonRun run("tensor-cores", {kernel, knob_at("n", n)}, {}, "A");
        CHECK(run.mistakes().empty());
        CHECK(run.list("C") == host_product(run.list("A"), run.list("B"), n));
    }
}

TEST_CASE("rows of 64 halves take 8 times the passes, unless they are padded or swizzled", "[model-lessons]") {
    const auto [rows, times] = GENERATE(table<std::string, f64>({{"64", 8}, {"72", 1}, {"swizzled", 1}}));
    CAPTURE(rows);
    LessonRun run("tensor-cores", {"kernel=staged", "rows=" + rows}, {}, "A");
    CHECK(run.mistakes().empty());
    CHECK(run.list("C") == host_product(run.list("A"), run.list("B"), 64, true));
    CHECK(run.number("loads(As).passes") == times * run.number("loads(As).ideal"));
    CHECK(run.number("stores(As).passes") == run.number("stores(As).ideal"));
}

TEST_CASE("loading ahead changes no result, and needs both its wait and its barrier", "[model-lessons]") {
    const std::size_t tiles = GENERATE(1U, 2U, 5U);
    for (const char* version : {"version=plain", "version=ahead", "version=wait-for-all"}) {
        CAPTURE(tiles, version);
        LessonRun run("async-copies", {version, knob_at("tiles", tiles), "blocks=2"});
        const Reals x = run.list("x");
        Reals distances(16);
        for (std::size_t i = 0; i < distances.size(); ++i)
            for (const f64 point : std::span(x).subspan(i / 8 * tiles * 8, tiles * 8))
                distances[i] += std::abs(point - static_cast<f64>(i % 8));
        CHECK(run.mistakes().empty());
        CHECK(run.list("y") == distances);
    }
    for (const char* trap : {"missing=wait", "missing=barrier"})
        CHECK(LessonRun("async-copies", {trap, knob_at("tiles", tiles)}).mistakes() == "race");
}

TEST_CASE("fused attention gives the same output, and stores nothing else", "[model-lessons]") {
    const std::size_t n = GENERATE(4U, 8U, 16U);
    CAPTURE(n);
    LessonRun three("attention", {"version=three-kernels", knob_at("n", n)});
    LessonRun fused("attention", {knob_at("n", n)});
    Reals scores = host_product(three.list("Q"), three.list("K"), 4, true);
    for (f64& score : scores) score /= 2;
    const Reals output = host_product(host_softmax(scores, n), three.list("V"), n);
    for (LessonRun* run : {&three, &fused}) {
        CHECK(run->mistakes().empty());
        CHECK(nearly(run->list("O"), output));
    }
    CHECK(three.number("stores().bytes / 4") == static_cast<f64>(2 * n * n + 4 * n));
    CHECK(fused.number("stores().bytes / 4") == static_cast<f64>(4 * n));

    const Reals unscaled = LessonRun("attention", {"version=no-rescale", knob_at("n", n)}).list("O");
    for (std::size_t word = 0; word < n; ++word) {
        const bool first_is_largest = scores[word * n] == std::ranges::max(std::span(scores).subspan(word * n, n));
        CHECK(nearly(std::span(unscaled).subspan(4 * word, 4), std::span(output).subspan(4 * word, 4)) ==
              first_is_largest);
    }
}

}  // namespace warpchalk
