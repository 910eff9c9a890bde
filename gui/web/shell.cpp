// The window, as the worker's script sees it: `Shell` in page/protocol.ts. With no threads, it works between frames.
#include <emscripten/bind.h>

#include "gui/model/course/course_model.hpp"
#include "gui/model/debugging/differences.hpp"
#include "gui/model/files/lecture_commands.hpp"
#include "gui/model/session/look.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/shell/workbench.hpp"
#include "gui/web/code_link.hpp"
#include "gui/web/coding.hpp"
#include "gui/web/messages.hpp"
#include "gui/web/platform.hpp"
#include "gui/web/site_extras.hpp"
#include "sim/reference/numbers/numbers_file.hpp"

namespace warpchalk::gui {
namespace {

// Type stays readable: where the desk would be too small for that, the window is drawn at the size of the page's text.
float page_scale(Point size, float density, const Look& look) {
    constexpr float comfortable = 0.9F;
    constexpr float readable = 0.8F;
    const float fitted = scale_for(size.x, size.y, {.present = look.present});
    if (look.present) return std::max(fitted, std::min(comfortable * density, size.y / 450));
    const float largest = fitted * zoom_levels.back();
    const bool upright = size.y > size.x && is_small({0, 0, size.x / density, size.y / density});
    if (upright || largest < readable * density) return density * look.zoom;
    return std::clamp(comfortable * density, fitted, largest) * look.zoom;
}

Command follow_link(const LinkFields& fields) {
    return [fields](Session& session) { show_link(session, with_code_received(*session.platform, fields)); };
}

// A link that cannot be followed leaves the first lesson, and its reason.
Worker::Opening opening_at(const LinkFields& fields, bool stage_only) {
    use_site_glossaries();
    Target first = web_platform().library.load({lessons().front().name}, {}, {});
    first.control.timeout_seconds = first.launch_timeout();
    return {first, {.present = stage_only}, [fields](Session& session) {
                if (!fields.empty()) gui::apply(session, follow_link(fields));
                KeepProgress{fields.empty() && !session.look.present}(session);
            }};
}

// The same moment, after all that the user did has been heard.
PageInput at_rest(const PageInput& page) {
    const Input& input = page.input;
    return {.input = {.size = input.size,
                      .now = input.now,
                      .shift = input.shift,
                      .pointer = input.pointer,
                      .button_down = input.button_down,
                      .dragging = input.dragging},
            .density = page.density,
            .by_touch = page.by_touch};
}

class Shell {
public:
    Shell(const Js& link, bool stage_only)
        : workbench_(web_platform(), opening_at(link_fields(link), stage_only),
                     {.on_progress = std::bind_front(&Shell::tell_progress, this)}),
          stage_only_(stage_only) {}

    void show(const Js& link) { workbench_.submit(follow_link(link_fields(link))); }

    void open(const std::string& path) {
        if (is_lecture(path)) return workbench_.submit(OpenLecture{path});
        if (reference::is_numbers_file(path)) return workbench_.submit(CompareWithFile{path});
        workbench_.submit([path](Session& session) { OpenTarget{session.library().load({path}, {}, {})}(session); });
    }

    void act(const Js& action) { coding_.act(action); }

    bool watch() { return workbench_.watch(); }

    void estimate() {
        workbench_.worker().estimate_one(
            [] { return host().call<bool>("progress", std::string("Estimating"), Js::null()); });
    }

    Js frame(const Js& given) {
        PageInput input = page_input(given);
        // They would bring out the rest of the window.
        if (stage_only_)
            std::erase_if(input.input.keys, [](const std::string& key) { return key == "p" || key == "Esc"; });
        draw(input);
        const std::optional<std::string> copied = elements_.copied;
        const std::optional<std::string> opened = elements_.opened;
        // What a click or a key has changed is drawn at once, and not a frame later.
        if (workbench_.worker().status().busy_since) draw(at_rest(input));
        if (copied) elements_.copied = copied;
        if (opened) elements_.opened = opened;
        const bool used =
            input.input.pointer_used || !input.input.keys.empty() || input.menu_choice || input.field != 0;
        if (used) surface_.next_frame = 0;
        return js_object("picture", js_picture(*surface_.drawing, input.input.size), "elements", js_elements(elements_),
                         "scene", std::exchange(scene_news_, Js::null()), "focused", surface_.focus != 0, "estimating",
                         workbench_.worker().status().estimating, "nextFrame",
                         surface_.next_frame ? Js(*surface_.next_frame) : Js::null());
    }

private:
    void tell_progress(const std::string& activity, std::optional<double> share_done) {
        if (!host().call<bool>("progress", activity, share_done ? Js(*share_done) : Js::null()))
            workbench_.worker().cancel();
    }

    void draw(const PageInput& input) {
        workbench_.worker().catch_up();
        const Scene* const before = workbench_.scene();
        workbench_.take_status();
        if (workbench_.scene() != before) scene_news_ = js_scene(*workbench_.scene());
        const Point size = input.input.size;
        const float scale = page_scale(size, input.density, workbench_.look());
        Theme theme = theme_for(workbench_.look());
        if (is_small({0, 0, size.x / scale, size.y / scale})) theme.smallest = std::max(theme.smallest, 11.0F);
        WebCanvas canvas(theme, surface_, input, scale, elements_);
        workbench_.draw(canvas, surface_);
        coding_.after_drawing(workbench_.scene() != before);
    }

    Workbench workbench_;
    bool stage_only_;
    Surface surface_{.drawing = Drawing{}};
    Coding coding_{workbench_, surface_};
    PageElements elements_;
    Js scene_news_ = Js::null();
};

}  // namespace

EMSCRIPTEN_BINDINGS(warpchalk) {
    emscripten::class_<Shell>("Shell")
        .constructor<const Js&, bool>()
        .function("show", &Shell::show)
        .function("open", &Shell::open)
        .function("act", &Shell::act)
        .function("watch", &Shell::watch)
        .function("estimate", &Shell::estimate)
        .function("frame", &Shell::frame);
}

}  // namespace warpchalk::gui
