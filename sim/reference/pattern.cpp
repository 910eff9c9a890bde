#include "sim/reference/pattern.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/base/function_ref.hpp"
#include "sim/base/wording.hpp"
#include "sim/shapes/launch_shapes.hpp"

namespace warpchalk::reference {
namespace {

// More say nothing that the picture does not.
constexpr std::size_t most_runs_named = 3;

using Marks = std::vector<bool>;

std::size_t count_of(const Marks& marks) {
    return static_cast<std::size_t>(std::count(marks.begin(), marks.end(), true));
}

// It stops at one more than `most`.
std::vector<Range> runs_of(const Marks& marks, std::size_t most = most_runs_named) {
    std::vector<Range> runs;
    for (std::size_t at = 0; at < marks.size(); ++at) {
        if (!marks[at]) continue;
        if (at > 0 && marks[at - 1]) {
            ++runs.back().last;
        } else if (runs.size() > most) {
            break;
        } else {
            runs.push_back({static_cast<s64>(at), static_cast<s64>(at)});
        }
    }
    return runs;
}

// "row 3", "columns 0 to 7 and 15". Empty if they are too scattered to name.
std::string runs_text(std::string_view noun, const Marks& marks) {
    const std::vector<Range> runs = runs_of(marks);
    if (runs.size() > most_runs_named) return {};
    return fmt::format("{}{} {}", noun, count_of(marks) == 1 ? "" : "s", listed(runs));
}

Marks folded_marks(const Marks& marks, std::size_t size, FunctionRef<std::size_t(std::size_t)> place_of) {
    Marks folded(size);
    for (std::size_t at = 0; at < marks.size(); ++at)
        if (marks[at]) folded[place_of(at)] = true;
    return folded;
}

Marks remainders_of(const Marks& marks, std::size_t period) {
    return folded_marks(marks, period, [&](std::size_t at) { return at % period; });
}

// "rows 8 to 15", "columns 0 and 1 of every 32"; empty if there is no such pattern. A few may agree by chance.
std::string places_text(std::string_view noun, const Marks& marks) {
    if (std::string plain = runs_text(noun, marks); !plain.empty()) return plain;
    const std::vector<Range> runs = runs_of(marks, 2 * most_runs_named);
    for (std::size_t later = 2; later < runs.size(); ++later) {
        const auto period = static_cast<std::size_t>(runs[later].first - runs[1].first);
        const Marks remainders = remainders_of(marks, period);
        const std::string text = runs_text(noun, remainders);
        const bool fills = count_of(marks) * 10 >= count_of(remainders) * (marks.size() / period) * 9;
        if (!text.empty() && fills && count_of(remainders) < period && marks.size() >= 3 * period)
            return fmt::format("{} of every {}", text, with_commas(period));
    }
    return {};
}

std::string matrix_place_sentence(const Marks& marks, std::size_t width) {
    const std::size_t height = marks.size() / width;
    const Marks rows = folded_marks(marks, height, [&](std::size_t at) { return at / width; });
    const Marks columns = remainders_of(marks, width);
    std::string text = count_of(rows) == height ? "" : places_text("row", rows);
    if (const std::string across = count_of(columns) == width ? "" : places_text("column", columns); !across.empty())
        text += (text.empty() ? "" : ", ") + across;
    const bool fills = count_of(marks) == count_of(rows) * count_of(columns);
    if (!text.empty()) return fmt::format("They {} {}.", fills ? "fill" : "lie in", text);
    if (count_of(marks) == count_of(rows) * width)
        return fmt::format("They fill {}.", counted(count_of(rows), "whole row"));
    if (fills && count_of(rows) == height)
        return fmt::format("They fill {}.", counted(count_of(columns), "whole column"));
    std::size_t depth = 0;
    for (std::size_t at = 0; at < marks.size(); ++at)
        if (marks[at])
            depth = std::max(depth,
                             1 + std::min({at / width, height - 1 - at / width, at % width, width - 1 - at % width}));
    if (4 * depth > std::min(width, height)) return {};
    return depth == 1 ? "They lie on the edge." : fmt::format("They lie within {} of the edge.", depth);
}

std::string place_sentence(const Marks& marks, std::size_t width) {
    const std::size_t count = count_of(marks);
    if (count == 1 || count == marks.size()) return {};
    if (width > 1 && width < marks.size() && marks.size() % width == 0)
        if (std::string sentence = matrix_place_sentence(marks, width); !sentence.empty()) return sentence;
    if (const std::vector<Range> runs = runs_of(marks); runs.size() == 1 && marks.back())
        return fmt::format("The first {} agree, and none after that.", with_commas(marks.size() - count));
    const std::string text = places_text("element", marks);
    if (!text.empty()) return fmt::format("They are {}.", text);
    return 2 * count > marks.size() ? "They lie all over the array." : "They are scattered.";
}

std::string brief_text(WideNumber number) {
    return fmt::format("{:.4g}", static_cast<f64>(number));
}

// It looks for one rule that gives each wrong number from the right ones.
class ValueRules {
public:
    explicit ValueRules(const Comparison& comparison) : c_(comparison), first_(*comparison.first) {}

