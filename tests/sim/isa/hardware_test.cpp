#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>

#include "sim/isa/formats/float_format.hpp"
#include "tests/sim/isa/forms.hpp"
#include "tests/sim/isa/vector_targets.hpp"

using namespace warpchalk;
using namespace warpchalk::testing;

namespace {

const std::vector<Form>& all_forms() {
    static const std::vector<Form> forms = [] {
        std::vector<Form> both = basic_forms();
        for (Form& form : further_forms()) both.push_back(std::move(form));
        return both;
    }();
    return forms;
}

// The first few cases that `agrees` rejects, as they are written in the data files.
template <class Agrees>
std::string disagreements(const Form& form, const Arrangement& arrangement, const Agrees& agrees) {
    const std::vector<u64> results = evaluate(form, arrangement);
    std::string text;
    for (std::size_t index = 0; index < results.size() && text.size() < 300; ++index)
        if (!agrees(index, results[index]))
            text += fmt::format(" {:x} but got {:x};", fmt::join(form.cases[index], ","), results[index]);
    return text.empty() ? text : form.ptx + text;
}

FloatFormat format_of(const Form& form) {
    if (form.bits[0] == 16) return form.has("bf16") ? bfloat_format : half_format;
    return form.bits[0] == 64 ? double_format : single_format;
}

// The manual's bound on how far an approximate result may lie from the true one, which ours all but is.
f64 stated_error(const Form& form, f64 result) {
    const FloatFormat format = format_of(form);
    const f64 last_place =
        std::max(std::ldexp(1.0, std::ilogb(result) - static_cast<int>(format.fraction_bits)), format.value(1));
    if (form.has("tanh.approx.f32")) return std::abs(result) * 0x1p-11;
    return form.has("rcp") ? last_place : 2 * last_place;
}

bool follows_the_units_curves(const Form& form) {
    const auto functions = {"sin.", "cos.", "lg2.", "ex2.", "rsqrt."};
    return form.has("ftz.f64") ||
           (form.has(".f32") && std::ranges::any_of(functions, [&](const char* name) { return form.has(name); }));
}

bool is_near(const Form& form, const std::vector<u64>& numbers, u64 result) {
    const FloatFormat format = format_of(form);
    const f64 source = format.value(numbers.front());
    const f64 expected = format.value(numbers.back());
    const bool is_special = source == 0 || !std::isfinite(source) || expected == 0 || !std::isfinite(expected);
    if (is_special || follows_the_units_curves(form)) return result == numbers.back();
    return std::abs(format.value(result) - expected) <= stated_error(form, expected);
}

}  // namespace

TEST_CASE("the recorded forms are all read", "[isa]") {
    const std::vector<Form> forms = basic_forms();
    CHECK(forms.size() == 386);
    CHECK(std::ranges::count_if(forms, &Form::is_approximate) == 17);
    CHECK(std::ranges::all_of(forms, [](const Form& form) { return form.cases.size() == 96; }));
    CHECK(further_forms().size() == 288);
}

TEST_CASE("exact forms give an H100's bits, and leave other lanes alone", "[isa]") {
    const Arrangement arrangement = GENERATE(values<Arrangement>({
        {},
        {.guarded = true},
        {.in_place = true},
        {.machine = "wave64", .guarded = true},
    }));
    CAPTURE(arrangement.machine, arrangement.guarded, arrangement.in_place);
    on_every_target([&] {
        for (const Form& form : all_forms()) {
            if (form.is_approximate()) continue;
            const u64 untouched = Arrangement::untouched & first_lanes(form.bits[0]);
            const std::string wrong = disagreements(form, arrangement, [&](std::size_t index, u64 result) {
                return result == (arrangement.executes(index) ? form.cases[index].back() : untouched);
            });
            if (!wrong.empty()) FAIL_CHECK(wrong);
        }
        SUCCEED();
    });
}

TEST_CASE("approximate forms are near an H100's results, and the same on every target", "[isa]") {
    for (const Form& form : all_forms()) {
        if (!form.is_approximate()) continue;
        CAPTURE(form.ptx);
        const std::string wrong = disagreements(
            form, {}, [&](std::size_t index, u64 result) { return is_near(form, form.cases[index], result); });
        CAPTURE(wrong);
        CHECK(wrong.empty());
        const std::vector<u64> usual = evaluate(form);
        on_every_target([&] { CHECK(evaluate(form, {.machine = "wave64", .in_place = true}) == usual); });
    }
}

TEST_CASE("a form that is not modelled is refused by name", "[isa]") {
    const std::string ptx =
        GENERATE("fma.rn.oob.f16x2 d, a, a, a;", "cvt.rs.f16x2.f32 d, a, a, a;", "add.u8x4 d, a, a;",
                 "vmad.u32.u32.u32 d, a, a, a;", "popc.b16 d, a;", "add.s32 d, a;");
    const Form form{ptx, {32, 32}, {{1, 1}}};
    CHECK_THROWS_WITH(evaluate(form), Catch::Matchers::ContainsSubstring(ptx.substr(0, ptx.find('.'))));
}
