#include "gui/panels/code_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "gui/draw/marked_text.hpp"
#include "gui/model/editing/editor.hpp"
#include "gui/model/session/navigation.hpp"

namespace warpchalk::gui {
namespace {

constexpr float tight_code_row = 18.5F;
constexpr float steady_code_row = 21;
constexpr float code_scroll_bar = 10;

// The bytes of a row that are underlined.
std::pair<u32, u32> underlined_part(const SourceModel& model, const SourceRow& row) {
    if (!model.underline || row.line < model.underline->line || row.line > model.underline->end_line) return {};
    const inspect::SourceRange& range = *model.underline;
    return {std::clamp(row.line == range.line ? range.column - 1 : 0, row.begin, row.end),
            std::clamp(row.line == range.end_line ? range.end_column - 1 : row.end, row.begin, row.end)};
}

// One row of the panel: of code, or of the words of an error, under the code's last row.
struct CodeBand {
    std::size_t row = 0;
    std::string_view error;
};

class CodePainter {
public:
    CodePainter(Canvas& canvas, const CodeLines& lines, float width, Commands& commands)
        : canvas_(canvas),
          lines_(lines),
          model_(lines.source.model),
          commands_(commands),
          layout_(canvas, model_, width, lines.steady) {
        const auto errors = std::span(lines.source.errors);
        for (std::size_t row = 0; row < layout_.rows.size(); ++row) {
            bands.push_back({row});
            for (const Diagnostic& error : errors) {
                if (!layout_.rows[row].last || error.where.line != layout_.rows[row].line) continue;
                for (const std::string_view part :
                     canvas.wrap(error.message, error_style(), width - layout_.gutter - 24))
                    bands.push_back({row, part});
            }
        }
        if (lines.editor == nullptr || !lines.editor->focused()) return;
        const TextBuffer& buffer = lines.editor->document()->buffer;
        caret = buffer.place_of(buffer.cursor());
        selection_ = {buffer.place_of(buffer.selection_begin()), buffer.place_of(buffer.selection_end())};
    }

    std::vector<CodeBand> bands;
    std::optional<TextPlace> caret;

    u32 columns() const { return layout_.columns; }
    float gutter() const { return layout_.gutter; }

    std::size_t band_holding(TextPlace place) const {
        const auto found = std::ranges::lower_bound(bands, row_holding(layout_.rows, place), {}, &CodeBand::row);
        return static_cast<std::size_t>(found - bands.begin());
    }

    TextPlace place_at(std::size_t band, float x) const {
        const std::size_t row = bands[band].row;
        const float column = std::round(std::clamp((x - layout_.gutter) / layout_.column, 0.0F, 1000.0F));
        return place_in_row(layout_.rows, row, text_of(layout_.rows[row]), static_cast<u32>(column));
    }

    void draw(Rect rect, const CodeBand& band) {
        const Theme& theme = canvas_.theme;
        const SourceRow& row = layout_.rows[band.row];
        if (!band.error.empty()) {
            canvas_.fill(rect.inset(4, 0), mix(theme.panel, theme.bad, 0.13F));
            canvas_.text({rect.x + layout_.gutter, rect.centre().y}, band.error, error_style());
            return;
        }
        if (row.line == model_.line)
            canvas_.fill(rect.inset(4, 0), mix(theme.panel, theme.accent, caret ? 0.09F : 0.17F),
                         row.first && row.last ? 4 : 0);
        const auto mark = model_.marks.find(row.line);
        if (mark != model_.marks.end() && mark->second.clue) canvas_.fill(rect.inset(4, 0), theme.write.faded(0.16F));
        draw_selection(rect, row);
        if (mark != model_.marks.end() && !mark->second.aside)
            canvas_.fill({rect.x + 4, rect.y + 2, 3, rect.h - 4}, colour_of(mark->second), 1);
        if (row.first) draw_line_number(rect, row.line);
        draw_code(rect, row);
        draw_error_places(rect, band.row);
        if (mark != model_.marks.end() && row.last) draw_mark(rect.inset(6, 0), mark->second, row.line);
        if (caret && row_holding(layout_.rows, *caret) == band.row)
            canvas_.fill({std::min(x_of(rect, row, caret->byte), rect.right() - 3) - 1, rect.y + 1, 2, rect.h - 2},
                         theme.chosen);
    }

private:
    TextStyle error_style() const { return canvas_.theme.note().sized(13).in(canvas_.theme.bad); }
    Colour colour_of(const LineMark& mark) const {
        return mark.clue ? canvas_.theme.write : mark.aside ? canvas_.theme.accent : canvas_.theme.bad;
    }
    std::string_view text_of(const SourceRow& row) const { return model_.file->lines[row.line - 1]; }

