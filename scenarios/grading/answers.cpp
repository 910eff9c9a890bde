#include "scenarios/grading/answers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "scenarios/grading/exercise_file.hpp"
#include "scenarios/grading/trial.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::grading {
namespace {

Outputs reference_outputs(const Exercise& exercise, const Input& input) {
    Trial trial(exercise, *exercise.reference, input, exercise.schedules.front());
    if (!trial.finished())
        throw InputError(fmt::format("{} does not run to its end with {}. {}", reference_file_name, input.name,
                                     trial.report().unsupported.empty()
                                         ? "Raise 'instruction_limit' if it needs longer."
                                         : trial.report().unsupported));
    Outputs outputs;
    for (const std::string& buffer : exercise.outputs) {
        try {
            outputs[buffer] = trial.contents(buffer);
        } catch (const ValueError& error) {
            throw InputError(fmt::format("{}: {}", exercise_file_name, error.what()));
        }
    }
    return outputs;
}

std::vector<Outputs> stored_answers(const Exercise& exercise) {
    const std::optional<TomlNode> document = read_exercise_file(exercise.scenario.folder, answers_file_name);
    if (!document)
        throw InputError(fmt::format("{} needs a solution in {}, or as a handout its {}", exercise.scenario.folder,
                                     reference_file_name, answers_file_name));
    const std::span<const TomlNode> tables = document->tables("input");
    if (tables.size() != exercise.inputs.size())
        document->fail(fmt::format("there are answers for {}, but the exercise has {}", counted(tables.size(), "input"),
                                   exercise.inputs.size()));
    std::vector<Outputs> answers;
    for (const TomlNode& table : tables) {
        Outputs& outputs = answers.emplace_back();
        for (const std::string& buffer : exercise.outputs) {
            std::vector<f64>& numbers = outputs[buffer];
            for (const TomlNode& item : table.require(buffer).as_list()) numbers.push_back(item.as_number());
        }
    }
    return answers;
}

// TOML has no whole numbers past 64 bits, which is how the shortest form would write some.
std::string toml_number(f64 number) {
    return std::abs(number) < 1e15 ? fmt::format("{}", number) : fmt::format("{:.17e}", number);
}

}  // namespace

std::vector<Outputs> right_answers(const Exercise& exercise) {
    if (!exercise.reference) return stored_answers(exercise);
    std::vector<Outputs> answers;
    answers.reserve(exercise.inputs.size());
    for (const Input& input : exercise.inputs) answers.push_back(reference_outputs(exercise, input));
    return answers;
}

std::string public_answers_text(const Exercise& exercise, const std::vector<Outputs>& answers) {
    std::string text = fmt::format("# The right outputs for the example, and then for each input of {}.\nformat = {}\n",
                                   exercise_file_name, newest_exercise_format);
    for (std::size_t i = 0; i < answers.size(); ++i) {
        if (exercise.inputs[i].is_private) continue;
        text += "\n[[input]]\n";
        for (const auto& [buffer, numbers] : answers[i]) {
            std::vector<std::string> written;
            written.reserve(numbers.size());
            for (const f64 number : numbers) written.push_back(toml_number(number));
            text += fmt::format("{} = [{}]\n", buffer, fmt::join(written, ", "));
        }
    }
    return text;
}

}  // namespace warpchalk::grading
