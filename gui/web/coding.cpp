#include "gui/web/coding.hpp"

#include <emscripten/bind.h>
#include <fmt/format.h>

#include "gui/draw/marked_text.hpp"
#include "gui/model/course/course_model.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/web/code_link.hpp"
#include "gui/web/coding_messages.hpp"
#include "gui/web/messages.hpp"
#include "gui/web/platform.hpp"
#include "gui/web/programs.hpp"
#include "gui/web/remote.hpp"
#include "gui/web/web_canvas.hpp"

namespace warpchalk::gui {
namespace {

// A file with one could not be read back.
std::string typed_text(const Js& text) {
    auto typed = text.as<std::string>();
    std::erase(typed, '\0');
    return typed;
}

void keep_text(const std::string& path, const Js& text) {
    const Files& files = web_platform().files;
    if (!files.is_file(path)) return;
    Document document(files, files.home_of(path), "");
    document.buffer.replace_all(typed_text(text));
    document.keep();
}

Js store_from_page(const Js& given, const std::string& arguments) {
    Sources files;
    for (const Js& file : emscripten::vecFromJSArray<Js>(given))
        files.push_back({.name = file["name"].as<std::string>(), .text = file["bytes"].as<std::string>()});
    try {
        return js_object("path", program_folder(store_program(std::move(files), arguments)));
    } catch (const std::runtime_error& error) {
        return js_object("refusal", std::string(error.what()));
    }
}

void tell_of_programs(const Session& session) {
    const auto& open = session.target.program;
    tell_page("programs", js_list(program_names(), [&](const std::string& name) {
                  return js_object("name", name, "open", open && open->folder == program_folder(name));
              }));
}

void build_program_as_opened(Session& session) {
    ApplyEdits apply{.may_run_host_code = true};
    for (const EditableFile& file : editable_files(session)) apply.texts[file.name] = file.ran;
    apply(session);
}

Command run_with_arguments(std::string arguments) {
    return [arguments = std::move(arguments)](Session& session) {
        if (!session.target.program) return;
        const std::string folder = session.target.program->folder;
        set_program_arguments(folder, arguments);
        OpenTarget{program_target(folder)}(session);
    };
}

}  // namespace

void tell_page(const char* kind, const Js& news) {
    host().call<void>("tell", js_object("kind", std::string(kind), "news", news));
}

Coding::Coding(Workbench& workbench, Surface& surface) : workbench_(workbench) {
    surface.kept.get<ShellEditor>() = {
        [this](Editor& editor, Commands& commands) { hear(editor, commands); },
        [this](Canvas& canvas, Rect rect, Editor& editor) { place(canvas, rect, editor); }};
}

void Coding::act(const Js& action) {
    const auto kind = action["kind"].as<std::string>();
    if (kind == "retry") {
        workbench_.submit(ask_compiler_again);
    } else if (kind == "arguments") {
        workbench_.submit(run_with_arguments(action["text"].as<std::string>()));
    } else if (kind == "remove") {
        workbench_.submit([name = action["name"].as<std::string>()](Session&) { remove_program(name); });
    } else if (kind == "finding") {
        workbench_.submit([index = action["index"].as<u32>()](Session& session) {
            if (index < session.run->report().findings.size()) GoToFinding{index}(session);
        });
    } else {
        actions_.push_back(action);
    }
}

void Coding::hear(Editor& editor, Commands& commands) {
    if (kept_ != heard_ && editor.is_kept()) tell_page("kept", Js(kept_ = heard_));
    for (const Js& action : std::exchange(actions_, {})) carry_out(action, editor, commands);
    const EditorStatus& status = editor.shown().status;
    if (const std::string now = status.text + status.swap; std::exchange(told_status_, now) != now)
        tell_page("status", js_object("text", read_prose(status.text).text, "swap", status.swap));
}

void Coding::carry_out(const Js& action, Editor& editor, Commands& commands) {
    const auto kind = action["kind"].as<std::string>();
    if (kind == "text") {
        heard_ = action["number"].as<u32>();
        const auto path = action["path"].as<std::string>();
        Document* document = editor.document_at(path);
        if (document == nullptr) return keep_text(path, action["text"]);
        document->buffer.replace_all(typed_text(action["text"]));
    }
    if (editor.document() == nullptr) return;
    if (kind == "open") editor.open(commands);
    if (kind == "blur") editor.lose_focus();
    if (kind == "close") editor.close(commands);
    if (kind == "swap") editor.swap_version(commands);
    if (kind == "run") editor.run(commands);
    if (kind == "breakpoint") commands.push_back(breakpoint_toggle(editor.shown(), action["line"].as<u32>()));
    if (kind == "download")
        tell_page("download",
                  js_object("name", editor.shown().model.file_name, "text", editor.document()->buffer.text()));
    if (kind == "share") tell_page("share", js_link(code_fields(workbench_.scene()->session, editor)));
}

void Coding::place(Canvas& canvas, Rect rect, Editor& editor) {
    const EditedSource& source = editor.shown();
    const Rect shown = static_cast<const WebCanvas&>(canvas).part_in_sight(rect.inset(3, 0));
    if (source.model.file == nullptr || shown.h <= 0) return;
    const float em = std::max(canvas.theme.code().size, canvas.theme.smallest) * canvas.scale();
    place_ = {shown.x, shown.y, shown.w, shown.h, em};
    const Document& document = *editor.document();
    const std::string now = fmt::format("{} {} {} {} {} {}", document.home().path, document.buffer.version(), heard_,
                                        editor.focused(), fmt::ptr(workbench_.scene()), scenes_);
    if (std::exchange(told_source_, now) == now) return;
    Js news = js_source(editor, canvas.theme);
    news.set("heard", heard_);
    tell_page("source", news);
}

void Coding::tell_of_scene(const Session& session) {
    tell_page("scene", js_object("editable", !course_model(session) && !editable_files(session).empty(), "own",
                                 session.target.program || !session.edits.texts.empty(), "lack",
                                 session.platform->toolchain.lack, "exercise", js_exercise(session)));
    tell_of_programs(session);
    if (std::exchange(told_run_, session.run).lock() == session.run) return;
    tell_page("program", js_program(session));
    if (is_unbuilt(session.run->replay.recording()) && session.edits.texts.empty())
        workbench_.submit(build_program_as_opened);
}

void Coding::after_drawing(bool scene_is_new) {
    if (scene_is_new) {
        ++scenes_;
        tell_of_scene(workbench_.scene()->session);
    }
    const auto now = std::exchange(place_, std::nullopt);
    if (!now) told_source_.clear();
    if (std::exchange(told_place_, now) == now) return;
    if (!now) return tell_page("place");
    const auto [x, y, w, h, em] = *now;
    tell_page("place", js_object("x", x, "y", y, "w", w, "h", h, "em", em));
}

EMSCRIPTEN_BINDINGS(coding) {
    emscripten::function("keepText", &keep_text);
    emscripten::function("storeProgram", &store_from_page);
    emscripten::function("holdOwnCode", &hold_own_code);
}

}  // namespace warpchalk::gui
