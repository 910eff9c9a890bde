#include "gui/paper/sheets.hpp"

#include <filesystem>

#include "gui/model/files/slides.hpp"
#include "gui/paper/handout.hpp"
#include "gui/paper/page_flow.hpp"

namespace warpchalk::gui {
namespace {

// That of a slide in most programs.
constexpr float slide_width_in_points = 960;

bool is_on_a4(const ExportOrder& order) {
    return order.layout == ExportLayout::handout || order.layout == ExportLayout::worksheet;
}

}  // namespace

Tracer::Draw Tracer::drawing_of(const Scene& scene) {
    return [&scene](Canvas& canvas, bool moved) {
        Commands unheard;
        draw_screen(canvas, scene, {unheard, scene.session.playback, moved});
    };
}

PictureSize size_of(const ExportOrder& order) {
    if (is_on_a4(order)) return {};
    return order.size.value_or(order.format == ExportFormat::gif ? PictureSize{1280, 720} : PictureSize{});
}

Session ready_for_export(Session session) {
    session.playback = {.speed = session.playback.speed};
    session.window.waits_for_estimates = true;
    return session;
}

std::shared_ptr<const Scene> scene_for(const Session& session, ExportLayout layout) {
    if (layout == ExportLayout::window) return prepare_scene(session);
    Session shown = session;
    shown.look.present = true;
    shown.presenting.on_slide = shown.source.editing = shown.source.ptx = false;
    shown.notice.clear();
    stop_walking(shown);
    if (!shown.guess_open()) shown.guess = {};
    // Its parts point into the scene that was prepared, so the copy keeps that alive.
    const std::shared_ptr<const Scene> whole = prepare_scene(shown);
    const std::shared_ptr<Scene> scene(new Scene(*whole), [whole](const Scene* copy) { delete copy; });
    // Why a run stopped, or what a finding says, belongs to its picture. A page's question does not.
    const Page* page = session.current_page();
    if (page != nullptr && page->prediction && session.run->report().unsupported.empty())
        scene->controls.strips.clear();
    return scene;
}

std::string export_title(const Session& session, const ExportOrder& order) {
    if (order.range && order.range->kind == SlideKind::bookmarks) {
        const Lecture& lecture = *session.window.lecture.lecture;
        return lecture.title.empty() ? std::filesystem::path(lecture.path).stem().string() : lecture.title;
    }
    const std::string name = std::filesystem::path(session.name()).filename();
    return session.target.scenario && !session.target.scenario->title.empty() ? session.target.scenario->title : name;
}

Paper paper_of(const ExportOrder& order) {
    if (is_on_a4(order)) return PageFlow::paper;
    const PictureSize size = size_of(order);
    return {{real(size.width), real(size.height)}, slide_width_in_points / real(size.width)};
}

void visit_sheets(const Session& session, const ExportOrder& order, Tracer& tracer, const SheetVisitor& visit) {
    if (is_on_a4(order)) return write_handout(session, order, tracer, visit);
    const auto add = [&](const Session& shown) { visit(tracer.trace(*scene_for(shown, order.layout))); };
    if (!order.range) return add(session);
    visit_slides(session, *order.range, [&](const Slide& slide) {
        if (order.layout == ExportLayout::window || !slide.session.presenting.on_slide || !slide.session.look.present)
            add(slide.session);
    });
}

}  // namespace warpchalk::gui
