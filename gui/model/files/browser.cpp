#include "gui/model/files/browser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "cuda/compile/nvcc/build_program.hpp"
#include "gui/model/files/lecture_commands.hpp"
#include "gui/model/session/load_target.hpp"
#include "gui/model/session/setup.hpp"
#include "scenarios/catalogue.hpp"
#include "sim/base/error.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

using Path = std::filesystem::path;

std::string home_folder() {
    const char* home = std::getenv("HOME");
    return home != nullptr ? home : "";
}

Path resolved_path(const std::string& path, const Path& base = {}) {
    std::error_code ignored;
    const Path whole = std::filesystem::absolute(base / with_home_expanded(path), ignored).lexically_normal();
    return whole.has_filename() ? whole : whole.parent_path();
}

// Empty for what the window cannot open.
std::string kind_of_file(const Path& path) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored))
        return exists_in_any_case(path / "scenario.toml") ? "scenario" : "folder";
    const std::string ending = lower_case(path.extension().native());
    return ending == ".cu"        ? "program"
           : ending == ".toml"    ? "scenario"
           : ending == ".chalk"   ? "recording"
           : ending == ".lecture" ? "lecture"
                                  : "";
}

// A kernel with no main() can be run only by its scenario.
Path scenario_for(const Path& path) {
    const bool has_scenario = exists_in_any_case(path.parent_path() / "scenario.toml");
    const std::string name = lower_case(path.filename().native());
    return has_scenario && (name == "kernel.cu" || name == "scenario.toml") ? path.parent_path() : path;
}

void open_paths(Session& session, const std::vector<std::string>& paths) {
    if (paths.size() > 1 && !std::ranges::all_of(paths, is_program_source))
        throw InputError("Open one file at a time, or the source files of one program together.");
    if (is_lecture(paths.front())) {
        OpenLecture{paths.front()}(session);
    } else {
        OpenTarget{load_target(paths)}(session);
    }
    session.window.recent.add(paths);
}

}  // namespace

std::vector<const FolderEntry*> entries_matching(const FileBrowser& browser, const std::string& typed) {
    const std::string wanted = lower_case(typed);
    std::vector<const FolderEntry*> first;
    std::vector<const FolderEntry*> rest;
    for (const FolderEntry& entry : *browser.entries) {
        if (entry.name.starts_with('.') && entry.name != ".." && !typed.starts_with('.')) continue;
        const std::size_t at = wanted.empty() ? 0 : lower_case(entry.name).find(wanted);
        if (at != std::string::npos) (at == 0 ? first : rest).push_back(&entry);
    }
    first.insert(first.end(), rest.begin(), rest.end());
    return first;
}

std::string recent_name(const RecentFile& file) {
    const std::string name = Path(file.front()).filename();
    return file.size() == 1 ? name : fmt::format("{} and {} more", name, file.size() - 1);
}

std::string with_home_expanded(const std::string& path) {
    return path == "~" || path.starts_with("~/") ? home_folder() + path.substr(1) : path;
}

std::string short_path(const std::string& path) {
    const std::string home = home_folder();
    const bool within = home.size() > 1 && (path == home || path.starts_with(home + '/'));
    return within ? "~" + path.substr(home.size()) : path;
}

void remember_target(Session& session) {
    const Target& target = session.target;
    if (target.scenario && target.scenario->folder.starts_with(lessons_folder())) return;
    RecentFile file;
    for (const std::string& word : target.words) {
        if (!path_exists(word)) return;
        file.push_back(resolved_path(word));
    }
    session.window.recent.add(file);
}

void Browse::operator()(Session& session) const {
    auto& browser = session.browser;
    const std::vector<RecentFile>& recent = session.window.recent.files;
    std::error_code failed;
    Path path = resolved_path(folder.empty() ? "." : folder, browser.folder);
    if (folder.empty() && !recent.empty() && path_exists(recent.front().front()))
        path = Path(recent.front().front()).parent_path();

    std::vector<FolderEntry> entries;
    for (std::filesystem::directory_iterator each(path, failed), end; !failed && each != end; each.increment(failed)) {
        if (std::string kind = kind_of_file(each->path()); !kind.empty())
            entries.push_back({each->path().filename(), std::move(kind)});
    }
    std::ranges::sort(entries, {}, [](const FolderEntry& entry) {
        return std::pair(entry.kind != "folder", lower_case(entry.name));
    });
    if (path != path.root_path()) entries.insert(entries.begin(), {"..", "folder"});
    browser = {true, path, std::make_shared<const std::vector<FolderEntry>>(std::move(entries)),
               failed ? fmt::format("{} cannot be read: {}.", path.string(), failed.message()) : ""};
    session.playback.playing = false;
}

void OpenFiles::operator()(Session& session) const {
    if (paths.empty()) return;
    std::vector<std::string> whole;
    whole.reserve(paths.size());
    for (const std::string& path : paths) whole.push_back(resolved_path(path, session.browser.folder));
    const bool upwards = paths.front() == "..";
    if (whole.size() == 1 && (upwards || kind_of_file(whole.front()) == "folder"))
        return Browse{whole.front()}(session);
    if (whole.size() == 1) whole.front() = scenario_for(whole.front());
    try {
        open_paths(session, whole);
        close_browser(session);
    } catch (const std::runtime_error& error) {
        session.target.check_cancelled();
        if (!session.browser.open) Browse{Path(whole.front()).parent_path()}(session);
        session.browser.problem = error.what();
    }
}

}  // namespace warpchalk::gui
