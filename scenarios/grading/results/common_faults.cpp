#include "scenarios/grading/results/common_faults.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "sim/base/terminal_text.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::grading {
namespace {

constexpr std::size_t widest_fault_name = 160;

std::string obstacle_heading(std::string_view obstacle) {
    std::string_view heading = take_line(obstacle);
    if (heading.ends_with('.')) heading.remove_suffix(1);
    return shortened(heading, widest_fault_name);
}

std::string fault_name(const Exercise& exercise, const Criterion& criterion, const CriterionMark& mark,
                       Audience audience) {
    if (!mark.fault.kind.empty()) return mark.fault.kind;
    std::string name = capitalised(mark.fault.gist);
    if (criterion.kind == Criterion::Kind::budget) name += ": " + criterion.name;
    if (criterion.kind == Criterion::Kind::output)
        name +=
            " with " + (is_withheld(exercise, mark, audience) ? "a private input" : exercise.inputs[mark.input].name);
    return name;
}

struct FaultCase {
    FaultKind kind;
    const StudentMarks* result = nullptr;
    bool is_told = true;  // In full, and not as a private input's.

    // Without its spacing.
    std::string line() const {
        std::string text =
            kind.criterion ? result->marks.criteria[*kind.criterion].fault.code : first_message(result->marks.obstacle);
        std::erase(text, ' ');
        return text;
    }
};

CommonFault common_fault(const std::vector<FaultCase>& cases) {
    std::map<std::string, std::size_t> sharing;
    for (const FaultCase& one : cases) ++sharing[one.line()];
    sharing[""] = 0;
    const FaultCase& best = *std::ranges::max_element(
        cases, {}, [&](const FaultCase& one) { return std::pair(sharing[one.line()], one.is_told); });
    return {best.kind, cases.size(), best.result, sharing[best.line()]};
}

}  // namespace

std::string first_message(const std::string& obstacle) {
    const std::vector<std::string_view> lines = split_lines(obstacle);
    if (lines.size() < 2) return "";
    return std::string(lines[1]) + (lines.size() > 2 && lines[2].starts_with(' ') ? '\n' + std::string(lines[2]) : "");
}

std::vector<FaultKind> fault_kinds(const Exercise& exercise, const Marks& marks, Audience audience) {
    if (!marks.obstacle.empty()) return {{obstacle_heading(marks.obstacle)}};
    std::vector<FaultKind> kinds;
    bool has_wrong_output = false;
    for (std::size_t i = 0; i < marks.criteria.size(); ++i) {
        const Criterion& criterion = exercise.criteria[i];
        const CriterionMark& mark = marks.criteria[i];
        if (mark.result != CriterionMark::Result::failed) continue;
        if (criterion.kind == Criterion::Kind::output && std::exchange(has_wrong_output, true)) continue;
        std::string name = fault_name(exercise, criterion, mark, audience);
        if (std::ranges::count(kinds, name, &FaultKind::name) == 0)
            kinds.push_back({std::move(name), !mark.fault.kind.empty(), i});
    }
    return kinds;
}

std::vector<CommonFault> common_faults(const Exercise& exercise, std::span<const StudentMarks> results,
                                       Audience audience) {
    std::map<std::string, std::vector<FaultCase>> by_name;
    for (const StudentMarks& result : results) {
        for (const FaultKind& kind : fault_kinds(exercise, result.marks, audience)) {
            const bool is_told =
                !kind.criterion || !is_withheld(exercise, result.marks.criteria[*kind.criterion], audience);
            by_name[kind.name].push_back({kind, &result, is_told});
        }
    }
    std::vector<CommonFault> faults;
    faults.reserve(by_name.size());
    for (const auto& [name, cases] : by_name) faults.push_back(common_fault(cases));
    std::ranges::stable_sort(faults, std::greater(), &CommonFault::students);
    return faults;
}

}  // namespace warpchalk::grading
