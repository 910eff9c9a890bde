#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "scenarios/course/lecture/lecture.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/load/toml_string.hpp"

namespace warpchalk {
namespace {

using TomlPairs = std::vector<std::string>;

// Without quotes where it then reads back the same.
std::string toml_value(const std::string& text) {
    const bool is_number = !text.empty() && text.size() < 16 && (text == "0" || text.front() != '0') &&
                           text.find_first_not_of("0123456789") == std::string::npos;
    return is_number || text == "true" || text == "false" ? text : in_toml_quotes(text);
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
    std::ranges::transform(words, words.begin(), in_toml_quotes);
    if (words.size() == 1) pairs.push_back(fmt::format("{} = {}", key, words.front()));
    if (words.size() > 1) pairs.push_back(fmt::format("{} = [{}]", key, fmt::join(words, ", ")));
}

std::vector<std::string> relative_to(const std::filesystem::path& folder, std::vector<std::string> words) {
    for (std::string& word : words) {
        if (!word.starts_with('/')) continue;
        word = std::filesystem::path(word).lexically_relative(folder);
        if (is_bare_name(word)) word.insert(0, "./");
    }
    return words;
}

TomlPairs run_pairs(const BookmarkedRun& run, TomlPairs pairs = {}) {
    const SettingsOverrides& settings = run.settings;
    if (!run.knobs.empty()) pairs.push_back("set = " + table_of(run.knobs));
    if (settings.machine) pairs.push_back("machine = " + in_toml_quotes(*settings.machine));
    if (settings.build) pairs.push_back("build = " + in_toml_quotes(name_of(*settings.build)));
    if (settings.schedule) pairs.push_back("schedule = " + in_toml_quotes(name_of(*settings.schedule)));
    if (settings.seed) pairs.push_back(fmt::format("seed = {}", *settings.seed));
    if (settings.checks) pairs.push_back("checks = " + in_toml_quotes(name_of(*settings.checks)));
    if (run.instruction) pairs.push_back(fmt::format("instruction = {}", *run.instruction));
    TomlPairs turns;
    turns.reserve(run.turns.size());
    for (const auto& [launch, after, block, warp] : run.turns)
        turns.push_back(
            fmt::format("{{ launch = {}, after = {}, block = {}, warp = {} }}", launch, after, block, warp));
    if (!turns.empty()) pairs.push_back(fmt::format("turns = [{}]", fmt::join(turns, ", ")));
    return pairs;
}

std::string bookmark_text(const Bookmark& bookmark, const std::filesystem::path& folder) {
    TomlPairs pairs{"[[bookmark]]", "note = " + in_toml_quotes(bookmark.note)};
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
    if (bookmark.view) pairs.push_back("view = " + in_toml_quotes(*bookmark.view));
    if (bookmark.show) pairs.push_back("show = " + table_of(*bookmark.show));
    if (bookmark.unit)
        pairs.push_back("unit = " + in_toml_quotes(unit_names[static_cast<std::size_t>(*bookmark.unit)]));
    add_number("step", bookmark.step);
    add_number("finding", bookmark.finding);
    add_number("pass", bookmark.pass);
    if (bookmark.guess) pairs.push_back("guess = " + in_toml_quotes(*bookmark.guess));
    if (bookmark.clicks > 0) pairs.push_back(fmt::format("clicks = {}", bookmark.clicks));
    if (bookmark.slide) pairs.emplace_back("slide = true");
    if (const auto& follow = bookmark.follow) {
        pairs.push_back(*follow
                            ? fmt::format("follow = {{ block = {}, thread = {} }}", (*follow)->block, (*follow)->thread)
                            : "follow = false");
    }
    return fmt::format("{}\n", fmt::join(pairs, "\n"));
}

}  // namespace

std::string lecture_text(const Lecture& lecture) {
    const std::filesystem::path folder = std::filesystem::path(lecture.path).parent_path();
    std::string text = fmt::format("{}format = {}\n", lecture.comments, lecture_format);
    if (!lecture.title.empty()) text += "title = " + in_toml_quotes(lecture.title) + '\n';
    for (const Bookmark& bookmark : lecture.bookmarks)
        text +=
            '\n' + bookmark.comments + (bookmark.written.empty() ? bookmark_text(bookmark, folder) : bookmark.written);
    return text;
}

}  // namespace warpchalk
