#include "scenarios/grading/results/class_page.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "scenarios/grading/exercise/partial_credit.hpp"
#include "scenarios/grading/results/common_faults.hpp"
#include "scenarios/grading/results/html_parts.hpp"
#include "scenarios/grading/results/marks_text.hpp"
#include "sim/base/wording.hpp"
#include "sim/model/estimate_words.hpp"
#include "sim/report/estimate_text.hpp"
#include "sim/report/sarif_report.hpp"

namespace warpchalk::grading {
namespace {

constexpr const char* class_style = R"(
.sheet nav a { margin-right: 1.2em; }
.sheet .figures { display: flex; flex-wrap: wrap; gap: .6em 2.5em; margin: 1em 0; color: var(--faint); }
.sheet .figures b { display: block; color: #141a22; font-size: 1.6em; line-height: 1.2; }
.sheet .halves { display: grid; grid-template-columns: repeat(auto-fit, minmax(19em, 1fr)); gap: 0 2.5em; }
.sheet .spread { display: flex; gap: 3px; font-size: .87em; text-align: center; overflow-wrap: normal; }
.sheet .spread div { flex: 1; min-width: 0; display: flex; flex-direction: column; justify-content: end; }
.sheet .spread i { background: var(--ink); border-radius: 3px 3px 0 0; }
.sheet .spread span { height: 3em; border-top: 1px solid var(--faint); color: var(--faint); }
.sheet .bar { display: block; height: .7em; min-width: 4em; background: var(--shade); }
.sheet .bar i { display: block; height: 100%; background: var(--ink); }
.sheet table { width: 100%; border-collapse: collapse; }
.sheet th, .sheet td { padding: .22em .5em; border-bottom: 1px solid var(--line); text-align: left;
  vertical-align: baseline; }
.sheet th { position: sticky; top: 0; background: #fff; color: var(--faint); font-size: .9em; overflow-wrap: normal; }
.sheet tr, .sheet section, .sheet .halves > div { break-inside: avoid; }
.sheet .n { width: 1%; text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.sheet .name { width: 22%; min-width: 7em; }
.sheet td a { display: inline-block; text-decoration: none; }
.sheet .reference { background: var(--shade); font-weight: 600; }
.sheet section { display: grid; grid-template-columns: 9em minmax(0, 1fr); gap: 1.2em; padding: .7em 0;
  border-top: 1px solid var(--line); }
.sheet section .bar i { background: var(--bad); }
@media (max-width: 600px) { .sheet section { display: block; } .sheet table { display: block; overflow-x: auto; } }
@media print { .sheet nav { display: none; } .sheet th { position: static; } .sheet table { font-size: 9pt; } }
)";

constexpr std::size_t most_faults_shown = 8;
constexpr std::size_t most_score_bars = 20;
constexpr std::size_t score_bands = 10;

std::string share_bar(f64 part, f64 whole) {
    return fmt::format(R"(<span class="bar"><i style="width: {:.1f}%"></i></span>)",
                       whole > 0 ? 100 * part / whole : 0);
}

class ClassPage {
public:
    ClassPage(const Exercise& exercise, std::span<const StudentMarks> results, const ClassPageOptions& options)
        : exercise_(exercise), results_(results), options_(options) {
        for (const StudentMarks& result : results) scores_.push_back(score(exercise, result.marks));
        std::ranges::sort(scores_);
        for (std::size_t i = 0; i < exercise.criteria.size(); ++i)
            if (exercise.criteria[i].is_listed) listed_.push_back(i);
    }

    std::string markup() const {
        std::string text = fmt::format("<h1>{}</h1>\n", html_text(exercise_.scenario.title));
        if (!options_.part.empty())
            text += fmt::format("<p><b>This is only part {} of the class.</b></p>\n", options_.part);
        if (options_.audience == Audience::teacher)
            text += "<p class=\"failed\"><b>This page describes private inputs.</b></p>\n";
        if (results_.empty()) return text + "<p>It has no students.</p>\n";
        text += R"(<nav><a href="#findings">Findings</a><a href="#failures">Failures</a><a href="#times">Times</a>)"
                R"(<a href="#students">Students</a></nav>)";
        const std::vector<CommonFault> common = common_faults(exercise_, results_, options_.audience);
        return fmt::format(R"({}
{}<div class="halves"><div><h2>Scores</h2>
{}</div><div><h2>Criteria</h2>
{}</div></div>
<h2 id="findings">Commonest findings</h2>
{}<h2 id="failures">Commonest failures</h2>
{}<h2 id="times">Estimated times</h2>
{}<h2 id="students">Students</h2>
{})",
                           text, figures(), spread(), criteria(), faults(common, true), faults(common, false), times(),
                           students());
    }

private:
    f64 class_size() const { return static_cast<f64>(results_.size()); }

    std::string student_link(const StudentMarks& result) const {
        const std::string name = "<bdi>" + html_text(result.student) + "</bdi>";
        return options_.feedback_path
                   ? fmt::format(R"(<a href="{}">{}</a>)", uri_path(options_.feedback_path(result.student)), name)
                   : name;
    }

    std::string figures() const {
        std::string text;
        const auto add = [&](const std::string& figure, const std::string& label) {
            text += fmt::format("<div><b>{}</b> {}</div>", figure, label);
        };
        add(with_commas(results_.size()), results_.size() == 1 ? "student" : "students");
        using Status = Marks::Status;
        for (const Status status : {Status::passed, Status::failed, Status::refused, Status::stopped}) {
            const auto count =
                std::ranges::count(results_, status, [](const StudentMarks& result) { return result.marks.status; });
            if (count == 0 && status != Status::passed) continue;
            add(with_commas(static_cast<u64>(count)),
                std::string(name_of(status)) + (status == Status::stopped ? ": look at these yourself" : ""));
        }
        const std::string total = amount_text(exercise_.total_weight());
        add(amount_text(std::accumulate(scores_.begin(), scores_.end(), 0.0) / class_size()), "mean, of " + total);
        add(amount_text(std::midpoint(scores_[(scores_.size() - 1) / 2], scores_[scores_.size() / 2])), "median");
        return "<div class=\"figures\">" + text + "</div>\n";
    }

    // A bar for each whole score if they are few, and else for each tenth. Full marks have their own.
    std::string spread() const {
        const f64 total = exercise_.total_weight();
        const auto is_whole = [](f64 number) { return number == std::floor(number); };
        const bool by_score = total <= most_score_bars && is_whole(total) && std::ranges::all_of(scores_, is_whole);
        const std::size_t bands = by_score ? static_cast<std::size_t>(total) : score_bands;
        const auto start_of = [&](std::size_t band) {
            return band == 0 ? 0 : to_hundredths(total * static_cast<f64>(band) / static_cast<f64>(bands));
        };
        std::vector<std::size_t> counts(bands + 1);
        std::size_t band = 0;
        for (const f64 points : scores_) {
            while (band < bands && to_hundredths(points) >= start_of(band + 1)) ++band;
            ++counts[band];
        }
        const auto tallest = static_cast<f64>(std::ranges::max(counts));
        std::string text = "<div class=\"spread\">";
        for (band = 0; band <= bands; ++band) {
            text += fmt::format(R"(<div>{}<i style="height: {:.2f}em"></i><span>{}{}</span></div>)",
                                counts[band] == 0 ? "" : with_commas(counts[band]),
                                10 * static_cast<f64>(counts[band]) / tallest, amount_text(start_of(band)),
                                by_score || band == bands ? "" : "+");
        }
        return text + "</div>\n";
    }

    std::string criteria() const {
        std::string text = R"(<table><thead><tr><th><th>Criterion<th class="n">Weight<th colspan="2">Passed by<tbody>)";
        for (const std::size_t i : listed_) {
            const auto passed = std::ranges::count_if(results_, [&](const StudentMarks& result) {
                return result.marks.criteria[i].result == CriterionMark::Result::passed;
            });
            text +=
                fmt::format(R"(<tr><td class="n faint">#{}<td>{}<td class="n">{}<td>{}<td class="n">{})"
                            "\n",
                            i + 1, html_text(exercise_.criteria[i].name), amount_text(exercise_.criteria[i].weight),
                            share_bar(static_cast<f64>(passed), class_size()), with_commas(static_cast<u64>(passed)));
        }
        return text + "</table>\n";
    }

    std::string example(const CommonFault& fault) const {
        const Marks& marks = fault.example->marks;
        const std::string whose = fmt::format(
            R"(<p class="faint">From {}{}.</p>)", student_link(*fault.example),
            fault.alike > 1 ? fmt::format(", and {} with the same line", counted(fault.alike - 1, "other")) : "");
        if (!fault.kind.criterion) {
            const std::string message = first_message(marks.obstacle);
            return (message.empty() ? "" : html_lines(message)) + whose;
        }
        const std::size_t index = *fault.kind.criterion;
        return fmt::format("{}<p>{}</p>{}", html_quote(exercise_, marks.criteria[index], options_.audience),
                           html_text(explanation(exercise_, marks, index, options_.audience)), whose);
    }

    std::string faults(const std::vector<CommonFault>& common, bool of_findings) const {
        std::string text;
        std::size_t kinds = 0;
        for (const CommonFault& fault : common) {
            if (fault.kind.is_finding != of_findings || ++kinds > most_faults_shown) continue;
            text += fmt::format("<section><div><b>{}</b>{}</div><div><h3>{}</h3>{}</div></section>\n",
                                counted(fault.students, "student"),
                                share_bar(static_cast<f64>(fault.students), class_size()), html_text(fault.kind.name),
                                example(fault));
        }
        if (kinds == 0) return of_findings ? "<p>No finding cost a mark.</p>\n" : "<p>Nothing else cost a mark.</p>\n";
        if (kinds > most_faults_shown)
            text +=
                fmt::format("<p>The table of students has {}.</p>\n", counted(kinds - most_faults_shown, "rarer kind"));
        return text;
    }

    // Those whose times read the same share a row and a place.
    std::string time_rows(std::span<const StudentMarks* const> timed) const {
        std::optional<f64> reference = options_.timed.reference_seconds;
        const f64 longest = std::max(*timed.back()->marks.seconds, reference.value_or(0));
        std::string text;
        const auto add = [&](const char* style, const std::string& place, f64 seconds, const std::string& names) {
            text += fmt::format(R"(<tr{}><td class="n">{}<td class="n">{}<td class="name">{}<td>{})"
                                "\n",
                                style, place, time_text(seconds), share_bar(seconds, longest), names);
        };
        const auto add_reference = [&] {
            add(R"( class="reference")", "", *std::exchange(reference, {}), "The reference");
        };
        for (std::size_t first = 0, end = 0; first < timed.size(); first = end) {
            const f64 seconds = *timed[first]->marks.seconds;
            if (reference && *reference <= seconds) add_reference();
            std::vector<std::string> names;
            for (; end < timed.size() && time_text(*timed[end]->marks.seconds) == time_text(seconds); ++end) {
                const bool passed = timed[end]->marks.status == Marks::Status::passed;
                names.push_back(student_link(*timed[end]) + (passed ? "" : R"(<b class="failed">*</b>)"));
            }
            add("", with_commas(first + 1), seconds, fmt::format("{}", fmt::join(names, ", ")));
        }
        if (reference) add_reference();
        return text;
    }

    std::string times() const {
        std::vector<const StudentMarks*> timed;
        std::vector<std::string> untimed;
        for (const StudentMarks& result : results_) {
            if (result.marks.seconds) timed.push_back(&result);
            if (!result.marks.seconds && is_right(exercise_, result.marks)) untimed.push_back(student_link(result));
        }
        std::ranges::stable_sort(timed, {}, [](const StudentMarks* result) { return *result->marks.seconds; });
        std::string text;
        if (!timed.empty()) {
            text = fmt::format(
                "<p class=\"faint\">A model's estimates for the kernels of each solution whose output is right, with "
                "{}, "
                "in the optimised build on {}. A small input says little of a large one. A star marks one that did not "
                "pass.</p>\n"
                R"(<table><thead><tr><th class="n">Place<th class="n">Time<th><th>Students<tbody>{}</table>)"
                "\n",
                html_text(exercise_.inputs.at(options_.timed.input).name),
                html_text(timed_machine_text(exercise_.schedules.front())), time_rows(timed));
        }
        if (!untimed.empty()) {
            text += fmt::format(
                "<p>Right, but with no estimate, as the optimised build is wrong, is beyond the model or passed a "
                "limit: {}.</p>\n",
                fmt::join(untimed, ", "));
        }
        return text.empty() ? "<p>No solution has the right output, so none is timed.</p>\n" : text;
    }

    std::string student_row(const StudentMarks& result) const {
        const Marks& marks = result.marks;
        std::string text = fmt::format(R"(<tr><td class="name">{}<td class="n"><b>{}</b>)", student_link(result),
                                       amount_text(score(exercise_, marks)));
        for (const std::size_t i : listed_) {
            const CriterionMark::Result outcome = marks.criteria[i].result;
            const char* style = outcome == CriterionMark::Result::passed   ? ""
                                : earned(exercise_, marks, i) > 0          ? " part"
                                : outcome == CriterionMark::Result::failed ? " failed"
                                                                           : " faint";
            text += fmt::format(R"(<td class="n{}">{})", style, earned_text(exercise_, marks, i));
        }
        std::vector<std::string> names;
        for (const FaultKind& kind : fault_kinds(exercise_, marks, options_.audience)) names.push_back(kind.name);
        text += fmt::format(R"(<td class="n">{0}<td><b class="{1}">{1}</b> {2})",
                            marks.seconds ? time_text(*marks.seconds) : "", name_of(marks.status),
                            html_text(fmt::format("{}", fmt::join(names, " · "))));
        if (!result.note.empty()) text += R"(<br><span class="faint">)" + html_text(result.note) + "</span>";
        return text + '\n';
    }

    std::string students() const {
        std::string text = R"(<table><thead><tr><th>Student<th class="n">Score)";
        for (const std::size_t i : listed_)
            text += fmt::format(R"(<th class="n" title="{}">#{})", html_text(exercise_.criteria[i].name), i + 1);
        text += "<th class=\"n\">Time<th>Result<tbody>\n";
        for (const StudentMarks& result : results_) text += student_row(result);
        return text + "</table>\n";
    }

    const Exercise& exercise_;
    std::span<const StudentMarks> results_;
    const ClassPageOptions& options_;
    std::vector<f64> scores_;          // Lowest first.
    std::vector<std::size_t> listed_;  // The criteria that have a column.
};

}  // namespace

bool is_right(const Exercise& exercise, const Marks& marks) {
    for (std::size_t i = 0; i < marks.criteria.size(); ++i) {
        const CriterionMark::Result result = marks.criteria[i].result;
        if (exercise.criteria[i].kind == Criterion::Kind::output && result != CriterionMark::Result::passed &&
            result != CriterionMark::Result::unseen)
            return false;
    }
    return marks.obstacle.empty();
}

std::string class_page(const Exercise& exercise, std::span<const StudentMarks> results,
                       const ClassPageOptions& options) {
    return html_document(exercise.scenario.title + ": the class",
                         html_sheet(ClassPage(exercise, results, options).markup(), class_style));
}

}  // namespace warpchalk::grading
