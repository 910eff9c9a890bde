#include "gui/panels/panels.hpp"

#include "gui/draw/marked_text.hpp"

namespace warpchalk::gui {
namespace {

void mark_term(Canvas& canvas, Rect words, const Term& term, u64 line, Commands& commands) {
    constexpr float dot_pitch = 4;
    const Touch touch = canvas.touch(words, "term " + term.name, line);
    const float under = words.bottom() - 2.5F;
    if (touch.hovered) {
        canvas.fill({words.x, under, words.w, 1.5F}, canvas.theme.accent);
        canvas.tooltip(term.name + ": " + term.definition);
    } else {
        for (int dot = 0; real(dot) * dot_pitch + 2 <= words.w; ++dot)
            canvas.fill({words.x + real(dot) * dot_pitch, under, 2, 1}, canvas.theme.accent);
    }
    if (touch.clicked) commands.emplace_back(OpenGlossary{term.name});
}

}  // namespace

void linked_paragraph(Canvas& canvas, Rect rect, const LinkedText& text, const TextStyle& style, Commands& commands) {
    std::vector<TextSpan> spans;
    spans.reserve(text.mentions.size());
    for (const TermMention& mention : text.mentions) spans.push_back({mention.begin, mention.end});
    marked_paragraph(canvas, rect, text.text, style, spans, [&](std::size_t span, Rect box, bool continued) {
        mark_term(canvas, box, *text.mentions[span].term, continued ? 1 : 0, commands);
    });
}

}  // namespace warpchalk::gui
