#include "scenarios/site/pack/compile_ahead.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/process/scratch_folder.hpp"
#include "scenarios/scenario/launch/record.hpp"
#include "scenarios/scenario/launch/timed_cache.hpp"
#include "scenarios/scenario/recorder/device_code.hpp"
#include "scenarios/scenario/recorder/timed_file.hpp"
#include "scenarios/scenario/timed_knobs.hpp"
#include "scenarios/site/site_files.hpp"
#include "sim/base/files.hpp"

namespace warpchalk::site {
namespace {

class KeepingCompiler final : public KernelCompiler {
public:
    KeepingCompiler(const Scenario& scenario, CompiledFiles& kept) : scenario_(scenario), kept_(kept) {}

    std::shared_ptr<const CompiledKernel> compile(const KernelRequest& request) const override {
        std::shared_ptr<const CompiledKernel> kernel = LocalCompiler(scenario_).compile(request);
        kept_.files[kernel_path(scenario_, request)] = encode_kernel(*kernel);
        for (const SourceFile& source : kernel->sources) kept_.sources.insert(source.text);
        return kernel;
    }

private:
    const Scenario& scenario_;
    CompiledFiles& kept_;
};

bool mentions(const ExpressionNode& node, const std::string& name) {
    return node.word == name ||
           std::ranges::any_of(node.operands, [&](const ExpressionNode& operand) { return mentions(operand, name); });
}

// Whether each of its values makes other code.
bool is_compiled_in(const Scenario& scenario, const Knob& knob) {
    for (const LaunchPlan& launch : scenario.launches)
        for (const Expression& part : launch.kernel_parts)
            if (mentions(*part.root, knob.name)) return true;
    return scenario.program || !knob.macro.empty();
}

// Those that its control offers.
std::vector<KnobValue> offered_values(const Knob& knob) {
    if (knob.kind() == KnobKind::toggle) return {false, true};
    if (knob.kind() == KnobKind::choice) return {knob.choices.begin(), knob.choices.end()};
    if (knob.kind() == KnobKind::list) return {knob.initial};
    std::vector<KnobValue> values;
    for (std::size_t notch = 0; notch <= most_variants; ++notch) {
        const f64 value = knob.range.least + static_cast<f64>(notch) * knob.step;
        if (value > knob.range.most) break;
        values.push_back(knob.kind() == KnobKind::integer ? KnobValue(static_cast<s64>(value)) : KnobValue(value));
    }
    return values;
}

// One for each form of the code.
std::vector<KnobValue> distinct_values(const Scenario& scenario, const Knob& knob) {
    if (is_compiled_in(scenario, knob)) return offered_values(knob);
    std::vector<KnobValue> values;
    for (const SourceEdit& edit : knob.edits)
        if (std::ranges::count(values, edit.when) == 0) values.push_back(edit.when);
    if (std::ranges::count(values, knob.initial) == 0) {
        values.push_back(knob.initial);
        return values;
    }
    const std::vector<KnobValue> offered = offered_values(knob);
    const auto unedited =
        std::ranges::find_if(offered, [&](auto& one) { return std::ranges::count(values, one) == 0; });
    if (unedited != offered.end()) values.push_back(*unedited);
    return values;
}

std::vector<KnobValues> variants_of(const Scenario& scenario) {
    std::vector<KnobValues> variants{scenario.setup.knobs};
    for (const Knob& knob : scenario.knobs) {
        std::vector<KnobValues> more;
        for (const KnobValue& value : distinct_values(scenario, knob))
            for (const KnobValues& earlier : variants) more.emplace_back(earlier)[knob.name] = value;
        if (more.size() > most_variants)
            throw Unsupported(
                fmt::format("the knobs of {} give more than {} forms of its code to compile ahead. "
                            "Give '{}' fewer values.",
                            scenario.name, most_variants, knob.name));
        variants = std::move(more);
    }
    return variants;
}

void compile_build(const Scenario& scenario, const KnobValues& knobs, Settings settings, Build build,
                   const CompileOptions& options, CompiledFiles& compiled) {
    settings.build = build;
    if (!scenario.program) {
        HostScope scope(scenario, knobs);
        const DeviceCode code(scenario, scope, settings, options, KeepingCompiler(scenario, compiled));
    } else if (const std::string path = program_path(scenario, knobs, build, options); !compiled.files.contains(path)) {
        compiled.add_recording(path, {record(scenario, knobs, settings, options)});
    }
}

void time_ahead(const Scenario& scenario, const TimedCase& timed, const CompileOptions& options,
                CompiledFiles& compiled) {
    const std::string path = timed_path(scenario, timed.knobs, timed.machine, options);
    if (compiled.files.contains(path)) return;
    compiled.files[path] = encode_timed_run(
        timed_run(scenario, timed.knobs, timed.machine, options, {.timeout_seconds = default_timeout_seconds}));
}

// The page can time a kernel itself, given the code. It cannot run a program.
void prepare_timed(const Scenario& scenario, const Setup& setup, const CompileOptions& options,
                   CompiledFiles& compiled) {
    if (show_options(setup.show).timed.empty()) return;
    const KnobValues knobs = timed_knobs(scenario, setup.knobs, setup.show);
    if (scenario.program) time_ahead(scenario, {knobs, setup.settings.machine}, options, compiled);
    if (!scenario.program || setup.view == "scheduler")
        compile_build(scenario, knobs, setup.settings, Build::optimised, options, compiled);
}

}  // namespace

std::string chalk_bytes(const ChalkFile& file) {
    const ScratchFolder scratch;
    const std::string saved = scratch.path() + "/recording.chalk";
    save_chalk(saved, file.recording, file.optional_chunks);
    return read_file(saved, chalk_memory_limit);
}

void CompiledFiles::add_recording(const std::string& path, const ChalkFile& file) {
    files[path] = chalk_bytes(file);
    for (const HostEvent& event : file.recording.events)
        if (const auto* source = std::get_if<host::AddSource>(&event.action)) sources.insert(source->file.text);
}

void compile_setup(const Scenario& scenario, const Setup& setup, const CompileOptions& options,
                   CompiledFiles& compiled) {
    for (const Build build : {Build::as_written, Build::optimised})
        compile_build(scenario, setup.knobs, setup.settings, build, options, compiled);
    prepare_timed(scenario, setup, options, compiled);
    if (setup.beside) compile_setup(scenario, *setup.beside, options, compiled);
}

void compile_ahead(const Scenario& scenario, const CompileOptions& options, CompiledFiles& compiled) {
    const std::vector<KnobValues> variants = variants_of(scenario);
    const Setup usual = default_page_setup(scenario);
    std::vector<const Setup*> setups;
    for (const Page& page : scenario.pages) {
        setups.push_back(&page.setup);
        if (page.prediction) setups.push_back(&page.prediction->setup);
    }
    setups.push_back(&usual);
    std::map<std::string, Setup> sizes;  // One for each value of `timed`.
    for (const Setup* setup : setups) {
        compile_setup(scenario, *setup, options, compiled);
        if (const auto timed = setup->show.find("timed"); timed != setup->show.end())
            sizes.try_emplace(timed->second, Setup{.settings = setup->settings, .show = setup->show});
    }
    for (const TimedCase& timed : timed_cases(scenario)) time_ahead(scenario, timed, options, compiled);
    for (const KnobValues& knobs : variants) {
        try {
            compile_setup(scenario, {.knobs = knobs, .settings = usual.settings}, options, compiled);
            for (auto& [text, size] : sizes) {
                size.knobs = knobs;
                prepare_timed(scenario, size, options, compiled);
            }
        } catch (const SourceError&) {  // NOLINT(bugprone-empty-catch): the page says that it lacks this form.
        }
    }
}

}  // namespace warpchalk::site
