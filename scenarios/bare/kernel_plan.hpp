// All that is assumed of one kernel, and the scenario's file that says so.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/types.hpp"
#include "sim/guess/formula.hpp"

namespace warpchalk::guessing {

// The text of each value that the user has set, by its knob's name.
using Told = std::map<std::string, std::string, std::less<>>;

// It becomes a knob.
struct Assumption {
    std::string key;
    std::string name;  // Unless that is taken.
    Formula value;
    bool follows = false;  // The knob is 0, which stands for `value`. Otherwise that is the knob's default.
    std::optional<s64> least;
    std::vector<std::string> choices;
    bool is_macro = false;
};

struct ArrayPlan {
    std::string key;
    std::string type;            // Empty to take it from the parameter.
    std::vector<Formula> shape;  // Slowest first.
    Formula fill;                // In TOML.
};

struct KernelPlan {
    std::string name;  // Without a template's arguments.
    Formula kernel;
    std::vector<Assumption> assumptions;
    std::vector<ArrayPlan> arrays;
    Formula arguments;  // In TOML.
    bool cooperative = false;

    const Assumption* find(std::string_view key) const;
    // Replaces the one with its key.
    void assume(Assumption assumption);
    // With every knob at its default. Empty where it has no value, as after a division by zero.
    std::optional<s64> value_of(const Formula& formula) const;
};

// The keys of what is not a parameter, besides the axes of `blockDim` and `gridDim`.
inline constexpr const char* shared_key = "#shared";
inline std::string size_key(const std::string& array) {
    return array + "#size";
}
inline std::string bound_key(const std::string& array) {
    return array + "#below";
}

// A __constant__ variable, and its fill in TOML.
struct ConstantFill {
    std::string name;
    std::string fill;
};

struct ScenarioText {
    std::string toml;
    std::vector<std::map<std::string, std::string>> names;  // For each kernel, of its knobs and buffers, by key.
};

// With `offers_choice`, the knob `kernel` runs only one of them.
ScenarioText scenario_text(const std::string& source_name, const std::vector<KernelPlan>& kernels,
                           const std::vector<ConstantFill>& constants, const Told& told, bool offers_choice);

// What the user has set that knob of that kernel to, under either name that it may have.
std::optional<std::string> told_value(const Told& told, const std::string& kernel, const std::string& name);

}  // namespace warpchalk::guessing