    std::string sentence(std::size_t width) const {
        const std::size_t bad = count_where([&](std::size_t at) { return !std::isfinite(c_.found[at]); });
        if (bad == c_.differing) return c_.differing == 1 ? "It is not a finite number." : "All are NaN or infinite.";
        if (bad != 0) return fmt::format("{} of them {} NaN or infinite.", with_commas(bad), bad == 1 ? "is" : "are");
        if (c_.differing > 1 && holds([&](std::size_t at) { return c_.found[at] == c_.found[first_]; }))
            return fmt::format("All of them are {}.", c_.found.text(first_));
        if (c_.differing >= fewest_for_rule) {
            for (const std::string& text : {transposition(width), shift(width), scaling(), offset()})
                if (!text.empty()) return text;
        }
        const Allowance near{100 * c_.allowance.share, c_.allowance.least_scale};
        if (near.share < 0.05 && holds([&](std::size_t at) {
                return c_.found.type_of(at).kind == inspect::ElementType::Kind::floating &&
                       near.allows(c_.found[at], c_.expected[at]);
            }))
            return "All are small, as rounding in a narrower type would make them.";
        return {};
    }

private:
    // Any rule fits fewer.
    static constexpr std::size_t fewest_for_rule = 4;

    std::size_t count_where(FunctionRef<bool(std::size_t)> test) const {
        std::size_t count = 0;
        for (std::size_t at = first_; at < c_.differs.size(); ++at) count += c_.differs[at] && test(at) ? 1 : 0;
        return count;
    }

    bool holds(FunctionRef<bool(std::size_t)> rule) const {
        for (std::size_t at = first_; at < c_.differs.size(); ++at)
            if (c_.differs[at] && !rule(at)) return false;
        return true;
    }

    std::string transposition(std::size_t width) const {
        const std::size_t size = c_.found.size();
        if (width == 0) width = static_cast<std::size_t>(std::sqrt(static_cast<f64>(size)));
        if (size % width != 0) return {};
        for (const std::size_t row : {width, size / width})
            if (holds([&](std::size_t at) { return c_.agree(c_.found[at], at % row * (size / row) + at / row); }))
                return "The result is the reference, transposed.";
        return {};
    }

    std::string shift(std::size_t width) const {
        const std::size_t size = c_.found.size();
        for (const std::size_t by : {std::size_t{1}, std::size_t{2}, width}) {
            for (const bool later : {false, true}) {
                // One that is too far back wraps round.
                const auto other = [&](std::size_t at) { return later ? at + by : at - by; };
                if (by == 0 ||
                    !holds([&](std::size_t at) { return other(at) >= size || c_.agree(c_.found[at], other(at)); }) ||
                    count_where([&](std::size_t at) { return other(at) < size; }) < fewest_for_rule)
                    continue;
                return fmt::format("Each has the value that belongs {} {}.", by > 2 ? "one row" : counted(by, "place"),
                                   later ? "later" : "earlier");
            }
        }
        return {};
    }

