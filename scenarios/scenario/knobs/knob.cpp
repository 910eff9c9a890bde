#include "scenarios/scenario/knobs/knob.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "scenarios/scenario/knobs/typed_numbers.hpp"
#include "scenarios/scenario/knobs/value.hpp"
#include "sim/base/error.hpp"
#include "sim/base/nearest.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t max_list_knob_items = 1024;

[[noreturn]] void refuse_knob_value(const Knob& knob, std::string_view given) {
    if (knob.kind() == KnobKind::choice)
        throw InputError(
            fmt::format("'{}' is no choice of knob '{}'. {}", given, knob.name, suggestion(given, knob.choices)));
    const std::string between = fmt::format("from {} to {}", knob.limits.least, knob.limits.most);
    const std::string takes = knob.kind() == KnobKind::toggle   ? "true or false"
                              : knob.kind() == KnobKind::number ? "a number " + between
                              : knob.kind() == KnobKind::integer
                                  ? "a whole number " + between
                                  : fmt::format("1 to {} whole numbers, each {}", max_list_knob_items, between);
    throw InputError(fmt::format("knob '{}' takes {}, not '{}'", knob.name, takes, given));
}

bool knob_accepts(const Knob& knob, const KnobValue& value) {
    const auto within = [&](auto number) {
        return static_cast<f64>(number) >= knob.limits.least && static_cast<f64>(number) <= knob.limits.most;
    };
    if (value.index() != knob.initial.index()) return false;
    if (const auto* integer = std::get_if<s64>(&value)) return within(*integer);
    if (const auto* number = std::get_if<f64>(&value)) return within(*number);
    if (const auto* choice = std::get_if<std::string>(&value))
        return std::ranges::find(knob.choices, *choice) != knob.choices.end();
    const auto* list = std::get_if<std::vector<s64>>(&value);
    return list == nullptr ||
           (!list->empty() && list->size() <= max_list_knob_items && std::ranges::all_of(*list, within));
}

std::optional<KnobValue> read_toggle(std::string_view text) {
    constexpr std::array<std::string_view, 10> off_on{"false", "true", "off", "on",    "no",
                                                      "yes",   "0",    "1",   "False", "True"};
    const auto word = std::ranges::find(off_on, text);
    if (word == off_on.end()) return std::nullopt;
    return (word - off_on.begin()) % 2 == 1;
}

std::optional<KnobValue> read_knob_value(KnobKind kind, std::string_view text) {
    if (kind == KnobKind::choice) return std::string(text);
    if (kind == KnobKind::toggle) return read_toggle(text);
    const auto numbers = read_numbers(text);
    if (!numbers || (kind != KnobKind::list && numbers->size() != 1)) return std::nullopt;
    if (kind == KnobKind::number) return numbers->front();
    std::vector<s64> integers;
    for (const f64 number : *numbers) {
        const Value simplest = simplest_value(number);
        if (!std::holds_alternative<s64>(simplest)) return std::nullopt;
        integers.push_back(std::get<s64>(simplest));
    }
    return kind == KnobKind::list ? KnobValue{integers} : KnobValue{integers.front()};
}

}  // namespace

std::string knob_text(const KnobValue& value) {
    if (const auto* on = std::get_if<bool>(&value)) return *on ? "true" : "false";
    const auto* list = std::get_if<std::vector<s64>>(&value);
    if (list == nullptr) return expression_value_text(value_of(value));
    std::string text;
    for (const s64 item : *list) text += fmt::format("{}{}", text.empty() ? "" : " ", item);
    return text;
}

KnobValue parse_knob_value(const Knob& knob, std::string_view text) {
    const std::optional<KnobValue> value = read_knob_value(knob.kind(), text);
    if (!value || !knob_accepts(knob, *value)) refuse_knob_value(knob, text);
    return *value;
}

const Knob& knob_named(std::span<const Knob> knobs, std::string_view name) {
    std::vector<std::string> names;
    for (const Knob& knob : knobs) {
        if (knob.name == name) return knob;
        names.push_back(knob.name);
    }
    throw InputError(fmt::format("there is no knob '{}'. {}", name,
                                 names.empty() ? "This scenario has none." : suggestion(name, names)));
}

KnobValues knob_values(std::span<const Knob> knobs, std::span<const std::string> assignments) {
    KnobValues values;
    for (const std::string_view assignment : assignments) {
        const std::size_t equals = assignment.find('=');
        if (equals == std::string_view::npos)
            throw InputError(fmt::format("expected KNOB=VALUE, not '{}'", assignment));
        const Knob& knob = knob_named(knobs, assignment.substr(0, equals));
        values[knob.name] = parse_knob_value(knob, assignment.substr(equals + 1));
    }
    return completed(knobs, values);
}

KnobValues completed(std::span<const Knob> knobs, const KnobValues& values) {
    KnobValues all;
    for (const Knob& knob : knobs) all[knob.name] = knob.initial;
    for (const auto& [name, given] : values) {
        const Knob& knob = knob_named(knobs, name);
        KnobValue value = given;
        if (knob.kind() == KnobKind::number && std::holds_alternative<s64>(given)) value = as_number(value_of(given));
        if (!knob_accepts(knob, value)) refuse_knob_value(knob, knob_text(given));
        all[name] = std::move(value);
    }
    return all;
}

}  // namespace warpchalk
