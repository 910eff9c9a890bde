// All the state of a window. Commands change it; models are functions of it.
#pragma once

#include "gui/model/session/platform.hpp"

namespace warpchalk::gui {

struct GivenReference;

// A copy shares the run.
struct Session {
    const Platform* platform = nullptr;
    Target target;
    KnobValues knobs;
    Settings settings;
    std::size_t page = 0;
    Position opened_at = 0;        // By the page.
    std::string opened_in;         // Its view.
    std::optional<Reveal> reveal;  // Of the page's prediction.

    // The last that succeeded; never null. Asking it questions moves its replay, which is no change to the session.
    std::shared_ptr<Run> run;
    std::string failure;  // Why the latest command failed.
    Moment moment;

    std::string view;
    ViewOptions show;
    Unit unit = Unit::access;
    std::optional<ThreadId> followed;
    bool only_followed = false;          // Stepping passes over what the followed thread has no part in.
    std::optional<u32> pass;             // Of the shared access on the stage.
    std::optional<std::size_t> finding;  // The one that was clicked.
    bool at_finding = false;             // Nothing has moved since, so its own picture has the stage.
    Playback playback;

    std::string notice;  // Shown until the next command.
    Look look;
    bool wants_quit = false;
    bool listing_keys = false;
    WindowState window;

    SideBySide beside;
    Presenting presenting;
    HostPlace host;
    SchedulerPlace scheduler;
    Breakpoints breakpoints;
    GuessState guess;
    ChoosingTurns choosing_turns;
    HeldValue held_value;
    std::shared_ptr<const GivenReference> reference;  // The file that results are compared with, if one was chosen.
    FoundWitnesses witnesses;
    Edits edits;
    SourceChoice source;
    ExerciseChoices exercise;
    StartScreen start_screen;
    FileBrowser browser;
    std::optional<Lesson> lesson_after_exercise;  // In an exercise that was opened from a lesson's end.
    std::optional<std::string> glossary_term;     // Set while the glossary is open.
    std::optional<std::size_t> explained_figure;  // Of the Memory view.
    std::optional<GpuPart> gpu_part;
    u64 answer_requests = 0;  // How often the user has asked for the keyboard to go to the page's question.

    // Drops all that pointed into the old run.
    void set_run(std::shared_ptr<Run> fresh);
    // The run stands one instruction short of a step that the user is to predict.
    bool guess_open() const;
    const Files& files() const { return platform->files; }
    const Library& library() const { return platform->library; }
    const Page* current_page() const;
    bool question_open() const;
    // Whether to hide the totals and findings that would give a prediction away.
    bool withholding() const;
    // Likewise the findings and the margin's marks alone, which a page that opens part of the way through would show.
    bool withholding_findings() const;
    std::string name() const;
};

// Any value that can be called on a session: a function, or a struct that holds its arguments.
using Command = std::function<void(Session&)>;
using Commands = std::vector<Command>;

// In a window, this takes the place of an earlier one on its topic that is still waiting, or has run for long.
struct Latest {
    std::string topic;
    Command command;
    void operator()(Session& session) const { command(session); }
};

// Throws InputError for a place that does not exist, and whatever running the target throws.
Session open_session(const Target& target, Place place, const Platform& platform);

// A command that throws leaves its message in `failure`, and the last good run in place. Cancelled passes through.
void apply(Session& session, const Command& command);

}  // namespace warpchalk::gui
