#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "scenarios/grading/exercise/exercise.hpp"
#include "scenarios/grading/exercise/exercise_file.hpp"
#include "scenarios/grading/exercise/program_rules.hpp"
#include "scenarios/scenario/fill.hpp"
#include "scenarios/scenario/host_scope.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "scenarios/scenario/load/sections.hpp"
#include "scenarios/scenario/measure.hpp"
#include "sim/base/diagnostic.hpp"
#include "sim/base/nearest.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk::grading {
namespace {

constexpr u64 highest_instruction_limit = u64{1} << 40;
constexpr u64 programs_instruction_limit = 10'000'000;

std::vector<std::string> buffer_names(const Scenario& scenario) {
    std::vector<std::string> names;
    names.reserve(scenario.buffers.size());
    for (const BufferPlan& buffer : scenario.buffers) names.push_back(buffer.name);
    return names;
}

std::string read_buffer_name(const TomlNode& node, const std::string& name, const Scenario& scenario) {
    const std::vector<std::string> names = buffer_names(scenario);
    if (std::ranges::count(names, name) == 0)
        node.fail(fmt::format("the scenario has no buffer '{}'. {}", name, suggestion(name, names)));
    return name;
}

std::span<const TomlNode> optional_list(const TomlNode& table, std::string_view key) {
    const TomlNode* list = table.find(key);
    return list != nullptr ? list->as_list() : std::span<const TomlNode>();
}

f64 read_amount(const TomlNode& node) {
    if (!std::isfinite(node.as_number()) || node.number < 0) node.expected("a number from 0 up");
    return node.number;
}

void refuse_unmarkable(const TomlNode& document, const Scenario& scenario) {
    if (document.find("program") != nullptr ? path_exists(scenario.file.path) : scenario.program.has_value())
        throw SourceError({scenario.file.name},
                          "an exercise that is a whole program has no such file. In exercise.toml, write program = "
                          "[\"main.cu\"], and give each [[input]] its 'args'");
    for (const Knob& knob : scenario.knobs) {
        if (!knob.edits.empty())
            throw SourceError(knob.where, "a knob of an exercise cannot 'edit' the source, which the student writes");
    }
}

Input read_input(const TomlNode& table, const Exercise& exercise, bool is_private) {
    const Scenario& scenario = exercise.scenario;
    if (scenario.program) {
        table.allow_keys({"name", "group", "args", "stdin", "files", "outputs", "status"});
    } else {
        table.allow_keys({"name", "group", "set", "seed", "fill"});
    }
    Input input{.name = table.require("name").as_text(), .group = table.text_or("group"), .is_private = is_private};
    if (without_outer_blanks(input.name).empty()) table.require("name").expected("a few words");
    if (std::ranges::count(exercise.inputs, input.name, &Input::name) != 0)
        table.fail(fmt::format("there is already an input called '{}'", input.name));
    if (const TomlNode* set = table.find("set")) {
        const KnobValues all = read_setup(table, scenario, scenario.setup).knobs;
        for (const TomlNode& item : set->as_table()) input.knobs[item.key] = all.at(item.key);
    }
    if (const TomlNode* seed = table.find("seed")) input.seed = seed->as_count();
    if (const TomlNode* fills = table.find("fill")) {
        const Vocabulary vocabulary = with_fill_names(host_vocabulary(scenario));
        for (const TomlNode& item : fills->as_table())
            input.fills[read_buffer_name(item, item.key, scenario)] = read_initialiser(item, vocabulary);
    }
    return input;
}

// Gives the table of each.
std::vector<TomlNode> read_inputs(const TomlNode& document, Exercise& exercise) {
    std::vector<TomlNode> tables;
    if (!exercise.scenario.program || document.tables("input").empty()) {
        exercise.inputs.push_back({.name = "the example"});
        tables.emplace_back();
    }
    for (const TomlNode& table : document.tables("input"))
        exercise.inputs.push_back(read_input(tables.emplace_back(table), exercise, false));
    refuse_misnamed_private_file(exercise.scenario.folder);
    const std::optional<TomlNode> hidden = read_exercise_file(exercise.scenario.folder, private_file_name);
    if (!hidden) return tables;
    if (hidden->items.empty())
        hidden->fail("it is empty, as after a failed save. Put the private inputs in it, or delete it");
    hidden->allow_keys({"format", "input"});
    for (const TomlNode& table : hidden->tables("input"))
        exercise.inputs.push_back(read_input(tables.emplace_back(table), exercise, true));
    return tables;
}

Vocabulary budget_vocabulary(const Scenario& scenario) {
    Vocabulary vocabulary = with_measures(host_vocabulary(scenario));
    for (NamedCount& total : run_totals({}, {})) vocabulary.names.push_back(std::move(total.name));
    if (!scenario.program) {
        vocabulary.names.emplace_back(local_bytes_name);
        return vocabulary;
    }
    vocabulary.names.insert(vocabulary.names.end(), {bytes_copied_name, copies_name, launches_name,
                                                     copy_microseconds_name, busy_microseconds_name});
    vocabulary.checks = [is_measure = vocabulary.checks](const ExpressionNode& node) {
        const std::optional<Measure> measure = read_measure(node);
        if (measure && (measure->subject == Measure::Subject::calls || measure->subject == Measure::Subject::output))
            throw ValueError(
                "calls() and output() rest on a program's own word, so no mark can. Try copies, launches or "
                "bytes_copied");
        return is_measure(node);
    };
    return vocabulary;
}

Bounds read_bounds(const TomlNode& table, const Scenario& scenario, std::string_view what) {
    const Vocabulary knobs{.knobs = scenario.knobs};
    Bounds bounds;
    if (const TomlNode* least = table.find("at_least")) bounds.at_least = read_expression(*least, knobs);
    if (const TomlNode* most = table.find("at_most")) bounds.at_most = read_expression(*most, knobs);
    if (!bounds.at_least.given() && !bounds.at_most.given())
        table.fail(fmt::format("{} needs 'at_most' or 'at_least'", what));
    return bounds;
}

// Whether whatever meets `inner` meets `outer` too, with the knobs of every input.
bool lies_within(const Bounds& inner, const Bounds& outer, const Criterion& budget, const Exercise& exercise) {
    constexpr f64 endless = std::numeric_limits<f64>::infinity();
    return std::ranges::all_of(exercise.inputs, [&](const Input& input) {
        if (!budget.covers(input)) return true;
        HostScope knobs(exercise.scenario, input.knobs);
        const auto limit = [&](const Expression& bound, f64 value) {
            if (bound.given()) with_value(bound, knobs, [&](const Value& given) { value = as_number(given); });
            return value;
        };
        return limit(inner.at_most, endless) <= limit(outer.at_most, endless) &&
               limit(inner.at_least, -endless) >= limit(outer.at_least, -endless);
    });
}

void read_steps(const TomlNode& table, const Exercise& exercise, Criterion& budget) {
    for (const TomlNode& item : table.tables("steps")) {
        item.allow_keys({"at_least", "at_most", "earns"});
        const BudgetStep step{read_bounds(item, exercise.scenario, "a step"), read_amount(item.require("earns"))};
        if (step.earns == 0 || step.earns >= budget.weight)
            item.require("earns").expected(
                fmt::format("points, more than 0 and less than the weight of {}", budget.weight));
        // A handout lacks inputs, and may lack the one on which a step matters.
        const auto refuse_if_idle = [&](const Bounds& lesser, const Bounds& better) {
            if (exercise.reference && lies_within(lesser, better, budget, exercise))
                item.fail("a step that earns less must have a looser bound, or no solution could earn it");
        };
        refuse_if_idle(step.bounds, budget.bounds);
        for (const BudgetStep& other : budget.steps) {
            if (other.earns >= step.earns) refuse_if_idle(step.bounds, other.bounds);
            if (other.earns < step.earns) refuse_if_idle(other.bounds, step.bounds);
        }
        budget.steps.push_back(step);
    }
    std::ranges::stable_sort(budget.steps, std::greater{}, &BudgetStep::earns);
}

void read_budget(const TomlNode& table, const Scenario& scenario, Criterion& criterion) {
    criterion.measure = read_expression(table.require("measure"), budget_vocabulary(scenario));
    criterion.label = table.text_or("label", criterion.measure.text);
    criterion.bounds = read_bounds(table, scenario, "a budget");
}

Criterion read_criterion(const TomlNode& table, const Exercise& exercise) {
    static const std::vector<std::string> kinds{"output", "findings", "budget", "parallel"};
    table.allow_keys({"name", "check", "weight", "group", "hint", "per_input", "measure", "label", "at_least",
                      "at_most", "steps", "relative"});
    if (const TomlNode* relative = table.find("relative"); relative != nullptr && !exercise.scenario.program)
        relative->fail("'relative' is for a whole program. Here a bound may use the knobs");
    Criterion criterion{.kind = static_cast<Criterion::Kind>(table.require("check").as_one_of(kinds)),
                        .name = table.require("name").as_text(),
                        .group = table.text_or("group"),
                        .hint = as_paragraphs(table.text_or("hint"))};
    if (std::ranges::count(exercise.criteria, criterion.name, &Criterion::name) != 0)
        table.fail(fmt::format("there is already a criterion called '{}'", criterion.name));
    if (const TomlNode* weight = table.find("weight")) criterion.weight = read_amount(*weight);
    if (const TomlNode* per_input = table.find("per_input")) criterion.per_input = per_input->as_truth();
    if (criterion.kind == Criterion::Kind::budget) {
        read_budget(table, exercise.scenario, criterion);
    } else if (criterion.kind == Criterion::Kind::parallel) {
        table.allow_keys({"name", "check", "weight", "hint"});
    } else {
        table.allow_keys({"name", "check", "weight", "group", "hint", "per_input"});
    }
    // A handout lacks the groups that are wholly private.
    const auto is_covered = [&](const Input& input) { return criterion.covers(input); };
    if (!exercise.reference || std::ranges::any_of(exercise.inputs, is_covered)) {
        read_steps(table, exercise, criterion);
        return criterion;
    }
    std::vector<std::string> groups;
    for (const Input& input : exercise.inputs)
        if (!input.group.empty() && std::ranges::count(groups, input.group) == 0) groups.push_back(input.group);
    table.require("group").fail(
        fmt::format("no input is in the group '{}'. {}", criterion.group,
                    groups.empty() ? "None has a group." : "They are in " + listed(groups) + "."));
}

// A pass must always mean the right output and no finding, on every input.
void require_criterion(const TomlNode& document, Exercise& exercise, Criterion::Kind kind, const char* name) {
    if (std::ranges::count(exercise.criteria, kind, &Criterion::kind) == 0)
        exercise.criteria.insert(exercise.criteria.begin(), {.kind = kind, .name = name});
    for (const Input& input : exercise.inputs) {
        const auto judges = [&](const Criterion& criterion) {
            return criterion.kind == kind && criterion.covers(input);
        };
        if (std::ranges::none_of(exercise.criteria, judges))
            document.fail(fmt::format("no criterion checks the {} with {}: give one of them no 'group'",
                                      kind == Criterion::Kind::output ? "output" : "findings", input.name));
    }
}

void require_parallel_work(const TomlNode& document, Exercise& exercise) {
    const TomlNode* serial = document.find("allow_serial");
    const bool allows_serial = serial != nullptr && serial->as_truth();
    const bool is_listed = std::ranges::count(exercise.criteria, Criterion::Kind::parallel, &Criterion::kind) != 0;
    if (allows_serial && is_listed) serial->fail("'allow_serial' contradicts the criterion that checks 'parallel'");
    if (!allows_serial && !is_listed)
        exercise.criteria.push_back(
            {.kind = Criterion::Kind::parallel, .name = "The work is shared", .weight = 0, .is_listed = false});
}

std::vector<Settings> read_schedules(const TomlNode& document, Settings settings) {
    static const std::vector<std::string> names(schedule_names.begin(), schedule_names.end());
    std::vector<Schedule> schedules{Schedule::shuffled, Schedule::reversed};
    if (document.find("schedules") != nullptr || document.find("program") != nullptr) schedules.clear();
    for (const TomlNode& item : optional_list(document, "schedules"))
        schedules.push_back(schedule_named(names[item.as_one_of(names)]));
    std::vector<u64> seeds;
    for (const TomlNode& item : optional_list(document, "seeds")) seeds.push_back(item.as_count());
    if (seeds.empty()) seeds.push_back(settings.seed);

    settings.schedule = Schedule::in_order;
    std::vector<Settings> all{settings};
    for (const Schedule schedule : schedules) {
        for (const u64 seed : schedule == Schedule::shuffled ? seeds : std::vector{all.front().seed}) {
            settings.schedule = schedule;
            settings.seed = seed;
            if (std::ranges::count(all, settings) == 0) all.push_back(settings);
        }
    }
    return all;
}

void read_sources(const TomlNode& document, Exercise& exercise) {
    const std::string& folder = exercise.scenario.folder;
    const std::string reference = path_in_any_case(folder + "/" + reference_file_name);
    if (path_exists(reference))
        exercise.reference = SourceFile{reference_file_name, reference, read_text_file(reference)};
    for (const TomlNode& item : optional_list(document, "provided")) {
        const std::string& name = item.as_text();
        if (name.find('/') != std::string::npos || lower_case(name) == reference_file_name ||
            has_extension(name, ".toml"))
            item.expected("the names of headers in the exercise's own folder");
        const std::string path = fmt::format("{}/{}", folder, name);
        exercise.provided.push_back({name, path, read_text_file(path)});
    }
}

void read_outputs(const TomlNode& document, Exercise& exercise) {
    for (const TomlNode& item : document.require("outputs").as_list())
        exercise.outputs.push_back(read_buffer_name(item, item.as_text(), exercise.scenario));
    if (exercise.outputs.empty()) document.require("outputs").expected("a list of one or more buffers");
}

void read_rules(const TomlNode& document, Exercise& exercise) {
    if (exercise.scenario.program) exercise.instruction_limit = programs_instruction_limit;
    if (const TomlNode* tolerance = document.find("tolerance")) exercise.tolerance = read_amount(*tolerance);
    if (const TomlNode* limit = document.find("instruction_limit")) {
        exercise.instruction_limit = limit->as_count();
        if (exercise.instruction_limit == 0 || exercise.instruction_limit > highest_instruction_limit)
            limit->expected(fmt::format("from 1 to {}", with_commas(highest_instruction_limit)));
    }
    if (const TomlNode* allowed = document.find("inline_ptx")) exercise.allows_inline_ptx = allowed->as_truth();
    exercise.schedules = read_schedules(document, exercise.scenario.setup.settings);
}

}  // namespace

