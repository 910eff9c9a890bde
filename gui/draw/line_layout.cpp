#include "gui/draw/line_layout.hpp"

#include <cmath>

#include "gui/draw/formula_layout.hpp"
#include "gui/draw/marked_text.hpp"
#include "scenarios/markdown/picture.hpp"

namespace warpchalk::gui {
namespace {

using markdown::Inline;

struct LinePiece {
    const Inline* of = nullptr;
    Typeset set;
    bool is_space = false;
};

// What no line's end may part, and the spaces that follow it.
struct Word {
    std::vector<LinePiece> pieces;
    float width = 0;
    float space = 0;
    bool ends_line = false;
};

TextStyle style_of(const Theme& theme, const Inline& part, TextStyle style) {
    if (part.kind == Inline::Kind::problem) return {Face::bold, style.size, theme.bad};
    if (!part.link.empty()) style.colour = theme.accent;
    if (part.kind == Inline::Kind::code) return {Face::mono, style.size * 0.92F, style.colour};
    if (part.bold || part.italic) style.face = part.bold ? Face::bold : Face::italic;
    return style;
}

class WordCutter {
public:
    WordCutter(const Canvas& canvas, const PassageStyle& style) : canvas_(canvas), style_(style) {}

    std::vector<Word> cut(const std::vector<Inline>& inlines) {
        for (const Inline& part : inlines) {
            if (part.kind == Inline::Kind::display) end_line();
            if (part.kind == Inline::Kind::line_break) {
                end_line();
            } else if (part.formula) {
                add_formula(part);
            } else if (part.picture) {
                add_picture(part);
            } else {
                add_text(part);
            }
            if (part.kind == Inline::Kind::display) end_line();
        }
        return std::move(words_);
    }

private:
    void end_line() {
        if (!words_.empty()) words_.back().ends_line = true;
    }

    void add(const Inline& part, Typeset set, bool parted = false) {
        if (words_.empty() || parted || words_.back().space > 0 || words_.back().ends_line) words_.emplace_back();
        words_.back().width += set.width;
        words_.back().pieces.push_back({&part, std::move(set)});
    }

    void add_text(const Inline& part) {
        const TextStyle style = style_of(canvas_.theme, part, style_.text);
        const std::string text = part.kind == Inline::Kind::problem ? "[" + part.text + "]" : part.text;
        // Room for the tint, at each end of code.
        const Typeset padding{.width = part.kind == Inline::Kind::code ? 0.15F * style.size : 0};
        if (padding.width > 0) add(part, padding);
        for (std::string_view rest = text; !rest.empty();) {
            const bool is_space = rest.front() == ' ';
            const std::string_view piece = rest.substr(0, is_space ? rest.find_first_not_of(' ') : rest.find(' '));
            rest.remove_prefix(piece.size());
            Typeset set = set_words(canvas_, piece, style);
            if (is_space && !words_.empty()) {
                words_.back().space += set.width;
                words_.back().pieces.push_back({&part, std::move(set), true});
            } else if (!is_space && set.width <= style_.width) {
                add(part, std::move(set));
            } else if (!is_space) {
                for (const std::string_view bit : canvas_.wrap(piece, style, style_.width))
                    add(part, set_words(canvas_, bit, style), true);
            }
        }
        if (padding.width > 0) add(part, padding);
    }

    // It is made smaller until it fits: on one line if it is a display and that costs little, and else piece by piece.
    void add_formula(const Inline& part) {
        const bool display = part.kind == Inline::Kind::display;
        const TextStyle usual = style_of(canvas_.theme, part, style_.text);
        std::vector<Typeset> pieces;
        for (const float share : {1.15F, 1.0F, 0.9F, 0.8F, 0.7F, 0.6F, 0.5F}) {
            if (share > 1 && !display) continue;
            pieces = set_formula(canvas_, *part.formula, usual.sized(usual.size * share), display);
            float needed = 0;
            for (const Typeset& piece : pieces)
                needed = display && share > 0.95F ? needed + piece.width : std::max(needed, piece.width);
            if (needed <= style_.width) break;
        }
        for (std::size_t i = 0; i < pieces.size(); ++i) {
            const float air = usual.size * (display ? 0.3F : 0.1F);
            pieces[i].above += air;
            pieces[i].below += air;
            add(part, std::move(pieces[i]), i > 0);
        }
    }

