// A scenario whose kernel the student writes, and how that kernel is marked. docs/teaching.md has the format.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/scenario.hpp"

namespace warpchalk::grading {

inline constexpr const char* exercise_file_name = "exercise.toml";
inline constexpr const char* reference_file_name = "reference.cu";
inline constexpr const char* private_file_name = "private.toml";
// A handout has this in place of the reference.
inline constexpr const char* answers_file_name = "answers.toml";

struct Input {
    std::string name;  // Follows "with": "seven numbers".
    std::string group;
    bool is_private = false;
    KnobValues knobs;  // Only those that it sets.
    u64 seed = 0;      // Changes every random fill.
    std::map<std::string, Initialiser> fills;
};

struct Criterion {
    enum class Kind : u8 { output, findings, budget, parallel };

    Kind kind = Kind::output;
    std::string name;
    f64 weight = 1;
    std::string group;  // Of the inputs that it is judged on; empty for all.
    std::string hint;
    bool is_listed = true;  // Else it is the default check for serial work, with no weight and no column.

    // Of a budget.
    Expression measure;
    std::string label;  // The measure in words: "The number of sectors loaded".
    Expression at_least;
    Expression at_most;

    bool covers(const Input& input) const { return group.empty() || group == input.group; }
};

struct Exercise {
    Scenario scenario;  // Its source is the starter.
    std::string task;   // One line for each paragraph.
    std::vector<std::string> hints;
    std::optional<SourceFile> reference;
    Sources provided;  // Headers that a solution may include.
    std::vector<std::string> outputs;
    f64 tolerance = 1e-5;
    // The first is in-order, and budgets are measured under it.
    std::vector<Settings> schedules;
    u64 instruction_limit = 1'000'000;
    bool allows_inline_ptx = false;
    std::vector<Input> inputs;  // The scenario's defaults, the public ones, and then the private ones.
    std::vector<Criterion> criteria;

    f64 total_weight() const;
};

bool is_exercise_folder(const std::string& folder);

// Nothing is compiled yet. Throws SourceError for a mistake in its files, and InputError if one cannot be read.
Exercise load_exercise(const std::string& folder);

}  // namespace warpchalk::grading
