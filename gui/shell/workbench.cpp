#include "gui/shell/workbench.hpp"

#include <cmath>
#include <utility>

#include "gui/draw/widgets.hpp"
#include "gui/model/files/browser.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/panels/scene.hpp"
#include "sim/base/error.hpp"
#include "sim/base/user_folders.hpp"

namespace warpchalk::gui {
namespace {

// Quicker work than this is over before a progress bar could be read.
constexpr double seconds_before_progress = 0.3;

double seconds_since(Worker::Clock::time_point then) {
    return std::chrono::duration<double>(Worker::Clock::now() - then).count();
}

void draw_progress_bar(Canvas& canvas, Rect track, std::optional<double> share, double seconds) {
    canvas.fill(track, canvas.theme.rule, 3);
    const float width = track.w * (share ? real(*share) : 0.25F);
    const float offset = share ? 0 : (track.w - width) * real(0.5 - 0.5 * std::cos(seconds * 2));
    canvas.fill({track.x + offset, track.y, width, track.h}, canvas.theme.accent, 3);
}

// A theme that the command line asks for is not the user's choice for next time.
Preferences opening_preferences(const PreferenceFile& file, const Place& place) {
    Preferences preferences = file.loaded();
    preferences.light = place.light.value_or(preferences.light);
    return preferences;
}

}  // namespace

Workbench::Workbench(const Platform& platform, const Worker::Opening& opening, Worker::Listeners listeners)
    : preference_file_(platform.files, user_config_folder() + "/settings.toml"),
      preferences_(opening_preferences(preference_file_, opening.place)),
      worker_(platform,
              {opening.target, opening.place,
               [first = opening.first, preferences = preferences_,
                complaint = preference_file_.complaint()](Session& session) {
                   session.look.light = preferences.light;
                   session.look.zoom = preferences.zoom;
                   session.look.panes = preferences.panes;
                   session.window.recent = preferences.recent;
                   if (!complaint.empty()) session.notice = complaint;
                   remember_target(session);
                   if (first) first(session);
               }},
              std::move(listeners)),
      look_{opening.place.present, preferences_.light, preferences_.zoom} {}

void Workbench::save_preferences() {
    const Preferences now = preferences_of(scene()->session);
    try {
        preference_file_.save_changes(std::exchange(preferences_, now), now);
    } catch (const InputError& error) {
        submit([reason = std::string(error.what())](Session& session) {
            session.notice = "The settings were not saved: " + reason;
        });
    }
}

void Workbench::take_status() {
    Worker::Status status = worker_.status();
    const bool is_new = status.scene != status_.scene;
    status_ = std::move(status);
    try {
        if (status_.opening_failure) std::rethrow_exception(status_.opening_failure);
    } catch (const Cancelled&) {
        wants_quit_ = true;
    }
    if (!is_new) return;
    frames_unsettled_ = 2;
    save_preferences();
    look_ = scene()->session.look;
    wants_quit_ = wants_quit_ || scene()->session.wants_quit;
}

void Workbench::hide_resting_pointer(Canvas& canvas, Surface& surface) {
    constexpr double seconds_shown = 2;
    if (canvas.input.pointer_used) pointer_used_ = canvas.input.now;
    const double left = pointer_used_ + seconds_shown - canvas.input.now;
    surface.pointer_hidden = look_.present && left <= 0;
    if (look_.present && left > 0) canvas.wake_in(left);
}

Playback Workbench::playback_now() const {
    Playback playback = scene()->session.playback;
    playback.since_step += seconds_since(status_.scene_time);
    return playback;
}

void Workbench::draw_progress(Canvas& canvas, Rect row) {
    const Theme& theme = canvas.theme;
    canvas.fill(row.inset(-12, 0), look_.present ? theme.panel : theme.window);
    if (button(canvas, row.cut_right(116, 14).inset(0, 2), "cancel", "Cancel (Esc)")) worker_.cancel();
    draw_progress_bar(canvas, row.cut_right(row.w * 0.35F, 14).with_height(6), status_.share_done,
                      seconds_since(*status_.busy_since));
    canvas.text_in(row, status_.cancelling ? "Cancelling" : status_.activity, theme.note().in(theme.text),
                   Align::right);
}

void Workbench::hear_keys(Canvas& canvas, Commands& commands) {
    for (std::string& key : canvas.remaining_keys()) {
        // Quitting waits for nothing, and a key that is held down must not run on after it is let go.
        if (key == "Ctrl+Q") wants_quit_ = true;
        if (keys_.empty() || keys_.back() != key || !canvas.input.repeating) keys_.push_back(std::move(key));
    }
    if (scene() == nullptr || status_.busy_since) return;
    // Letters that were meant for a sheet, and came before it did.
    if (!scene()->controls.overlays.empty())
        std::erase_if(keys_, [](const std::string& key) { return key.size() == 1; });
    for (; !keys_.empty() && commands.empty(); keys_.pop_front()) {
        if (const KeyAction* action = action_for_key(scene()->controls.keys, keys_.front()))
            commands.push_back(action->command);
    }
}

void Workbench::draw(Canvas& canvas, Surface& surface) {
    hide_resting_pointer(canvas, surface);
    const bool waiting = status_.busy_since && seconds_since(*status_.busy_since) > seconds_before_progress;
    if (waiting && canvas.take_key("Esc")) {
        keys_.clear();
        worker_.cancel();
    }
    Commands commands;
    const Playback playback = scene() != nullptr ? playback_now() : Playback{};
    if (scene() != nullptr) draw_screen(canvas, *scene(), {commands, playback, frames_unsettled_ > 0, true});
    if (waiting) {
        const Rect middle = canvas.bounds().inset(canvas.bounds().w / 2 - 370, 0).with_height(28);
        const Rect row = scene() != nullptr ? status_line(canvas) : middle;
        canvas.layer(row.inset(-12, 0), [&] { draw_progress(canvas, row); });
    }
    hear_keys(canvas, commands);

    if (commands.empty() && !status_.busy_since && playback.playing && playback.since_step * playback.speed >= 1)
        commands.emplace_back([](Session& session) { advance(session, 0); });
    settled_ = commands.empty() && !status_.busy_since && !status_.estimating && frames_unsettled_ == 0;
    if (!commands.empty() || frames_unsettled_ > 0 || playback.travel() < 1) canvas.wake_in(0);
    if (playback.playing) canvas.wake_in(std::max(0.0, 1 / playback.speed - playback.since_step));
    if (status_.busy_since) canvas.wake_in(0.1);
    frames_unsettled_ = std::max(0, frames_unsettled_ - 1);
    for (Command& command : commands) worker_.submit(std::move(command));
}

bool Workbench::watch() {
    if (scene() == nullptr) return false;
    Commands commands;
    for (const auto& watcher : scene()->controls.watchers) watcher(commands);
    for (const Command& command : commands) worker_.submit(command);
    return !commands.empty();
}

std::string Workbench::title() const {
    return scene() != nullptr ? scene()->title : "Opening · warpchalk";
}

}  // namespace warpchalk::gui
