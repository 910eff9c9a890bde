#include "scenarios/grading/program/program_answers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "scenarios/grading/exercise/exercise_file.hpp"
#include "scenarios/grading/program/program_budget.hpp"
#include "scenarios/grading/program/program_trial.hpp"
#include "scenarios/scenario/load/toml_string.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk::grading {
namespace {

constexpr u64 reference_processor_seconds = 120;
constexpr u64 least_processor_seconds = 2;
constexpr f64 times_the_references = 10;

f64 processor_seconds_used() {
    f64 seconds = 0;
    for (const int whose : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
        rusage usage{};
        getrusage(whose, &usage);
        for (const timeval& time : {usage.ru_utime, usage.ru_stime})
            seconds += static_cast<f64>(time.tv_sec) + 1e-6 * static_cast<f64>(time.tv_usec);
    }
    return seconds;
}

u64 allowance_since(f64 began) {
    return static_cast<u64>(times_the_references * (processor_seconds_used() - began));
}

// Results, read as this type, whose tolerance reaches the next whole number. The host may add up a piece.
template <class Float>
void add_large_floats(const DataFlow& flow, f64 tolerance, std::vector<f64>& large) {
    for (const ResultPiece& piece : flow.results) {
        std::vector<Float> numbers(piece.text.empty() ? piece.words.size() * sizeof(u32) / sizeof(Float) : 0);
        if (numbers.empty()) continue;
        std::memcpy(numbers.data(), piece.words.data(), numbers.size() * sizeof(Float));
        numbers.push_back(std::accumulate(numbers.begin(), numbers.end(), Float{}));
        std::ranges::copy_if(numbers, std::back_inserter(large),
                             [&](f64 number) { return std::isfinite(number) && tolerance * std::abs(number) >= 1; });
    }
}

// %g and cout print 248739.1 as 248739. The answer gets its point back, or it would be held exact as a count is.
std::string with_floats_pointed(const Exercise& exercise, const ProgramOutput& output, const std::string& text,
                                const DataFlow& flow) {
    if (output.type != ProgramOutput::Type::text) return text;
    std::vector<f64> large;
    add_large_floats<f32>(flow, exercise.tolerance, large);
    add_large_floats<f64>(flow, exercise.tolerance, large);
    std::ranges::sort(large);
    const OutputItems items(*exercise.program, output, text);
    std::string pointed;
    std::size_t copied = 0;
    for (std::size_t i = 0; i < items.size(); ++i) {
        const auto value = static_cast<f64>(items[i].value);
        const f64 slack = exercise.tolerance * std::abs(value);
        const auto near = std::ranges::lower_bound(large, value - slack);
        if (items[i].kind != OutputItem::Kind::integer || near == large.end() || *near > value + slack) continue;
        const std::size_t end = items[i].begin + items[i].size;
        pointed.append(text, copied, end - copied).append(".0");
        copied = end;
    }
    return pointed.append(text, copied);
}

class ReferenceRunner {
public:
    ReferenceRunner(const Exercise& exercise, const BuiltSolution& reference)
        : exercise_(exercise), rules_(*exercise.program), reference_(reference), vetter_(exercise, reference) {}

    ProgramAnswer answer(std::size_t input) {
        RunPlan plan{input, exercise_.schedules.front(), reference_processor_seconds};
        const f64 began = processor_seconds_used();
        SolutionRun run = run_solution(exercise_, reference_, plan);
        ProgramAnswer answer{.processor_seconds = least_processor_seconds + allowance_since(began)};
        const ProgramTrial trial(exercise_, input, std::move(run), plan.settings, vetter_);
        if (trial.failure()) refuse(input, trial.failure()->reason);
        for (const std::optional<std::string>& output : trial.run().outputs) answer.outputs.push_back(*output);
        refuse_unsteady_output(plan, answer);

        const auto is_library = [](const HostEvent& event) {
            return std::holds_alternative<host::LibraryCall>(event.action);
        };
        const bool libraries_compute = std::ranges::any_of(trial.recording()->events, is_library);
        const DataFlow flow = follow_data(*trial.recording(), {.libraries_compute = libraries_compute});
        plan.processor_seconds = answer.processor_seconds;
        const auto disturbed = [&](Disturbance disturbance) {
            plan.disturbance = std::move(disturbance);
            return run_solution(exercise_, reference_, plan);
        };
        answer.derivation = derivation_of_reference(
            {exercise_, input, trial.run(), *trial.recording(), flow, disturbed}, libraries_compute);
        answer.use = flow.use;
        for (std::size_t i = 0; i < answer.outputs.size(); ++i)
            answer.outputs[i] =
                with_floats_pointed(exercise_, rules_.inputs[input].outputs[i], answer.outputs[i], flow);
        measure(trial, input, answer);
        return answer;
    }

private:
    [[noreturn]] void refuse(std::size_t input, const std::string& reason) const {
        throw InputError(
            fmt::format("nothing can be marked by the reference, with {}. {}", exercise_.inputs[input].name, reason));
    }

