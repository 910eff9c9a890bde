#include "scenarios/scenario/measure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "scenarios/scenario/estimate_measures.hpp"
#include "sim/base/nearest.hpp"
#include "sim/model/finding.hpp"

namespace warpchalk {
namespace {

using Subject = Measure::Subject;

struct MeasureForm {
    std::string_view name;
    Subject subject;
    std::optional<AccessKind> kind;
};

constexpr auto measure_forms = std::to_array<MeasureForm>({
    {"load", Subject::first_access, AccessKind::load},
    {"store", Subject::first_access, AccessKind::store},
    {"atomic", Subject::first_access, AccessKind::atomic},
    {"access", Subject::first_access},
    {"loads", Subject::accesses, AccessKind::load},
    {"stores", Subject::accesses, AccessKind::store},
    {"atomics", Subject::accesses, AccessKind::atomic},
    {"accesses", Subject::accesses},
    {"launch", Subject::launch},
    {"findings", Subject::findings},
    {"output", Subject::output},
    {"calls", Subject::calls},
    {"estimate", Subject::estimate},
});

std::vector<std::string> measure_fields(Subject subject) {
    if (subject == Subject::estimate) return estimate_fields();
    if (subject == Subject::findings) return {"count", "threads"};
    if (subject == Subject::output) return {"lines", "last", "numbers"};
    if (subject == Subject::calls) return {"count", "bytes", "failed", "error"};
    if (subject == Subject::launch)
        return {"blocks", "warps", "threads", "idle", "branches", "divergent_branches", "resident", "children"};
    return {"requests", "sectors",  "lines",    "passes", "ideal", "bytes", "used",
            "threads",  "overruns", "elements", "index",  "lanes", "stride"};
}

std::vector<std::string> measure_filters(Subject subject) {
    if (subject == Subject::findings || subject == Subject::output || subject == Subject::calls) return {};
    if (subject == Subject::launch || subject == Subject::estimate) return {"launch"};
    std::vector<std::string> filters{"launch", "block", "warp", "thread", "line"};
    if (subject == Subject::first_access) filters.emplace_back("skip");
    return filters;
}

void require_listed(const std::string& word, const std::vector<std::string>& words, std::string_view call,
                    std::string_view what) {
    if (std::ranges::find(words, word) == words.end())
        throw ValueError(fmt::format("{}() has no {} '{}'. {}", call, what, word, suggestion(word, words)));
}

void read_measure_arguments(const ExpressionNode& call, Measure& measure) {
    using Kind = ExpressionNode::Kind;
    for (const ExpressionNode& argument : call.operands) {
        const bool is_first = &argument == &call.operands.front();
        if (argument.kind == Kind::keyword) {
            require_listed(argument.word, measure_filters(measure.subject), call.word, "filter");
            measure.filters[argument.word] = &argument.operands.front();
        } else if (is_first && (measure.subject == Subject::launch || measure.subject == Subject::estimate)) {
            measure.filters["launch"] = &argument;
        } else if (is_first && (argument.kind == Kind::name || argument.kind == Kind::text)) {
            measure.name = argument.word;
        } else {
            throw ValueError(fmt::format("{}() takes a name, and then filters such as block=1", call.word));
        }
    }
    if (measure.subject == Subject::calls && !measure.name.empty() && !measure.name.starts_with("cuda"))
        throw ValueError("calls() takes the name of a CUDA call, as in calls('cudaMemcpy')");
    if (measure.subject == Subject::findings && !measure.name.empty() && !finding_kind_named(measure.name))
        throw ValueError(fmt::format("'{}' is no kind of finding, as 'out-of-bounds' and 'race' are", measure.name));
}

}  // namespace

std::optional<Measure> read_measure(const ExpressionNode& node) {
    const bool has_field = node.kind == ExpressionNode::Kind::field;
    const ExpressionNode& call = has_field ? node.operands.front() : node;
    const auto form = std::ranges::find(measure_forms, call.word, &MeasureForm::name);
    if (call.kind != ExpressionNode::Kind::call || form == measure_forms.end()) return std::nullopt;
    const std::vector<std::string> fields = measure_fields(form->subject);
    if (!has_field) throw ValueError(fmt::format("{}() needs a field, such as .{}", call.word, fields[1]));
    require_listed(node.word, fields, call.word, "field");
    Measure measure{.subject = form->subject, .kind = form->kind, .field = node.word};
    read_measure_arguments(call, measure);
    return measure;
}

Vocabulary with_measures(const Vocabulary& vocabulary) {
    Vocabulary extended = vocabulary;
    for (const MeasureForm& form : measure_forms) extended.functions.push_back({form.name});
    extended.checks = [vocabulary](const ExpressionNode& node) {
        const std::optional<Measure> measure = read_measure(node);
        if (!measure) return false;
        for (const auto& [name, filter] : measure->filters) check_names(*filter, vocabulary);
        return true;
    };
    return extended;
}

bool depends_on_run(const ExpressionNode& node, const Scenario& scenario) {
    if (node.kind == ExpressionNode::Kind::name)
        return std::ranges::count(scenario.buffers, node.word, &BufferPlan::name) != 0;
    return node.kind == ExpressionNode::Kind::field ||
           std::ranges::any_of(node.operands,
                               [&](const ExpressionNode& operand) { return depends_on_run(operand, scenario); });
}

}  // namespace warpchalk
