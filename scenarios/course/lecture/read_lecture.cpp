#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <limits>

#include "scenarios/course/lecture/lecture.hpp"
#include "scenarios/scenario/load/folders.hpp"
#include "scenarios/scenario/load/toml_node.hpp"
#include "scenarios/scenario/show_options.hpp"
#include "sim/base/error.hpp"
#include "sim/base/paths.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk {
namespace {

// Gives the place to whatever `read` refuses.
template <typename Read>
auto read_at(const TomlNode& node, Read read) {
    const std::string& text = node.as_text();
    return node.blamed_for([&] { return read(text); });
}

u32 small_count(const TomlNode& node, u32 least) {
    const u64 count = node.as_count();
    if (count < least || count > std::numeric_limits<u32>::max())
        node.expected(fmt::format("a whole number from {}", least));
    return static_cast<u32>(count);
}

// As it would be typed after --set or --show.
std::string typed_text(const TomlNode& node) {
    switch (node.kind) {
        case TomlNode::Kind::integer:
            return std::to_string(node.integer);
        case TomlNode::Kind::number:
            return fmt::format("{}", node.number);
        case TomlNode::Kind::truth:
            return node.as_truth() ? "true" : "false";
        case TomlNode::Kind::list: {
            std::string text;
            for (const TomlNode& item : node.items) text += (text.empty() ? "" : " ") + typed_text(item);
            return text;
        }
        default:
            return node.as_text();
    }
}

std::vector<std::string> read_words(const TomlNode* node) {
    if (node == nullptr) return {};
    if (node->kind != TomlNode::Kind::list) return {typed_text(*node)};
    std::vector<std::string> words;
    words.reserve(node->items.size());
    for (const TomlNode& item : node->items) words.push_back(typed_text(item));
    return words;
}

BookmarkedRun read_bookmarked_run(const TomlNode& table) {
    BookmarkedRun run;
    SettingsOverrides& settings = run.settings;
    for (const TomlNode& item : table.as_table()) {
        if (item.key == "machine")
            settings.machine = read_at(item, [](auto& name) { return std::string(machine_named(name).name); });
        if (item.key == "build") settings.build = read_at(item, build_named);
        if (item.key == "schedule") settings.schedule = read_at(item, schedule_named);
        if (item.key == "checks") settings.checks = read_at(item, checks_named);
        if (item.key == "seed") settings.seed = item.as_count();
        if (item.key == "instruction") run.instruction = item.as_count();
        if (item.key == "set") {
            for (const TomlNode& knob : item.as_table()) run.knobs.emplace_back(knob.key, typed_text(knob));
        }
    }
    for (const TomlNode& turn : table.tables("turns")) {
        turn.allow_keys({"launch", "after", "block", "warp"});
        run.turns.push_back({small_count(turn.require("launch"), 0), turn.require("after").as_count(),
                             turn.require("block").as_count(), small_count(turn.require("warp"), 0)});
    }
    return run;
}

bool is_turned_off(const TomlNode& node) {
    return node.kind == TomlNode::Kind::truth && !node.as_truth();
}

void read_bookmark_place(const TomlNode& item, Bookmark& bookmark) {
    if (item.key == "page") bookmark.page = small_count(item, 1);
    if (item.key == "finding") bookmark.finding = small_count(item, 1);
    if (item.key == "pass") bookmark.pass = small_count(item, 1);
    if (item.key == "revealed") bookmark.revealed = item.as_truth();
    if (item.key == "clicks") bookmark.clicks = small_count(item, 0);
    if (item.key == "slide") bookmark.slide = item.as_truth();
    if (item.key == "guess")
        bookmark.guess = item.as_one_of(std::vector<std::string>{"cost", "lanes"}) == 0 ? "cost" : "lanes";
    if (item.key == "view") {
        bookmark.view = view_names[item.as_one_of(view_names)];
    } else if (item.key == "unit") {
        bookmark.unit = static_cast<Unit>(item.as_one_of(unit_names));
    } else if (item.key == "step") {
        bookmark.step = item.kind == TomlNode::Kind::text
                            ? -static_cast<s64>(item.as_one_of(std::vector<std::string>{"start", "end"}))
                            : item.as_integer();
    } else if (item.key == "show") {
        bookmark.show.emplace();
        for (const TomlNode& option : item.as_table()) (*bookmark.show)[option.key] = typed_text(option);
        item.blamed_for([&] { check_show(*bookmark.show); });
    } else if (item.key == "follow") {
        bookmark.follow.emplace();
        if (is_turned_off(item)) return;
        item.allow_keys({"block", "thread"});
        const TomlNode* block = item.find("block");
        *bookmark.follow = ThreadId{block != nullptr ? block->as_count() : 0, small_count(item.require("thread"), 0)};
    } else if (item.key == "beside") {
        bookmark.beside.emplace();
        if (is_turned_off(item)) return;
        item.allow_keys({"set", "machine", "build", "schedule", "seed", "checks", "turns", "instruction"});
        *bookmark.beside = read_bookmarked_run(item);
    }
}

Bookmark read_bookmark(const TomlNode& table, const std::filesystem::path& folder) {
    table.allow_keys({"note",        "target",  "arguments", "define", "include",  "nvcc",  "page",
                      "revealed",    "set",     "machine",   "build",  "schedule", "seed",  "checks",
                      "turns",       "beside",  "view",      "show",   "unit",     "step",  "follow",
                      "instruction", "finding", "pass",      "guess",  "slide",    "clicks"});
    Bookmark bookmark{.note = table.text_or("note"),
                      .target = read_words(&table.require("target")),
                      .arguments = read_words(table.find("arguments")),
                      .run = read_bookmarked_run(table),
                      .line = table.where.line};
    bookmark.note.erase(bookmark.note.find_last_not_of(" \n") + 1);
    if (bookmark.target.empty()) table.require("target").expected("a lesson's name or a file");
    bookmark.compile.lecture_folder = folder;
    bookmark.compile.defines = read_words(table.find("define"));
    bookmark.compile.flags = read_words(table.find("nvcc"));
    for (const std::string& include : read_words(table.find("include")))
        bookmark.compile.include_folders.push_back((folder / include).lexically_normal());
    for (std::string& word : bookmark.target) {
        if (!is_bare_name(word)) word = (folder / word).lexically_normal();
    }
    for (const TomlNode& item : table.items) read_bookmark_place(item, bookmark);
    return bookmark;
}

// Gives each bookmark its lines, with the comments just above it.
void keep_written_text(Lecture& lecture) {
    std::vector<std::string_view> lines;
    for (std::string_view rest = lecture.text; !rest.empty(); rest.remove_prefix(lines.back().size()))
        lines.push_back(rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1));
    const auto starts_with = [&](std::size_t line, char letter) {
        const std::size_t first = lines[line].find_first_not_of(" \t");
        return first != std::string_view::npos && lines[line][first] == letter;
    };
    const auto take_from = [&](std::size_t first) {
        std::string text;
        for (const std::string_view line : std::span(lines).subspan(first)) text += line;
        lines.resize(first);
        text.erase(text.find_last_not_of(" \n") + 1);
        return text.empty() ? text : text + '\n';
    };
    for (auto bookmark = lecture.bookmarks.rbegin(); bookmark != lecture.bookmarks.rend(); ++bookmark) {
        // One that stands in a list of inline tables has no lines of its own.
        if (bookmark->line > lines.size() || !starts_with(bookmark->line - 1, '[')) break;
        bookmark->written = take_from(bookmark->line - 1);
        std::size_t first = lines.size();
        while (first > 0 && starts_with(first - 1, '#')) --first;
        bookmark->comments = take_from(first);
    }
    for (std::size_t line = 0; line < lines.size(); ++line) {
        if (starts_with(line, '#')) lecture.comments += lines[line];
    }
    if (!lecture.comments.empty() && !lecture.comments.ends_with('\n')) lecture.comments += '\n';
}

}  // namespace

bool is_lecture(std::string_view path) {
    return has_extension(path, ".lecture");
}

Lecture read_lecture(const SourceFile& file) {
    Lecture lecture{.path = file.path, .text = file.text};
    const TomlNode root = parse_toml({.name = file.name, .text = lecture.text});
    root.refuse_newer_format(lecture_format, "lecture");
    root.allow_keys({"format", "title", "bookmark"});
    lecture.title = root.text_or("title");
    for (const TomlNode& table : root.tables("bookmark"))
        lecture.bookmarks.push_back(read_bookmark(table, std::filesystem::path(file.path).parent_path()));
    keep_written_text(lecture);
    return lecture;
}

}  // namespace warpchalk
