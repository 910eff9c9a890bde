#include "cuda/runtime/host/user_sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cuda/protocol/source_bundle.hpp"
#include "cuda/runtime/host/fatbinary.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text_file.hpp"
#include "sim/ptx/file_paths.hpp"
#include "sim/ptx/names.hpp"
#include "sim/source/host_code.hpp"

namespace warpchalk::runtime {
namespace {

std::string normal_path(const std::string& path) {
    return std::filesystem::path{path}.lexically_normal().string();
}

bool is_installed_file(const std::filesystem::path& path) {
    for (const char* part : {"/usr/include/", "/usr/lib", "/usr/local/include/", "/include/c++/", "/lib/gcc/"}) {
        if (path.native().find(part) != std::string::npos) return true;
    }
    std::error_code ignored;
    for (auto folder = path.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
        if (exists(folder / "cuda_runtime_api.h", ignored) || exists(folder / "link.stub", ignored)) return true;
    }
    return false;
}

std::string name_on_disk(const std::filesystem::path& path) {
    std::error_code ignored;
    const std::string relative = path.lexically_relative(std::filesystem::current_path(ignored)).string();
    return relative.empty() || relative.starts_with("..") ? path.filename().string() : relative;
}

}  // namespace

void UserSources::add_bundles(std::string_view section) {
    for (nvcc::SourceBundle& bundle : nvcc::SourceBundle::decode(section)) {
        for (const SourceFile& file : bundle.sources) by_path_[normal_path(file.path)] = &add(file);
        ModuleImage& other = other_builds_[bundle.folder];
        other.debug_ptx = std::move(bundle.debug_ptx);
        if (bundle.own_fatbinary.empty()) continue;
        other.machine_code = {machine_code_in(bundle.own_fatbinary.data()).functions, true};
    }
}

const SourceFile& UserSources::add(SourceFile file) {
    const std::string name(ptx::portable_path(file.name));
    file.name = name;
    for (u32 count = 2;; ++count) {
        const auto same = std::ranges::find(files_, file.name, &SourceFile::name);
        if (same == files_.end()) break;
        if (same->text == file.text) return *same;
        file.name = fmt::format("{} ({})", name, count);
    }
    const bool fits_ptx =
        std::ranges::all_of(file.name, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
    file.path = fits_ptx ? file.name : fmt::format("source {}", files_.size());
    reader_.add(files_.emplace_back(std::move(file)));
    return files_.back();
}

const SourceFile* UserSources::at_path(const std::string& path) {
    const auto [entry, is_new] = by_path_.try_emplace(normal_path(path));
    if (!is_new || !is_file(path) || is_installed_file(entry->first)) {
        return entry->second;
    }
    try {
        entry->second = &add({.name = name_on_disk(entry->first), .text = read_text_file(path)});
    } catch (const std::runtime_error&) {
        return nullptr;
    }
    return entry->second;
}

std::string UserSources::allocation_name(std::string_view call, std::span<const SourceLine> callers) {
    return callers.empty() ? "" : inspect::allocated_name(reader_, {call, callers, allocations_made_[callers[0]]++});
}

std::string UserSources::handle_name(std::string_view call, std::span<const SourceLine> callers) {
    if (callers.empty()) return "";
    return inspect::allocated_name(reader_, {call, callers, handles_made_[{std::string(call), callers[0]}]++});
}

std::string UserSources::with_our_paths(const std::string& ptx) {
    std::string text;
    std::size_t copied = 0;
    for (const std::string_view path : ptx::file_directives(ptx)) {
        const SourceFile* file = at_path(ptx::unescaped(path));
        if (file == nullptr) continue;
        const auto start = static_cast<std::size_t>(path.data() - ptx.data());
        text.append(ptx, copied, start - copied).append(file->path);
        copied = start + path.size();
    }
    return text.append(ptx, copied);
}

ModuleImage UserSources::completed(const ModuleImage& embedded) {
    ModuleImage image{.ptx = with_our_paths(embedded.ptx), .machine_code = embedded.machine_code};
    const std::vector<std::string_view> paths = ptx::file_directives(embedded.ptx);
    for (const auto& [folder, other] : other_builds_) {
        const auto is_in_folder = [&start = folder](std::string_view path) { return path.starts_with(start); };
        if (std::ranges::none_of(paths, is_in_folder)) continue;
        image.debug_ptx = with_our_paths(other.debug_ptx);
        if (other.machine_code.of_other_build) image.machine_code = other.machine_code;
    }
    return image;
}

}  // namespace warpchalk::runtime
