#include "gui/export/exporter.hpp"

#include <algorithm>

#include "gui/export/fonts.hpp"
#include "gui/export/gif.hpp"
#include "gui/export/pdf.hpp"
#include "gui/export/web_page.hpp"
#include "gui/model/files/slides.hpp"
#include "gui/model/session/own_steps.hpp"
#include "gui/panels/scene.hpp"

namespace warpchalk::gui {
namespace {

constexpr double gif_frame_seconds = 0.05;
constexpr double travel_seconds = 0.4;
constexpr double reading_seconds = 4;
constexpr double closing_seconds = 1.5;

// Values travel between lanes and memory, and then the picture rests.
void add_gif_step(GifWriter& gif, Renderer& renderer, Session slide, double seconds, bool arrives) {
    const bool travels = arrives && (slide.moment.accessed() || own_steps(slide) != nullptr);
    const int frames = travels ? static_cast<int>(std::min(travel_seconds, seconds / 2) / gif_frame_seconds) : 0;
    const Playback resting = slide.playback;
    slide.playback.since_step = 1e-3;
    const double whole_way = slide.playback.since_step / slide.playback.travel();
    for (int frame = 0; frame < frames; ++frame) {
        slide.playback.since_step = whole_way * (frame + 1) / (frames + 1);
        gif.add(renderer.render(*prepare_scene(slide)), gif_frame_seconds);
    }
    slide.playback = resting;
    gif.add(renderer.render(*prepare_scene(slide)), seconds - frames * gif_frame_seconds);
}

std::string gif_of(const Session& session, const ExportOrder& order, Renderer& renderer) {
    GifWriter gif;
    const bool of_steps = order.range->kind == SlideKind::steps;
    visit_slides(session, *order.range, [&](const Slide& slide) {
        const bool stepped = slide.click == BookmarkClick::step;
        const double seconds = of_steps || stepped ? 1 : reading_seconds;
        add_gif_step(gif, renderer, slide.session, seconds / order.speed, stepped);
    });
    return gif.finish(closing_seconds);
}

std::string web_page_of(const Session& session, const ExportOrder& order, Renderer& renderer) {
    WebPage page;
    visit_slides(session, *order.range,
                 [&](const Slide& slide) { add_to_web_page(page, renderer, slide.session, slide.label); });
    return page.html(export_title(session, order), size_of(order), theme_for(session.look));
}

}  // namespace

std::string exported_bytes(const Session& shown, const ExportOrder& order, Renderer& renderer) {
    const Session session = ready_for_export(shown);
    if (order.format == ExportFormat::png) return png_bytes(renderer.render(*scene_for(session, order.layout)));
    if (order.format == ExportFormat::svg) {
        const Paper paper = paper_of(order);
        return svg_document(renderer.trace(*scene_for(session, order.layout)), paper.size, paper.points, font_subset);
    }
    if (order.format == ExportFormat::pdf) return pdf_of(session, order, renderer);
    return (order.format == ExportFormat::gif ? gif_of : web_page_of)(session, order, renderer);
}

}  // namespace warpchalk::gui