    // An estimated time is the same in each run of one program, but not in two programs.
    void refuse_unsteady_output(RunPlan plan, const ProgramAnswer& answer) const {
        plan.real_clock = true;
        const SolutionRun again = run_solution(exercise_, reference_, plan);
        const std::vector<ProgramOutput>& outputs = rules_.inputs[plan.input].outputs;
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            if (outputs[i].type == ProgramOutput::Type::text && answer.outputs[i].find('\0') != std::string::npos)
                refuse(
                    plan.input,
                    fmt::format("{} is not text. Give its type, as in outputs = [{{ file = {}, type = \"float\" }}].",
                                outputs[i].file, in_toml_quotes(outputs[i].file)));
            const std::string change =
                OutputItems(rules_, outputs[i], answer.outputs[i])
                    .complaint({rules_, outputs[i], again.outputs[i].value_or("")}, exercise_.tolerance);
            if (!change.empty())
                refuse(
                    plan.input,
                    fmt::format(
                        "A second run differs. {} If that is a time, pass over its line, as with ignore = [\"time\"]. "
                        "If it is random, fix the seed.",
                        change));
        }
    }

    void measure(const ProgramTrial& trial, std::size_t input, ProgramAnswer& answer) const {
        HostScope knobs(exercise_.scenario, {});
        for (const Criterion& criterion : exercise_.criteria) {
            if (!rules_.relative_budgets.contains(criterion.name) || !criterion.covers(exercise_.inputs[input]))
                continue;
            try {
                answer.measures[criterion.name] = measure_program(criterion, knobs, trial.replay(), answer.use);
            } catch (const ValueError& error) {
                refuse(input, fmt::format("{} cannot be measured: {}.", criterion.label, error.what()));
            }
        }
    }

    const Exercise& exercise_;
    const ProgramRules& rules_;
    const BuiltSolution& reference_;
    RecordingVetter vetter_;
};

ProgramAnswers answers_of_reference(const Exercise& exercise) {
    ProgramAnswers answers;
    const f64 before_build = processor_seconds_used();
    try {
        answers.reference = std::make_shared<const BuiltSolution>(*exercise.program, exercise.program->reference);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", exercise.reference->path, error.what()));
    }
    const f64 building = processor_seconds_used() - before_build;
    ReferenceRunner runner(exercise, *answers.reference);
    for (std::size_t input = 0; input < exercise.inputs.size(); ++input) answers.inputs.push_back(runner.answer(input));
    answers.processor_seconds = allowance_since(before_build + building) + static_cast<u64>(building);
    if (std::ranges::none_of(answers.inputs,
                             [](const ProgramAnswer& answer) { return answer.derivation.asks_anything(); }))
        throw InputError(
            "nothing can be marked by the reference: its outputs do not depend on what its kernels work out, so a "
            "program with none would pass. Have it print or write its results, and name them in 'outputs'.");
    return answers;
}

std::string answer_path(std::size_t input, const ProgramOutput& output) {
    return fmt::format("answers/{}/{}", input + 1, output.file);
}

constexpr std::array derivation_truths{std::pair{"follows_exactly", &Derivation::follows_exactly},
                                       std::pair{"computes", &Derivation::computes},
                                       std::pair{"responds", &Derivation::responds},
                                       std::pair{"combines", &Derivation::combines},
                                       std::pair{"prints_results", &Derivation::prints_results},
                                       std::pair{"libraries_compute", &Derivation::libraries_compute}};