    std::string scaling() const {
        const std::size_t at_worst = c_.worst.value_or(first_);
        const WideNumber times = c_.found[at_worst] / c_.expected[at_worst];
        if (!std::isfinite(times) || !holds([&](std::size_t at) { return c_.agree(c_.found[at] / times, at); }))
            return {};
        return fmt::format("Each is {} times what it should be.", brief_text(times));
    }

    std::string offset() const {
        const WideNumber more = c_.found[first_] - c_.expected[first_];
        if (!std::isfinite(more) || !holds([&](std::size_t at) { return c_.agree(c_.found[at] - more, at); }))
            return {};
        return fmt::format("Each is too {} by {}.", more > 0 ? "large" : "small", brief_text(std::abs(more)));
    }

    const Comparison& c_;
    std::size_t first_;
};

std::string fields_sentence(const Comparison& comparison) {
    const Marks fields = remainders_of(comparison.differs, comparison.found.places().size());
    if (count_of(fields) == fields.size() || count_of(fields) > most_runs_named) return {};
    std::vector<std::string> names;
    for (std::size_t field = 0; field < fields.size(); ++field) {
        const std::string name = comparison.name_of(field);
        if (fields[field] && name.find('.') != std::string::npos) names.push_back(name.substr(name.find('.')));
    }
    return names.empty() ? "" : fmt::format("Only {} {}.", listed(names), names.size() == 1 ? "differs" : "differ");
}

}  // namespace

std::string verdict_sentence(const Comparison& comparison) {
    const Numbers& found = comparison.found;
    const std::string pair =
        fmt::format("{} {} {}", comparison.result.title, comparison.differing == 0 ? "agrees with" : "differs from",
                    comparison.reference_title);
    if (found.size() == 1)
        return comparison.differing == 0
                   ? pair + "."
                   : fmt::format("{}: it is {}, and not {}.", pair, found.text(0), comparison.expected.text(0));
    const std::string all = counted(found.size(), found.places().size() == 1 ? "element" : "number");
    if (comparison.differing == 0 || comparison.differing == found.size())
        return fmt::format("{} in all {}.", pair, all);
    return fmt::format("{} in {} of {}.", pair, with_commas(comparison.differing), all);
}

std::string tolerance_sentence(const Comparison& comparison) {
    const Allowance& allowance = comparison.allowance;
    const bool has_floats = comparison.has_floats();
    std::string text = "Numbers must be equal";
    if (has_floats && allowance.share != 0)
        text = fmt::format("A number may be off by {:g} of its size, or of a typical {:.2g}", allowance.share,
                           allowance.least_scale);
    if (has_floats && allowance.rounding != 0)
        text += fmt::format(", with {:g} more for the file's rounding", allowance.rounding);
    if (!comparison.worst && !comparison.first) return text + ". All are the same.";
    if (!comparison.worst || (comparison.first && !comparison.differs[*comparison.worst])) return text + ".";
    const std::size_t at = *comparison.worst;
    return fmt::format("{}. The furthest off is {}, by {}.", text, comparison.name_of(at),
                       brief_text(std::abs(comparison.found[at] - comparison.expected[at])));
}

std::size_t known_width(Replay& replay, const Comparison& comparison) {
    const Result& result = comparison.result;
    const Numbers& found = comparison.found;
    if (result.pieces.size() > 1) return static_cast<std::size_t>(result.pieces.front().size / found.element().size);
    if (result.launch != nullptr && result.array.element.size != 0) {
        inspect::Inspector inspector;
        const u64 width = shapes::LaunchShapes(replay, inspector, *result.launch).shape(result.array).width;
        if (width != 0) return static_cast<std::size_t>(width);
    }
    const std::size_t width = comparison.expected.row / found.places().size();
    return width > 1 ? width : 0;
}

std::vector<std::string> pattern_sentences(const Comparison& comparison, std::size_t width) {
    if (comparison.differing == 0) return {};
    const std::size_t each = comparison.found.places().size();
    const Marks elements =
        folded_marks(comparison.differs, comparison.found.elements(), [&](std::size_t at) { return at / each; });
    std::vector<std::string> sentences{place_sentence(elements, width), fields_sentence(comparison),
                                       ValueRules(comparison).sentence(width * each)};
    std::erase(sentences, "");
    return sentences;
}

}  // namespace warpchalk::reference
