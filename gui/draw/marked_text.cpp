#include "gui/draw/marked_text.hpp"

#include <algorithm>

#include "gui/draw/widgets.hpp"

namespace warpchalk::gui {

void marked_paragraph(Canvas& canvas, Rect rect, std::string_view text, const TextStyle& style,
                      std::span<const TextSpan> spans, const SpanMarker& mark) {
    const std::vector<std::string_view> lines = canvas.wrap(text, style, rect.w);
    const float pitch = rect.h / real(std::max<std::size_t>(lines.size(), 1));
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const float top = rect.y + real(i) * pitch;
        const auto begin = static_cast<std::size_t>(lines[i].data() - text.data());
        const auto across = [&](std::size_t at) {
            return canvas.width(lines[i].substr(0, std::max(at, begin) - begin), style);
        };
        for (std::size_t span = 0; span < spans.size(); ++span) {
            if (spans[span].end <= begin || spans[span].begin >= begin + lines[i].size()) continue;
            const float left = across(spans[span].begin);
            mark(span, {rect.x + left, top, across(spans[span].end) - left, pitch}, spans[span].begin < begin);
        }
    }
    canvas.passage([&] {
        for (std::size_t i = 0; i < lines.size(); ++i)
            canvas.text({rect.x, rect.y + real(i) * pitch + pitch / 2}, lines[i], style);
    });
}

Prose read_prose(std::string_view words) {
    Prose prose;
    for (std::size_t open = words.find('`'); open != std::string_view::npos; open = words.find('`')) {
        const std::size_t close = words.find_first_of("`\n", open + 1);
        const bool paired = close != std::string_view::npos && words[close] == '`' && close > open + 1;
        prose.text += words.substr(0, paired ? open : open + 1);
        if (paired) {
            prose.code.push_back({prose.text.size(), prose.text.size() + close - open - 1});
            prose.text += words.substr(open + 1, close - open - 1);
        }
        words.remove_prefix((paired ? close : open) + 1);
    }
    prose.text += words;
    return prose;
}

float prose_height(const Canvas& canvas, std::string_view words, const TextStyle& style, float width) {
    return paragraph_height(canvas, read_prose(words).text, style, width);
}

void draw_prose(Canvas& canvas, Rect& area, std::string_view words, const TextStyle& style) {
    const Prose prose = read_prose(words);
    const Rect rect{area.x, area.y, area.w, paragraph_height(canvas, prose.text, style, area.w)};
    area.y += rect.h;
    area.h -= rect.h;
    marked_paragraph(canvas, rect, prose.text, style, prose.code, [&](std::size_t, Rect box, bool) {
        canvas.fill(box.inset(-2, 1), mix(canvas.theme.raised, canvas.theme.accent, 0.25F), 3);
    });
}

}  // namespace warpchalk::gui
