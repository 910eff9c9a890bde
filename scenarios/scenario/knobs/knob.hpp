// The settings of a scenario that a learner may change.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sim/base/source.hpp"

namespace warpchalk {

// In the order of KnobValue's alternatives.
enum class KnobKind : u8 { integer, number, toggle, choice, list };

using KnobValue = std::variant<s64, f64, bool, std::string, std::vector<s64>>;
// By the knobs' names. Wherever these are taken, a knob that is left out has its default.
using KnobValues = std::map<std::string, KnobValue, std::less<>>;

struct Interval {
    f64 least = 0;
    f64 most = 0;
};

// While its knob has the value `when`, the one occurrence of `text` in the source reads `replacement` instead.
struct SourceEdit {
    KnobValue when;
    std::string text;
    std::string replacement;  // Has as many lines as `text`: the loader pads it.
    SourceLine where;
};

struct Knob {
    std::string name;
    std::string label;
    KnobValue initial;  // The default.
    Interval range;     // Of its slider. Integers and numbers.
    f64 step = 1;       // Of its slider.
    Interval limits;    // What it may be set to at all; it holds `range`. For a list, each item.
    std::vector<std::string> choices;
    std::string macro;  // Defined as the knob's value when the kernel is compiled; may be empty.
    std::vector<SourceEdit> edits;
    SourceLine where;

    KnobKind kind() const { return static_cast<KnobKind>(initial.index()); }
};

// "18", "0.5", "true", "tiled", "7 2 11 5": what `parse_knob_value` reads.
std::string knob_text(const KnobValue& value);

// Throws InputError, saying what the knob takes.
KnobValue parse_knob_value(const Knob& knob, std::string_view text);

// Throws InputError, with the nearest match, if there is none such.
const Knob& knob_named(std::span<const Knob> knobs, std::string_view name);

// Every knob's value: its default, unless an assignment "KNOB=VALUE", as after --set, says otherwise.
// Throws InputError, with the nearest match for a wrong name.
KnobValues knob_values(std::span<const Knob> knobs, std::span<const std::string> assignments = {});

// `values`, with defaults for the knobs left out. Throws InputError for a wrong name, kind or value.
KnobValues completed(std::span<const Knob> knobs, const KnobValues& values);

}  // namespace warpchalk
