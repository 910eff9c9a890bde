// All that the model needs of the world outside, which a shell supplies. The clock and the clipboard come with the
// canvas. What fails throws InputError, Unsupported, NoCompiler or Cancelled.
#pragma once

#include <stdexcept>
#include <system_error>

#include "gui/model/session/state.hpp"

namespace warpchalk {
class Glossary;
struct CourseProgress;
namespace grading {
struct Exercise;
struct Marks;
}  // namespace grading
}  // namespace warpchalk

namespace warpchalk::gui {

struct Session;

// It says nothing of the code: there is no compiler, or it is away or busy.
class NoCompiler : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// Where the edits of a file are kept.
struct FileHome {
    std::string path;
    std::string own_copy;  // Set only for a shipped file. It need not exist.
    std::string draft;
    bool is_homework = false;  // The file itself is what will be handed in.
    bool operator==(const FileHome&) const = default;
};

struct Files {
    using Path = const std::string&;
    std::function<bool(Path)> exists, is_file, is_folder, exists_in_any_case;
    std::function<std::string(Path)> absolute;
    std::function<std::vector<std::string>(Path, std::error_code&)> list;
    std::function<std::string(Path)> stamp;  // It differs once the file is written, replaced or removed.
    std::function<std::string(Path, u64 most_bytes)> read;
    std::function<std::string(Path)> read_text;
    std::function<void(Path, std::string_view)> save, save_with_folders;
    std::function<void(Path)> remove;
    std::function<void(Path, Path)> move_aside;
    std::function<std::string()> home_folder;
    std::function<FileHome(Path)> home_of;
    // Set where the window cannot browse the user's files: the shell asks for some, or for a program and its arguments.
    std::function<void()> pick, ask_for_program;
    // Set where a picture is not among the files until it is asked for.
    std::function<void(Path)> fetch_picture;
};

// The lessons, the exercises, and the user's progress through them.
struct Library {
    using Words = const std::vector<std::string>&;
    // A lesson's name, a scenario, a recording, a program's sources, or an executable. Nothing is compiled or run yet.
    std::function<Target(Words, Words arguments, const CompileOptions&)> load;
    std::function<std::vector<Lesson>()> lessons, exercises;
    std::function<std::string()> lessons_folder;
    std::function<std::optional<Lesson>(std::string_view name)> find_lesson;
    std::function<std::optional<std::string>(std::string_view name)> find_exercise;
    std::function<bool(const std::string& folder)> is_exercise;
    std::function<grading::Exercise(const std::string& folder)> exercise;
    std::function<Glossary(std::vector<std::string>& problems)> glossary;
    std::function<CourseProgress()> progress;
    std::function<void(const std::function<void(CourseProgress&)>&)> update_progress;
};

// All that needs a compiler, or runs the user's host code.
struct Toolchain {
    // A program keeps its recording in the target, and is run again only for another build.
    std::function<std::shared_ptr<const Recording>(Target&, const KnobValues&, Settings)> record;
    std::function<void(const Target&, const KnobValues&, Build)> compile_only;
    std::function<Answer(const Scenario&, const Prediction&, const RunControl&)> work_out;
    TimedAhead timed_ahead;
    std::function<grading::Marks(const grading::Exercise&, const std::string& source)> mark;
    std::function<bool(const std::string& path)> is_source, is_header;
    bool is_remote = false;  // A class shares it, so a whole program is built only when the user says so.
    std::string lack;        // If nothing new can be compiled: what that needs.
};

// The session's run beside a real GPU's: as it is on record, or measured now.
struct RealGpu {
    std::function<GpuModel(const Session&)> recorded, measured;
};

// A lecture, a program or a recording that a site offers beside its course.
struct Extra {
    std::string title;
    std::string summary;
    std::function<void(Session&)> open;
};

struct Platform {
    Files files;
    Library library;
    Toolchain toolchain;
    RealGpu gpu;
    std::function<void(const Session&, const ExportOrder&)> save_export;
    bool only_downloads_pictures = false;  // Then an export has no folder, and is a PNG, an SVG or a PDF.
    std::vector<Extra> extras;
};

}  // namespace warpchalk::gui
