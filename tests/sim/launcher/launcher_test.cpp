// What is taken for a launcher, and the lengths that its reach into its arrays gives them.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <functional>

#include "sim/guess/launcher/array_lengths.hpp"

namespace warpchalk::guessing {
namespace {

LauncherPlan plan_for(const std::string& parameters) {
    const std::string text = "extern \"C\" void solve(" + parameters + ") {}";
    return plan_launcher(inspect::launcher_in(text).value(), text);
}

TEST_CASE("a launcher is a C function that can be called, in a file with no main") {
    const auto [text, name] = GENERATE(table<std::string, std::string>({
        {R"(extern "C" void solve(const float* a, int n) {})", "solve"},
        {R"(extern "C" { void solution(const half* __restrict__ a, std::size_t n) {} })", "solution"},
        {"#define API extern \"C\"\ntypedef float real;\nAPI void add(real a[], cudaStream_t s) { k<<<1, 1>>>(a); }",
         "add"},
        {R"(extern "C" void solve(float* a); void solve(float* a) {})", "solve"},
        {"void solve(float* a) {}", "solve"},
        {R"(extern "C" void solve(float* a) {} int main() {})", ""},
        {R"(extern "C" __global__ void solve(float* a) {})", ""},
        {R"(extern "C" void reference(float* a) { a[0] = 1; })", ""},
        {R"(extern "C" void solve(float** rows) {})", ""},
        {R"(extern "C" void solve(torch::Tensor a, int n) {})", ""},
        {R"(extern "C" void solve(float* a, int) {})", ""},
    }));
    CAPTURE(text);
    CHECK(inspect::launcher_in(text).value_or(inspect::Launcher{}).name == name);
}

TEST_CASE("an array that the launcher copies to the device is the host's") {
    const auto launcher = inspect::launcher_in(R"(extern "C" void solve(float* a, float* b, int n) {
        float* d; cudaMemcpy(d, a, min(n, 4), cudaMemcpyHostToDevice); })");
    CHECK(launcher.value().parameters[0].kind == LauncherArgument::Kind::host_array);
    CHECK(launcher.value().parameters[1].kind == LauncherArgument::Kind::device_array);
}

TEST_CASE("an array is as long as its sizes say, and not as far as a bug reaches") {
    using Sizes = const std::vector<s64>&;
    struct Row {
        std::string parameters;           // The array is the first.
        std::function<s64(Sizes)> reach;  // From the numbers, in their order.
        std::string length;
        bool is_overrun;
    };
    const auto whole_blocks = [](s64 count, s64 block) { return (count + block - 1) / block * block; };
    const Row row = GENERATE_COPY(values<Row>({
        {"const float* a, int N", [](Sizes s) { return s[0]; }, "N", false},
        {"const float* a, int N", [](Sizes s) { return s[0] + 1; }, "N", true},
        {"const float* a, int N", [=](Sizes s) { return whole_blocks(s[0], 256); }, "N", true},
        {"float* sum, int N", [](Sizes) { return 1; }, "1", false},
        {"float* bins, int N", [](Sizes) { return 256; }, "256", false},
        {"const int* row_ptr, int N", [](Sizes s) { return s[0] + 1; }, "N + 1", false},
        {"const float* A, int M, int N, int K", [](Sizes s) { return s[0] * s[2]; }, "M * K", false},
        {"float* C, size_t m, size_t n, size_t k", [=](Sizes s) { return whole_blocks(s[0], 16) * s[1]; }, "m * n",
         true},
        {"float* out, int rows, int cols", [](Sizes s) { return (s[0] - 1) * s[0] + s[1]; }, "rows * cols", true},
        {"float* image, int width, int height", [](Sizes s) { return 4 * s[0] * s[1]; }, "width * height * 4", false},
        {"float* out, int size, int kernel_size", [](Sizes s) { return s[0] - s[1] + 1; }, "size - kernel_size + 1",
         false},
        {"const float* in, size_t N, size_t K", [](Sizes s) { return s[0] + s[1] - 1; }, "N", true},
        {"const float* filter, size_t N, size_t K", [](Sizes s) { return s[1] + 1; }, "K", true},
        {"float* out, const size_t* shape", [](Sizes s) { return s[0] * s[2]; }, "shape_0 * shape_2", false},
    }));
    const LauncherPlan plan = plan_for(row.parameters);
    ArrayReach reach{};
    for (std::size_t trial = 0; trial < launcher_trials; ++trial) {
        std::vector<s64> numbers;
        numbers.reserve(plan.knobs.size());
        for (const LauncherKnob& knob : plan.knobs) numbers.push_back(static_cast<s64>(knob.value_in(trial)));
        reach[trial] = 4 * static_cast<u64>(row.reach(numbers));
    }
    const ArrayLength length = length_of(plan, plan.arguments.front(), reach);
    CAPTURE(row.parameters);
    CHECK(length.formula == row.length);
    CHECK(length.is_overrun == row.is_overrun);
}

TEST_CASE("a launcher's knobs have names of their own, and refuse what makes no sense") {
    using Catch::Matchers::ContainsSubstring;
    LauncherPlan plan = plan_for("const float* input, int input_size, int i");
    plan.set(std::vector<std::string>{"input_length=7", "i_", "3"});
    CHECK(length_of(plan, plan.arguments.front(), {}).elements == 7);
    CHECK(plan.knobs[plan.arguments[2].knob].value == 3);
    CHECK_THROWS_WITH(plan.set(std::vector<std::string>{"input_sise=1"}), ContainsSubstring("'input_size'"));
    CHECK_THROWS_WITH(plan.set(std::vector<std::string>{"input_size=-1"}), ContainsSubstring("whole number from 0"));
}

}  // namespace
}  // namespace warpchalk::guessing
