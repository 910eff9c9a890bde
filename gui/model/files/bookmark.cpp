#include "gui/model/files/bookmark.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "gui/model/course/guess.hpp"
#include "gui/model/files/slides.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/own_steps.hpp"
#include "gui/model/session/scheduler_stepping.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/model/session/timeline_model.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::gui {
namespace {

std::vector<std::string> absolute_paths(const Session& session, std::vector<std::string> paths) {
    for (std::string& path : paths) path = session.files().absolute(path);
    return paths;
}

// A lesson goes by its name, which holds on every computer.
std::vector<std::string> lasting_words(const Session& session) {
    const Target& target = session.target;
    if (!target.scenario) return absolute_paths(session, target.words);
    const std::optional<Lesson> lesson = session.library().find_lesson(target.scenario->name);
    if (lesson && lesson->folder == target.scenario->folder) return {lesson->name};
    if (target.scenario->file.path.empty()) return {};
    return absolute_paths(session, {target.scenario->file.path});
}

// The part of a bookmark that says what to open.
Bookmark bookmark_naming(const Session& session) {
    const Target& target = session.target;
    Bookmark bookmark{.target = lasting_words(session)};
    if (target.program) bookmark.arguments = target.program->arguments;
    bookmark.compile.defines = target.compile.defines;
    bookmark.compile.include_folders = absolute_paths(session, target.compile.include_folders);
    bookmark.compile.flags = target.compile.flags;
    return bookmark;
}

BookmarkedRun bookmarked_run(const Target& target, const KnobValues& knobs, const Settings& settings) {
    BookmarkedRun run{.settings = {settings.machine, settings.build, settings.schedule}, .turns = settings.turns};
    if (settings.schedule == Schedule::shuffled) run.settings.seed = settings.seed;
    if (settings.checks != Checks::all) run.settings.checks = settings.checks;
    if (!target.scenario) return run;
    const KnobValues values = completed(target.scenario->knobs, knobs);
    for (const Knob& knob : target.scenario->knobs) run.knobs.emplace_back(knob.name, knob_text(values.at(knob.name)));
    return run;
}

Setup setup_at(const Target& target, const Bookmark& bookmark) {
    const bool is_recorded = target.recording && !target.program;
    return bookmarked_setup(target.scenario.get(),
                            is_recorded ? target.recording->settings : Settings{.schedule = Schedule::round_robin},
                            bookmark);
}

void go_to_bookmarked_moment(Session& session, const Bookmark& bookmark) {
    Replay& replay = session.run->replay;
    if (bookmark.run.instruction) move_to(session, std::min(*bookmark.run.instruction, replay.end()));
    const std::size_t findings = session.run->report().findings.size();
    if (bookmark.finding && *bookmark.finding > findings) {
        throw InputError(
            fmt::format("There is no finding {}: the run has {}.", *bookmark.finding, counted(findings, "finding")));
    }
    if (bookmark.finding) GoToFinding{*bookmark.finding - 1}(session);
    if (bookmark.pass) session.pass = *bookmark.pass - 1;
    if (bookmark.beside && *bookmark.beside && (*bookmark.beside)->instruction) {
        auto& side = session.beside;
        side.opening = std::min(*(*bookmark.beside)->instruction, side.run->replay.end());
    }
    session.beside.anchor = session.moment.position;
    if (bookmark.guess) AskForGuess{bookmark.guess == "cost" ? GuessTopic::cost : GuessTopic::lanes}(session);
    session.presenting.on_slide = bookmark.slide;
    // The source may have changed since the bookmark was made, and the lecture must go on.
    const u64 steps = all_slides(session, SlideKind::steps).last;
    if (bookmark.step > static_cast<s64>(steps) || bookmark.run.instruction > replay.end())
        session.notice = "This bookmark lies past the end of the run, so the last step is shown.";
}

}  // namespace

Lecture load_lecture(const Files& files, const std::string& path) {
    return read_lecture({path, files.absolute(path), files.read_text(path)});
}

void save_lecture(const Files& files, Lecture& lecture) {
    std::string text = lecture_text(lecture);
    files.save(lecture.path, text);
    lecture.text = std::move(text);
}

