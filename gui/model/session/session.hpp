// All the state of a window. Commands change it; models are functions of it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gui/model/session/moment.hpp"
#include "gui/model/target.hpp"
#include "scenarios/marking.hpp"

namespace warpchalk::gui {

struct Playback {
    bool playing = false;
    double speed = 1;          // Steps a second.
    double since_step = 1000;  // Seconds.

    // How far values have travelled between lanes and memory, from 0 to 1.
    float travel() const;
    bool moving() const { return playing || travel() < 1; }
};

struct Reveal {
    Answer answer;
    std::string guess;
    Verdict verdict = Verdict::unreadable;
};

struct Look {
    bool present = false;
    bool light = false;
    float zoom = 1;
    bool operator==(const Look&) const = default;
};

// A copy shares the run.
struct Session {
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
    Features features;

    template <typename T>
    T& feature() {
        return features.get<T>();
    }
    template <typename T>
    const T& feature() const {
        return features.get<T>();
    }

    const Page* current_page() const;
    bool question_open() const;
    // Whether to hide the totals and findings that would give a prediction away.
    bool withholding() const;
    // Likewise the findings and the margin's marks alone, which a page that opens part of the way through would show.
    bool withholding_findings() const;
    std::string name() const;
};

// Any value that can be called on a session: a feature keeps its commands in a file of its own.
using Command = std::function<void(Session&)>;
using Commands = std::vector<Command>;

// In a window, this takes the place of an earlier one on its topic that is still waiting, or has run for long.
struct Latest {
    std::string topic;
    Command command;
    void operator()(Session& session) const { command(session); }
};

// Throws InputError for a place that does not exist, and whatever running the target throws.
Session open_session(const Target& target, Place place = {});

// A command that throws leaves its message in `failure`, and the last good run in place. Cancelled passes through.
void apply(Session& session, const Command& command);

}  // namespace warpchalk::gui
