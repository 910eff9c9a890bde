#include "sim/analysis/numbers/number_words.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.hpp"

namespace warpchalk::numbers {
namespace {

struct NumberWords {
    std::string action;
    std::string advice;
};

struct FloatName {
    std::string_view name;
    std::string_view largest;
};

FloatName name_of_float(ptx::Type type) {
    switch (element_of(type)) {
        case ptx::Type::f16:
            return {"half", "65504"};
        case ptx::Type::bf16:
            return {"__nv_bfloat16", "3.4e38"};
        case ptx::Type::f64:
            return {"double", "1.8e308"};
        default:
            return {"float", "3.4e38"};
    }
}

std::string_view class_text(FloatClass kind) {
    return kind == FloatClass::nan ? "NaN" : kind == FloatClass::infinity ? "infinity" : "minus infinity";
}

std::string text_of_number(const Number& number) {
    const inspect::ElementType type =
        ptx::is_float(number.type)
            ? *inspect::builtin_type(name_of_float(number.type).name)
            : inspect::element_type(inspect::integer_type(ptx::size_of(number.type), ptx::is_signed(number.type)));
    const std::span<const std::byte> bytes = std::as_bytes(std::span(&number.bits, 1));
    // So that it can be compared with 65504.
    if (number.type == ptx::Type::f16) return fmt::format("{:.5g}", inspect::numeric_value(type, bytes).value_or(0));
    return inspect::value_text(type, bytes);
}

// "computes `width * depth`, where `width` is 48000 and `depth` is 48500"
std::string computation_text(const Origin& origin) {
    const std::vector<Number>& operands = origin.use->made.making.operands;
    const inspect::WrittenOperation& written = origin.written;
    std::vector<std::string> values;
    for (const Number& operand : origin.shows_operands ? std::span(operands) : std::span<const Number>{})
        values.push_back(text_of_number(operand));
    const std::string with_values = values.empty() ? "" : " with " + listed(values);
    if (written.text.empty()) {
        if (origin.operation == Operation::convert && !values.empty()) return "converts " + values[0];
        if (origin.operation == Operation::opaque) return "multiplies matrices";
        if (const char sign = sign_of(origin.operation); sign != 0 && values.size() == 2 && !origin.is_atomic)
            return fmt::format("computes {} {} {}", values[0], sign, values[1]);
        return origin.function.empty() ? "computes a value" + with_values
                                       : fmt::format("calls `{}`{}", origin.function, with_values);
    }
    if (origin.is_atomic) return fmt::format("calls `{}`, where it and its warp add to {}", written.text, values[0]);
    std::vector<std::string> named;
    for (std::size_t i = 0; i < values.size() && values.size() == written.operands.size(); ++i) {
        std::string clause = fmt::format("`{}` is {}", written.operands[i], values[i]);
        if (!written.operands[i].empty() && std::ranges::count(named, clause) == 0) named.push_back(std::move(clause));
    }
    return fmt::format("computes `{}`{}", written.text, named.empty() ? with_values : ", where " + listed(named));
}

// The last operand by its name, or else as `otherwise`.
std::string last_operand(const Origin& origin, std::string_view otherwise) {
    const std::vector<std::string>& operands = origin.written.operands;
    return operands.empty() || operands.back().empty() ? std::string(otherwise) : "`" + operands.back() + "`";
}

NumberWords zero_divisor_words(const Origin& origin) {
    return {fmt::format("{}. That is a division by zero: a GPU does not stop at it, and the result is garbage.",
                        computation_text(origin)),
            fmt::format("Test {} before you divide, and decide what the result should be when it is 0.",
                        last_operand(origin, "the divisor"))};
}

NumberWords overflow_words(const Origin& origin) {
    const Number& result = origin.use->made.making.result;
    const inspect::WrittenOperation& written = origin.written;
    const bool is_wide = ptx::size_of(result.type) == 8;
    std::string cure = "Compute it in `long long`, by casting an operand: a cast of the result comes too late.";
    if (!written.target.empty()) cure = fmt::format("Give `{}` a wider type, such as `long long`.", written.target);
    if (written.target.empty() && origin.operation == Operation::mul && !written.text.empty())
        cure = fmt::format(
            "An `int` times an `int` is an `int`, whatever it is then stored in. Widen an operand first: "
            "`(long long){}`.",
            written.text);
    if (is_wide) cure = "Keep the numbers smaller, for example by dividing or taking a remainder earlier.";
    return {
        fmt::format("{}. That overflows {}, which holds up to {} either way, and becomes {}.", computation_text(origin),
                    is_wide ? "a `long long`" : "an `int`", is_wide ? "9.2e18" : "2.1 billion", text_of_number(result)),
        cure + " If it is meant to wrap round, as in a hash, use an unsigned type: signed overflow is undefined."};
}

NumberWords float_words(const Origin& origin) {
    const Making& making = origin.use->made.making;
    const FloatClass made = class_of(making.result.bits, making.result.type);
    const auto is_zero = [](const Number& number) { return magnitude_of(number.bits, number.type) == 0; };
    const auto words = [&](std::string_view why, std::string advice) {
        return NumberWords{fmt::format("{}, and gets {}: {}.", computation_text(origin), class_text(made), why),
                           std::move(advice)};
    };
    if (origin.is_made_from_infinities())
        return words("these infinities have no defined result",
                     "An infinity that stands for a start or a mask has met another, or a zero. Treat that case apart, "
                     "or start from a large finite value, such as -FLT_MAX.");
    const bool divides = sign_of(origin.operation) == '/' || origin.operation == Operation::rcp;
    if (divides && !making.operands.empty() && is_zero(making.operands.back()))
        return words("it divides by zero",
                     fmt::format("Test {} before you divide, or add a small amount to it, such as 1e-6f.",
                                 last_operand(origin, "the divisor")));
    const bool is_function = origin.operation == Operation::store || making.operands.size() == 1;
    if (made == FloatClass::nan || (is_function && std::ranges::any_of(making.operands, is_zero)))
        return words("it is not defined there",
                     "Test the argument first, or keep it in range with `fmaxf`. Rounding can push a value that should "
                     "be tiny to 0, or just below.");
    const auto [name, largest] = name_of_float(making.result.type);
    std::string advice = name == "half"    ? "Compute and add up in `float`, or scale the values down first."
                         : name == "float" ? "Scale the values down first, or compute in `double`."
                                           : "Scale the values down first, or work with their logarithms.";
    if (origin.function.find("exp") != std::string::npos)
        advice =
            "An exponential overflows early. In a softmax, subtract the largest value from each before you take it.";
    return words(fmt::format("the result is too large for a `{}`, which ends at {}", name, largest), advice);
}

}  // namespace

Finding number_finding(const Launch& launch, const Origin& origin, bool whole) {
    const Origin::Use& use = *origin.use;
    const Flaw flaw = use.made.making.flaw;
    NumberWords words = flaw == Flaw::not_finite ? float_words(origin)
                        : flaw == Flaw::overflow ? overflow_words(origin)
                                                 : zero_divisor_words(origin);
    const Occurrence occurrence{use.made.thread, use.made.step, origin.place.where, origin.place.callers};
    Finding finding = finding_about(FindingKind::arithmetic, launch, occurrence, origin.threads);
    finding.message = fmt::format("{} {}", capitalised(thread_text(launch, occurrence.thread)), words.action);
    if (whole && origin.threads.count() > 1 && !origin.refused_at.known())
        finding.message += " " + others_text(launch, origin.threads);
    if (!whole) finding.details.emplace_back("Only some blocks were followed this closely, so others may do the same.");
    finding.advice = std::move(words.advice);
    const bool elsewhere = use.where.known() && use.where.line != finding.where.line;
    if (flaw != Flaw::not_finite) {
        if (elsewhere) finding.related.push_back({use.where, "the wrong value is used here."});
        return finding;
    }
    finding.severity = Severity::warning;
    const std::string fate = fmt::format("{}, as {}", use.element.empty() ? "is printed" : "ends up in " + use.element,
                                         class_text(use.became));
    if (elsewhere) {
        finding.related.push_back({use.where, fmt::format("here it {}.", fate)});
    } else {
        finding.details.insert(finding.details.begin(), fmt::format("It {}.", fate));
    }
    return finding;
}

}  // namespace warpchalk::numbers
