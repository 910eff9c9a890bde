// A scenario whose kernel the student writes, and how that kernel is marked. docs/teaching.md has the format.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/scenario/scenario.hpp"
#include "sim/report/traffic_kinds.hpp"

namespace warpchalk::grading {

inline constexpr const char* reference_file_name = "reference.cu";
inline constexpr const char* private_file_name = "private.toml";
// A handout has this in place of the reference.
inline constexpr const char* answers_file_name = "answers.toml";
// What a budget may measure besides `run_totals`: the bytes that threads load from and store to local memory.
inline constexpr const char* local_bytes_name = "local_bytes";

struct Input {
    std::string name;  // Follows "with": "seven numbers".
    std::string group;
    bool is_private = false;
    KnobValues knobs;  // Only those that it sets.
    u64 seed = 0;      // Changes every random fill.
    std::map<std::string, Initialiser> fills;
};

// Either may be left out.
struct Bounds {
    Expression at_least;
    Expression at_most;
};

// A looser budget, for a part of the weight.
struct BudgetStep {
    Bounds bounds;
    f64 earns = 0;
};

struct Criterion {
    enum class Kind : u8 { output, findings, budget, parallel };

    Kind kind = Kind::output;
    std::string name;
    f64 weight = 1;
    std::string group;  // Of the inputs that it is judged on; empty for all.
    std::string hint;
    bool is_listed = true;   // Else it is the default check for serial work, with no weight and no column.
    bool per_input = false;  // Each input earns an equal part of the weight.

    // Of a budget.
    Expression measure;
    std::string label;  // The measure in words: "The number of sectors loaded".
    Bounds bounds;
    std::vector<BudgetStep> steps;  // The one that earns most comes first.

    bool gives_partial_credit() const { return per_input || !steps.empty(); }
    bool covers(const Input& input) const { return group.empty() || group == input.group; }
};

struct ProgramRules;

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
    std::shared_ptr<const ProgramRules> program;  // Of a whole program; see program_rules.hpp.

    f64 total_weight() const;
};

// Nothing is compiled yet. Throws SourceError for a mistake in its files, and InputError if one cannot be read.
Exercise load_exercise(const std::string& folder);

// The exercise's scenario with this source, and with the input's fills and seeds.
Scenario scenario_with(const Exercise& exercise, const SourceFile& source, const Input& input);

// Where threads run one by one, each takes instructions of its own, so the limit is that many times higher.
u64 instruction_limit(const Exercise& exercise, const Settings& settings);

// The counts of the JSON report and `instructions`, summed over the launches and added to `counts`: what a budget may
// limit, besides a prediction's measures.
std::vector<NamedCount> run_totals(const Report& report, Counts counts);

}  // namespace warpchalk::grading
