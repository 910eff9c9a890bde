#include "scenarios/site/site_files.hpp"

#include <fmt/format.h>

#include "scenarios/scenario/preview.hpp"
#include "scenarios/site/kernel_json.hpp"
#include "sim/base/digest.hpp"

namespace warpchalk::site {
namespace {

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

std::string program_path(const Scenario& scenario, const KnobValues& knobs, Build build) {
    nlohmann::json asked{scenario.name, scenario.file.text, edited_source(scenario, knobs), name_of(build)};
    for (const auto& [name, value] : completed(scenario.knobs, knobs)) asked.push_back(knob_text(value));
    return compiled_path(asked, ".chalk");
}

std::string recording_path(std::string_view name) {
    return fmt::format("recordings/{}", name);
}

std::string encode_kernel(const CompiledKernel& kernel) {
    return nlohmann::json(kernel).dump();
}

CompiledKernel decode_kernel(std::string_view text) {
    try {
        return nlohmann::json::parse(text).get<CompiledKernel>();
    } catch (const nlohmann::json::exception&) {
        throw InputError("The site's file for this kernel is damaged.");
    }
}

}  // namespace warpchalk::site
