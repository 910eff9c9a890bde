#include "scenarios/grading/results/marks_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cuda/toolchain/nvrtc/nvrtc.hpp"
#include "scenarios/grading/exercise/partial_credit.hpp"
#include "scenarios/grading/results/marks_text.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::grading {
namespace {

using Json = nlohmann::ordered_json;

constexpr int marks_json_format = 1;

// A spreadsheet runs a cell that starts like a formula, even in quotes; after an apostrophe it does not.
std::string csv_text(std::string_view text) {
    const std::string line = printable(text);
    const std::size_t first = line.find_first_not_of(' ');
    const bool is_formula =
        first != std::string::npos && std::string_view("=+-@").find(line[first]) != std::string_view::npos;
    std::string cell = is_formula ? "\"'" : "\"";
    for (const char letter : line) cell.append(letter == '"' ? 2 : 1, letter);
    return cell + '"';
}

// For text that is printable, line by line.
std::string xml_text(std::string_view text) {
    std::string escaped = markup_text(text);
    // U+FFFE and U+FFFF are valid UTF-8, but not XML.
    for (const char* barred : {"\xef\xbf\xbe", "\xef\xbf\xbf"}) replace_each(escaped, barred, "\xef\xbf\xbd");
    return escaped;
}

std::string junit_case(const Exercise& exercise, const StudentMarks& result, std::size_t index, Audience audience) {
    const CriterionMark::Result outcome = result.marks.criteria[index].result;
    const std::string opening =
        fmt::format(R"(    <testcase classname="{}" name="{}")", xml_text(printable(result.student)),
                    xml_text(printable(exercise.criteria[index].name)));
    if (outcome == CriterionMark::Result::passed) return opening + "/>\n";
    const std::string words = xml_text(criterion_feedback(exercise, result.marks, index, audience));
    const char* element = outcome == CriterionMark::Result::unseen ? "skipped"
                          : result.marks.obstacle.empty()          ? "failure"
                                                                   : "error";
    return fmt::format("{0}>\n      <{1} message=\"{2}\">{3}</{1}>\n    </testcase>\n", opening, element,
                       words.substr(0, words.find('\n')), words);
}

std::string json_file(const Json& value) {
    return value.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json pinned_json(const Exercise& exercise) {
    const Settings& first = exercise.schedules.front();
    Json schedules = Json::array();
    for (const Settings& settings : exercise.schedules)
        schedules.push_back({{"name", name_of(settings.schedule)}, {"seed", settings.seed}});
    return {{"name", exercise.scenario.name},
            {"title", exercise.scenario.title},
            {"out_of", exercise.total_weight()},
            {"machine", first.machine},
            {"build", name_of(first.build)},
            {"schedules", schedules},
            {"instruction_limit", exercise.instruction_limit},
            {"cuda", nvrtc_version()}};
}

Json shares_json(const Exercise& exercise, const Marks& marks, std::size_t criterion, Audience audience) {
    Json inputs = Json::array();
    const std::vector<f64>& shares = marks.criteria[criterion].shares;
    for (std::size_t i = 0; i < shares.size(); ++i) {
        const Input& input = exercise.inputs[i];
        if (exercise.criteria[criterion].covers(input) && (!input.is_private || audience == Audience::teacher))
            inputs.push_back({{"name", input.name}, {"share", shares[i]}});
    }
    return inputs;
}

Json student_json(const Exercise& exercise, const StudentMarks& result, Audience audience) {
    const Marks& marks = result.marks;
    Json criteria = Json::array();
    for (std::size_t i = 0; i < marks.criteria.size(); ++i) {
        criteria.push_back({{"name", exercise.criteria[i].name},
                            {"result", name_of(marks.criteria[i].result)},
                            {"score", earned(exercise, marks, i)},
                            {"out_of", exercise.criteria[i].weight},
                            {"reason", explanation(exercise, marks, i, audience)},
                            {"recording", marks.criteria[i].recording_path}});
        if (!exercise.criteria[i].gives_partial_credit()) continue;
        criteria.back()["credit"] = credit_text(exercise, marks, i, audience);
        criteria.back()["inputs"] = shares_json(exercise, marks, i, audience);
    }
    return {{"student", result.student},
            {"file", marks.file},
            {"result", name_of(marks.status)},
            {"score", score(exercise, marks)},
            {"obstacle", marks.obstacle},
            {"criteria", criteria},
            {"note", result.note}};
}

}  // namespace

std::string marks_csv(const Exercise& exercise, std::span<const StudentMarks> results, Audience audience) {
    std::string text = "student,file,result,score,out_of";
    for (const Criterion& criterion : exercise.criteria)
        if (criterion.is_listed) text += ',' + csv_text(criterion.name);
    text += ",reason,note\n";
    for (const auto& [student, marks, note] : results) {
        text += fmt::format("{},{},{},{},{}", csv_text(student), csv_text(marks.file), name_of(marks.status),
                            amount_text(score(exercise, marks)), amount_text(exercise.total_weight()));
        for (std::size_t i = 0; i < marks.criteria.size(); ++i)
            if (exercise.criteria[i].is_listed) text += ',' + amount_text(earned(exercise, marks, i));
        text += ',' + csv_text(first_reason(exercise, marks, audience)) + ',' + csv_text(note) + '\n';
    }
    return text;
}

std::string marks_junit(const Exercise& exercise, std::span<const StudentMarks> results, Audience audience) {
    std::string text = fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"{}\">\n",
                                   xml_text(printable(exercise.scenario.name)));
    for (const StudentMarks& result : results) {
        const std::vector<CriterionMark>& criteria = result.marks.criteria;
        const auto skipped = std::ranges::count(criteria, CriterionMark::Result::unseen, &CriterionMark::result);
        const auto lost = std::ssize(criteria) - skipped -
                          std::ranges::count(criteria, CriterionMark::Result::passed, &CriterionMark::result);
        const bool ran = result.marks.obstacle.empty();
        text +=
            fmt::format("  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n",
                        xml_text(printable(result.student)), criteria.size(), ran ? lost : 0, ran ? 0 : lost, skipped);
        for (std::size_t i = 0; i < criteria.size(); ++i) text += junit_case(exercise, result, i, audience);
        text += "  </testsuite>\n";
    }
    return text + "</testsuites>\n";
}

std::string marks_json(const Exercise& exercise, std::span<const StudentMarks> results, Audience audience) {
    Json students = Json::array();
    for (const StudentMarks& result : results) students.push_back(student_json(exercise, result, audience));
    return json_file({{"format", marks_json_format}, {"exercise", pinned_json(exercise)}, {"students", students}});
}

std::string marks_gradescope(const Exercise& exercise, const StudentMarks& result) {
    const Marks& marks = result.marks;
    Json tests = Json::array();
    for (std::size_t i = 0; i < marks.criteria.size(); ++i) {
        const bool passed = marks.criteria[i].result == CriterionMark::Result::passed;
        tests.push_back(
            {{"name", exercise.criteria[i].name},
             {"name_format", "text"},
             {"score", earned(exercise, marks, i)},
             {"max_score", exercise.criteria[i].weight},
             {"status", passed ? "passed" : "failed"},
             {"output",
              passed || !marks.obstacle.empty() ? "" : criterion_feedback(exercise, marks, i, Audience::student)},
             {"output_format", "text"},
             {"visibility", "visible"}});
    }
    return json_file(
        {{"score", score(exercise, marks)}, {"output", marks.obstacle}, {"output_format", "text"}, {"tests", tests}});
}

}  // namespace warpchalk::grading
