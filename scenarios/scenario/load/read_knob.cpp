#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "scenarios/scenario/knobs/typed_numbers.hpp"
#include "scenarios/scenario/load/sections.hpp"
#include "sim/base/error.hpp"
#include "sim/source/c_lexer.hpp"

namespace warpchalk {
namespace {

constexpr f64 largest_int_knob = 2147483647;
constexpr f64 largest_number_knob = 1e38;

KnobValue knob_value_in(const TomlNode& node) {
    using Kind = TomlNode::Kind;
    if (node.kind == Kind::integer) return node.integer;
    if (node.kind == Kind::number) return node.number;
    if (node.kind == Kind::truth) return node.as_truth();
    if (node.kind == Kind::text) return node.text;
    if (node.kind != Kind::list) node.expected("a number, true or false, a choice, or a list of whole numbers");
    std::vector<s64> list;
    list.reserve(node.items.size());
    for (const TomlNode& item : node.items) list.push_back(item.as_integer());
    return list;
}

Interval read_interval(const TomlNode& node, const Knob& knob) {
    if (node.kind != TomlNode::Kind::list || node.items.size() != 2) node.expected("[least, most]");
    const auto end = [&](const TomlNode& item) {
        return knob.kind() == KnobKind::number ? item.as_number() : static_cast<f64>(item.as_integer());
    };
    const Interval interval{end(node.items[0]), end(node.items[1])};
    if (!(interval.least <= interval.most) || !std::isfinite(interval.most - interval.least))
        node.fail(fmt::format("'{}' must be two finite numbers, the lesser first", node.key));
    return interval;
}

// A slider that reaches well past the default, for a file that names none.
Interval default_range(const Knob& knob) {
    const Value initial = value_of(knob.initial);
    const std::vector<f64> values = knob.kind() == KnobKind::list ? as_list(initial) : std::vector{as_number(initial)};
    Interval range{knob.kind() == KnobKind::integer ? 1.0 : 0.0, 8};
    for (const f64 value : values) range = {std::min(range.least, value * 4), std::max(range.most, value * 4)};
    return range;
}

void read_slider(const TomlNode& table, Knob& knob) {
    const TomlNode* range = table.find("range");
    const TomlNode* limits = table.find("limits");
    knob.range = range != nullptr ? read_interval(*range, knob) : default_range(knob);
    const bool whole = knob.kind() != KnobKind::number;
    const f64 largest = std::max({whole ? largest_int_knob : largest_number_knob, knob.range.most, -knob.range.least});
    knob.limits = limits != nullptr ? read_interval(*limits, knob) : Interval{-largest, largest};
    if (range == nullptr) {
        knob.range = {std::clamp(knob.range.least, knob.limits.least, knob.limits.most),
                      std::clamp(knob.range.most, knob.limits.least, knob.limits.most)};
    } else if (knob.range.least < knob.limits.least || knob.range.most > knob.limits.most) {
        range->fail("'range' must lie within 'limits'");
    }
    knob.step = whole ? 1 : (knob.range.most - knob.range.least) / 100;
    if (const TomlNode* step = table.find("step")) {
        knob.step = whole ? static_cast<f64>(step->as_integer()) : step->as_number();
        if (!(knob.step > 0) || !std::isfinite(knob.step)) step->expected("above 0");
    }
    if (range == nullptr || knob.kind() == KnobKind::list) return;
    const f64 initial = as_number(value_of(knob.initial));
    if (initial < knob.range.least || initial > knob.range.most)
        table.require("default").expected(fmt::format("within the range, {} to {}", knob.range.least, knob.range.most));
}

// Choices may be numbers, such as the tile widths that a kernel allows.
std::string choice_text(const TomlNode& node) {
    return node.kind == TomlNode::Kind::integer ? fmt::format("{}", node.integer) : node.as_text();
}

void read_choices(const TomlNode& table, Knob& knob) {
    const TomlNode& choices = table.require("choices");
    for (const TomlNode& item : choices.as_list()) {
        std::string choice = choice_text(item);
        if (choice.empty() || choice.find('\n') != std::string::npos) item.expected("one line each");
        if (std::ranges::count(knob.choices, choice) != 0) item.fail(fmt::format("'{}' is listed twice", choice));
        knob.choices.push_back(std::move(choice));
    }
    if (knob.choices.size() < 2) choices.expected("a list of two or more");
    knob.initial = knob.choices.front();
}

// Quotes are easily taken over from an expression, and they make a knob a choice.
[[noreturn]] void refuse_quoted_default(const TomlNode& initial) {
    if (initial.text == "true" || initial.text == "false" ||
        read_numbers(initial.text).value_or(std::vector<f64>{}).size() == 1)
        initial.fail(fmt::format("write default = {} without quotes: in quotes it would be one of the knob's 'choices'",
                                 initial.text));
    initial.fail(
        "a 'default' in quotes is one of the knob's 'choices', which it does not list. It cannot be an expression");
}

SourceEdit read_edit(const TomlNode& table, const Knob& knob) {
    table.allow_keys({"when", "replace", "with"});
    const TomlNode& text = table.require("replace");
    const TomlNode& replacement = table.require("with");
    SourceEdit edit{read_knob_setting(table.require("when"), knob), text.as_text(), replacement.as_text(), text.where};
    if (edit.text.empty()) text.expected("a piece of the source");
    const auto spare_lines = std::ranges::count(edit.text, '\n') - std::ranges::count(edit.replacement, '\n');
    if (spare_lines < 0)
        replacement.fail("'with' may not have more lines than 'replace', so that every line keeps its number");
    edit.replacement.append(static_cast<std::size_t>(spare_lines), '\n');
    return edit;
}

}  // namespace

KnobValue read_knob_setting(const TomlNode& node, const Knob& knob) {
    const KnobValue value = knob.kind() == KnobKind::choice ? choice_text(node) : knob_value_in(node);
    if (knob.kind() != KnobKind::choice && node.kind == TomlNode::Kind::text) node.expected("written without quotes");
    return node.blamed_for([&] { return completed({&knob, 1}, {{knob.name, value}}).at(knob.name); });
}

Knob read_knob(const TomlNode& table, const Scenario& scenario) {
    table.allow_keys({"name", "label", "default", "range", "limits", "step", "choices", "macro", "edit"});
    Knob knob{.name = read_new_name(table, scenario), .macro = table.text_or("macro"), .where = table.where};
    if (knob.name == "i" || knob.name == "row" || knob.name == "col" || knob.name == "layer")
        table.require("name").fail(fmt::format("a knob cannot be called '{}', which is an index in a fill", knob.name));
    knob.label = table.text_or("label", knob.name);
    if (table.find("macro") != nullptr && !inspect::is_identifier(knob.macro))
        table.require("macro").expected("a macro's name");

    const TomlNode& initial = table.require("default");
    knob.initial = knob_value_in(initial);
    if (table.find("choices") != nullptr) {
        read_choices(table, knob);
    } else if (knob.kind() == KnobKind::choice) {
        refuse_quoted_default(initial);
    }
    if (knob.kind() == KnobKind::choice || knob.kind() == KnobKind::toggle) {
        for (const std::string_view key : {"range", "limits", "step"}) {
            if (const TomlNode* item = table.find(key))
                item->fail(fmt::format("a toggle or a choice has no '{}'", key));
        }
    } else {
        read_slider(table, knob);
    }
    knob.initial = read_knob_setting(initial, knob);
    for (const TomlNode& edit : table.tables("edit")) knob.edits.push_back(read_edit(edit, knob));
    return knob;
}

}  // namespace warpchalk
