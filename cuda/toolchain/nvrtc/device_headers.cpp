#include "cuda/toolchain/nvrtc/device_headers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cuda/toolchain/nvrtc/stand_in_headers.hpp"
#include "cuda/toolchain/toolkit.hpp"
#include "sim/source/device_part.hpp"
#include "sim/source/directives.hpp"
#include "sim/source/excerpt.hpp"

namespace warpchalk {
namespace {

// NVRTC cannot compile these.
constexpr std::string_view host_headers =
    " cuda_profiler_api.h cudaProfiler.h channel_descriptor.h driver_functions.h nvrtc.h cuda_gl_interop.h cudaGL.h "
    "nvtx3"
    " nvToolsExt.h cublas.h cublas_v2.h cufft.h cusparse.h curand.h ";

bool is_for_host_alone(const std::filesystem::path& header) {
    return std::ranges::any_of(header, [](const auto& part) { return inspect::is_among(part.string(), host_headers); });
}

}  // namespace

bool is_device_header(const std::string& name) {
    if (std::ranges::any_of(stand_in_headers(), [&](const StandInHeader& header) { return name == header.name; }))
        return true;
    const std::filesystem::path path(name);
    return !is_for_host_alone(path) && std::ranges::any_of(toolkit().include_folders, [&](const std::string& folder) {
        return is_file(folder / path);
    });
}

std::vector<std::string> leave_out_host_code(TranslationUnit& unit) {
    inspect::keep_device_code(unit.texts, {});
    const bool has_halves = std::ranges::any_of(unit.texts, [](const std::string& text) {
        const inspect::Excerpt code(text);
        return code.mentions("__half") || code.mentions("bfloat16") || code.has("half *") || code.has("half2");
    });
    std::vector<std::string> missing;
    const auto without_host_header = [&](std::string_view directive) {
        const std::string spelling(inspect::included_header(inspect::Excerpt(directive).text()));
        if (spelling.empty()) return std::string(directive);
        const std::string name = spelling.substr(1, spelling.size() - 2);
        if (find_source(unit.sources, name) != nullptr || (is_device_header(name) && !name.starts_with("thrust/")))
            return std::string(directive);
        if (name.find('.') != std::string::npos && !is_for_host_alone(name)) missing.push_back(spelling);
        const auto lines = static_cast<std::size_t>(std::ranges::count(directive, '\n'));
        return fmt::format("#include <{}>{}", has_halves ? host_halves_header : host_types_header,
                           std::string(lines, '\n'));
    };
    for (std::string& text : unit.texts) text = inspect::with_directives_rewritten(text, without_host_header);
    return missing;
}

}  // namespace warpchalk
