#include "gui/panels/words.hpp"

#include "gui/model/course/glossary_model.hpp"

namespace warpchalk::gui {
namespace {

constexpr float words_bar_width = 12;

}  // namespace

void draw_words(Canvas& canvas, Point origin, const Typeset& words, Commands& commands) {
    if (const std::optional<std::string> term = draw_typeset(canvas, words, origin))
        commands.emplace_back(OpenGlossary{*term});
}

void draw_scrolling_words(Canvas& canvas, Rect rect, std::string_view id, const Typeset& words, Commands& commands) {
    if (words.height() <= rect.h + 0.5F) return draw_words(canvas, {rect.x, rect.y}, words, commands);
    canvas.scrolling({rect.x, rect.y, rect.w + words_bar_width, rect.h}, id, {0, words.height()}, std::nullopt,
                     [&](Rect content) { draw_words(canvas, {content.x, content.y}, words, commands); });
}

}  // namespace warpchalk::gui
