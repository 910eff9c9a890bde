#include "scenarios/bare/bare_scenario.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "scenarios/bare/blame.hpp"
#include "scenarios/scenario/load/read_scenario.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::guessing {
namespace {

constexpr const char* guessed_file_name = "assumed.toml";
// A scenario may have 256, and this leaves room for one more kernel.
constexpr std::size_t most_guessed_names = 200;

Told told_by(const std::vector<std::string>& assignments) {
    Told told;
    for (const std::string_view assignment : assignments) {
        if (const std::size_t equals = assignment.find('='); equals != std::string_view::npos)
            told[std::string(without_outer_blanks(assignment.substr(0, equals)))] =
                without_outer_blanks(assignment.substr(equals + 1));
    }
    return told;
}

// The headers are known only once the compiler has found them. Macros that are knobs stay names.
Sources sources_to_read(const CompiledFile& file) {
    Sources sources = file.compiled->sources;
    sources.front().path = "main.cu";
    for (SourceFile& source : sources) source.defines = file.options.defines;
    return sources;
}

// So that kernels whose guesses differed share the knob that the user has set.
void take_told_sizes(KernelGuess& guess, const Told& told) {
    for (const std::string& key : guess.reading.keys_with(Role::size)) {
        const s64 size = number_in<s64>(told_value(told, guess.plan.name, key).value_or("")).value_or(0);
        if (size > 0 && size <= std::numeric_limits<s32>::max())
            guess.plan.assume({.key = key, .name = key, .value = std::to_string(size), .least = 1});
    }
}

}  // namespace

std::optional<Scenario> scenario_of_kernels(const SourceFile& file, const LoneSource& source,
                                            const KernelCompiler& compiler) {
    const Told told = told_by(source.assignments);
    CompileOptions options = source.options;
    options.unsaved.clear();
    CompiledFile compiled = compile_file(file, options, told, compiler);
    if (compiled.kernels.empty()) return std::nullopt;
    const Sources sources = sources_to_read(compiled);
    const inspect::Syntax syntax = inspect::parse_sources(sources);
    const Trials trials(compiled);

    std::vector<GuessedLaunch> launches;
    std::vector<KernelPlan> plans;
    std::vector<Unchecked> left_out;
    std::size_t names = 0;
    for (const WrittenKernel& kernel : compiled.kernels) {
        std::string refusal;
        try {
            if (!kernel.refusal.empty()) throw InputError(kernel.refusal);
            if (names > most_guessed_names)
                throw Unsupported("The file has too many kernels for one run. Choose it with --set kernel=NAME.");
            KernelGuess guess = guess_kernel(kernel, syntax, trials, told);
            take_told_sizes(guess, told);
            names += guess.plan.assumptions.size() + guess.plan.arrays.size();
            plans.push_back(guess.plan);
            launches.push_back({std::move(guess)});
            continue;
        } catch (const SourceError& error) {
            refusal =
                fmt::format("No launch that was tried suits it ({}). Give it one in a scenario (`warpchalk new NAME`).",
                            error.diagnostics().front().message);
        } catch (const std::runtime_error& error) {
            refusal = error.what();
        }
        left_out.push_back({kernel.plan.name,
                            fmt::format("{} cannot be run by itself. {}", kernel.plan.name, refusal),
                            {file.name, kernel.line}});
    }
    if (plans.empty()) throw SourceError(left_out.front().where, left_out.front().why);

    ScenarioText text =
        scenario_text(file.name, plans, trials.constants(), told, plans.size() > 1 || told.contains("kernel"));
    const std::filesystem::path path = file.path;
    Scenario blank{
        .name = file.name, .folder = path.parent_path(), .file = {.name = guessed_file_name}, .source = file};
    Scenario scenario = revised_scenario(blank, std::move(text.toml));
    // Whatever else lies beside the file, such as an exercise's rules, is no part of it.
    scenario.folder = file.path;
    for (std::size_t i = 0; i < launches.size(); ++i) launches[i].names = std::move(text.names[i]);
    std::vector<std::string> remarks;
    for (const Diagnostic& warning : compiled.compiled->warnings)
        if (!warning.where.known()) remarks.push_back(warning.message);
    scenario.guess =
        std::make_shared<const GuessedKernels>(std::move(launches), std::move(left_out), told, std::move(remarks));
    return scenario;
}

}  // namespace warpchalk::guessing
