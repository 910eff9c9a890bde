#include "gui/shell/export/exporter.hpp"

#include <algorithm>
#include <filesystem>

#include "gui/model/editing/source_model.hpp"
#include "gui/model/files/lecture_commands.hpp"
#include "gui/model/session/host_stepping.hpp"
#include "gui/panels/scene.hpp"
#include "gui/shell/export/gif.hpp"
#include "gui/shell/export/web_page.hpp"
#include "gui/shell/offscreen.hpp"
#include "gui/shell/screen.hpp"
#include "scenarios/standalone/standalone.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"

namespace warpchalk::gui {
namespace {

constexpr PictureSize usual_gif_size{1280, 720};
constexpr u64 usual_gif_steps = 40;
constexpr u64 usual_page_steps = 200;

constexpr double gif_frame_seconds = 0.05;
constexpr double travel_seconds = 0.4;
constexpr double reading_seconds = 4;
constexpr double closing_seconds = 1.5;

// Values travel between lanes and memory, and then the picture rests.
void add_gif_step(GifWriter& gif, Painter& painter, Session slide, double seconds, bool arrives) {
    const bool travels = arrives && (slide.moment.accessed() || steps_host(slide));
    const int frames = travels ? static_cast<int>(std::min(travel_seconds, seconds / 2) / gif_frame_seconds) : 0;
    const Playback resting = slide.playback;
    slide.playback.since_step = 1e-3;
    const double whole_way = slide.playback.since_step / slide.playback.travel();
    for (int frame = 0; frame < frames; ++frame) {
        slide.playback.since_step = whole_way * (frame + 1) / (frames + 1);
        gif.add(painter.render(slide), gif_frame_seconds);
    }
    slide.playback = resting;
    gif.add(painter.render(slide), seconds - frames * gif_frame_seconds);
}

std::string gif_of(const Session& session, const ExportOrder& order) {
    Painter painter(order.size.value_or(usual_gif_size));
    GifWriter gif;
    const bool of_steps = order.range.kind == SlideKind::steps;
    visit_slides(session, order.range, [&](const Slide& slide) {
        const double seconds = of_steps || slide.stepped ? 1 : reading_seconds;
        add_gif_step(gif, painter, slide.session, seconds / order.speed, slide.stepped);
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

std::string web_page_of(const Session& session, const ExportOrder& order) {
    const PictureSize size = order.size.value_or(PictureSize{});
    Painter painter(size);
    WebPage page;
    visit_slides(session, order.range, [&](const Slide& slide) {
        Scene scene = *prepare_scene(slide.session);
        scene.bare = true;
        page.add(painter.trace(scene), slide_text(scene, slide.label));
    });
    return page.html(title_of(session, order.range.kind), size, theme_for(session.look));
}

std::string program_of(const Session& session, const std::string& path) {
    if (!session.target.scenario) throw InputError("Only a lesson or a scenario can be made into a program.");
    require_replaceable_program(path);
    return standalone_program({*session.target.scenario, session.knobs, session.settings, session.target.compile,
                               std::filesystem::path(path).filename()});
}

}  // namespace

SlideRange usual_range(const Session& session, ExportFormat format, SlideKind kind, std::optional<u64> first) {
    SlideRange range = all_slides(session, kind);
    range.first = first.value_or(range.first);
    const u64 most = format == ExportFormat::gif ? usual_gif_steps : usual_page_steps;
    if (kind == SlideKind::steps && range.first <= range.last) range.last = std::min(range.last, range.first + most);
    return range;
}

void export_session(const Session& session, const ExportOrder& order) {
    require_writable(order.path);
    Session still = session;
    still.playback = {.speed = session.playback.speed};
    switch (order.format) {
        case ExportFormat::png:
            return write_png(render(still, order.size.value_or(PictureSize{})), order.path);
        case ExportFormat::gif:
            return save_file(order.path, gif_of(still, order));
        case ExportFormat::html:
            return save_file(order.path, web_page_of(still, order));
        case ExportFormat::program:
            return save_file(order.path, program_of(still, order.path));
    }
}

}  // namespace warpchalk::gui
