#include "scenarios/grading/submission/mark_submission.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/grading/marker.hpp"
#include "scenarios/grading/submission/solution_compiler.hpp"
#include "scenarios/grading/trial.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "sim/base/terminal_text.hpp"
#include "sim/source/excerpt.hpp"

namespace warpchalk::grading {
namespace {

constexpr std::size_t most_errors_shown = 5;
constexpr std::size_t widest_error = 400;

// "undefined: helper" is a puzzle to someone whose file defines it.
std::string host_code_note(const Diagnostic& error, const Solution& solution) {
    const std::size_t open = error.message.find('"');
    const std::size_t close = error.message.find('"', open + 1);
    if (close == std::string::npos) return "";
    const std::string name = error.message.substr(open + 1, close - open - 1);
    if (!solution.host_names.contains(name)) return "";
    return fmt::format("  note: {} is host code. A kernel can use only what is marked __device__, or is a constant.\n",
                       name);
}

bool was_left_out(const MissingHeader& header, const SourceError& failure, const Solution& solution) {
    const auto* of_nvcc = dynamic_cast<const NvccError*>(&failure);
    return of_nvcc == nullptr || !solution.system_headers.contains(header.name) ||
           std::ranges::find(of_nvcc->absent_headers, header.name) != of_nvcc->absent_headers.end();
}

// Only the student's own lines are quoted, and as they were written.
std::string compile_error_text(const SourceError& failure, const Solution& solution) {
    std::string text = "It does not compile.\n";
    std::size_t shown = 0;
    for (const Diagnostic& error : failure.diagnostics()) {
        if (!error.is_error || shown++ >= most_errors_shown) continue;
        const SourceFile* source = find_source(solution.written, error.where.file);
        // A rule is broken before there is a solution, and then only in the student's own files.
        const bool is_own = source != nullptr || (solution.written.empty() && error.where.known());
        const bool is_main = source != nullptr && source == &solution.written.front();
        std::string place = is_main ? solution.file : error.where.file;
        place += error.where.known() ? fmt::format(":{}: ", error.where.line) : ": ";
        if (!is_own) place.clear();
        text += shortened(fmt::format("{}error: {}", place, error.message), widest_error) + '\n';
        if (source != nullptr && error.where.known())
            text += "    " + shortened(inspect::code_of(source->line(error.where.line)), widest_error) + '\n';
        text += host_code_note(error, solution);
    }
    if (shown > most_errors_shown) text += fmt::format("There are {} errors in all.\n", shown);
    std::size_t notes = 0;
    for (const MissingHeader& header : solution.missing_headers)
        if (was_left_out(header, failure, solution) && notes++ < most_errors_shown)
            text += shortened(header.note, widest_error) + '\n';
    text.pop_back();
    return text;
}

}  // namespace

Marks mark_submission(const Exercise& exercise, const std::vector<Outputs>& answers, const Submission& submission,
                      const std::string& scratch, const MarkingStages& stages) {
    Solution solution;
    Marks marks;
    const auto attempt = [&](const auto& step) {
        try {
            step();
            return true;
        } catch (const SourceError& error) {
            marks = unmarked(exercise, Marks::Status::refused, compile_error_text(error, solution));
        } catch (const InputError& error) {
            marks = unmarked(exercise, Marks::Status::refused, error.what());
        } catch (const Unsupported& error) {
            marks = unmarked(exercise, Marks::Status::refused, error.what());
        }
        return false;
    };
    if (!attempt([&] { solution = extract_solution(exercise, submission); })) return marks;
    const auto compiler = std::make_shared<SolutionCompiler>(solution, exercise.allows_inline_ptx, scratch);
    if (stages.on_staged()) compiler->note_confined();
    Exercise with_compiler = exercise;
    with_compiler.scenario.compiler = compiler;
    const SourceFile& source = solution.written.front();
    attempt([&] {
        record(scenario_with(with_compiler, source, exercise.inputs.front()), {}, exercise.schedules.front());
        stages.on_compiled();
        marks = mark_source(with_compiler, answers, source);
    });
    marks.file = solution.file;
    return marks;
}

}  // namespace warpchalk::grading
