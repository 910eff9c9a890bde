#include "gui/panels/panels.hpp"

#include "gui/draw/marked_text.hpp"
#include "gui/model/debugging/findings_model.hpp"
#include "gui/model/session/navigation.hpp"

namespace warpchalk::gui {
namespace {

constexpr float finding_margin = 5;
constexpr float finding_indent = 22;

TextStyle finding_style(const Theme& theme) {
    return theme.body().sized(14);
}

float finding_height(const Canvas& canvas, const FindingRow& row, float width) {
    return heading_height + 2 * finding_margin +
           prose_height(canvas, row.text, finding_style(canvas.theme), width - 2 * finding_indent);
}

void draw_finding(Canvas& canvas, Rect box, float width, const FindingRow& row, Commands& commands) {
    const Theme& theme = canvas.theme;
    const Colour colour = row.severity == Severity::error     ? theme.bad
                          : row.severity == Severity::warning ? theme.write
                                                              : theme.accent;
    const Touch touch = row.finding   ? canvas.control(box, "finding", row.finding)
                        : row.command ? canvas.touch(box, "wrong answer")
                                      : Touch{};
    if (row.selected || touch.hovered) canvas.fill(box.inset(finding_margin, 0), theme.raised, 6);
    canvas.fill({box.x + 10, box.y + finding_margin + 2, 3, box.h - 2 * finding_margin - 4}, colour, 1);
    if (touch.clicked) commands.push_back(row.finding ? GoToFinding{*row.finding} : row.command);
    Rect words = Rect{box.x, box.y, width, box.h}.inset(finding_indent, finding_margin);
    heading(canvas, words.cut_top(heading_height), row.heading, colour);
    draw_prose(canvas, words, row.text, finding_style(theme));
}

float findings_height(const Canvas& canvas, const std::vector<FindingRow>& rows, float width) {
    float height = rows.empty() ? 0 : 2 * finding_margin;
    for (const FindingRow& row : rows) height += finding_height(canvas, row, width);
    return height;
}

void draw_findings(Canvas& canvas, Rect rect, const std::vector<FindingRow>& rows, bool moved, Commands& commands) {
    canvas.fill(rect, canvas.theme.panel, panel_radius);
    std::vector<Rect> boxes;
    std::optional<Rect> reveal;
    float height = 0;
    for (const FindingRow& row : rows) {
        boxes.push_back({0, height, 0, finding_height(canvas, row, rect.w)});
        height = boxes.back().bottom();
        if (moved && row.selected) reveal = boxes.back();
    }
    canvas.scrolling(rect.inset(0, finding_margin), "findings", {0, height}, reveal, [&](Rect content) {
        for (std::size_t i = 0; i < rows.size(); ++i) {
            draw_finding(canvas, {content.x, content.y + boxes[i].y, content.w, boxes[i].h}, rect.w, rows[i], commands);
        }
    });
}

}  // namespace

Panel findings_panel(const Session& session) {
    const auto rows = std::make_shared<const std::vector<FindingRow>>(finding_rows(session));
    if (rows->empty()) return {};
    return {[rows](Canvas& canvas, Rect rect, const Frame& frame) {
                draw_findings(canvas, rect, *rows, frame.moved, frame.commands);
            },
            [rows](const Canvas& canvas, float width) { return findings_height(canvas, *rows, width); }};
}

}  // namespace warpchalk::gui
