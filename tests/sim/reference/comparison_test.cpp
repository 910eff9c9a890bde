// Results beside references, and the words for their differences.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <functional>

#include "sim/reference/pattern.hpp"
#include "tests/support/support.hpp"

using namespace warpchalk;
using namespace warpchalk::reference;

namespace {

constexpr std::size_t side = 16;

// It leaves i + 1 in y[i].
Recording counting_run() {
    static const Recording made = testing::record_inline(
        "__global__ void count(const float* x, float* y) { y[threadIdx.x] = x[threadIdx.x] + 1; }",
        R"(buffer = [{name = "x", size = 256, fill = "i"}, {name = "y", size = 256}]
           launch = [{kernel = "count", grid = 1, block = 256, args = ["x", "y"]}])");
    return made;
}

Address address_of_y(const Recording& recording) {
    for (const HostEvent& event : recording.events)
        if (const auto* made = std::get_if<host::Allocate>(&event.action); made != nullptr && made->name == "y")
            return made->address;
    return 0;
}

Bytes floats(const std::function<float(std::size_t)>& value, std::size_t count = side * side) {
    std::vector<float> values(count);
    for (std::size_t at = 0; at < count; ++at) values[at] = value(at);
    const auto bytes = std::as_bytes(std::span(values));
    return Bytes::owning({bytes.begin(), bytes.end()});
}

float counted_up(std::size_t at) {
    return static_cast<float>(at + 1);
}

Reference float_reference(Bytes bytes) {
    return {"right", "right", {{*inspect::builtin_type("float"), std::move(bytes)}}, true};
}

std::vector<Comparison> compared(Recording recording, std::vector<Reference> references = {},
                                 const Question& question = {}) {
    Replay replay(std::make_shared<const Recording>(std::move(recording)));
    if (references.empty()) references = host_references(replay.recording());
    return compare_results(replay, results_of(replay), references, question);
}

}  // namespace

TEST_CASE("the pattern of the differences is put into words", "[reference]") {
    struct Row {
        std::function<float(std::size_t)> right;
        std::size_t width;
        std::string words;
    };
    const auto off_where = [](const std::function<bool(std::size_t)>& wrong) {
        return [wrong](std::size_t at) {
            return counted_up(at) + (wrong(at) ? 3.5F + static_cast<float>(at * at % 7) : 0);
        };
    };
    const std::vector<Row> rows{
        {off_where([](std::size_t at) { return at >= 192; }), 0, "The first 192 agree, and none after that."},
        {off_where([](std::size_t at) { return at >= 192; }), side, "They fill rows 12 to 15."},
        {off_where([](std::size_t at) { return at % side == 3 && at < 128; }), side,
         "They fill rows 0 to 7, column 3."},
        {off_where([](std::size_t at) { return at % 32 == 31; }), 0, "They are element 31 of every 32."},
        {off_where([](std::size_t at) { return at % 4 < 2; }), side, "They fill columns 0 and 1 of every 4."},
        {off_where([](std::size_t at) { return at < side || at % side == 0; }), side, "They lie on the edge."},
        {[](std::size_t at) { return counted_up(at % side * side + at / side); }, 0,
         "They are elements 1 to 16 of every 17. The result is the reference, transposed."},
        {[](std::size_t at) { return counted_up(at + 1); }, 0, "Each has the value that belongs 1 place earlier."},
        {[](std::size_t at) { return counted_up(at) * 4; }, 0, "Each is 0.25 times what it should be."},
        {[](std::size_t at) { return counted_up(at) + 0.5F; }, 0, "Each is too small by 0.5."},
        {[](std::size_t at) { return counted_up(at) * 1.00001F; }, 0, ""},
    };
    for (const Row& row : rows) {
        const Comparison comparison = compared(counting_run(), {float_reference(floats(row.right))}).at(0);
        CHECK(fmt::to_string(fmt::join(pattern_sentences(comparison, row.width), " ")) == row.words);
    }
}

TEST_CASE("the tolerance follows the reference's scale, and can be set", "[reference]") {
    const Reference near =
        float_reference(floats([](std::size_t at) { return counted_up(at) + (at == 200 ? 0.01F : 0); }));
    CHECK(verdict_sentence(compared(counting_run(), {near}).at(0)) == "y agrees with right in all 256 elements.");
    const Comparison strict = compared(counting_run(), {near}, {.tolerance = 1e-6}).at(0);
    CHECK(verdict_sentence(strict) == "y differs from right in 1 of 256 elements.");
    CHECK(strict.name_of(*strict.first) == "y[200]");
    CHECK_FALSE(Allowance{1e-4, 1e-10}.allows(0, 1e-10));
    CHECK_FALSE(Allowance{1e-4, 1}.allows(NAN, 1));
    CHECK_THROWS_WITH(compared(counting_run(), {float_reference(floats(counted_up, 255))}),
                      "Nothing can be compared: right has 255 numbers, while y has 256 numbers.");
    CHECK_THROWS_WITH(compared(counting_run(), {near}, {.array = "x"}),
                      Catch::Matchers::StartsWith("No result is called 'x'."));
}

TEST_CASE("a result is what the host copied back, in whatever pieces", "[reference]") {
    Recording recording = counting_run();
    const Address y = address_of_y(recording);
    recording.events.push_back({host::Fill{y + 64, 4, 0}});
    for (u64 row = 0; row < 4; ++row) recording.events.push_back({host::CopyOut{y + 64 * row, 8}});
    const auto pitched = [](std::size_t at) { return counted_up(at / 2 * side + at % 2); };
    const Comparison comparison = compared(recording, {float_reference(floats(pitched, 8))}).at(0);
    CHECK(comparison.differing == 1);
    CHECK(comparison.name_of(*comparison.first) == "y[16]");
    CHECK(comparison.found.text(*comparison.first) == "0");
}

TEST_CASE("of the host's arrays, one is likely by its name or by mostly agreeing", "[reference]") {
    const auto likeliest = [](std::vector<KeptArray> arrays) {
        Recording recording = counting_run();
        recording.events.push_back({host::CopyOut{address_of_y(recording), 4 * side * side}});
        for (KeptArray& array : arrays) {
            array.element_type = "float";
            array.event = recording.events.size();
            if (array.copied_from != 0)
                array = {array.name, "float", array.bytes, array.event, address_of_y(recording), array.event - 1};
        }
        recording.host_arrays = std::move(arrays);
        const Comparison comparison = compared(std::move(recording)).at(0);
        return comparison.reference_name + (comparison.is_likely ? "" : "?");
    };
    const Bytes same = floats(counted_up);
    const Bytes mostly = floats([](std::size_t at) { return at < 200 ? counted_up(at) : 7; });
    const Bytes unlike = floats([](std::size_t) { return -1; });
    CHECK(likeliest({{"copy", "", same}, {"h_ref", "", unlike}}) == "h_ref");
    CHECK(likeliest({{"scratch", "", unlike}, {"b", "", mostly}}) == "b");
    CHECK(likeliest({{"scratch", "", unlike}}) == "scratch?");
    CHECK(likeliest({{"ref", "", floats([](std::size_t) { return 0; })}}) == "ref?");
    CHECK(likeliest({{.name = "y_cpu", .bytes = same, .copied_from = 1}, {"b", "", mostly}}) == "b");
}
