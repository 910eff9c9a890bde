#include "sim/analysis/common/library_code.hpp"

#include <algorithm>
#include <array>

#include "sim/ptx/names.hpp"

namespace warpchalk {
namespace {

// Its functions do no more to memory than the operator or the one access that they stand for.
bool is_thin_header(std::string_view path) {
    const std::string_view name = path.substr(path.rfind('/') + 1);
    return std::ranges::any_of(std::array{"cuda_fp", "cuda_bf16", "sm_32_intrinsics", "mma.h", "surface_", "texture_"},
                               [&](const char* start) { return name.starts_with(start); });
}

// NVRTC gives no lines for the functions of those headers, so they are known by their names.
bool is_thin_function(const ptx::Function& function) {
    const std::string name = ptx::function_name(function.name);
    return std::ranges::any_of(std::array{"operator", "__half", "__nv_", "__ld", "__st", "surf", "tex"},
                               [&](const char* start) { return name.starts_with(start); });
}

// Of the headers that the instruction was inlined through, up to the user's code. An unknown one has no path.
bool has_header(const Kernel& kernel, const OpInfo& info, bool (*is_wanted)(std::string_view path)) {
    const u32 index = kernel.functions[info.function].module;
    const ptx::Module& module = kernel.program->modules()[index];
    for (u32 at = info.instruction->location; at != 0; at = module.locations[at].inlined_at) {
        const u32 file = module.locations[at].file;
        if (kernel.program->is_user_file(index, file)) break;
        const auto path = module.files.find(file);
        if (is_wanted(path != module.files.end() ? std::string_view(path->second) : "")) return true;
    }
    return false;
}

}  // namespace

bool is_library_code(const Kernel& kernel, const OpInfo& info) {
    if (info.unit == ExecutionUnit::texture) return false;
    if (!info.in_library || (info.kind != OpKind::access && info.kind != OpKind::call)) return info.in_library;
    if (info.instruction->location == 0)
        return !info.is_matrix && !is_thin_function(*kernel.functions[info.function].source);
    return has_header(kernel, info, [](std::string_view path) { return !is_thin_header(path); });
}

bool is_generator_code(const Kernel& kernel, const OpInfo& info) {
    return has_header(kernel, info,
                      [](std::string_view path) { return path.find("/curand_") != std::string_view::npos; });
}

bool is_algorithm_code(const Kernel& kernel, const OpInfo& info) {
    return has_header(kernel, info, [](std::string_view path) {
        return std::ranges::any_of(std::array{"/cub/", "/thrust/", "/cooperative_groups"},
                                   [&](const char* part) { return path.find(part) != std::string_view::npos; });
    });
}

}  // namespace warpchalk
