// A lecture: bookmarks in order, as a TOML file that a teacher may also write by hand. docs/lectures.md has the format.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/scenario/scenario.hpp"
#include "sim/model/compile_options.hpp"
#include "sim/model/settings_overrides.hpp"

namespace warpchalk {

inline constexpr s64 lecture_format = 1;

struct BookmarkedRun {
    std::vector<std::pair<std::string, std::string>> knobs;  // Their values as after --set.
    SettingsOverrides settings;
    std::vector<ChosenTurn> turns;
    std::optional<Position> instruction;  // For a moment between two steps, or a second run that stands apart.
};

// What is left empty comes from the lesson's page, or else from the scenario.
struct Bookmark {
    std::string note;
    std::vector<std::string> target;  // A lesson's name, or absolute paths.
    std::vector<std::string> arguments;
    CompileOptions compile;
    std::optional<u32> page;  // From 1.
    bool revealed = false;    // The page's answer.
    BookmarkedRun run;
    // In these two, a value that is itself empty turns off what the page has.
    std::optional<std::optional<BookmarkedRun>> beside;
    std::optional<std::optional<ThreadId>> follow;
    std::optional<std::string> view;
    std::optional<ViewOptions> show;
    std::optional<Unit> unit;
    std::optional<s64> step;           // As Setup::step.
    std::optional<u32> finding;        // From 1.
    std::optional<u32> pass;           // From 1.
    std::optional<std::string> guess;  // "cost" or "lanes": the class is asked about the next access.
    bool slide = false;                // When presenting, the words and the source are shown in place of the picture.
    u32 clicks = 0;                    // Steps that the clicker takes from here, before the next bookmark.

    // How the file had it, so that saving keeps the teacher's comments and layout. Clear `written` after a change.
    std::string comments;
    std::string written;
    u32 line = 0;
};

struct Lecture {
    std::string path;  // Absolute.
    std::string title;
    std::vector<Bookmark> bookmarks;
    std::string comments;  // At the top of the file.
    std::string text;      // All that the file held when it was last read or saved.
};

bool is_lecture(std::string_view path);

// The file's `path` is absolute, and its `name` is for messages. Throws SourceError, with the line, for a mistake.
Lecture read_lecture(const SourceFile& file);
// With paths relative to the lecture's own.
std::string lecture_text(const Lecture& lecture);

// `scenario` is null for a program or a recording, whose own settings are `usual`. Throws InputError if there is no
// such page or knob.
Setup bookmarked_setup(const Scenario* scenario, const Settings& usual, const Bookmark& bookmark);

}  // namespace warpchalk
