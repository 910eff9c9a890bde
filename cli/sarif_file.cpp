#include "cli/sarif_file.hpp"

#include <filesystem>

#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text_file.hpp"
#include "sim/report/sarif_report.hpp"

namespace warpchalk::cli {
namespace {

using Path = std::filesystem::path;

Path repository_root() {
    Path here = std::filesystem::current_path();
    for (Path folder = here; folder.has_relative_path(); folder = folder.parent_path())
        if (path_exists(folder / ".git")) return folder;
    return here;
}

std::string path_from_root(const Path& path, const Path& root) {
    std::error_code unreadable;
    const Path whole = std::filesystem::weakly_canonical(std::filesystem::absolute(path), unreadable);
    const Path within = whole.lexically_relative(root);
    return within.empty() || *within.begin() == ".." ? whole : within;
}

bool holds_source(const Path& path, const SourceFile& source) {
    try {
        return is_file(path) && read_text_file(path) == source.text;
    } catch (const std::runtime_error&) {
        return false;  // No text, so not this one.
    }
}

// The second of two sources with one name is "name (2)".
Path file_name_of(const SourceFile& source) {
    return source.name.ends_with(')') ? source.name.substr(0, source.name.rfind(" (")) : source.name;
}

// Where the command line suggests that it is. Null if none of those places has such a file.
std::optional<Path> named_place(const Request& request, const SourceFile& source, bool with_same_text) {
    std::vector<Path> folders;
    for (const Path target : request.target) folders.insert(folders.end(), {target, target.parent_path()});
    folders.insert(folders.end(), request.compile.include_folders.begin(), request.compile.include_folders.end());
    folders.insert(folders.begin(), ".");
    for (const Path& folder : folders) {
        Path path = folder / file_name_of(source);
        if (with_same_text ? holds_source(path, source) : is_file(path)) return path;
    }
    return std::nullopt;
}

// An executable or a recording knows no folders that were given as absolute paths, so its sources are known by their
// names and text.
void search_repository(const Path& root, std::multimap<std::string, const SourceFile*> wanted, SarifSetting& setting) {
    constexpr u32 most_entries = 200'000;
    std::error_code unreadable;
    std::filesystem::recursive_directory_iterator entry(
        root, std::filesystem::directory_options::skip_permission_denied, unreadable);
    for (u32 seen = 0; !wanted.empty() && seen < most_entries && entry != end(entry);
         ++seen, entry.increment(unreadable)) {
        const std::string name = entry->path().filename();
        if (name.starts_with('.')) entry.disable_recursion_pending();
        for (auto [each, last] = wanted.equal_range(name); each != last; ++each) {
            if (!holds_source(entry->path(), *each->second)) continue;
            setting.paths[each->second->name] = path_from_root(entry->path(), root);
            wanted.erase(each);
            break;
        }
    }
}

}  // namespace

void save_sarif_report(const Request& request, const Report& report) {
    if (request.sarif.empty()) return;
    const Path root = repository_root();
    SarifSetting setting{
        .version = WARPCHALK_VERSION, .root = root, .target = path_from_root(request.target.front(), root)};
    std::multimap<std::string, const SourceFile*> unplaced;
    for (const SourceFile& source : report.sources) {
        std::optional<Path> place = named_place(request, source, true);
        if (!place) unplaced.emplace(file_name_of(source).filename(), &source);
        // A knob may have edited it.
        if (!place) place = named_place(request, source, false);
        if (place) setting.paths[source.name] = path_from_root(*place, root);
    }
    search_repository(root, std::move(unplaced), setting);
    save_file(request.sarif, sarif_report(report, setting));
}

}  // namespace warpchalk::cli
