#include "scenarios/grading/results/marks_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scenarios/grading/exercise/partial_credit.hpp"
#include "sim/base/text.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk::grading {
namespace {

constexpr std::size_t widest_student = 40;
constexpr std::size_t widest_reason = 110;

std::string printable_lines(std::string_view text, std::string_view indent) {
    std::string lines;
    while (!text.empty()) lines += fmt::format("{}{}\n", indent, printable(take_line(text)));
    return lines;
}

std::string padded(const std::string& text, std::size_t width) {
    return text + std::string(width - std::min(width, display_width(text)), ' ');
}

std::string result_label(CriterionMark::Result result, const Palette& palette) {
    if (result == CriterionMark::Result::passed) return palette.paint(Ink::green, "pass");
    if (result == CriterionMark::Result::failed) return palette.paint(Ink::red, "FAIL");
    return palette.paint(Ink::faint, result == CriterionMark::Result::waiting ? "wait" : "  ? ");
}

std::string criterion_text(const Exercise& exercise, const Marks& marks, std::size_t index,
                           const MarksTextOptions& options) {
    const Criterion& criterion = exercise.criteria[index];
    const CriterionMark& mark = marks.criteria[index];
    const std::string points = criterion.is_listed ? fmt::format(" ({} of {})", earned_text(exercise, marks, index),
                                                                 amount_text(criterion.weight))
                                                   : "";
    const std::string credit = credit_text(exercise, marks, index, options.audience);
    std::string text = fmt::format(
        "  {}  {}{}\n",
        credit.empty() ? result_label(mark.result, options.palette) : options.palette.paint(Ink::yellow, "part"),
        options.palette.paint(Ink::strong, printable(criterion.name)), points);
    const std::string why = explanation(exercise, marks, index, options.audience);
    const bool repeats = index > 0 && mark.result == CriterionMark::Result::failed &&
                         why == explanation(exercise, marks, index - 1, options.audience);
    if (!why.empty()) text += wrapped("        ", repeats ? "For the same reason." : why);
    if (!credit.empty()) text += wrapped("        ", credit);
    const std::string help = repeats ? criterion.hint : advice(exercise, marks, index, options.audience);
    if (!help.empty()) text += wrapped("        help: ", help);
    std::string_view path = mark.recording_path;
    if (path.empty() || (exercise.inputs[mark.input].is_private && options.audience == Audience::student)) return text;
    if (path.starts_with(options.folder)) path.remove_prefix(options.folder.size());
    return text + fmt::format("        To see the step, open this recording with warpchalk: {}\n", printable(path));
}

std::string table_summary(const Exercise& exercise, std::span<const StudentMarks> results) {
    f64 total = 0;
    std::size_t passed = 0;
    std::size_t stopped = 0;
    for (const auto& [student, marks, note] : results) {
        total += score(exercise, marks);
        passed += marks.status == Marks::Status::passed ? 1 : 0;
        stopped += marks.status == Marks::Status::stopped ? 1 : 0;
    }
    std::string text = fmt::format("{} of {} passed.", passed, counted(results.size(), "submission"));
    if (!results.empty())
        text += fmt::format(" The mean score is {} of {}.", amount_text(total / static_cast<f64>(results.size())),
                            amount_text(exercise.total_weight()));
    if (stopped != 0)
        text += fmt::format(
            "\nLook at the {} stopped by hand: --timeout and --memory, unlike the exercise's own limits, depend on the "
            "computer.",
            stopped);
    return text + '\n';
}

}  // namespace

std::string earned_text(const Exercise& exercise, const Marks& marks, std::size_t criterion) {
    if (marks.criteria[criterion].result == CriterionMark::Result::unseen) return "?";
    return amount_text(earned(exercise, marks, criterion));
}

