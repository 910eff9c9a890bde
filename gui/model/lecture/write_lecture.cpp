#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "gui/model/lecture/lecture_file.hpp"
#include "gui/model/panels/timeline_model.hpp"
#include "sim/base/files.hpp"

namespace warpchalk::gui {
namespace {

using TomlPairs = std::vector<std::string>;

std::string toml_string(std::string_view text) {
    std::string quoted = "\"";
    for (const char letter : text) {
        if (letter == '"' || letter == '\\') quoted += '\\';
        const bool is_control = static_cast<u8>(letter) < ' ' || letter == '\x7f';
        quoted += letter == '\n' ? "\\n" : is_control ? fmt::format("\\u{:04x}", +letter) : std::string(1, letter);
    }
    return quoted + '"';
}

// Without quotes where it then reads back the same.
std::string toml_value(const std::string& text) {
    const bool is_number = !text.empty() && text.size() < 16 && (text == "0" || text.front() != '0') &&
                           text.find_first_not_of("0123456789") == std::string::npos;
    return is_number || text == "true" || text == "false" ? text : toml_string(text);
}

std::string inline_table(const TomlPairs& pairs) {
    return pairs.empty() ? "{}" : fmt::format("{{ {} }}", fmt::join(pairs, ", "));
}

template <typename Options>
std::string table_of(const Options& options) {
    TomlPairs pairs;
    pairs.reserve(options.size());
    for (const auto& [name, value] : options) pairs.push_back(name + " = " + toml_value(value));
    return inline_table(pairs);
}

void add_words(TomlPairs& pairs, std::string_view key, std::vector<std::string> words) {
    std::ranges::transform(words, words.begin(), toml_string);
    if (words.size() == 1) pairs.push_back(fmt::format("{} = {}", key, words.front()));
    if (words.size() > 1) pairs.push_back(fmt::format("{} = [{}]", key, fmt::join(words, ", ")));
}

std::vector<std::string> relative_to(const std::filesystem::path& folder, std::vector<std::string> words) {
    for (std::string& word : words) {
        if (!word.starts_with('/')) continue;
        word = std::filesystem::path(word).lexically_relative(folder);
        if (names_lesson(word)) word.insert(0, "./");
    }
    return words;
}

TomlPairs run_pairs(const BookmarkedRun& run, TomlPairs pairs = {}) {
    const SettingsOverrides& settings = run.settings;
    if (!run.knobs.empty()) pairs.push_back("set = " + table_of(run.knobs));
    if (settings.machine) pairs.push_back("machine = " + toml_string(*settings.machine));
    if (settings.build) pairs.push_back("build = " + toml_string(name_of(*settings.build)));
    if (settings.schedule) pairs.push_back("schedule = " + toml_string(name_of(*settings.schedule)));
    if (settings.seed) pairs.push_back(fmt::format("seed = {}", *settings.seed));
    if (settings.checks) pairs.push_back("checks = " + toml_string(name_of(*settings.checks)));
    TomlPairs turns;
    turns.reserve(run.turns.size());
    for (const auto& [launch, after, block, warp] : run.turns)
        turns.push_back(
            fmt::format("{{ launch = {}, after = {}, block = {}, warp = {} }}", launch, after, block, warp));
    if (!turns.empty()) pairs.push_back(fmt::format("turns = [{}]", fmt::join(turns, ", ")));
    return pairs;
}

std::string bookmark_text(const Bookmark& bookmark, const std::filesystem::path& folder) {
    TomlPairs pairs{"[[bookmark]]", "note = " + toml_string(bookmark.note)};
    const auto add_number = [&](std::string_view key, const auto& number) {
        if (number) pairs.push_back(fmt::format("{} = {}", key, *number));
    };
    add_words(pairs, "target", relative_to(folder, bookmark.target));
    add_words(pairs, "arguments", bookmark.arguments);
    add_words(pairs, "define", bookmark.compile.defines);
    add_words(pairs, "include", relative_to(folder, bookmark.compile.include_folders));
    add_words(pairs, "nvcc", bookmark.compile.flags);
    add_number("page", bookmark.page);
    if (bookmark.revealed) pairs.emplace_back("revealed = true");
    pairs = run_pairs(bookmark.run, std::move(pairs));
    if (const auto& beside = bookmark.beside)
        pairs.push_back("beside = " + (*beside ? inline_table(run_pairs(**beside)) : "false"));
    if (bookmark.view) pairs.push_back("view = " + toml_string(*bookmark.view));
    if (bookmark.show) pairs.push_back("show = " + table_of(*bookmark.show));
    if (bookmark.unit) pairs.push_back("unit = " + toml_string(unit_word(*bookmark.unit)));
    add_number("step", bookmark.step);
    add_number("instruction", bookmark.instruction);
    add_number("finding", bookmark.finding);
    add_number("pass", bookmark.pass);
    if (const auto& follow = bookmark.follow) {
        pairs.push_back(*follow
                            ? fmt::format("follow = {{ block = {}, thread = {} }}", (*follow)->block, (*follow)->thread)
                            : "follow = false");
    }
    return fmt::format("{}\n", fmt::join(pairs, "\n"));
}

}  // namespace

void save_lecture(Lecture& lecture) {
    const std::filesystem::path folder = std::filesystem::path(lecture.path).parent_path();
    std::string text = fmt::format("{}format = {}\n", lecture.comments, lecture_format);
    if (!lecture.title.empty()) text += "title = " + toml_string(lecture.title) + '\n';
    for (const Bookmark& bookmark : lecture.bookmarks)
        text +=
            '\n' + bookmark.comments + (bookmark.written.empty() ? bookmark_text(bookmark, folder) : bookmark.written);
    save_file(lecture.path, text);
    lecture.text = std::move(text);
}

}  // namespace warpchalk::gui
