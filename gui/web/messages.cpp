#include "gui/web/messages.hpp"

#include <set>

#include "gui/draw/marked_text.hpp"
#include "gui/model/course/lesson_model.hpp"
#include "gui/model/debugging/findings_model.hpp"
#include "scenarios/markdown/picture.hpp"

namespace warpchalk::gui {
namespace {

Point js_point(const Js& point) {
    return {point["x"].as<float>(), point["y"].as<float>()};
}

Js js_rect(Rect rect) {
    return js_object("x", rect.x, "y", rect.y, "w", rect.w, "h", rect.h);
}

Js js_text(const std::optional<std::string>& text) {
    return text ? Js(*text) : Js::null();
}

Js js_course(const CourseModel& course) {
    std::vector<std::string> words{course.totals};
    for (const CourseGroup& group : course.groups) {
        words.push_back(group.heading + ". " + group.needs.text);
        for (const CourseRow& row : group.rows)
            words.push_back(row.title + ". " + row.summary + " " + row.standing.status + " " + row.needs.text);
    }
    return js_object("heading", "The course", "paragraphs", Js::array(words));
}

Js js_page(const Session& session) {
    if (const auto course = course_model(session)) return js_course(*course);
    const LessonModel lesson = lesson_model(session);
    if (lesson.page == nullptr) return Js::null();
    std::vector<std::string> words;
    const auto add = [&words](const markdown::Document& blocks) {
        for (const markdown::Block& block : blocks) words.push_back(markdown::plain_text({block}));
    };
    add(lesson.words.text);
    add(lesson.words.question);
    for (const markdown::Document& choice : lesson.words.choices) add(choice);
    words.push_back(lesson.caveat);
    for (const auto* blocks : {&lesson.outcome, &lesson.reply, &lesson.words.explanation}) add(*blocks);
    std::erase(words, "");
    return js_object("heading", read_prose(lesson.heading).text, "paragraphs", Js::array(words));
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
    Js pngs = Js::array();
    static std::set<u64> sent;
    for (const Shape& shape : drawing) {
        if (shape.clip.w <= 0 || shape.clip.h <= 0 || shape.kind == Shape::Kind::link) continue;
        const auto& [a, b, c] = shape.points;
        const Colour colour = shape.colour;
        // A float holds 24 bits exactly.
        numbers.insert(numbers.end(), {real(shape.kind), real(colour.red << 16 | colour.green << 8 | colour.blue),
                                       real(colour.alpha), a.x, a.y, b.x, b.y, c.x, c.y, shape.size, shape.thickness,
                                       real(shape.face), shape.clip.x, shape.clip.y, shape.clip.w, shape.clip.h});
        if (shape.kind == Shape::Kind::text) texts.call<void>("push", shape.text);
        if (!shape.picture) continue;
        const std::string key = std::to_string(shape.picture->digest);
        texts.call<void>("push", key);
        if (!sent.insert(shape.picture->digest).second) continue;
        const std::string& png = shape.picture->png;
        const Js bytes(emscripten::typed_memory_view(png.size(), reinterpret_cast<const u8*>(png.data())));
        pngs.call<void>("push", js_object("key", key, "bytes", bytes.call<Js>("slice")));
    }
    const Js shapes = Js(emscripten::typed_memory_view(numbers.size(), numbers.data())).call<Js>("slice");
    return js_object("width", size.x, "height", size.y, "shapes", shapes, "texts", texts, "pngs", pngs);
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
        const Js lines = js_list(passage.lines, [](const Shape& line) {
            return js_object("text", line.text, "x", line.points[0].x, "y", line.points[0].y, "face",
                             static_cast<int>(line.face), "em", line.size);
        });
        return js_object("lines", lines, "clip", js_rect(passage.lines.front().clip));
    });
    const Js zooming = js_list(elements.zooming, [](const Rect& rect) { return js_rect(rect); });
    return js_object("passages", passages, "zooming", zooming, "atLastControl", elements.at_last_control, "fields",
                     fields, "menu", menu, "menuAnchor", js_rect(elements.menu_anchor), "tooltip", elements.tooltip,
                     "cursor", elements.cursor, "copied", js_text(elements.copied), "opened", js_text(elements.opened));
}

Js js_scene(const Scene& scene) {
    const Session& session = scene.session;
    const Js findings = js_list(finding_rows(session), [](const FindingRow& row) {
        return js_object("heading", row.heading, "text", read_prose(row.text).text);
    });
    return js_object("title", scene.title, "link", js_link(link_of(session)), "caption",
                     scene.stage.caption + scene.stage.own_captions, "note", markdown::plain_text(note_words(session)),
                     "page", js_page(session), "findings", findings, "notice", session.notice, "failure",
                     read_prose(session.failure).text, "light", session.look.light, "present", session.look.present,
                     "playing", session.playback.playing);
}

}  // namespace warpchalk::gui
