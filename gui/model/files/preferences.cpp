#include "gui/model/files/preferences.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "gui/model/session/look.hpp"
#include "scenarios/scenario/load/toml_node.hpp"
#include "scenarios/scenario/load/toml_string.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk::gui {
namespace {

constexpr s64 newest_preferences_format = 1;
constexpr std::size_t recent_files_kept = 10;
constexpr std::array<std::pair<std::string_view, float Panes::*>, 3> pane_keys{
    {{"source_width", &Panes::source}, {"page_height", &Panes::page}, {"thread_height", &Panes::thread}}};

struct StoredPreferences {
    enum class State : u8 { usable, damaged, newer };

    State state = State::usable;
    Preferences preferences;
    std::string damage;
};

Preferences read_preference_keys(const TomlNode& document) {
    Preferences preferences;
    if (const TomlNode* theme = document.find("theme"))
        preferences.light = theme->as_one_of(std::to_array<std::string>({"dark", "light"})) == 1;
    if (const TomlNode* zoom = document.find("zoom")) {
        const double wanted = zoom->as_number();
        preferences.zoom =
            std::ranges::min(zoom_levels, {}, [wanted](float level) { return std::abs(level - wanted); });
    }
    for (const auto& [key, pane] : pane_keys) {
        const TomlNode* size = document.find(key);
        if (size != nullptr && size->as_number() > 0)
            preferences.panes.*pane = static_cast<float>(std::min(size->as_number(), 1e4));
    }
    if (const TomlNode* recent = document.find("recent")) {
        for (const TomlNode& paths : std::views::reverse(recent->as_list())) {
            RecentFile file;
            for (const TomlNode& path : paths.as_list()) file.push_back(path.as_text());
            preferences.recent.add(file);
        }
    }
    return preferences;
}

StoredPreferences read_preferences(const Files& files, const std::string& path) {
    if (!files.exists(path)) return {};
    try {
        const TomlNode document = parse_toml({"settings.toml", path, files.read_text(path)});
        if (document.require("format").as_integer() > newest_preferences_format)
            return {StoredPreferences::State::newer};
        return {.preferences = read_preference_keys(document)};
    } catch (const std::runtime_error& error) {
        return {.state = StoredPreferences::State::damaged, .damage = error.what()};
    }
}

std::string preferences_text(const Preferences& preferences) {
    std::string text =
        fmt::format("# The settings of warpchalk's window.\nformat = {}\ntheme = \"{}\"\nzoom = {:.2f}\n",
                    newest_preferences_format, preferences.light ? "light" : "dark", preferences.zoom);
    for (const auto& [key, pane] : pane_keys) {
        if (preferences.panes.*pane > 0) text += fmt::format("{} = {:.0f}\n", key, preferences.panes.*pane);
    }
    text += "recent = [\n";
    for (RecentFile paths : preferences.recent.files) {
        std::ranges::transform(paths, paths.begin(), in_toml_quotes);
        const std::string line = fmt::format("  [{}],\n", fmt::join(paths, ", "));
        // TOML cannot hold a name that is not UTF-8.
        if (decode_text(line) == line) text += line;
    }
    return text + "]\n";
}

void move_damaged_file_aside(const Files& files, const std::string& path) {
    std::string aside = path + ".damaged";
    for (int number = 2; files.exists(aside); ++number) aside = fmt::format("{}.damaged-{}", path, number);
    files.move_aside(path, aside);
}

}  // namespace

void RecentFiles::add(const RecentFile& file) {
    if (file.empty()) return;
    std::erase(files, file);
    files.insert(files.begin(), file);
    if (files.size() > recent_files_kept) files.pop_back();
}

Preferences preferences_of(const Session& session) {
    return {session.look.light, session.look.zoom, session.window.recent, session.look.panes};
}

PreferenceFile::PreferenceFile(const Files& files, std::string path) : files_(files), path_(std::move(path)) {
    const StoredPreferences stored = read_preferences(files_, path_);
    loaded_ = stored.preferences;
    if (stored.state == StoredPreferences::State::newer)
        complaint_ = path_ + " is from a newer warpchalk, so it is neither used nor changed.";
    if (stored.state == StoredPreferences::State::damaged) {
        complaint_ = fmt::format("The settings are damaged, and will be set aside as {}.damaged. {}", path_,
                                 stored.damage.substr(0, stored.damage.find('\n')));
    }
}

void PreferenceFile::save_changes(const Preferences& before, const Preferences& after) const {
    if (before == after) return;
    StoredPreferences stored = read_preferences(files_, path_);
    if (stored.state == StoredPreferences::State::newer) return;
    if (stored.state == StoredPreferences::State::damaged) move_damaged_file_aside(files_, path_);
    Preferences& merged = stored.preferences;
    if (after.light != before.light) merged.light = after.light;
    if (after.zoom != before.zoom) merged.zoom = after.zoom;
    for (const auto& [key, pane] : pane_keys) {
        if (after.panes.*pane != before.panes.*pane) merged.panes.*pane = after.panes.*pane;
    }
    if (after.recent != before.recent && !after.recent.files.empty()) merged.recent.add(after.recent.files.front());
    files_.save_with_folders(path_, preferences_text(merged));
}

}  // namespace warpchalk::gui
