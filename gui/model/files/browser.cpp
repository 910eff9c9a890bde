#include "gui/model/files/browser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "gui/model/debugging/differences.hpp"
#include "gui/model/files/lecture_commands.hpp"
#include "gui/model/session/setup.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/reference/numbers/numbers_file.hpp"

namespace warpchalk::gui {
namespace {

using Path = std::filesystem::path;

Path resolved_path(const Files& files, const std::string& path, const std::string& base = {}) {
    const Path whole = whole_path(files, path, base);
    return whole.has_filename() ? whole : whole.parent_path();
}

// Empty for what the window cannot open.
std::string kind_of_file(const Files& files, const Path& path) {
    if (files.is_folder(path)) return files.exists_in_any_case(path / "scenario.toml") ? "scenario" : "folder";
    const std::string ending = lower_case(path.extension().native());
    return ending == ".cu"        ? "program"
           : ending == ".toml"    ? "scenario"
           : ending == ".chalk"   ? "recording"
           : ending == ".lecture" ? "lecture"
                                  : "";
}

// A kernel with no main() can be run only by its scenario.
Path scenario_for(const Files& files, const Path& path) {
    const bool has_scenario = files.exists_in_any_case(path.parent_path() / "scenario.toml");
    const std::string name = lower_case(path.filename().native());
    return has_scenario && (name == "kernel.cu" || name == "scenario.toml") ? path.parent_path() : path;
}

void open_paths(Session& session, const std::vector<std::string>& paths) {
    if (paths.size() > 1 && !std::ranges::all_of(paths, session.platform->toolchain.is_source))
        throw InputError("Open one file at a time, or the source files of one program together.");
    if (reference::is_numbers_file(paths.front())) return CompareWithFile{paths.front()}(session);
    if (is_lecture(paths.front())) {
        OpenLecture{paths.front()}(session);
    } else {
        OpenTarget{session.library().load(paths, {}, {})}(session);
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

void remember_target(Session& session) {
    const Target& target = session.target;
    if (target.scenario && target.scenario->folder.starts_with(session.library().lessons_folder())) return;
    RecentFile file;
    for (const std::string& word : target.words) {
        if (!session.files().exists(word)) return;
        file.push_back(resolved_path(session.files(), word));
    }
    session.window.recent.add(file);
}

void Browse::operator()(Session& session) const {
    if (session.files().pick) return session.files().pick();
    auto& browser = session.browser;
    const std::vector<RecentFile>& recent = session.window.recent.files;
    std::error_code failed;
    Path path = resolved_path(session.files(), folder.empty() ? "." : folder, browser.folder);
    if (folder.empty() && !recent.empty() && session.files().exists(recent.front().front()))
        path = Path(recent.front().front()).parent_path();

    std::vector<FolderEntry> entries;
    for (const std::string& name : session.files().list(path, failed)) {
        std::string kind = kind_of_file(session.files(), path / name);
        if (kind.empty() && session.view == difference_view_name && reference::is_numbers_file(name))
            kind = "reference";
        if (!kind.empty()) entries.push_back({name, std::move(kind)});
    }
    std::ranges::sort(entries, {}, [](const FolderEntry& entry) {
        return std::pair(entry.kind != "folder", lower_case(entry.name));
    });
    if (path != path.root_path()) entries.insert(entries.begin(), {"..", "folder"});
    browser = {true, path, std::make_shared<const std::vector<FolderEntry>>(std::move(entries)),
               failed ? fmt::format("{} cannot be read: {}.", path.string(), failed.message()) : "",
               session.files().home_folder()};
    session.playback.playing = false;
}

void OpenFiles::operator()(Session& session) const {
    if (paths.empty()) return;
    std::vector<std::string> whole;
    whole.reserve(paths.size());
    for (const std::string& path : paths) whole.push_back(resolved_path(session.files(), path, session.browser.folder));
    const bool upwards = paths.front() == "..";
    if (whole.size() == 1 && (upwards || kind_of_file(session.files(), whole.front()) == "folder"))
        return Browse{whole.front()}(session);
    if (whole.size() == 1) whole.front() = scenario_for(session.files(), whole.front());
    try {
        open_paths(session, whole);
        close_browser(session);
    } catch (const std::runtime_error& error) {
        session.target.check_cancelled();
        if (session.files().pick) throw;
        if (!session.browser.open) Browse{Path(whole.front()).parent_path()}(session);
        session.browser.problem = error.what();
    }
}

}  // namespace warpchalk::gui