Bookmark bookmark_of(const Session& session) {
    Bookmark bookmark = bookmark_naming(session);
    if (bookmark.target.empty()) throw InputError("What is open has no file, so a bookmark could not find it again.");
    // Once a knob is turned, the page's words and its question are about another run.
    const Page* page = session.current_page();
    if (page != nullptr && session.knobs == (session.reveal ? page->prediction->setup : page->setup).knobs) {
        bookmark.page = static_cast<u32>(session.page + 1);
        bookmark.revealed = session.reveal.has_value();
    }
    const Setup usual = setup_at(session.target, bookmark);
    bookmark.run = bookmarked_run(session.target, session.knobs, session.settings);
    if (const auto& side = session.beside; side.run) {
        bookmark.beside = bookmarked_run(side.target, side.knobs, side.settings);
        // What it leaves out is the first run's.
        if (side.settings.seed != session.settings.seed) (*bookmark.beside)->settings.seed = side.settings.seed;
        if (side.anchor == session.moment.position) (*bookmark.beside)->instruction = side.opening;
    } else if (usual.beside) {
        bookmark.beside.emplace();
    }
    if (session.followed || usual.thread) bookmark.follow.emplace(session.followed);
    bookmark.view = session.view;
    ViewOptions show = session.show;
    if (const Launch* launch = session.moment.launch;
        steps_scheduler(session) && launch != nullptr && launch->index != 0)
        show["launch"] = std::to_string(launch->index + 1);
    if (show != usual.show) bookmark.show = std::move(show);
    bookmark.unit = session.unit;
    const u64 number = step_number(session);
    bookmark.step = static_cast<s64>(number);
    if (own_steps(session) == nullptr &&
        session.run->replay.position_of(session.unit, number) != session.moment.position)
        bookmark.run.instruction = session.moment.position;
    if (const auto question = guess_question(session))
        bookmark.guess = question->topic == GuessTopic::cost ? "cost" : "lanes";
    bookmark.slide = session.look.present && session.presenting.on_slide;
    if (session.finding && session.at_finding) bookmark.finding = static_cast<u32>(*session.finding + 1);
    if (session.pass) bookmark.pass = *session.pass + 1;
    return bookmark;
}

Target bookmarked_target(const Library& library, const Bookmark& bookmark) {
    Target target = library.load(bookmark.target, bookmark.arguments, bookmark.compile);
    setup_at(target, bookmark);
    return target;
}

void show_bookmark(Session& session, const Bookmark& bookmark) {
    // A program that is open need not be built and run again.
    Bookmark open = bookmark_naming(session);
    open.compile.lecture_folder = bookmark.compile.lecture_folder;
    const bool is_open = !session.target.scenario && open.target == bookmark.target &&
                         open.arguments == bookmark.arguments && open.compile == bookmark.compile;
    Session fresh{.platform = session.platform,
                  .target = is_open ? session.target : bookmarked_target(session.library(), bookmark),
                  .look = session.look};
    fresh.target.settings = {};
    fresh.target.inherit_limits(session.target);
    fresh.playback.speed = session.playback.speed;
    fresh.window = session.window;
    const Setup setup = setup_at(fresh.target, bookmark);
    // Past the last page, a lesson shows none.
    fresh.page = bookmark.page ? *bookmark.page - 1 : fresh.target.scenario ? fresh.target.scenario->pages.size() : 0;
    if (bookmark.revealed) RevealAnswer{}(fresh);
    const Position answered_at = fresh.moment.position;
    enter_setup(fresh, setup);
    if (fresh.reveal && !bookmark.step) move_to(fresh, std::min(answered_at, fresh.run->replay.end()));
    go_to_bookmarked_moment(fresh, bookmark);
    session = std::move(fresh);
}

std::string bookmark_summary(const Bookmark& bookmark) {
    const std::filesystem::path file = bookmark.target.front();
    std::string text = (file.filename() == "scenario.toml" ? file.parent_path() : file).filename();
    if (bookmark.page) text += fmt::format(" · page {}", *bookmark.page);
    if (bookmark.view) text += " · " + *bookmark.view;
    if (bookmark.step == 0) return text + " · start";
    if (bookmark.step == -1) return text + " · end";
    const std::string_view word = bookmark.view == "host" || bookmark.view == "scheduler"
                                      ? "step"
                                      : unit_word(bookmark.unit.value_or(Unit::access));
    if (bookmark.step) text += fmt::format(" · {} {}", word, *bookmark.step);
    return text;
}

}  // namespace warpchalk::gui
