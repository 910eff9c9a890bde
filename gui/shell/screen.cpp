#include "gui/shell/screen.hpp"

#include <fmt/format.h>

#include "gui/draw/widgets.hpp"
#include "gui/panels/findings_panel.hpp"
#include "gui/panels/keys.hpp"
#include "gui/panels/lesson_panel.hpp"
#include "gui/panels/source_panel.hpp"
#include "gui/panels/thread_panel.hpp"
#include "gui/panels/timeline_panel.hpp"
#include "gui/panels/toolbar.hpp"

namespace warpchalk::gui {
namespace {

constexpr float panel_gap = 10;

// One line if it can be, in slightly smaller type if it must; else two.
void draw_caption(Canvas& canvas, Rect rect, const std::string& caption) {
    const TextStyle style = canvas.theme.caption();
    const TextStyle small = style.sized(16.5F);
    const std::vector<std::string_view> lines = canvas.wrap(caption, small, rect.w);
    if (lines.size() <= 1) {
        canvas.text_in(rect, caption, style);
        return;
    }
    canvas.text_in(rect.cut_top(rect.h / 2), lines[0], small);
    canvas.text_in(rect, caption.substr(static_cast<std::size_t>(lines[1].data() - caption.data())), small);
}

void draw_notice(Canvas& canvas, Rect window, const std::string& notice) {
    if (notice.empty()) return;
    canvas.text_in(window.cut_bottom(24).inset(12, 0), notice, canvas.theme.note().in(canvas.theme.chosen),
                   Align::centre);
}

}  // namespace

float scale_for(float width, float height) {
    return std::max(0.25F, std::min(width / 1600, height / 900));
}

void Screen::prepare(const Session& session) {
    const View* view = find_view(session.view);
    if (view == nullptr) view = &views().front();
    std::optional<Stage> finding = prepare_finding_stage(session);
    models_ = {view,
               finding ? std::move(*finding) : view->prepare(session),
               source_model(session),
               knob_rows(session),
               lesson_model(session),
               finding_rows(session),
               timeline_model(session)};
    revision_ = session.revision;
    frames_unsettled_ = 2;
    drafts_.clear();
    if (!session.reveal && session.notice.empty() && session.moment.position == 0) guess_.clear();
}

void Screen::draw_left_column(Canvas& canvas, Rect column, Commands& commands) {
    const bool moved = frames_unsettled_ > 0;
    const float knobs = std::min(knobs_height(models_.knobs), column.h * 0.3F);
    const float source = source_height(canvas, models_.source, column.w);
    const float room = column.h - panel_gap - (knobs > 0 ? knobs + panel_gap : 0);
    if (!findings_on_left()) {
        // The page is read whole, so the source gives way to it; but it takes what the source has no use for.
        const float wanted = lesson_height(canvas, models_.lesson, column.w);
        const float height = std::max(room - source, std::min(wanted, room - std::min(source, 190.0F)));
        draw_lesson(canvas, column.cut_bottom(height, panel_gap), models_.lesson, guess_, commands);
    } else if (!models_.findings.empty()) {
        const float height =
            std::min(findings_height(canvas, models_.findings, column.w), std::max(room * 0.4F, room - source));
        draw_findings(canvas, column.cut_bottom(height, panel_gap), models_.findings, moved, commands);
    }
    if (knobs > 0) draw_knobs(canvas, column.cut_bottom(knobs, panel_gap), models_.knobs, drafts_, commands);
    draw_source(canvas, column, models_.source, moved, commands);
}

void Screen::draw_right_column(Canvas& canvas, Rect column, const Session& session, Commands& commands) const {
    const bool moved = frames_unsettled_ > 0;
    draw_thread_details(canvas, column.cut_bottom(152, panel_gap), models_.stage.details, moved);
    if (!findings_on_left() && !models_.findings.empty()) {
        const float height = std::min(findings_height(canvas, models_.findings, column.w), 118.0F);
        draw_findings(canvas, column.cut_bottom(height, panel_gap), models_.findings, moved, commands);
    }
    canvas.fill(column, canvas.theme.panel, panel_radius);
    Rect stage = column.inset(23, 10);
    draw_caption(canvas, stage.cut_top(44, 6), models_.stage.caption);
    stage.cut_bottom(8);
    models_.stage.draw(canvas, stage, session.playback, commands);
}

Commands Screen::draw(Canvas& canvas, const Session& session) {
    if (revision_ != session.revision) prepare(session);
    Commands commands;
    read_keys(commands);
    Rect area = canvas.bounds().inset(12);
    // The user's own code has longer lines than a lesson's, and less beside it.
    const float left_width = models_.lesson.page != nullptr ? 428 : 500;
    draw_toolbar(canvas, area.cut_top(32, 14), left_width, session, models_.view->name, lessons_, commands);
    area.cut_bottom(14);
    draw_timeline(canvas, area.cut_bottom(32, 22), models_.timeline, session.playback, commands);
    draw_left_column(canvas, area.cut_left(left_width, 12), commands);
    draw_right_column(canvas, area, session, commands);
    draw_notice(canvas, canvas.bounds(), session.notice);
    if (session.showing_keys) draw_key_list(canvas, commands);
    frames_unsettled_ = std::max(0, frames_unsettled_ - 1);
    return commands;
}

std::string Screen::title(const Session& session) const {
    return fmt::format("{} · {} · {} · {} · warpchalk", session.name(), models_.view->title, models_.timeline.label,
                       models_.stage.details.title.empty() ? "no thread" : models_.stage.details.title);
}

}  // namespace warpchalk::gui
