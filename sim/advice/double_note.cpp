// The note on arithmetic in double that starts from floats and ends in floats.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/advice/launch_notes.hpp"
#include "sim/analysis/common/source_text.hpp"
#include "sim/base/text.hpp"
#include "sim/inspect/arrays.hpp"

namespace warpchalk::advice {
namespace {

bool is_double_literal(const inspect::Token& token) {
    if (token.kind != inspect::TokenKind::number) return false;
    const std::string text = lower_case(token.text);
    return !text.starts_with("0x") && text.find_first_of(".e") != std::string::npos && !text.ends_with('f');
}

// The constants of type double on a line, as written and as they should be. A macro is followed one step.
struct DoubleConstants {
    std::vector<std::string> written;
    std::vector<std::string> mended;
};

bool is_double_macro(const Excerpt& code, const inspect::Token& token) {
    if (token.kind != inspect::TokenKind::identifier) return false;
    if (token.text.starts_with("M_") && !token.text.ends_with('f')) return true;
    const u32 line = code.lines(1, token.line).line_of(fmt::format("#define {}", token.text));
    return line != 0 && std::ranges::any_of(code.lines(line, line).tokens(), is_double_literal);
}

DoubleConstants double_constants(const Excerpt& code) {
    constexpr std::size_t most_named = 3;
    DoubleConstants constants;
    for (const inspect::Token& token : code.tokens()) {
        const bool is_literal = is_double_literal(token);
        if (!is_literal && !is_double_macro(code, token)) continue;
        const std::string written = fmt::format("`{}`", token.text);
        if (constants.written.size() == most_named || std::ranges::count(constants.written, written) != 0) continue;
        constants.written.push_back(written);
        constants.mended.push_back(is_literal ? fmt::format("`{}f`", token.text)
                                              : fmt::format("`(float){}`", token.text));
    }
    return constants;
}

// The lines that compute in double, the dearest first.
std::vector<SourceLine> lines_in_double(const Subject& subject) {
    std::vector<Saving> savings = subject.report.estimate->savings;
    std::ranges::stable_sort(savings, std::greater{}, &Saving::seconds);
    std::vector<SourceLine> lines;
    for (const Saving& saving : savings)
        if (saving.cure == Cure::use_float && saving.where.known()) lines.push_back(saving.where);
    for (const OpInfo& op : subject.launch.kernel->info) {
        const SourceLine where{op.where.file, op.where.line};
        if (op.type == ptx::Type::f64 && where.known() && std::ranges::count(lines, where) == 0) lines.push_back(where);
    }
    return lines;
}

bool has_conversion(const Kernel& kernel, ptx::Type from, ptx::Type to) {
    return std::ranges::any_of(kernel.info, [&](const OpInfo& op) {
        return op.operation == Operation::convert && op.source_type == from && op.type == to;
    });
}

}  // namespace

std::optional<Finding> needless_double_note(const Subject& subject) {
    const Launch& launch = subject.launch;
    const auto holds_doubles = [](const inspect::Array& array) {
        return array.element.name.find("double") != std::string::npos;
    };
    if (!has_conversion(*launch.kernel, ptx::Type::f32, ptx::Type::f64) ||
        std::ranges::any_of(inspect::launch_arrays(launch, subject.memory.allocations()), holds_doubles))
        return std::nullopt;
    const std::vector<SourceLine> lines = lines_in_double(subject);
    if (lines.empty()) return std::nullopt;
    const std::string cost =
        "Arithmetic in double is slower than in float, and each conversion between them costs more still.";
    const SourceLine& last = *std::ranges::max_element(lines, {}, &SourceLine::line);
    const Excerpt function = code_leading_to(launch, last);
    if (const std::size_t at = function.find("double"); at != function.size()) {
        return Finding{.where = {last.file, function[at].line},
                       .message = fmt::format("{} has no array of doubles, but turns floats into `double` to compute "
                                              "with them. {}",
                                              launch.kernel->name, cost),
                       .advice =
                           "If the 7 digits of a float are enough, write `float` here, and end each constant "
                           "with f, as in `0.5f`. A long sum may need its double."};
    }
    for (const SourceLine& where : lines) {
        const DoubleConstants constants = double_constants(code_at(launch, where));
        if (constants.written.empty()) continue;
        return Finding{.where = where,
                       .message = fmt::format("This line computes in double, since {} {}, and a float that meets one "
                                              "becomes one. {}",
                                              listed(constants.written),
                                              constants.written.size() == 1 ? "is a double" : "are doubles", cost),
                       .advice = fmt::format("Write {}{}.", listed(constants.mended),
                                             lines.size() > 1 ? ", and likewise on the kernel's other lines" : "")};
    }
    return Finding{.where = lines.front(),
                   .message = fmt::format("This line computes in double, though {} has no array of doubles. {}",
                                          launch.kernel->name, cost),
                   .advice =
                       "Look for a constant, a parameter or a function of type double. `pow` with a whole "
                       "number is one: `powf` is for floats."};
}

}  // namespace warpchalk::advice
