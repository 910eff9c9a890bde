#include "gui/web/messages.hpp"

#include "gui/model/course/lesson_model.hpp"
#include "gui/model/debugging/findings_model.hpp"

namespace warpchalk::gui {
namespace {

Point js_point(const Js& point) {
    return {point["x"].as<float>(), point["y"].as<float>()};
}

Js js_rect(Rect rect) {
    return js_object("x", rect.x, "y", rect.y, "w", rect.w, "h", rect.h);
}

Js js_course(const CourseModel& course) {
    std::vector<std::string> words{course.totals};
    for (const CourseGroup& group : course.groups)
        for (const CourseRow& row : group.rows) words.push_back(row.title + ". " + row.summary + " " + row.status);
    return js_object("heading", "The course", "paragraphs", Js::array(words));
}

Js js_page(const Session& session) {
    if (const auto course = course_model(session)) return js_course(*course);
    const LessonModel lesson = lesson_model(session);
    if (lesson.page == nullptr) return Js::null();
    std::vector<std::string> words;
    words.reserve(lesson.paragraphs.size());
    for (const LinkedText& paragraph : lesson.paragraphs) words.push_back(paragraph.text);
    for (const Excerpt& excerpt : lesson.page->excerpts) words.insert(words.end(), {excerpt.label, excerpt.text});
    words.push_back(lesson.question.text);
    if (const auto& question = lesson.page->prediction)
        words.insert(words.end(), question->choices.begin(), question->choices.end());
    words.insert(words.end(), {lesson.caveat, lesson.outcome, lesson.reply.text, lesson.explanation.text});
    std::erase(words, "");
    return js_object("heading", lesson.heading, "paragraphs", Js::array(words));
}

}  // namespace

PageInput page_input(const Js& input) {
    PageInput page{.input = {.size = js_point(input["size"]),
                             .now = input["now"].as<double>(),
                             .elapsed = input["elapsed"].as<float>(),
                             .keys = emscripten::vecFromJSArray<std::string>(input["keys"]),
                             .typed = input["typed"].as<std::string>(),
                             .shift = input["shift"].isTrue(),
                             .repeating = input["repeating"].isTrue(),
                             .pointer = js_point(input["pointer"]),
                             .wheel = input["wheel"].as<float>(),
                             .clicks = input["clicks"].as<int>(),
                             .button_down = input["buttonDown"].isTrue(),
                             .dragging = input["dragging"].isTrue(),
                             .pointer_used = input["pointerUsed"].isTrue()},
                   .density = input["density"].as<float>(),
                   .right_click = input["rightClick"].isTrue(),
                   .by_touch = input["byTouch"].isTrue(),
                   .moved = js_point(input["moved"]),
                   .scrolled = js_point(input["scrolled"]),
                   .field = input["field"].as<u32>(),
                   .pasted = input["pasted"].as<std::string>()};
    if (input["fieldText"].isString()) page.field_text = input["fieldText"].as<std::string>();
    if (input["menuChoice"].isNumber()) page.menu_choice = input["menuChoice"].as<int>();
    return page;
}

LinkFields link_fields(const Js& fields) {
    LinkFields read;
    for (const Js& field : emscripten::vecFromJSArray<Js>(fields))
        read.emplace_back(field["key"].as<std::string>(), field["value"].as<std::string>());
    return read;
}

Js js_link(const LinkFields& fields) {
    return js_list(fields, [](const auto& field) { return js_object("key", field.first, "value", field.second); });
}

Js js_picture(const Drawing& drawing, Point size) {
    std::vector<float> numbers;
    Js texts = Js::array();
    for (const Shape& shape : drawing) {
        if (shape.clip.w <= 0 || shape.clip.h <= 0) continue;
        const auto& [a, b, c] = shape.points;
        const Colour colour = shape.colour;
        // A float holds 24 bits exactly.
        numbers.insert(numbers.end(), {real(shape.kind), real(colour.red << 16 | colour.green << 8 | colour.blue),
                                       real(colour.alpha), a.x, a.y, b.x, b.y, c.x, c.y, shape.size, shape.thickness,
                                       real(shape.face), shape.clip.x, shape.clip.y, shape.clip.w, shape.clip.h});
        if (shape.kind == Shape::Kind::text) texts.call<void>("push", shape.text);
    }
    const Js shapes = Js(emscripten::typed_memory_view(numbers.size(), numbers.data())).call<Js>("slice");
    return js_object("width", size.x, "height", size.y, "shapes", shapes, "texts", texts);
}

Js js_elements(const PageElements& elements) {
    const Js fields = js_list(elements.fields, [](const PageElements::Field& field) {
        return js_object("number", field.number, "label", field.label, "text", field.text, "rect", js_rect(field.rect),
                         "em", field.em, "active", field.active);
    });
    const Js menu = js_list(elements.menu, [](const MenuItem& item) {
        return js_object("label", item.label, "ticked", item.ticked, "heading", item.heading);
    });
    const Js passages = js_list(elements.passages, [](const PageElements::Passage& passage) {
        const Shape& first = passage.lines.front();
        const Js lines = js_list(passage.lines,
                                 [](const Shape& line) { return js_object("text", line.text, "y", line.points[0].y); });
        return js_object("lines", lines, "x", first.points[0].x, "face", static_cast<int>(first.face), "em", first.size,
                         "clip", js_rect(first.clip));
    });
    return js_object("passages", passages, "atLastControl", elements.at_last_control, "fields", fields, "menu", menu,
                     "menuAnchor", js_rect(elements.menu_anchor), "tooltip", elements.tooltip, "cursor",
                     elements.cursor, "copied", elements.copied ? Js(*elements.copied) : Js::null());
}

Js js_scene(const Scene& scene) {
    const Session& session = scene.session;
    const LectureState& lecture = session.window.lecture;
    const Js findings = js_list(finding_rows(session), [](const FindingRow& row) {
        return js_object("heading", row.heading, "text", row.text);
    });
    return js_object("title", scene.title, "link", js_link(link_of(session)), "caption",
                     scene.stage.caption + scene.stage.own_captions, "note",
                     lecture.walking && lecture.bookmark() != nullptr ? lecture.bookmark()->note : "", "page",
                     js_page(session), "findings", findings, "notice", session.notice, "failure", session.failure,
                     "light", session.look.light, "present", session.look.present, "playing", session.playback.playing);
}

}  // namespace warpchalk::gui