    void add_picture(const Inline& part) {
        const Point size{real(part.picture->width), real(part.picture->height)};
        const float scale = std::min({1.0F, style_.width / size.x, style_.tallest_picture / size.y});
        const Rect rect{0, -size.y * scale, size.x * scale, size.y * scale};
        add(part,
            {.width = rect.w,
             .above = rect.h + 2,
             .marks = {{.kind = SetMark::Kind::picture, .rect = rect, .tip = part.text, .picture = part.picture}}},
            true);
    }

    const Canvas& canvas_;
    const PassageStyle& style_;
    std::vector<Word> words_;
};

// `box` is where the inline lies on a line whose baseline is at 0.
void mark_inline(const Theme& theme, Typeset& line, const Inline& part, Rect box, const TextStyle& style) {
    if (part.kind == Inline::Kind::code) line.add_fill(box.inset(0, 1), theme.accent.faded(0.16F), 3);
    if (part.struck) line.add_fill({box.x, -0.3F * style.size, box.w, 1}, style.colour);
    if (!part.link.empty()) {
        if (!part.picture) line.add_fill({box.x, 0.14F * style.size, box.w, 1}, theme.accent);
        line.marks.push_back({.kind = SetMark::Kind::link,
                              .rect = part.picture ? Rect{box.x, -line.above, box.w, line.above} : box,
                              .target = part.link});
    } else if (!part.term.empty()) {
        line.marks.push_back({.kind = SetMark::Kind::term,
                              .rect = box,
                              .target = part.term,
                              .tip = part.term + ": " + read_prose(part.definition).text});
    }
}

Typeset set_line(const Canvas& canvas, const std::vector<const LinePiece*>& pieces, const PassageStyle& style) {
    const float pitch = std::round(std::max(style.text.size, canvas.theme.smallest) * style.leading);
    const float above = pitch / 2 + canvas.baseline(style.text);
    Typeset line{.above = above, .below = pitch - above};
    float start = 0;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        line.place(pieces[i]->set, {line.width, 0});
        if (i + 1 < pieces.size() && pieces[i + 1]->of == pieces[i]->of) continue;
        mark_inline(canvas.theme, line, *pieces[i]->of, {start, -above, line.width - start, pitch}, style.text);
        start = line.width;
    }
    return line;
}

}  // namespace

Typeset set_lines(const Canvas& canvas, const std::vector<Inline>& inlines, const PassageStyle& style,
                  markdown::Alignment alignment) {
    const std::vector<Word> words = WordCutter(canvas, style).cut(inlines);
    Typeset lines;
    std::vector<const LinePiece*> pieces;
    float used = 0;
    for (std::size_t i = 0; i < words.size(); ++i) {
        for (const LinePiece& piece : words[i].pieces) pieces.push_back(&piece);
        used += words[i].width + words[i].space;
        if (i + 1 < words.size() && !words[i].ends_line && used + words[i + 1].width <= style.width) continue;
        while (pieces.back()->is_space) pieces.pop_back();
        const Typeset line = set_line(canvas, pieces, style);
        const Inline& first = *pieces.front()->of;
        const bool centred = alignment == markdown::Alignment::centre || first.kind == Inline::Kind::display ||
                             (first.picture && pieces.size() == 1);
        const float spare = std::max(0.0F, style.width - line.width);
        const float widest = std::max(lines.width, line.width);
        lines.place(line, {centred                                   ? spare / 2
                           : alignment == markdown::Alignment::right ? spare
                                                                     : 0,
                           lines.below + line.above});
        lines.width = widest;
        pieces.clear();
        used = 0;
    }
    return lines;
}

float widest_word(const Canvas& canvas, const std::vector<Inline>& inlines, const PassageStyle& style) {
    float widest = 0;
    for (const Word& word : WordCutter(canvas, style).cut(inlines))
        if (!word.pieces.front().of->picture) widest = std::max(widest, word.width);
    return widest;
}

}  // namespace warpchalk::gui