    float x_of(Rect band, const SourceRow& row, u32 byte) const {
        return band.x + layout_.gutter + real(column_in_row(row, text_of(row), byte)) * layout_.column;
    }

    void draw_selection(Rect band, const SourceRow& row) {
        const auto size = static_cast<u32>(text_of(row).size());
        const auto [from, to] = selection_;
        if (from == to || row.line < from.line || row.line > to.line) return;
        const u32 begin = std::max(row.first ? 0 : row.begin, row.line == from.line ? from.byte : 0);
        const u32 end = std::min(row.last ? size : row.end, row.line == to.line ? to.byte : size);
        if (begin > end) return;
        const float left = x_of(band, row, begin);
        const float line_break = row.last && row.line < to.line ? layout_.column / 2 : 0;
        canvas_.fill({left, band.y, x_of(band, row, end) + line_break - left, band.h},
                     canvas_.theme.accent.faded(0.35F));
    }

    void draw_line_number(Rect band, u32 line) {
        const Theme& theme = canvas_.theme;
        const Rect box = Rect{band.x + 9, band.y, layout_.gutter - 14, band.h}.with_height(16);
        const Touch touch = canvas_.touch({band.x, band.y, layout_.gutter - 4, band.h}, "line", line);
        const bool set = model_.breakpoints.contains(line);
        if (set) canvas_.fill(box, theme.bad, 8);
        if (touch.hovered && !set) canvas_.outline(box, theme.bad, 8, 1.2F);
        if (touch.hovered) canvas_.tooltip(set ? "Remove the breakpoint" : "Set a breakpoint");
        canvas_.text({box.right() - 5, box.centre().y}, std::to_string(line),
                     theme.index().sized(12).in(set ? theme.on_bright : theme.muted), Align::right);
        if (touch.clicked) commands_.push_back(breakpoint_toggle(lines_.source, line));
    }

    void draw_code(Rect band, const SourceRow& row) {
        const auto [from, to] = underlined_part(model_, row);
        const float y = band.centre().y;
        const auto draw_part = [&](u32 begin, u32 end, Colour colour) {
            begin = std::max(begin, row.begin);
            end = std::min(end, row.end);
            if (begin >= end) return;
            std::string text(text_of(row).substr(begin, end - begin));
            std::ranges::replace(text, '\t', ' ');
            canvas_.text({x_of(band, row, begin), y}, text, layout_.style.in(colour));
        };
        for (const inspect::Highlight& token : model_.file->tokens[row.line - 1]) {
            const Colour colour = token_colour(canvas_.theme, token.kind);
            draw_part(token.begin, std::min(token.end, from), colour);
            draw_part(std::max(token.begin, to), token.end, colour);
        }
        if (from >= to) return;
        draw_part(from, to, canvas_.theme.accent);
        const float left = x_of(band, row, from);
        canvas_.fill({left, y + layout_.style.size * 0.58F, x_of(band, row, to) - left, 1.3F}, canvas_.theme.accent);
    }

    // A small wedge under the place that the compiler points at.
    void draw_error_places(Rect band, std::size_t index) {
        const SourceRow& row = layout_.rows[index];
        for (const Diagnostic& error : lines_.source.errors) {
            if (error.where.line != row.line) continue;
            canvas_.fill({band.x + 4, band.y, 3, band.h}, canvas_.theme.bad);
            if (error.where.column == 0) continue;
            const u32 byte = std::min(error.where.column - 1, static_cast<u32>(text_of(row).size()));
            if (row_holding(layout_.rows, {row.line, byte}) != index) continue;
            const Point tip{x_of(band, row, byte) + layout_.column / 2, band.bottom() - 4};
            canvas_.triangle(tip, {tip.x - 5, band.bottom()}, {tip.x + 5, band.bottom()}, canvas_.theme.bad);
        }
    }

    void draw_mark(Rect band, const LineMark& mark, u32 line) {
        const Theme& theme = canvas_.theme;
        const bool filled = mark.error || mark.clue;
        const TextStyle style{Face::bold, 12.5F, filled ? theme.on_bright : colour_of(mark)};
        const Rect box = band.cut_right(canvas_.width(mark.text, style) + 10).with_height(17);
        if (filled) canvas_.fill(box, colour_of(mark), 4);
        canvas_.text(box.centre(), mark.text, style, Align::centre);
        const Touch touch = canvas_.touch(box, "mark", line);
        if (touch.hovered) canvas_.tooltip(read_prose(mark.tip).text);
        if (touch.clicked && mark.finding) commands_.emplace_back(GoToFinding{*mark.finding});
    }

