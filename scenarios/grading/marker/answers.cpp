#include "scenarios/grading/marker/answers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "scenarios/grading/exercise/exercise_file.hpp"
#include "scenarios/grading/marker/side_traffic.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::grading {
namespace {

// No buffer can have this name.
constexpr const char* work_key = "reference-work";

void require_finished(const Trial& trial, const Input& input) {
    if (trial.finished()) return;
    const std::string& unsupported = trial.report().unsupported;
    throw InputError(fmt::format("{} does not run to its end with {}. {}", reference_file_name, input.name,
                                 unsupported.empty() ? "Raise 'instruction_limit' if it needs longer." : unsupported));
}

std::vector<Outputs> reference_answers(const Exercise& exercise, const KernelCompiler& compiler) {
    std::vector<Outputs> answers;
    AtomicTargets targets;
    Position longest = 0;
    for (const Input& input : exercise.inputs) {
        Trial trial(exercise, *exercise.reference, input, exercise.schedules.front(), compiler);
        require_finished(trial, input);
        Outputs& outputs = answers.emplace_back();
        for (const std::string& buffer : exercise.outputs)
            outputs.buffers[buffer].numbers = read_output(trial, buffer).numbers;
        gather_atomic_targets(trial, targets);
        if (trial.replay().end() <= longest) continue;
        longest = trial.replay().end();
        outputs.work = measure_work(trial.replay()).load;
    }
    for (Outputs& outputs : answers) outputs.atomic_targets = targets;
    return answers;
}

// TOML's integers are signed, so the largest are in quotes.
std::string toml_number(const OutputNumber& number) {
    if (!number.is_integer) {
        const std::string text = fmt::format("{}", static_cast<f64>(number.value));
        return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
    }
    if (number.value <= std::numeric_limits<s64>::max()) return std::to_string(static_cast<s64>(number.value));
    return fmt::format("\"{}\"", static_cast<u64>(number.value));
}

OutputNumber stored_number(const TomlNode& item) {
    if (item.kind == TomlNode::Kind::integer) return {static_cast<WideNumber>(item.integer), true};
    const std::optional<u64> large = number_in<u64>(item.text);
    return large ? OutputNumber{static_cast<WideNumber>(*large), true} : OutputNumber{item.as_number()};
}

std::string work_text(const Workload& work) {
    std::string text = fmt::format("{} = {{ relayed = {}", work_key, work.relayed);
    for (std::size_t kind = 0; kind < work_names.size(); ++kind) {
        const auto& [total, block, warp, thread] = work.spreads.at(kind);
        text += fmt::format(", {} = [{}, {}, {}, {}]", work_names.at(kind), total, block, warp, thread);
    }
    return text + " }\n";
}

Workload stored_work(const TomlNode& table) {
    Workload work{.relayed = table.require("relayed").as_count()};
    for (std::size_t kind = 0; kind < work_names.size(); ++kind) {
        // A handout that does not say sets no bound.
        if (static_cast<Work>(kind) == Work::staged_reads && table.find(work_names.at(kind)) == nullptr) {
            work.spreads.at(kind).thread = std::numeric_limits<u64>::max();
            continue;
        }
        const TomlNode& list = table.require(work_names.at(kind));
        const std::span<const TomlNode> items = list.as_list();
        if (items.size() != 4) list.expected("a list of four counts");
        work.spreads.at(kind) = {items[0].as_count(), items[1].as_count(), items[2].as_count(), items[3].as_count()};
    }
    return work;
}

// Version 1 does not say, so only a buffer that can be nothing but an input is known not to be one.
AtomicTargets possible_atomic_targets(const Exercise& exercise) {
    AtomicTargets targets{any_shared_array, any_device_variable};
    for (const BufferPlan& buffer : exercise.scenario.buffers) {
        const Initialiser& fill = buffer.fill;
        const bool is_uniform = fill.expression.given() && !fill.expression.varies();
        const bool is_output = std::ranges::count(exercise.outputs, buffer.name) != 0;
        if (is_uniform || is_output != (fill.kind == Initialiser::Kind::none)) targets.insert(buffer.name);
    }
    return targets;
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
    const TomlNode* format = document->find("format");
    const bool is_typed = format != nullptr && format->integer > 1;
    AtomicTargets targets;
    if (is_typed) {
        for (const TomlNode& item : document->require("atomics").as_list()) targets.insert(item.as_text());
    } else {
        targets = possible_atomic_targets(exercise);
    }
    std::vector<Outputs> answers;
    for (const TomlNode& table : tables) {
        Outputs& outputs = answers.emplace_back(Outputs{.atomic_targets = targets});
        for (const std::string& buffer : exercise.outputs) {
            RightOutput& right = outputs.buffers[buffer] = {.is_typed = is_typed};
            for (const TomlNode& item : table.require(buffer).as_list()) right.numbers.push_back(stored_number(item));
        }
        if (const TomlNode* work = table.find(work_key)) outputs.work = stored_work(*work);
    }
    return answers;
}

}  // namespace

std::vector<Outputs> right_answers(const Exercise& exercise, const KernelCompiler& compiler) {
    return exercise.reference ? reference_answers(exercise, compiler) : stored_answers(exercise);
}

std::string public_answers_text(const Exercise& exercise, const std::vector<Outputs>& answers) {
    std::string text =
        fmt::format("# The right outputs for the example, and then for each input of {}.\nformat = {}\natomics = {}\n",
                    exercise_file_name, newest_exercise_format,
                    std::vector(answers.front().atomic_targets.begin(), answers.front().atomic_targets.end()));
    for (std::size_t i = 0; i < answers.size(); ++i) {
        if (exercise.inputs[i].is_private) continue;
        text += "\n[[input]]\n";
        if (answers[i].work) text += work_text(*answers[i].work);
        for (const auto& [buffer, right] : answers[i].buffers) {
            std::vector<std::string> written;
            written.reserve(right.numbers.size());
            for (const OutputNumber& number : right.numbers) written.push_back(toml_number(number));
            text += fmt::format("{} = [{}]\n", buffer, fmt::join(written, ", "));
        }
    }
    return text;
}

}  // namespace warpchalk::grading