std::string score_sentence(const Exercise& exercise, const Marks& marks) {
    bool has_unseen = false;
    for (std::size_t i = 0; i < marks.criteria.size(); ++i)
        has_unseen |= marks.criteria[i].result == CriterionMark::Result::unseen && exercise.criteria[i].is_listed;
    return fmt::format("The score is {} of {}{}.", amount_text(score(exercise, marks)),
                       amount_text(exercise.total_weight()), has_unseen ? ", before the private inputs" : "");
}

std::string feedback_text(const Exercise& exercise, const StudentMarks& result, const MarksTextOptions& options) {
    const Marks& marks = result.marks;
    const std::string file = marks.file.empty() || marks.file == result.student ? "" : fmt::format(" ({})", marks.file);
    std::string text = printable(fmt::format("{}: {}{}", exercise.scenario.title, result.student, file)) + "\n\n";
    if (!result.note.empty()) text += wrapped("  ", printable(result.note)) + '\n';
    text += printable_lines(marks.obstacle, "  ");
    for (std::size_t i = 0; i < marks.criteria.size() && marks.obstacle.empty(); ++i)
        text += criterion_text(exercise, marks, i, options);
    const bool passed = marks.status == Marks::Status::passed;
    return text + fmt::format("\n{} {}\n",
                              passed ? options.palette.paint(Ink::green, "Passed.")
                                     : options.palette.paint(Ink::red, "Not passed."),
                              score_sentence(exercise, marks));
}

std::string class_table(const Exercise& exercise, std::span<const StudentMarks> results,
                        const MarksTextOptions& options) {
    std::string text = printable(exercise.scenario.title) + '\n';
    std::size_t width = display_width("student");
    for (const StudentMarks& result : results) width = std::clamp(display_width(result.student), width, widest_student);
    std::string heading = padded("student", width) + "  score";
    for (std::size_t i = 0; i < exercise.criteria.size(); ++i) {
        const Criterion& criterion = exercise.criteria[i];
        if (!criterion.is_listed) continue;
        text += fmt::format("  #{} {} ({})\n", i + 1, printable(criterion.name), amount_text(criterion.weight));
        heading += fmt::format(" {:>4}", fmt::format("#{}", i + 1));
    }
    text += '\n' + options.palette.paint(Ink::strong, heading + "  result") + '\n';
    for (const auto& [student, marks, note] : results) {
        text += fmt::format("{} {:>6}", padded(shortened(student, width), width), amount_text(score(exercise, marks)));
        for (std::size_t i = 0; i < marks.criteria.size(); ++i)
            if (exercise.criteria[i].is_listed) text += fmt::format(" {:>4}", earned_text(exercise, marks, i));
        const bool passed = marks.status == Marks::Status::passed;
        text += "  " + options.palette.paint(passed ? Ink::green : Ink::red, name_of(marks.status));
        text += (passed ? "" : ": " + shortened(first_reason(exercise, marks, options.audience), widest_reason)) + '\n';
        if (!note.empty()) text += wrapped("    ", printable(note));
    }
    return text + '\n' + table_summary(exercise, results);
}

std::string first_reason(const Exercise& exercise, const Marks& marks, Audience audience) {
    const std::string& obstacle = marks.obstacle;
    // A compile error has a heading, and then its first message.
    if (!obstacle.empty()) return printable(obstacle.substr(0, obstacle.find('\n', obstacle.find('\n') + 1)));
    const auto failed = std::ranges::find(marks.criteria, CriterionMark::Result::failed, &CriterionMark::result);
    if (failed == marks.criteria.end()) return "";
    return printable(explanation(exercise, marks, static_cast<std::size_t>(failed - marks.criteria.begin()), audience));
}

std::string criterion_feedback(const Exercise& exercise, const Marks& marks, std::size_t criterion, Audience audience) {
    if (!marks.obstacle.empty()) return printable_lines(marks.obstacle, "");
    return printable_lines(explanation_with_credit(exercise, marks, criterion, audience) + '\n' +
                               advice(exercise, marks, criterion, audience),
                           "");
}

}  // namespace warpchalk::grading
