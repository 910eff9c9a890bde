#include "gui/panels/panels.hpp"

#include "gui/draw/marked_text.hpp"
#include "gui/model/course/page_words.hpp"
#include "gui/panels/words.hpp"

namespace warpchalk::gui {
namespace {

constexpr float slide_source_width = 400;

Rect within_slide_margins(Rect rect) {
    return {rect.x + 8, rect.y, rect.w - 20, rect.h};
}

// In the largest type that fits.
Typeset set_slide_words(const Canvas& canvas, Rect rect, const markdown::Document& words) {
    const PassageStyle style{canvas.theme.body(), within_slide_margins(rect).w};
    return set_markdown_within(canvas, words, style, {19, 17, 15.5F, 14, 12.5F}, rect.h);
}

void draw_slide_words(Canvas& canvas, Rect rect, const markdown::Document& words, Commands& commands) {
    draw_scrolling_words(canvas, within_slide_margins(rect), "slide", set_slide_words(canvas, rect, words), commands);
}

}  // namespace

Panel slide_panel(const Session& session, Panel source) {
    const Page* page = session.current_page();
    markdown::Document words = page != nullptr && !page->text.empty() ? page_words(session).text : markdown::Document{};
    const std::string title = words.empty() ? "" : read_prose(page->title).text;
    if (const markdown::Document note = note_words(session); needs_own_slide(note)) {
        if (!session.window.lecture.bookmark()->slide) {
            return {[note](Canvas& canvas, Rect rect, const Frame& frame) {
                rect.cut_top(10);
                draw_slide_words(canvas, rect, note, frame.commands);
            }};
        }
        markdown::append(words, note);
    }
    if (words.empty()) return source;
    return {[title, words, source = std::move(source)](Canvas& canvas, Rect rect, const Frame& frame) {
        canvas.text_in(rect.cut_top(title.empty() ? 6 : 48, 4).inset(8, 0), title, canvas.theme.caption().sized(25));
        const Rect whole = rect;
        Rect code = rect.cut_right(slide_source_width, 8);
        // A clicker cannot scroll, so the source gives way to words that would not fit beside it.
        if (set_slide_words(canvas, rect, words).height() > rect.h)
            return draw_slide_words(canvas, whole, words, frame.commands);
        if (source.height) code.h = std::min(code.h, source.height(canvas, code.w));
        source.draw(canvas, code, frame);
        canvas.outline(code, canvas.theme.rule, panel_radius, 1);
        draw_slide_words(canvas, rect, words, frame.commands);
    }};
}

}  // namespace warpchalk::gui
