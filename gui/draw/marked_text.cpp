#include "gui/draw/marked_text.hpp"

#include <algorithm>

#include "gui/draw/widgets.hpp"

namespace warpchalk::gui {
namespace {

void tint_code(Canvas& canvas, Rect rect, const Prose& prose, const TextStyle& style) {
    const std::vector<std::string_view> lines = canvas.wrap(prose.text, style, rect.w);
    const float pitch = rect.h / real(std::max<std::size_t>(lines.size(), 1));
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const auto begin = static_cast<std::size_t>(lines[i].data() - prose.text.data());
        const auto across = [&](std::size_t at) {
            return canvas.width(lines[i].substr(0, std::max(at, begin) - begin), style);
        };
        for (const TextSpan& span : prose.code) {
            if (span.end <= begin || span.begin >= begin + lines[i].size()) continue;
            const Rect box{rect.x + across(span.begin), rect.y + real(i) * pitch, across(span.end) - across(span.begin),
                           pitch};
            canvas.fill(box.inset(-2, 1), mix(canvas.theme.raised, canvas.theme.accent, 0.25F), 3);
        }
    }
}

}  // namespace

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
    tint_code(canvas, {area.x, area.y, area.w, paragraph_height(canvas, prose.text, style, area.w)}, prose, style);
    paragraph(canvas, area, prose.text, style);
}

}  // namespace warpchalk::gui