constexpr std::array use_counts{std::pair{"requests", &MemoryUse::requests},
                                std::pair{"accesses", &MemoryUse::accesses}, std::pair{"busiest", &MemoryUse::busiest}};

// The lengths of its runs, of which the first is of false.
std::vector<u64> run_lengths(const std::vector<bool>& truths) {
    std::vector<u64> lengths{0};
    for (const bool truth : truths) {
        if (truth == (lengths.size() % 2 == 1)) lengths.push_back(0);
        ++lengths.back();
    }
    return lengths;
}

ProgramAnswer read_answer(const Exercise& exercise, std::size_t input, const TomlNode& table) {
    if (table.require("name").as_text() != exercise.inputs[input].name)
        table.fail("these are the answers to another input. Ask for a new handout");
    ProgramAnswer answer{.processor_seconds = table.require("seconds").as_count()};
    u64 bytes = 0;
    for (const ProgramOutput& output : exercise.program->inputs[input].outputs)
        bytes += answer.outputs.emplace_back(read_exercise_data(exercise, answer_path(input, output))).size();
    bool truth = true;
    for (const TomlNode& length : table.require("follows").as_list()) {
        if (length.as_count() > bytes - answer.derivation.follows.size())
            length.expected("no more than the outputs hold");
        answer.derivation.follows.insert(answer.derivation.follows.end(), length.as_count(), truth = !truth);
    }
    for (const auto& [key, field] : derivation_truths) answer.derivation.*field = table.require(key).as_truth();
    answer.derivation.instructions = table.require("instructions").as_count();
    for (const auto& [key, field] : use_counts) answer.use.*field = table.require(key).as_count();
    for (const Criterion& criterion : exercise.criteria)
        if (exercise.program->relative_budgets.contains(criterion.name) && criterion.covers(exercise.inputs[input]))
            answer.measures[criterion.name] = table.require("measures").require(criterion.name).as_number();
    return answer;
}

}  // namespace

ProgramAnswers program_answers(const Exercise& exercise) {
    require_marking_sandbox();
    if (exercise.reference) return answers_of_reference(exercise);
    const std::optional<TomlNode> document = read_exercise_file(exercise.scenario.folder, answers_file_name);
    if (!document)
        throw InputError(fmt::format("{} has no solution to mark by. Put it in {}, or its files in {}/.",
                                     exercise.scenario.folder, reference_file_name, reference_folder_name));
    const std::span<const TomlNode> tables = document->tables("input");
    if (tables.size() != exercise.inputs.size())
        document->fail("it does not answer these inputs. Ask for a new handout");
    ProgramAnswers answers{.processor_seconds = document->require("seconds").as_count()};
    for (std::size_t input = 0; input < tables.size(); ++input)
        answers.inputs.push_back(read_answer(exercise, input, tables[input]));
    return answers;
}

FolderContents public_answer_files(const Exercise& exercise, const ProgramAnswers& answers) {
    FolderContents files;
    std::string text = fmt::format(
        "# What the reference does on the public inputs. Its outputs are in answers/.\nformat = {}\nseconds = {}\n",
        newest_exercise_format, answers.processor_seconds);
    for (std::size_t input = 0; input < exercise.inputs.size() && !exercise.inputs[input].is_private; ++input) {
        const ProgramAnswer& answer = answers.inputs[input];
        for (std::size_t i = 0; i < answer.outputs.size(); ++i)
            files[answer_path(input, exercise.program->inputs[input].outputs[i])] = answer.outputs[i];
        text += fmt::format("\n[[input]]\nname = {}\nseconds = {}\ninstructions = {}\nfollows = [{}]\n",
                            in_toml_quotes(exercise.inputs[input].name), answer.processor_seconds,
                            answer.derivation.instructions, fmt::join(run_lengths(answer.derivation.follows), ", "));
        for (const auto& [key, field] : derivation_truths)
            text += fmt::format("{} = {}\n", key, answer.derivation.*field);
        for (const auto& [key, field] : use_counts) text += fmt::format("{} = {}\n", key, answer.use.*field);
        for (const auto& [name, value] : answer.measures)
            text += fmt::format("measures.{} = {}\n", in_toml_quotes(name), value);
    }
    files[answers_file_name] = text;
    return files;
}

}  // namespace warpchalk::grading
