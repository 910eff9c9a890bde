#include "scenarios/grading/results/feedback_page.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "scenarios/grading/exercise/partial_credit.hpp"
#include "scenarios/grading/results/html_parts.hpp"
#include "scenarios/grading/results/marks_text.hpp"

namespace warpchalk::grading {
namespace {

constexpr const char* feedback_style = R"(
.sheet { max-width: 52em; min-height: 100vh; }
.sheet .verdict { margin: .6em 0 1em; font-size: 1.25em; }
.sheet section { padding: .8em 0; border-top: 1px solid var(--line); break-inside: avoid; }
.sheet h3 { display: flex; gap: .8em; }
.sheet h3 span { white-space: nowrap; }
.sheet h3 span:first-child { width: 4.2em; flex: none; }
.sheet h3 span:last-child { margin-left: auto; }
.sheet section div { margin-left: 5.25em; }
.sheet a.step { display: inline-block; padding: .4em 1em; border-radius: 6px; background: var(--ink); color: #fff;
  font-weight: 600; text-decoration: none; }
@media (max-width: 600px) { .sheet section div { margin-left: 0; } }
@media print { .sheet { min-height: 0; } .sheet a.step { display: none; } }
)";

std::string result_badge(CriterionMark::Result result, bool is_part) {
    using Result = CriterionMark::Result;
    if (is_part) return R"(<span class="part">In part</span>)";
    if (result == Result::passed) return R"(<span class="passed">Passed</span>)";
    if (result == Result::failed) return R"(<span class="failed">Failed</span>)";
    return fmt::format(R"(<span class="faint">{}</span>)", result == Result::waiting ? "Waiting" : "Unseen");
}

std::string way_to_step(const CriterionMark& mark, const std::map<std::size_t, std::size_t>& pictures,
                        std::size_t index) {
    if (const auto picture = pictures.find(index); picture != pictures.end())
        return fmt::format(R"(<p><a class="step" href="#{}">See the failing step</a></p>)", picture->second);
    if (mark.recording_path.empty()) return "";
    return fmt::format(R"(<p class="faint">To see the step, open {} with warpchalk.</p>)",
                       html_text(std::filesystem::path(mark.recording_path).filename().string()));
}

std::string criterion_section(const Exercise& exercise, const Marks& marks, std::size_t index, Audience audience,
                              const std::map<std::size_t, std::size_t>& pictures) {
    const Criterion& criterion = exercise.criteria[index];
    const CriterionMark& mark = marks.criteria[index];
    const std::string credit = credit_text(exercise, marks, index, audience);
    const std::string help = advice(exercise, marks, index, audience);
    const bool has_failed = mark.result == CriterionMark::Result::failed;
    std::string words = has_failed ? html_quote(exercise, mark, audience) : "";
    for (const std::string& text : {explanation(exercise, marks, index, audience), credit})
        if (!text.empty()) words += "<p>" + html_text(text) + "</p>";
    if (!help.empty()) words += "<p><b>Help:</b> " + html_text(help) + "</p>";
    if (has_failed && !is_withheld(exercise, mark, audience)) words += way_to_step(mark, pictures, index);
    const std::string points =
        criterion.is_listed ? earned_text(exercise, marks, index) + " of " + amount_text(criterion.weight) : "";
    return fmt::format("<section><h3>{}{}<span>{}</span></h3><div>{}</div></section>\n",
                       result_badge(mark.result, !credit.empty()), html_text(criterion.name), points, words);
}

}  // namespace

std::string feedback_title(const Exercise& exercise, const StudentMarks& result) {
    return fmt::format("{}: {}", exercise.scenario.title, result.student);
}

std::string feedback_sheet(const Exercise& exercise, const StudentMarks& result, Audience audience,
                           const std::map<std::size_t, std::size_t>& pictures) {
    const Marks& marks = result.marks;
    std::string markup =
        fmt::format("<h1>{}</h1>\n<p class=\"faint\"><bdi>{}</bdi>{}</p>\n", html_text(exercise.scenario.title),
                    html_text(result.student), marks.file.empty() ? "" : " · <bdi>" + html_text(marks.file) + "</bdi>");
    if (audience == Audience::teacher)
        markup += "<p class=\"failed\"><b>This page shows private inputs. Do not hand it back.</b></p>\n";
    if (!result.note.empty()) markup += "<p>" + html_text(result.note) + "</p>\n";
    markup += fmt::format("<p class=\"verdict\">{} {}</p>\n",
                          marks.status == Marks::Status::passed ? R"(<b class="passed">Passed.</b>)"
                                                                : R"(<b class="failed">Not passed.</b>)",
                          score_sentence(exercise, marks));
    if (!marks.obstacle.empty()) markup += html_lines(marks.obstacle);
    for (std::size_t i = 0; i < marks.criteria.size() && marks.obstacle.empty(); ++i)
        markup += criterion_section(exercise, marks, i, audience, pictures);
    if (!pictures.empty()) {
        markup +=
            "<p class=\"faint\">The steps are pictures: the arrow keys move, and Esc comes back here. To explore a "
            "whole "
            "run, open its .chalk file with warpchalk, or drop it on your course's warpchalk page.</p>\n";
    }
    return html_sheet(markup, feedback_style);
}

}  // namespace warpchalk::grading
