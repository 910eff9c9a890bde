#include "gui/panels/panels.hpp"

#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

constexpr float slide_source_width = 400;

struct SlideParagraph {
    std::string_view words;
    TextStyle style;
    float gap = 0;  // Beneath it.
};

std::vector<SlideParagraph> slide_paragraphs(const Theme& theme, const Page& page, float size) {
    std::vector<SlideParagraph> parts;
    for (const std::string_view words : split_lines(page.text))
        if (!words.empty()) parts.push_back({words, theme.body().sized(size), size / 2});
    for (const Excerpt& excerpt : page.excerpts) {
        parts.push_back({excerpt.label, theme.heading()});
        parts.push_back({excerpt.text, theme.code().sized(theme.smallest).in(theme.literal), size / 2});
    }
    return parts;
}

// In the largest type that fits.
void draw_slide_words(Canvas& canvas, Rect rect, const Page& page) {
    const float width = rect.w - 12;
    std::vector<SlideParagraph> parts;
    float height = 0;
    for (const float size : {19.0F, 17.0F, 15.5F, 14.0F, 12.5F}) {
        parts = slide_paragraphs(canvas.theme, page, size);
        height = 0;
        for (const SlideParagraph& part : parts)
            height += paragraph_height(canvas, part.words, part.style, width) + part.gap;
        if (height <= rect.h) break;
    }
    canvas.scrolling(rect, "slide", {0, height}, std::nullopt, [&](Rect content) {
        content.w = width;
        for (const SlideParagraph& part : parts) {
            paragraph(canvas, content, part.words, part.style);
            content.y += part.gap;
        }
    });
}

}  // namespace

Panel slide_panel(const Page* page, Panel source) {
    return {[page, source = std::move(source)](Canvas& canvas, Rect rect, const Frame& frame) {
        if (page == nullptr || page->text.empty()) return source.draw(canvas, rect, frame);
        canvas.text_in(rect.cut_top(48, 4).inset(8, 0), page->title, canvas.theme.caption().sized(25));
        Rect code = rect.cut_right(slide_source_width, 8);
        if (source.height) code.h = std::min(code.h, source.height(canvas, code.w));
        source.draw(canvas, code, frame);
        canvas.outline(code, canvas.theme.rule, panel_radius, 1);
        rect.cut_left(8);
        draw_slide_words(canvas, rect, *page);
    }};
}

}  // namespace warpchalk::gui
