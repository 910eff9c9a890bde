#include "gui/export/exporter.hpp"

#include <algorithm>
#include <filesystem>

#include "gui/export/gif.hpp"
#include "gui/export/web_page.hpp"
#include "gui/model/editing/source_model.hpp"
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
    const bool of_steps = order.range.kind == SlideKind::steps;
    visit_slides(session, order.range, [&](const Slide& slide) {
        const double seconds = of_steps || slide.stepped ? 1 : reading_seconds;
        add_gif_step(gif, renderer, slide.session, seconds / order.speed, slide.stepped);
    });
    return gif.finish(closing_seconds);
}

SlideText slide_text(const Scene& scene, const std::string& label) {
    SlideText text{.label = label, .caption = scene.stage.caption};
    const auto& lecture = scene.session.window.lecture;
    if (lecture.walking && lecture.bookmark() != nullptr) {
        text.note = lecture.bookmark()->note;
    } else if (const Page* page = scene.session.current_page()) {
        text.note = page->text;
    }
    const SourceModel source = source_model(scene.session);
    if (source.file == nullptr) return text;
    for (const std::string_view line : source.file->lines) text.source.append(line).append("\n");
    text.line = source.line;
    return text;
}

std::string title_of(const Session& session, SlideKind kind) {
    if (kind == SlideKind::bookmarks) {
        const Lecture& lecture = *session.window.lecture.lecture;
        return lecture.title.empty() ? std::filesystem::path(lecture.path).stem().string() : lecture.title;
    }
    return session.target.scenario ? session.target.scenario->title
                                   : std::filesystem::path(session.name()).filename().string();
}

std::string web_page_of(const Session& session, const ExportOrder& order, Renderer& renderer) {
    WebPage page;
    visit_slides(session, order.range, [&](const Slide& slide) {
        Scene scene = *prepare_scene(slide.session);
        scene.bare = true;
        page.add(renderer.trace(scene), slide_text(scene, slide.label));
    });
    return page.html(title_of(session, order.range.kind), size_of(order), theme_for(session.look), renderer);
}

}  // namespace

PictureSize size_of(const ExportOrder& order) {
    return order.size.value_or(order.format == ExportFormat::gif ? PictureSize{1280, 720} : PictureSize{});
}

std::string exported_bytes(Session session, const ExportOrder& order, Renderer& renderer) {
    session.playback = {.speed = session.playback.speed};
    session.window.waits_for_estimates = true;
    if (order.format == ExportFormat::png) return png_bytes(renderer.render(*prepare_scene(session)));
    return (order.format == ExportFormat::gif ? gif_of : web_page_of)(session, order, renderer);
}

}  // namespace warpchalk::gui
