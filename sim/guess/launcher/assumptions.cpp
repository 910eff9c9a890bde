#include "sim/guess/launcher/assumptions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace warpchalk::guessing {
namespace {

std::string value_phrase(const LauncherKnob& knob) {
    return knob.is_whole ? fmt::format("{} = {:.0f}", knob.name, knob.value)
                         : fmt::format("{} = {}", knob.name, knob.value);
}

std::string length_phrase(const LauncherArgument& array, const ArrayLength& length) {
    return fmt::format("{} {}{}", length.formula, array.type.name, length.formula == "1" ? "" : "s");
}

}  // namespace

std::string assumed_text(const std::string& launcher, const LauncherPlan& plan, std::span<const ArrayLength> lengths) {
    std::vector<std::string> numbers;
    for (const LauncherKnob& knob : plan.knobs)
        if (!knob.is_of_array()) numbers.push_back(value_phrase(knob));
    std::vector<std::pair<std::string, std::vector<std::string>>> by_length;
    for (std::size_t index = 0; index < lengths.size(); ++index) {
        const LauncherArgument& array = plan.arguments[index];
        if (!array.is_data()) continue;
        const std::string length = length_phrase(array, lengths[index]);
        if (by_length.empty() || by_length.back().first != length) by_length.push_back({length, {}});
        const f64 largest = plan.knobs[array.knob + 1].value;
        by_length.back().second.push_back(
            fmt::format("{} ({}{})", array.name, largest == 0 ? "zeros" : fmt::format("random, up to {}", largest),
                        array.kind == LauncherArgument::Kind::host_array ? ", on the host" : ""));
    }
    std::vector<std::string> clauses;
    if (!numbers.empty()) clauses.push_back(fmt::format("{}", fmt::join(numbers, ", ")));
    for (const auto& [length, arrays] : by_length)
        clauses.push_back(fmt::format("{} {} {}", listed(arrays), arrays.size() == 1 ? "has" : "have", length));
    return fmt::format("Assumed for {}: {}.", launcher, fmt::join(clauses, "; "));
}

std::string dependence_text(const Finding& finding, const LauncherPlan& plan, std::span<const ArrayLength> lengths) {
    using enum FindingKind;
    const auto is_any = [&](std::initializer_list<FindingKind> kinds) {
        return std::ranges::count(kinds, finding.kind) != 0;
    };
    std::vector<std::string> guesses;
    for (std::size_t index = 0; index < lengths.size(); ++index) {
        const LauncherArgument& array = plan.arguments[index];
        if (!array.is_data()) continue;
        if (lengths[index].is_overrun && is_any({out_of_bounds, bad_copy}))
            guesses.push_back(fmt::format("{} has {} (the knob {})", array.name, length_phrase(array, lengths[index]),
                                          plan.knobs[array.knob].name));
        if (finding.kind == device_pointer && array.kind == LauncherArgument::Kind::device_array)
            guesses.push_back(array.name + " is on the device");
    }
    if (guesses.empty() &&
        is_any({out_of_bounds, bad_copy, misaligned, invalid_launch, assertion, arithmetic, no_progress})) {
        for (const LauncherKnob& knob : plan.knobs) {
            const bool is_content = knob.kind == LauncherKnob::Kind::largest || !knob.is_whole;
            if (is_content ? is_any({assertion, arithmetic, no_progress}) : !knob.is_of_array())
                guesses.push_back(value_phrase(knob));
        }
    }
    return guesses.empty() ? "" : fmt::format("This depends on a guess: that {}.", listed(guesses));
}

}  // namespace warpchalk::guessing