    Canvas& canvas_;
    const CodeLines& lines_;
    const SourceModel& model_;
    Commands& commands_;
    CodeLayout layout_;
    std::pair<TextPlace, TextPlace> selection_;
};

std::optional<Rect> part_to_reveal(const CodePainter& painter, const CodeLines& lines, float height, float pitch) {
    const SourceModel& model = lines.source.model;
    const u32 line = lines.source.errors.empty() ? model.line_in_sight : lines.source.errors.front().where.line;
    CaretState& state = lines.caret;
    const std::string sight =
        fmt::format("{} {} {} {} {}", model.file_name, line, model.position, height, state.columns);
    // Scrolling learns the size of new content a frame late.
    state.frames_revealing =
        std::exchange(state.revealed, sight) != sight ? 2 : std::max(0, state.frames_revealing - 1);
    if (painter.caret) {
        // The row beneath may come to hold an error.
        const float top = real(painter.band_holding(*painter.caret)) * pitch;
        return state.moved || state.frames_revealing > 0 ? std::optional(Rect{0, top, 0, 2 * pitch}) : std::nullopt;
    }
    if (state.frames_revealing == 0 || line == 0) return std::nullopt;
    const float margin = std::floor(height / pitch / 3) * pitch;
    const float top = real(painter.band_holding({line, 0})) * pitch;
    const bool at_start = model.line == 0 && lines.source.errors.empty();
    return at_start ? Rect{0, top, 0, height} : Rect{0, top - margin, 0, 2 * margin + pitch};
}

}  // namespace

Colour token_colour(const Theme& theme, inspect::TokenKind kind) {
    switch (kind) {
        case inspect::TokenKind::keyword:
        case inspect::TokenKind::type:
        case inspect::TokenKind::directive:
            return theme.keyword;
        case inspect::TokenKind::builtin:
            return theme.builtin;
        case inspect::TokenKind::number:
        case inspect::TokenKind::string:
            return theme.literal;
        case inspect::TokenKind::comment:
            return theme.muted;
        default:
            return theme.text;
    }
}

bool is_long(const SourceModel& model) {
    return model.file != nullptr && model.file->lines.size() > 45;
}

CodeLayout::CodeLayout(const Canvas& canvas, const SourceModel& model, float width, bool steady) {
    const std::size_t digits = model.file != nullptr ? std::to_string(model.file->lines.size()).size() : 1;
    gutter = 22 + 7.5F * real(std::max<std::size_t>(2, digits));
    const bool fixed = steady || is_long(model);
    if (fixed) width -= code_scroll_bar;
    for (const float size : {14.5F, 13.5F, 12.7F}) {
        style = canvas.theme.code().sized(steady ? 13.5F : fixed ? 12.7F : size);
        column = canvas.width("0", style);
        columns = static_cast<u32>(std::max(1.0F, (width - gutter - 6) / column));
        rows = source_rows(model, columns);
        if (fixed || std::ranges::all_of(rows, &SourceRow::first)) break;
    }
}

void draw_code_lines(Canvas& canvas, Rect rect, const CodeLines& lines, const Frame& frame) {
    std::optional<CodePainter> painter(std::in_place, canvas, lines, rect.w, frame.commands);
    if (painter->bands.empty()) return;
    const float fitting = std::clamp(rect.h / real(painter->bands.size()), tight_code_row, roomy_code_row);
    const float pitch = lines.steady && canvas.theme.smallest < smallest_presented ? steady_code_row : fitting;
    if (pitch * real(painter->bands.size()) > rect.h + 0.5F) {
        if (!lines.steady && !is_long(lines.source.model))
            painter.emplace(canvas, lines, rect.w - code_scroll_bar, frame.commands);
        rect.h = std::floor(rect.h / pitch) * pitch;
    }
    const std::vector<CodeBand>& bands = painter->bands;
    lines.caret.columns = painter->columns();
    lines.caret.rows_in_sight = static_cast<u32>(std::max(1.0F, rect.h / pitch));
    const std::optional<Rect> reveal = part_to_reveal(*painter, lines, rect.h, pitch);
    lines.caret.moved = std::exchange(lines.caret.bands, bands.size()) != bands.size() && painter->caret;
    canvas.scrolling(rect, "source", {0, pitch * real(bands.size())}, reveal, [&](Rect content) {
        const auto band_at = [&](float y) {
            return static_cast<std::size_t>(std::clamp((y - content.y) / pitch, 0.0F, real(bands.size() - 1)));
        };
        for (std::size_t i = band_at(rect.y + 1); i <= band_at(rect.bottom() - 1); ++i)
            painter->draw({content.x, content.y + real(i) * pitch, content.w, pitch}, bands[i]);
        if (lines.editor == nullptr) return;
        const Rect text{content.x + painter->gutter() - 4, rect.y, content.w - painter->gutter() + 4, rect.h};
        read_editor_pointer(canvas, text, *lines.editor, lines.caret, frame.commands,
                            [&](Point at) { return painter->place_at(band_at(at.y), at.x - content.x); });
    });
}

}  // namespace warpchalk::gui
