// The window, as the worker's script sees it: `Shell` in page/protocol.ts. With no threads, it works between frames.
#include <emscripten/bind.h>

#include "gui/model/course/course_model.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/shell/workbench.hpp"
#include "gui/web/messages.hpp"
#include "gui/web/platform.hpp"

namespace warpchalk::gui {
namespace {

void tell_progress(const std::string& activity, std::optional<double> share_done) {
    host().call<void>("progress", activity, share_done ? Js(*share_done) : Js::null());
}

// A link that cannot be followed leaves the first lesson, and its reason.
Worker::Opening opening_at(const LinkFields& fields, bool stage_only) {
    Target first = web_platform().library.load({lessons().front().name}, {}, {});
    first.control.timeout_seconds = first.launch_timeout();
    return {first, {.present = stage_only}, [fields](Session& session) {
                if (!fields.empty()) apply(session, [&](Session& opened) { show_link(opened, fields); });
                KeepProgress{fields.empty()}(session);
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
            .by_touch = page.by_touch};
}

class Shell {
public:
    Shell(const Js& link, bool stage_only)
        : workbench_(web_platform(), opening_at(link_fields(link), stage_only), {.on_progress = tell_progress}) {}

    void show(const Js& link) {
        workbench_.submit([fields = link_fields(link)](Session& session) {
            if (fields.empty()) return toggle_course(session);
            show_link(session, fields);
        });
    }

    void open(const std::string& path) {
        workbench_.submit([path](Session& session) { OpenTarget{session.library().load({path}, {}, {})}(session); });
    }

    bool watch() { return workbench_.watch(); }

    Js frame(const Js& given) {
        const PageInput input = page_input(given);
        draw(input);
        const std::optional<std::string> copied = elements_.copied;
        // What a click or a key has changed is drawn at once, and not a frame later.
        if (workbench_.worker().status().busy_since) draw(at_rest(input));
        if (copied) elements_.copied = copied;
        const bool used =
            input.input.pointer_used || !input.input.keys.empty() || input.menu_choice || input.field != 0;
        if (used) surface_.next_frame = 0;
        return js_object("picture", js_picture(*surface_.drawing, input.input.size), "elements", js_elements(elements_),
                         "scene", std::exchange(scene_news_, Js::null()), "focused", surface_.focus != 0, "nextFrame",
                         surface_.next_frame ? Js(*surface_.next_frame) : Js::null());
    }

private:
    void draw(const PageInput& input) {
        workbench_.worker().catch_up();
        const Scene* const before = workbench_.scene();
        workbench_.take_status();
        if (workbench_.scene() != before) scene_news_ = js_scene(*workbench_.scene());
        const Theme theme = theme_for(workbench_.look());
        const Point size = input.input.size;
        WebCanvas canvas(theme, surface_, input, scale_for(size.x, size.y, workbench_.look()), elements_);
        workbench_.draw(canvas, surface_);
    }

    Workbench workbench_;
    Surface surface_{.drawing = Drawing{}};
    PageElements elements_;
    Js scene_news_ = Js::null();
};

}  // namespace

EMSCRIPTEN_BINDINGS(warpchalk) {
    emscripten::class_<Shell>("Shell")
        .constructor<const Js&, bool>()
        .function("show", &Shell::show)
        .function("open", &Shell::open)
        .function("watch", &Shell::watch)
        .function("frame", &Shell::frame);
}

}  // namespace warpchalk::gui
