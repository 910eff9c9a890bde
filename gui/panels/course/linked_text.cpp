#include "gui/panels/course/linked_text.hpp"

#include "gui/draw/widgets.hpp"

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
    const std::vector<std::string_view> lines = canvas.wrap(text.text, style, rect.w);
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const float pitch = rect.h / real(lines.size());
        const float top = rect.y + real(i) * pitch;
        canvas.text({rect.x, top + pitch / 2}, lines[i], style);
        const auto begin = static_cast<std::size_t>(lines[i].data() - text.text.data());
        const auto across = [&](std::size_t at) {
            return canvas.width(lines[i].substr(0, std::max(at, begin) - begin), style);
        };
        for (const TermMention& mention : text.mentions) {
            if (mention.end <= begin || mention.begin >= begin + lines[i].size()) continue;
            const float left = across(mention.begin);
            mark_term(canvas, {rect.x + left, top, across(mention.end) - left, pitch}, *mention.term,
                      mention.begin < begin ? 1 : 0, commands);
        }
    }
}

}  // namespace warpchalk::gui
