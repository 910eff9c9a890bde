#include "scenarios/program.hpp"

#include "scenarios/catalogue.hpp"
#include "scenarios/device_code.hpp"
#include "scenarios/host_scope.hpp"
#include "scenarios/whole_program.hpp"
#include "sim/base/text.hpp"
#include "sim/source/excerpt.hpp"

namespace warpchalk {
namespace {

WholeProgram whole_program_of(const Scenario& scenario, const KnobValues& knobs) {
    HostScope scope(scenario, knobs);
    const Expression& no_device = scenario.program.value().no_device;
    const std::optional<Lesson> lesson = find_lesson(scenario.name);
    const bool is_shipped = lesson && lesson->shipped && lesson->folder == scenario.folder;
    return {.files = {scenario.source.path},
            .arguments = program_arguments(scenario, knobs),
            .no_device = no_device.given() && evaluate_integer(no_device, scope) != 0,
            .trust = is_shipped ? Trust::shipped : Trust::none,
            .folder = scenario.folder,
            .quiet = true};
}

}  // namespace

std::vector<std::string> program_arguments(const Scenario& scenario, const KnobValues& knobs) {
    HostScope scope(scenario, knobs);
    std::vector<std::string> arguments;
    for (const Expression& argument : scenario.program.value().arguments)
        arguments.push_back(expression_value_text(evaluate(argument, scope)));
    return arguments;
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

std::string build_scenario_program(const Scenario& scenario, const KnobValues& knobs, Build build,
                                   const CompileOptions& options, const RunControl& control) {
    CompileOptions compile = with_knob_macros(scenario, knobs, options);
    compile.unsaved[scenario.source.path] = edited_source(scenario, knobs);
    if (compile.interrupt == nullptr) compile.interrupt = control.interrupt;
    return build_whole_program(whole_program_of(scenario, knobs), build, compile);
}

Recording record_program(const Scenario& scenario, const KnobValues& knobs, const Settings& settings,
                         const CompileOptions& options, const RunControl& control) {
    const std::string executable = build_scenario_program(scenario, knobs, settings.build, options, control);
    Recording recording =
        record_whole_program(whole_program_of(scenario, knobs), executable, settings, options, control);
    recording.title = scenario.title;
    return recording;
}

}  // namespace warpchalk
