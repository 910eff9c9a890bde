#include "scenarios/grading/submission/mark_submission.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/grading/marker/marker.hpp"
#include "scenarios/grading/marker/trial.hpp"
#include "scenarios/grading/submission/solution_compiler.hpp"
#include "scenarios/scenario/recorder/recorder.hpp"
#include "sim/base/terminal_text.hpp"
#include "sim/source/c_lexer.hpp"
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

// The simulator knows the files by the names under which they were compiled.
std::string with_students_file_names(std::string_view text, const Solution& solution) {
    const auto is_in_name = [](char c) { return inspect::is_identifier(std::string{'_', c}) || c == '-' || c == '/'; };
    std::string renamed;
    for (std::size_t at = 0; at < text.size();) {
        const auto starts_here = [&](const SourceFile& file) {
            const std::size_t end = at + file.name.size();
            return text.substr(at).starts_with(file.name) && (at == 0 || !is_in_name(text[at - 1])) &&
                   (end == text.size() || !is_in_name(text[end]));
        };
        const auto file = std::ranges::find_if(solution.written, starts_here);
        if (file == solution.written.end()) {
            renamed += text[at++];
        } else {
            renamed += solution.origins.at(static_cast<std::size_t>(file - solution.written.begin()));
            at += file->name.size();
        }
    }
    return renamed;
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
        std::string place = with_students_file_names(error.where.file, solution);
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

std::string obstacle_text(const std::runtime_error& error, const Solution& solution) {
    const auto* in_source = dynamic_cast<const SourceError*>(&error);
    return in_source != nullptr ? compile_error_text(*in_source, solution)
                                : with_students_file_names(error.what(), solution);
}

Marks mark_submission(const Exercise& exercise, const std::vector<Outputs>& answers, const Submission& submission,
                      const std::string& scratch, const MarkingStages& stages) {
    Solution solution;
    Marks marks;
    const auto attempt = [&](const auto& step) {
        try {
            step();
            return true;
        } catch (const InputError& error) {
            marks = unmarked(exercise, Marks::Status::refused, obstacle_text(error, solution));
        } catch (const Unsupported& error) {
            marks = unmarked(exercise, Marks::Status::refused, obstacle_text(error, solution));
        }
        return false;
    };
    if (!attempt([&] { solution = extract_solution(exercise, submission); })) return marks;
    SolutionCompiler compiler(solution, exercise.allows_inline_ptx, scratch);
    if (stages.on_staged()) compiler.note_confined();
    const SourceFile& source = solution.written.front();
    attempt([&] {
        record_kernels(scenario_with(exercise, source, exercise.inputs.front()), {}, exercise.schedules.front(), {},
                       compiler);
        stages.on_compiled();
        marks = mark_source(exercise, answers, source, compiler);
        marks.obstacle = with_students_file_names(marks.obstacle, solution);
        for (CriterionMark& mark : marks.criteria)
            for (std::string* text : {&mark.fault.reason, &mark.fault.advice})
                *text = with_students_file_names(*text, solution);
    });
    marks.file = solution.file;
    return marks;
}

}  // namespace warpchalk::grading