f64 Exercise::total_weight() const {
    f64 total = 0;
    for (const Criterion& criterion : criteria) total += criterion.weight;
    return total;
}

Exercise load_exercise(const std::string& folder) {
    const std::optional<TomlNode> document = read_exercise_file(folder, exercise_file_name);
    if (!document) throw InputError(fmt::format("{} is not an exercise: it has no {}", folder, exercise_file_name));
    if (document->find("program") != nullptr) {
        document->allow_keys({"format",
                              "title",
                              "summary",
                              "chapter",
                              "needs",
                              "order",
                              "task",
                              "hints",
                              "program",
                              "provided",
                              "target",
                              "flags",
                              "outputs",
                              "ignore",
                              "tolerance",
                              "absolute_tolerance",
                              "schedules",
                              "seeds",
                              "instruction_limit",
                              "allow_serial",
                              "input",
                              "criterion"});
    } else {
        document->allow_keys({"format", "task", "hints", "program", "provided", "outputs", "tolerance", "schedules",
                              "seeds", "instruction_limit", "inline_ptx", "allow_serial", "input", "criterion"});
    }
    Exercise exercise{.scenario = load_scenario(folder), .task = as_paragraphs(document->require("task").as_text())};
    refuse_unmarkable(*document, exercise.scenario);
    for (const TomlNode& hint : optional_list(*document, "hints"))
        exercise.hints.push_back(as_paragraphs(hint.as_text()));
    if (!exercise.scenario.program) {
        read_sources(*document, exercise);
        read_outputs(*document, exercise);
    }
    read_rules(*document, exercise);
    const std::vector<TomlNode> inputs = read_inputs(*document, exercise);
    if (exercise.scenario.program)
        exercise.program = std::make_shared<const ProgramRules>(read_program_rules(*document, inputs, exercise));
    for (const TomlNode& table : document->tables("criterion"))
        exercise.criteria.push_back(read_criterion(table, exercise));
    require_criterion(*document, exercise, Criterion::Kind::findings, "No bug is found");
    require_criterion(*document, exercise, Criterion::Kind::output, "The output is right");
    require_parallel_work(*document, exercise);
    return exercise;
}

}  // namespace warpchalk::grading
