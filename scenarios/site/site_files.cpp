#include "scenarios/site/site_files.hpp"

#include <fmt/format.h>

#include "scenarios/scenario/preview.hpp"
#include "scenarios/site/kernel_json.hpp"
#include "sim/base/digest.hpp"
#include "sim/ptx/file_paths.hpp"

template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
    static void to_json(json& text, const std::optional<Value>& value) { text = value ? json(*value) : json(); }
    static void from_json(const json& text, std::optional<Value>& value) {
        value = text.is_null() ? std::nullopt : std::optional(text.get<Value>());
    }
};

namespace warpchalk::compare {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Provenance, gpu, driver, date)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SweepPoint, value, cost, microseconds, gigabytes_per_second)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SweepResult, title, knob, size, counted, counted_size, points, origin)
}  // namespace warpchalk::compare

namespace warpchalk::site {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Extra, name, title, summary)

namespace {

template <typename Value>
Value decoded(std::string_view text, std::string_view what) {
    try {
        return nlohmann::json::parse(text).get<Value>();
    } catch (const nlohmann::json::exception&) {
        throw InputError(fmt::format("The site's file for {} is damaged.", what));
    }
}

void drop_local_paths(ModuleImage& image) {
    image.ptx = ptx::without_local_paths(image.ptx);
    image.debug_ptx = ptx::without_local_paths(image.debug_ptx);
}

std::string compiled_path(const nlohmann::json& asked, std::string_view extension) {
    const std::string text = asked.dump();
    return fmt::format("compiled/{:016x}{}", Digest().add(std::as_bytes(std::span(text))).value(), extension);
}

}  // namespace

std::string kernel_path(const Scenario& scenario, const KernelRequest& request) {
    // The scenario's name stands for its headers.
    return compiled_path({scenario.name, request.source.name, request.source.text, name_of(request.build),
                          request.settled_defines(), request.options.flags, request.names},
                         ".json");
}

std::string program_path(const Scenario& scenario, const KnobValues& knobs, Build build,
                         const CompileOptions& options) {
    nlohmann::json asked{scenario.name,  scenario.file.text, edited_source(scenario, knobs),
                         name_of(build), options.defines,    options.flags};
    for (const auto& [name, value] : completed(scenario.knobs, knobs)) asked.push_back(knob_text(value));
    return compiled_path(asked, ".chalk");
}

std::string timed_path(const Scenario& scenario, const KnobValues& knobs, const std::string& machine,
                       const CompileOptions& options) {
    return compiled_path({program_path(scenario, knobs, Build::optimised, options), machine}, ".timed");
}

std::string recording_path(std::string_view name) {
    return fmt::format("recordings/{}", name);
}

std::string sweeps_path(const Scenario& scenario) {
    return compiled_path({scenario.name, scenario.file.text, scenario.source.text}, ".sweeps");
}

CompiledKernel portable_kernel(CompiledKernel kernel) {
    drop_local_paths(kernel.image);
    std::ranges::for_each(kernel.linked, drop_local_paths);
    for (SourceFile& source : kernel.sources) {
        source.name = std::string(ptx::portable_path(source.name));
        source.path = ptx::portable_file(source.path);
    }
    for (Diagnostic& warning : kernel.warnings)
        warning.where.file = std::string(ptx::portable_path(warning.where.file));
    return kernel;
}

std::string encode_kernel(const CompiledKernel& kernel) {
    return nlohmann::json(portable_kernel(kernel)).dump();
}

std::string encode_sweeps(const std::vector<compare::SweepResult>& sweeps) {
    return nlohmann::json(sweeps).dump();
}

std::string encode_extras(const std::vector<Extra>& extras) {
    return nlohmann::json(extras).dump();
}

CompiledKernel decode_kernel(std::string_view text) {
    return decoded<CompiledKernel>(text, "this kernel");
}

std::vector<compare::SweepResult> decode_sweeps(std::string_view text) {
    return decoded<std::vector<compare::SweepResult>>(text, "these sweeps");
}

std::vector<Extra> decode_extras(std::string_view text) {
    return decoded<std::vector<Extra>>(text, "its lectures and programs");
}

}  // namespace warpchalk::site
