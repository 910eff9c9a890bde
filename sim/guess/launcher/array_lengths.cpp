#include "sim/guess/launcher/array_lengths.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/guess/extent_fit.hpp"
#include "sim/guess/parameter_names.hpp"

namespace warpchalk::guessing {
namespace {

// The fit tries every product of them.
constexpr std::size_t most_launcher_factors = 24;

std::vector<Factor> factors_of(const LauncherPlan& plan, bool is_written, std::span<const std::size_t> trials) {
    using Kind = LauncherKnob::Kind;
    std::vector<Factor> factors;
    const auto add = [&](Formula formula, Factor::Kind kind, const auto& value) {
        Factor& factor = factors.emplace_back(Factor{std::move(formula), kind});
        for (const std::size_t trial : trials)
            factor.values.push_back(
                value([&](const LauncherKnob& knob) { return static_cast<s64>(knob.value_in(trial)); }));
    };
    const auto named = [&](std::string_view words) {
        const auto knob = std::ranges::find_if(plan.knobs, [&](const LauncherKnob& each) {
            return each.kind == Kind::other && has_word(each.name, words);
        });
        return knob != plan.knobs.end() ? &*knob : nullptr;
    };
    const LauncherKnob* stride = named(" stride ");
    const LauncherKnob* padding = named(" pad padding ");
    for (const LauncherKnob& knob : plan.knobs) {
        if (knob.is_size()) add(knob.name, Factor::Kind::size, [&](auto of) { return of(knob); });
        if (knob.kind == Kind::other && knob.is_whole && has_word(knob.name, " heads groups "))
            add(knob.name, Factor::Kind::size, [&](auto of) { return of(knob); });
    }
    constexpr auto derived = Factor::Kind::derived;
    for (const LauncherKnob& size : plan.knobs) {
        if (size.kind != Kind::size) continue;
        add(size.name + " / 2", derived, [&](auto of) { return of(size) / 2; });
        for (const LauncherKnob& other : plan.knobs) {
            if (!is_written) break;
            if (other.kind == Kind::size && &other > &size)
                add(size.name + " + " + other.name, derived, [&](auto of) { return of(size) + of(other); });
            if (other.kind != Kind::small_size) continue;
            if (stride != nullptr && padding != nullptr) {
                add(fmt::format("({} + 2 * {} - {}) / {} + 1", size.name, padding->name, other.name, stride->name),
                    derived, [&](auto of) {
                        return (of(size) + 2 * of(*padding) - of(other)) / std::max<s64>(of(*stride), 1) + 1;
                    });
                continue;
            }
            add(fmt::format("{} - {} + 1", size.name, other.name), derived,
                [&](auto of) { return of(size) - of(other) + 1; });
            add(fmt::format("{} + {} - 1", size.name, other.name), derived,
                [&](auto of) { return of(size) + of(other) - 1; });
        }
    }
    factors.resize(std::min(factors.size(), most_launcher_factors));
    return factors;
}

// A product of up to three sizes that the reach passes by a little in every trial, as a window at an edge does.
std::vector<Formula> product_just_passed(std::span<const Factor> factors, std::span<const s64> ends,
                                         std::vector<const Factor*> chosen = {}) {
    constexpr f64 most_excess = 1.25;
    bool is_passed = !chosen.empty();
    for (std::size_t trial = 0; trial < ends.size(); ++trial) {
        f64 product = 1;
        for (const Factor* factor : chosen) product *= static_cast<f64>(factor->values[trial]);
        const f64 excess = static_cast<f64>(ends[trial]) / product;
        is_passed = is_passed && excess > 1 && excess <= most_excess;
    }
    std::vector<Formula> found(is_passed ? chosen.size() : 0);
    for (std::size_t index = 0; index < found.size(); ++index) found[index] = chosen[index]->formula;
    chosen.push_back(nullptr);
    for (std::size_t next = 0; next < factors.size() && found.empty() && chosen.size() <= 3; ++next) {
        chosen.back() = &factors[next];
        if (factors[next].kind == Factor::Kind::size) found = product_just_passed(factors.subspan(next), ends, chosen);
    }
    return found;
}

}  // namespace

ArrayLength length_of(const LauncherPlan& plan, const LauncherArgument& array, const ArrayReach& reach) {
    if (const auto given = static_cast<u64>(plan.knobs[array.knob].value)) return {given, std::to_string(given)};
    // A launcher that cannot take a trial's sizes touches nothing in it.
    std::vector<std::size_t> trials;
    // An array of rows' starts has one more than there are rows.
    Reach ends{.may_overrun = !has_word(array.name, " ptr offset offsets starts indptr ")};
    for (std::size_t trial = 0; trial < launcher_trials; ++trial) {
        if (reach[trial] == 0 && trial != own_trial) continue;
        trials.push_back(trial);
        ends.ends.push_back(static_cast<s64>((reach[trial] + array.type.size - 1) / array.type.size));
    }
    ends.even_trials = trials.size() - 1;
    const auto is_size = [](const LauncherKnob& knob) { return knob.kind == LauncherKnob::Kind::size; };
    ends.rows_are_packed = std::ranges::count_if(plan.knobs, is_size) <= 3;
    const std::vector<Factor> factors = factors_of(plan, !array.is_const, trials);
    Extent extent = fit_extent(factors, ends);
    if (array.is_const && ends.may_overrun && ends.even_trials > 1) {
        if (std::vector<Formula> passed = product_just_passed(factors, ends.ends); !passed.empty())
            extent = {std::move(passed)};
    }

    f64 elements = 1;
    bool is_of_sizes = true;
    for (const Formula& formula : extent.factors) {
        const auto factor = std::ranges::find(factors, formula, &Factor::formula);
        elements *= factor != factors.end() ? static_cast<f64>(factor->values.back()) : number_in<f64>(formula).value();
        is_of_sizes = is_of_sizes && factor != factors.end() && factor->kind == Factor::Kind::size;
    }
    // A launcher is told its arrays' sizes, so they have no margin.
    if (is_of_sizes && ends.may_overrun) extent.extra = 0;
    constexpr f64 most_elements = 1e15;
    ArrayLength length{static_cast<u64>(std::clamp(elements + static_cast<f64>(extent.extra), 1.0, most_elements)),
                       product_of(extent.factors)};
    if (extent.extra != 0) length.formula += fmt::format(" + {}", extent.extra);
    length.is_overrun = static_cast<u64>(ends.ends.back()) > length.elements;
    return length;
}

}  // namespace warpchalk::guessing
