#include "gui/model/session/marked_run.hpp"

#include <algorithm>

#include "gui/model/session/host_stepping.hpp"
#include "gui/model/session/navigation.hpp"
#include "scenarios/grading/exercise/failure_place.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::gui {

RunControl control_as_marked(const Library& library, const Target& target, const Settings& settings) {
    RunControl control = target.control;
    if (target.failure) {
        control.instruction_limit = target.failure->instruction_limit;
        control.honour_ignore_comments = false;
    } else if (target.scenario && library.is_exercise(target.scenario->folder)) {
        control.honour_ignore_comments = false;
        try {
            // With --set, the run may be far larger than any that is marked.
            if (target.knobs.empty())
                control.instruction_limit =
                    grading::instruction_limit(library.exercise(target.scenario->folder), settings);
        } catch (const InputError&) {
            control.instruction_limit = 0;  // The exercise's panel shows the mistake.
        }
    }
    return control;
}

void go_to_fault(Session& session, const grading::Fault& fault) {
    session.playback.playing = false;
    session.followed.reset();
    const bool names_view = fault.view == "memory" || fault.view == "divergence" || fault.view == "host";
    session.view = names_view ? fault.view : "threads";
    move_to(session, std::min(fault.position, session.run->replay.end()));
    // A finding leads on to its own call, and a wrong output is seen at the end.
    if (steps_host(session)) move_to_host_step(session, static_cast<s64>(host_step_count(session)));
    const Launch* launch = session.moment.launch;
    if (fault.thread && launch != nullptr && has_thread(*launch, *fault.thread)) Follow{fault.thread}(session);
    if (fault.finding) GoToFinding{*fault.finding}(session);
}

void open_at_failure(Session& session, const Place& place) {
    if (!session.target.failure || place.step || place.finding || place.thread) return;
    if (session.settings != session.target.recording->settings) return;
    go_to_fault(session, session.target.failure->fault);
    if (place.view) {
        session.view = *place.view;
        session.at_finding = false;
    }
}

}  // namespace warpchalk::gui
