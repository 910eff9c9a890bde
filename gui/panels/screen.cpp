#include <ranges>

#include "gui/panels/dividers.hpp"
#include "gui/panels/panels.hpp"

namespace warpchalk::gui {
namespace {

constexpr float panel_gap = 10;
constexpr float usual_beneath_height = 152;

float wanted_height(const Canvas& canvas, const Panel& panel, float width, float usual = 0) {
    if (!panel) return 0;
    return panel.height ? panel.height(canvas, width) : usual;
}

void draw_at_foot(Canvas& canvas, Rect& column, const Panel& panel, float height, const Frame& frame,
                  float gap = panel_gap) {
    if (panel && height > 0) panel.draw(canvas, column.cut_bottom(height, gap), frame);
}

// One line if it can be, in slightly smaller type if it must; else two.
void draw_caption(Canvas& canvas, Rect rect, const std::string& caption, float size, float small_size) {
    const TextStyle style = canvas.theme.caption().sized(size);
    TextStyle small = style.sized(small_size);
    const float smallest = std::max(canvas.theme.smallest, small_size * 0.8F);
    while (small.size - 0.5F >= smallest && canvas.wrap(caption, small, rect.w).size() > 2) small.size -= 0.5F;
    const std::vector<std::string_view> lines = canvas.wrap(caption, small, rect.w);
    if (lines.size() <= 1) {
        canvas.text_in(rect, caption, small.size < small_size ? small : style);
        return;
    }
    canvas.text_in(rect.cut_top(rect.h / 2), lines[0], small);
    canvas.text_in(rect, caption.substr(static_cast<std::size_t>(lines[1].data() - caption.data())), small);
}

// Takes a pane's room off the foot of `column`, which keeps at least `spared`.
Rect cut_pane(Rect& column, Dividers& dividers, Dividers::Pane pane, const char* id, float usual, float spared) {
    constexpr float lowest_pane = 70;
    const Rect rect = column.cut_bottom(dividers.size(pane, usual, lowest_pane, column.h - spared), panel_gap);
    dividers.add(pane, id, {rect.x, rect.y - panel_gap, rect.w, panel_gap}, rect.h);
    return rect;
}

void draw_left_column(Canvas& canvas, Rect column, const Scene& scene, const Frame& frame, Dividers& dividers,
                      bool with_knobs) {
    const float knobs = with_knobs ? std::min(wanted_height(canvas, scene.knobs, column.w), column.h * 0.3F) : 0;
    const float source = wanted_height(canvas, scene.source, column.w);
    const float room = column.h - panel_gap - (knobs > 0 ? knobs + panel_gap : 0);
    const Panel& lowest = scene.lesson ? scene.lesson : scene.findings;
    const float wanted = wanted_height(canvas, lowest, column.w);
    // The page is read whole, so the source gives way to it; but it takes what the source has no use for.
    const float usual = scene.lesson ? std::max(room - source, std::min(wanted, room - std::min(source, 190.0F)))
                                     : std::min(wanted, std::max(room * 0.4F, room - source));
    if (usual > 0)
        lowest.draw(canvas, cut_pane(column, dividers, &Panes::page, "page divider", usual, column.h - room + 140),
                    frame);
    draw_at_foot(canvas, column, scene.knobs, knobs, frame);
    scene.source.draw(canvas, column, frame);
}

void draw_right_column(Canvas& canvas, Rect column, const Scene& scene, const Frame& frame, Dividers& dividers,
                       bool with_knobs) {
    constexpr float knobs_width = 350;
    const float beneath = wanted_height(canvas, scene.beneath, column.w, usual_beneath_height);
    const float usual =
        with_knobs ? std::min(std::max(wanted_height(canvas, scene.knobs, knobs_width), beneath), column.h * 0.32F)
                   : std::min(beneath, column.h * 0.45F);
    if (usual > 0) {
        Rect foot = cut_pane(column, dividers, &Panes::thread, "thread divider", usual, column.h * 0.5F);
        if (with_knobs) scene.knobs.draw(canvas, foot.cut_left(knobs_width, panel_gap), frame);
        scene.beneath.draw(canvas, foot, frame);
    }
    if (scene.lesson) {
        draw_at_foot(canvas, column, scene.findings, std::min(wanted_height(canvas, scene.findings, column.w), 118.0F),
                     frame);
    }
    canvas.fill(column, canvas.theme.panel, panel_radius);
    Rect stage = column.inset(23, 10);
    stage.cut_bottom(8);
    draw_stage(canvas, stage, scene, frame);
}

float left_width(const Session& session) {
    // The user's own code has longer lines than a lesson's, and less beside it.
    const float source = session.source.editing ? 590.0F : session.current_page() != nullptr ? 428.0F : 500.0F;
    return session.source.ptx ? std::max(source, 440.0F) + ptx_width : source;
}

void tend_hidden_source(Canvas& canvas, const Scene& scene, const Frame& frame) {
    canvas.clipped({}, [&] { scene.source.draw(canvas, {}, frame); });
}

void draw_desk(Canvas& canvas, const Scene& scene, const Frame& frame) {
    const bool small = is_small(canvas.bounds());
    Rect area = canvas.bounds().inset(small ? 6 : 12);
    if (!scene.bare) {
        draw_toolbar(canvas, small ? area.cut_top(40, 8) : area.cut_top(32, 14), scene, frame.commands);
        if (!small) area.cut_bottom(14);
    }
    if (scene.cover) {
        tend_hidden_source(canvas, scene, frame);
        return scene.cover.draw(canvas, area, frame);
    }
    if (small) return draw_column(canvas, area, scene, frame);
    const Rect timeline = scene.bare ? Rect{} : area.cut_bottom(32, 22);
    // When the window is zoomed in, the column gives up some of its width to the stage.
    const float squeeze = std::clamp(canvas.bounds().w / 1600, 0.86F, 1.0F);
    Dividers dividers(canvas, scene.session.look.panes);
    const float ptx = scene.session.source.ptx ? ptx_width : 0;
    const float usual = std::min(left_width(scene.session) * squeeze, area.w / 2);
    const Rect left = area.cut_left(dividers.size(&Panes::source, usual - ptx, 340, area.w - 620 - ptx) + ptx, 12);
    dividers.add(&Panes::source, "source divider", {left.right(), left.y, 12, left.h}, left.w - ptx);
    // In a low window, the knobs go beneath the stage, so that the page and its question stay in sight.
    const bool low = canvas.bounds().h < 800 && area.w >= 900 && scene.lesson && scene.knobs && !scene.bare &&
                     !scene.session.window.lane_table;
    draw_left_column(canvas, left, scene, frame, dividers, !low);
    draw_right_column(canvas, area, scene, frame, dividers, low);
    if (scene.bare) return;
    scene.timeline.draw(canvas, timeline, frame);
    if (frame.live) dividers.draw(frame.commands);
}

// Above the timeline, since a small window has no status line.
void draw_notice_box(Canvas& canvas, const std::string& notice) {
    if (notice.empty()) return;
    const TextStyle style = canvas.theme.body().in(canvas.theme.chosen);
    Rect area = canvas.bounds().inset(12, 60);
    const Rect box = area.cut_bottom(paragraph_height(canvas, notice, style, area.w - 20) + 12);
    canvas.fill(box, canvas.theme.rule, 6);
    Rect words = box.inset(10, 6);
    paragraph(canvas, words, notice, style);
}

void draw_presented(Canvas& canvas, const Scene& scene, const Frame& frame) {
    canvas.fill(canvas.bounds(), canvas.theme.panel);
    Rect area = canvas.bounds().inset(15, 5);
    const Rect foot = area.cut_bottom(std::max(20.0F, wanted_height(canvas, scene.footer, area.w)), 4);
    const bool with_source = scene.session.source.editing || scene.session.source.ptx;
    if (scene.cover || !with_source) tend_hidden_source(canvas, scene, frame);
    if (scene.cover) {
        scene.cover.draw(canvas, area, frame);
    } else {
        if (with_source) scene.source.draw(canvas, area.cut_left(area.w * 0.42F, 10), frame);
        if (scene.session.window.lane_table) {
            const float height = wanted_height(canvas, scene.beneath, area.w, usual_beneath_height);
            draw_at_foot(canvas, area, scene.beneath, std::min(height, area.h * 0.4F), frame, 4);
        }
        draw_stage(canvas, area, scene, frame);
    }
    if (scene.session.notice.empty() && scene.footer) scene.footer.draw(canvas, foot, frame);
}

}  // namespace

void draw_stage(Canvas& canvas, Rect area, const Scene& scene, const Frame& frame) {
    const bool present = scene.session.look.present;
    const std::string& caption = scene.stage.caption;
    if (!caption.empty() && canvas.bounds().w < phone_width) {
        // Three lines are kept, so that the picture seldom moves between steps.
        const TextStyle style = canvas.theme.caption().sized(15);
        Rect lines = area.cut_top(std::max(paragraph_height(canvas, caption, style, area.w),
                                           paragraph_height(canvas, "1\n2\n3", style, area.w)),
                                  4);
        paragraph(canvas, lines, caption, style);
    } else if (!caption.empty()) {
        const Rect lines = area.cut_top(present ? 36 : 44, present ? 3 : 6);
        canvas.passage([&] { draw_caption(canvas, lines, caption, present ? 17 : 20, present ? 14 : 16.5F); });
    }
    for (const Panel& strip : std::views::reverse(scene.controls.strips))
        draw_at_foot(canvas, area, strip, wanted_height(canvas, strip, area.w, 32), frame, 6);
    scene.stage.draw(canvas, area, frame.playback, frame.commands);
}

float scale_for(float width, float height, const Look& look) {
    // Present mode is made for its one size.
    return std::max(0.25F, std::min(width / 1600, height / 900)) * (look.present ? 2 : look.zoom);
}

Theme theme_for(const Look& look) {
    Theme theme = look.light ? light_theme : Theme{};
    if (look.present) theme.smallest = smallest_presented;
    return theme;
}

Rect status_line(const Canvas& canvas) {
    return canvas.bounds().cut_bottom(24).inset(12, 0);
}

void draw_screen(Canvas& canvas, const Scene& scene, const Frame& frame) {
    // Beneath an overlay, nothing may answer to keys.
    Commands unheard;
    const Frame lower{scene.controls.overlays.empty() ? frame.commands : unheard, frame.playback, frame.moved,
                      frame.live && scene.controls.overlays.empty()};
    if (scene.session.look.present) {
        draw_presented(canvas, scene, lower);
    } else {
        draw_desk(canvas, scene, lower);
    }
    const auto draw_notice = [&] {
        if (is_small(canvas.bounds()) && !scene.session.look.present)
            return draw_notice_box(canvas, scene.session.notice);
        canvas.text_in(status_line(canvas), scene.session.notice, canvas.theme.note().in(canvas.theme.chosen),
                       Align::centre);
    };
    if (scene.controls.overlays.empty()) return draw_notice();
    canvas.overlay([&] {
        scene.controls.overlays.back().draw(canvas, canvas.bounds(), frame);
        draw_notice();
    });
}

}  // namespace warpchalk::gui
