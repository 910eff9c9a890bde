#include "scenarios/grading/submission/mark_submission.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/grading/marker.hpp"
#include "scenarios/grading/trial.hpp"
#include "scenarios/record.hpp"
#include "sim/base/files.hpp"
#include "sim/report/terminal_text.hpp"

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
        const std::string place =
            is_own ? fmt::format("{}:{}: ", is_main ? solution.file : error.where.file, error.where.line) : "";
        text += shortened(fmt::format("{}error: {}", place, error.message), widest_error) + '\n';
        if (source != nullptr) text += "    " + shortened(code_of(source->line(error.where.line)), widest_error) + '\n';
        text += host_code_note(error, solution);
    }
    if (shown > most_errors_shown) text += fmt::format("There are {} errors in all.\n", shown);
    for (std::size_t i = 0; i < std::min(solution.missing_headers.size(), most_errors_shown); ++i)
        text += shortened(solution.missing_headers[i], widest_error) + '\n';
    text.pop_back();
    return text;
}

// The headers go to the scratch folder, where the compiler finds them and nothing else.
SourceFile staged_source(const Solution& solution, const std::string& scratch) {
    for (std::size_t i = 0; i < solution.texts.size(); ++i) {
        OutputFile file(scratch + "/" + solution.written[i].name, OutputFile::Mode::in_place);
        file.write(solution.texts[i]);
        file.commit();
    }
    const std::string& name = solution.written.front().name;
    return {name, scratch + "/" + name, solution.texts.front()};
}

void show_as_written(CriterionMark& mark, const Solution& solution) {
    if (!mark.recording) return;
    Recording recording = *mark.recording;
    for (HostEvent& event : recording.events) {
        auto* added = std::get_if<host::AddSource>(&event.action);
        const SourceFile* written = added != nullptr ? find_source(solution.written, added->file.name) : nullptr;
        if (written != nullptr) added->file.text = written->text;
    }
    mark.recording = std::make_shared<const Recording>(std::move(recording));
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
    const SourceFile source = staged_source(solution, scratch);
    stages.on_staged();
    attempt([&] {
        record(scenario_with(exercise, source, exercise.inputs.front()), {}, exercise.schedules.front());
        stages.on_compiled();
        marks = mark_source(exercise, answers, source);
    });
    marks.file = solution.file;
    for (CriterionMark& mark : marks.criteria) show_as_written(mark, solution);
    return marks;
}

}  // namespace warpchalk::grading
