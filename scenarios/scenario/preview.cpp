// The part of record.hpp that needs no compiler.
#include <fmt/format.h>

#include "scenarios/scenario/host_scope.hpp"
#include "scenarios/scenario/preview.hpp"
#include "sim/base/text.hpp"
#include "sim/source/excerpt.hpp"

namespace warpchalk {
namespace {

void apply_source_edit(const SourceEdit& edit, const std::string& file, std::string& text) {
    const std::size_t at = text.find(edit.text);
    if (at == std::string::npos || text.find(edit.text, at + 1) != std::string::npos)
        throw SourceError(edit.where, fmt::format("\"{}\" must occur exactly once in {}, and it {}", edit.text, file,
                                                  at == std::string::npos ? "is not there" : "is there more often"));
    text.replace(at, edit.text.size(), edit.replacement);
}

std::string extent_as_written(const std::vector<Expression>& extent, NameScope& scope) {
    std::string text;
    for (const Expression& axis : extent)
        text += fmt::format("{}{}", text.empty() ? "" : ", ", evaluate_integer(axis, scope));
    return extent.size() == 1 ? text : "dim3(" + text + ")";
}

std::string items_as_written(const Initialiser& list, NameScope& scope) {
    std::string text;
    for (const Initialiser& item : list.items) {
        if (!text.empty()) text += ", ";
        if (list.kind == Initialiser::Kind::fields) text += "." + item.field + " = ";
        text += item.kind == Initialiser::Kind::expression ? expression_value_text(evaluate(item.expression, scope))
                                                           : "{" + items_as_written(item, scope) + "}";
    }
    return text;
}

}  // namespace

std::string edited_source(const Scenario& scenario, const KnobValues& knobs) {
    const KnobValues values = completed(scenario.knobs, knobs);
    std::string text = scenario.source.text;
    for (const Knob& knob : scenario.knobs) {
        for (const SourceEdit& edit : knob.edits) {
            if (edit.when == values.at(knob.name)) apply_source_edit(edit, scenario.source.name, text);
        }
    }
    return text;
}

std::vector<std::string> launch_lines_in(const std::string& source) {
    std::vector<std::string> lines;
    const std::vector<std::string_view> written = split_lines(source);
    for (inspect::Excerpt rest(source); rest.has("<<<");) {
        const u32 line = rest[rest.find("<<<")].line;
        lines.emplace_back(without_outer_blanks(written[line - 1]));
        rest = rest.lines(line + 1);
    }
    return lines;
}

std::vector<std::string> launch_lines(const Scenario& scenario, const KnobValues& knobs) {
    if (scenario.program) return launch_lines_in(edited_source(scenario, knobs));
    HostScope scope(scenario, knobs);
    std::vector<std::string> lines;
    for (const LaunchPlan& launch : scenario.launches) {
        if (!scope.makes(launch)) continue;
        const s64 bytes = launch.shared_bytes.given() ? evaluate_integer(launch.shared_bytes, scope) : 0;
        const std::string shared = bytes != 0 ? fmt::format(", {}", bytes) : "";
        const std::string shape = launch.shape.given() ? "grid, block"
                                                       : fmt::format("{}, {}{}", extent_as_written(launch.grid, scope),
                                                                     extent_as_written(launch.block, scope), shared);
        lines.push_back(fmt::format("{}<<<{}>>>({});", scope.kernel_name(launch), shape,
                                    items_as_written(launch.arguments, scope)));
    }
    return lines;
}

std::vector<u64> buffer_shape(const Scenario& scenario, const KnobValues& knobs, std::string_view buffer) {
    for (const BufferPlan& plan : scenario.buffers) {
        if (plan.name == buffer) return HostScope(scenario, knobs).shape(plan);
    }
    return {};
}

}  // namespace warpchalk
