#include "gui/model/run/host_arrays.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sim/source/host_code.hpp"

namespace warpchalk::gui {
namespace {

// Reading the source for each of thousands would be slow.
constexpr std::size_t most_source_searches = 100;

void share_element_types(HostTrace& trace) {
    for (const HostStep& step : trace.steps) {
        if (!step.from || !step.to) continue;
        inspect::ElementType& from = trace.arrays[*step.from].element;
        inspect::ElementType& to = trace.arrays[*step.to].element;
        if (from.size == 0) from = to;
        if (to.size == 0) to = from;
    }
}

void name_and_type_arrays(HostTrace& trace, const Sources& sources) {
    share_element_types(trace);
    std::size_t searches = 0;
    for (TracedArray& array : trace.arrays) {
        if (array.element.size == 0 && !array.name.empty() && ++searches <= most_source_searches)
            array.element = inspect::declared_element(sources, array.name).value_or(inspect::ElementType{});
        if (!array.name.empty()) continue;
        const u32 line = array.born != 0 ? trace.step(array.born).where.line : 0;
        array.name = line != 0
                         ? fmt::format("line {}'s {}array", line, array.kind == TracedArray::Kind::host ? "host " : "")
                         : "an array";
    }
    share_element_types(trace);
}

void place_host_code(HostTrace& trace, const Sources& sources, std::string_view output) {
    std::size_t searches = 0;
    const inspect::SourceReader reader(sources);
    SourceLine after;
    for (auto step = trace.steps.begin(); step != trace.steps.end() && searches < most_source_searches; ++step) {
        if (!step->call.empty()) after = step->where;
        if (step->kind != HostStep::Kind::host_code && step->kind != HostStep::Kind::output) continue;
        if (step->where.known()) continue;
        ++searches;
        const auto next =
            std::find_if(step, trace.steps.end(), [](const HostStep& each) { return !each.call.empty(); });
        const inspect::Excerpt code = inspect::code_between(
            reader, after,
            next == trace.steps.end() || next->kind == HostStep::Kind::mistake ? SourceLine{} : next->where);
        const bool prints = step->kind == HostStep::Kind::output;
        if (!prints && step->uses.empty()) continue;
        const u32 line =
            prints ? line_printing(code, output.substr(step == trace.steps.begin() ? 0 : std::prev(step)->printed))
                   : code[code.find(trace.arrays[step->uses.front().array].name + "[")].line;
        step->where = line != 0 ? SourceLine{after.file, line} : SourceLine{};
    }
}

void place_findings(HostTrace& trace, const std::vector<Finding>& findings) {
    for (std::size_t index = 0; index < findings.size(); ++index) {
        const Finding& finding = findings[index];
        const auto has_it = [&](const HostStep& step) { return std::ranges::count(step.findings, index) != 0; };
        if (finding.severity == Severity::note || std::ranges::any_of(trace.steps, has_it)) continue;
        const auto step = std::ranges::find_if(trace.steps, [&](const HostStep& each) {
            if (finding.step) return finding.step->launch - each.launch < each.launches;
            return !each.call.empty() && each.where.file == finding.where.file && each.where.line == finding.where.line;
        });
        if (step != trace.steps.end()) step->findings.push_back(index);
    }
}

}  // namespace

void annotate_host_trace(HostTrace& trace, const Replay& replay) {
    name_and_type_arrays(trace, replay.report().sources);
    place_host_code(trace, replay.report().sources, replay.output());
    place_findings(trace, replay.report().findings);
}

}  // namespace warpchalk::gui
