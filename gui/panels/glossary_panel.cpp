#include "gui/panels/panels.hpp"

#include "gui/draw/marked_text.hpp"
#include "gui/model/course/course_model.hpp"

namespace warpchalk::gui {
namespace {

constexpr float term_name_width = 160;
constexpr float term_name_height = 21;
constexpr float term_links_height = 22;

// A heading has no term.
struct GlossaryLine {
    const Term* term = nullptr;
    std::string_view heading;
    Rect place;  // In the content's coordinates.
};

TextStyle definition_style(const Theme& theme) {
    return theme.body().sized(15);
}

std::vector<GlossaryLine> glossary_lines(const Canvas& canvas, const GlossaryModel& model, float width) {
    std::vector<GlossaryLine> lines;
    const auto add = [&](const Term* term, std::string_view heading, float height) {
        lines.push_back({term, heading, {0, lines.empty() ? 0 : lines.back().place.bottom(), width, height}});
    };
    const auto add_terms = [&](std::string_view heading, const std::vector<const Term*>& terms) {
        if (!terms.empty()) add(nullptr, heading, 34);
        for (const Term* term : terms) {
            const bool stacked = width < phone_width;
            const float text = prose_height(canvas, term->definition, definition_style(canvas.theme),
                                            width - (stacked ? 16 : term_name_width + 24));
            add(term, {}, text + term_links_height + 12 + (stacked ? term_name_height : 0));
        }
    };
    add_terms("On this page", model.on_page);
    add_terms(model.on_page.empty() ? "Terms" : "Other terms", model.others);
    return lines;
}

void draw_term_links(Canvas& canvas, Rect row, const Term& term, Commands& commands) {
    const TextStyle plain = canvas.theme.note();
    const auto write = [&](std::string_view words) { row.cut_left(canvas.text_in(row, words, plain), 6); };
    const auto link = [&](const std::string& words, const std::string& id) {
        const Rect place = row.cut_left(canvas.width(words, plain) + 1, 12);
        const Touch touch = canvas.touch(place, id, 0);
        canvas.text_in(place, words, plain.in(canvas.theme.accent));
        if (touch.hovered) canvas.fill({place.x, place.bottom() - 3, place.w, 1}, canvas.theme.accent);
        return touch.clicked;
    };
    if (!term.see.empty()) write("See");
    for (const std::string& other : term.see) {
        if (link(other, term.name + " sees " + other)) commands.emplace_back(OpenGlossary{other});
    }
    if (term.lesson.empty()) return;
    write("Lesson");
    if (link(term.lesson, "lesson of " + term.name)) {
        commands.emplace_back(close_glossary);
        commands.emplace_back(OpenLesson{term.lesson});
    }
}

void draw_term(Canvas& canvas, Rect rect, const Term& term, bool chosen, Commands& commands) {
    const Theme& theme = canvas.theme;
    if (chosen) canvas.fill(rect, theme.raised, 6);
    const bool stacked = rect.w < phone_width;
    rect = rect.inset(8, 6);
    canvas.text_in(
        stacked ? rect.cut_top(term_name_height) : rect.cut_left(term_name_width, 8).cut_top(term_name_height),
        term.name, {Face::bold, 15, chosen ? theme.chosen : theme.text});
    draw_prose(canvas, rect, term.definition, definition_style(theme));
    draw_term_links(canvas, rect, term, commands);
}

struct GlossarySearch {
    std::string letters;
};

void draw_glossary(Canvas& canvas, const GlossaryModel& whole, const Frame& frame) {
    Rect area = sheet(canvas, {940, 820}, "Glossary");
    std::string& letters = canvas.kept<GlossarySearch>().letters;
    // It has just opened, or a link was followed to a term that the search may hide.
    if (frame.moved) letters.clear();
    const Rect close{area.right() - 110, area.y - 40, 110, 30};
    const Rect field = area.w < phone_width ? area.cut_top(36, 4) : Rect{area.right() - 330, area.y - 40, 208, 30};
    canvas.text_field(field, "find term", letters);
    if (letters.empty()) canvas.text_in(field.inset(11, 0), "Find a term", canvas.theme.note());
    const GlossaryModel model = narrowed(whole, letters);
    const bool closed = button(canvas, close, "close glossary", "Close (Esc)");
    for (const std::string& problem : model.problems)
        paragraph(canvas, area, problem, canvas.theme.note().in(canvas.theme.bad));
    const std::vector<GlossaryLine> lines = glossary_lines(canvas, model, area.w - 16);
    if (lines.empty()) paragraph(canvas, area, "No term has that name.", canvas.theme.note());
    const auto chosen = std::ranges::find(lines, model.chosen, &GlossaryLine::term);
    const auto reveal = frame.moved && chosen != lines.end() ? std::optional(chosen->place) : std::nullopt;
    if (frame.moved) canvas.focus("glossary");
    canvas.scrolling(area, "glossary", {0, lines.empty() ? 0 : lines.back().place.bottom()}, reveal, [&](Rect content) {
        for (const GlossaryLine& line : lines) {
            const Rect place{content.x, content.y + line.place.y, line.place.w, line.place.h};
            if (place.bottom() < area.y || place.y > area.bottom()) continue;
            if (line.term != nullptr) {
                draw_term(canvas, place, *line.term, line.term == model.chosen, frame.commands);
            } else {
                heading(canvas, place.inset(8, 0), line.heading, canvas.theme.accent);
            }
        }
    });
    if (closed || canvas.take_key("Esc") || (!canvas.input.typing && canvas.take_key("d")))
        frame.commands.emplace_back(close_glossary);
}

}  // namespace

void add_glossary(const Session& session, Controls& controls, std::vector<const Term*> on_page) {
    controls.keys.push_back({"The course", "The glossary, with this page's terms first", {{"d", OpenGlossary{}}}});
    controls.tools_menu.add("Glossary (d)", OpenGlossary{});
    if (std::optional<GlossaryModel> model = glossary_model(session, std::move(on_page))) {
        controls.overlays.push_back({[shown = std::move(*model)](Canvas& canvas, Rect, const Frame& frame) {
            draw_glossary(canvas, shown, frame);
        }});
    }
}

}  // namespace warpchalk::gui
