#include "gui/panels/panels.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gui/draw/marked_text.hpp"
#include "gui/model/debugging/findings_model.hpp"
#include "gui/model/session/look.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/presenting.hpp"
#include "gui/model/session/scheduler_stepping.hpp"
#include "gui/model/session/timeline_model.hpp"

namespace warpchalk::gui {
namespace {

constexpr std::size_t most_remark_lines = 3;

// A few lines at the foot of the stage: a word that says what they are, and then the text.
struct Remark {
    std::string lead;
    Colour Theme::* colour = nullptr;
    std::string text;
};

Panel remark_strip(const Remark& remark) {
    constexpr float pitch = 16.5F;
    const auto lead_style = [remark](const Theme& theme) { return TextStyle{Face::bold, 13, theme.*remark.colour}; };
    const auto lines = [remark, lead_style](const Canvas& canvas, float width) {
        const float room = width - canvas.width(remark.lead, lead_style(canvas.theme)) - 28;
        return canvas.wrap(remark.text, canvas.theme.body().sized(13), room);
    };
    const auto draw = [lead_style, lines, remark](Canvas& canvas, Rect rect, const Frame&) {
        canvas.fill(rect, canvas.theme.raised, 6);
        const std::vector<std::string_view> parts = lines(canvas, rect.w);
        rect = rect.inset(8, 3);
        rect.cut_left(canvas.text({rect.x, rect.y + pitch / 2}, remark.lead, lead_style(canvas.theme)), 10);
        for (std::size_t i = 0; i < std::min(parts.size(), most_remark_lines); ++i) {
            std::string line(parts[i]);
            if (i + 1 == most_remark_lines && parts.size() > most_remark_lines) line += " " + std::string(parts[i + 1]);
            canvas.text_in(rect.cut_top(pitch), line, canvas.theme.body().sized(13));
        }
    };
    return {draw, [lines](const Canvas& canvas, float width) {
                return real(std::min(lines(canvas, width).size(), most_remark_lines)) * pitch + 6;
            }};
}

std::optional<Remark> prediction_remark(const Session& session) {
    const Page* page = session.current_page();
    if (page == nullptr || !page->prediction) return std::nullopt;
    const Prediction& prediction = *page->prediction;
    if (session.reveal)
        return Remark{"Answer", &Theme::good, session.reveal->answer.text + "  ·  " + prediction.explanation};
    std::string text = prediction.question;
    for (std::size_t i = 0; i < prediction.choices.size(); ++i)
        text += fmt::format("{}({:c}) {}", i == 0 ? "\n" : "    ", 'a' + i, prediction.choices[i]);
    return Remark{"Predict", &Theme::chosen, text};
}

// Only one, since the stage needs the room.
std::optional<Remark> remark_for(const Session& session) {
    if (!session.failure.empty()) return Remark{"Failed", &Theme::bad, session.failure};
    const Report& report = session.run->report();
    if (!report.unsupported.empty()) return Remark{"Stopped", &Theme::bad, report.unsupported};
    if (!session.finding && !report.unchecked.empty())
        return Remark{"Not checked", &Theme::bad, report.unchecked.front().why};
    if (!session.finding) return prediction_remark(session);
    const Finding& finding = report.findings[*session.finding];
    return Remark{std::string(name_of(finding.kind)), finding.severity == Severity::error ? &Theme::bad : &Theme::write,
                  read_prose(finding.message).text};
}

struct Footer {
    std::string line_number;
    std::string line;
    std::string errors;
    TimelineModel timeline;
};

Footer footer_for(const Session& session, const TimelineModel& place) {
    Footer footer{.timeline = place};
    const std::vector<FindingRow> findings = finding_rows(session);
    const auto errors = std::ranges::count_if(
        findings, [](const FindingRow& row) { return row.finding && row.severity == Severity::error; });
    if (errors > 0 && !session.question_open()) footer.errors = counted(static_cast<u64>(errors), "error") + " (n)";
    if (session.view == "host" || session.view == "speed") return footer;
    const SourceLine where = steps_scheduler(session) ? scheduler_line(session)
                             : session.moment.step    ? *session.moment.step->where
                                                      : SourceLine{};
    if (const SourceFile* file = find_source(session.run->report().sources, where.file);
        file != nullptr && where.known()) {
        const std::string_view line = file->line(where.line);
        footer.line_number = std::to_string(where.line);
        footer.line = line.substr(std::min(line.size(), line.find_first_not_of(" \t")));
    }
    return footer;
}

void draw_footer(Canvas& canvas, Rect rect, const Footer& footer, Commands& commands) {
    const Theme& theme = canvas.theme;
    const Rect window = canvas.bounds();
    const Rect track{0, window.h - 3, window.w, 3};
    canvas.fill(track, theme.rule);
    canvas.fill({0, track.y, track.w * real(footer.timeline.share), track.h}, theme.accent);
    const Rect grip{0, window.h - 7, window.w, 7};
    if (canvas.touch(grip, "timeline", 0).held)
        commands.emplace_back(Latest{"scrub", ScrubTo{canvas.pointer().x / window.w}});

    const auto put_right = [&](const std::string& words, const TextStyle& style) {
        if (!words.empty())
            canvas.text_in(rect.cut_right(canvas.width(words, style) + 1, 14), words, style, Align::right);
    };
    put_right(footer.timeline.label, theme.note().sized(12.5F));
    put_right(footer.errors, {Face::bold, 12.5F, theme.bad});
    if (footer.line.empty()) return;
    rect.cut_left(canvas.text_in(rect, footer.line_number, theme.index()), 10);
    canvas.text_in(rect, footer.line, theme.code());
}

}  // namespace

void add_present_keys(const Session& session, Controls& controls) {
    const std::string group = "Teaching";
    controls.keys.push_back({group, "Present, or stop presenting", {{"p", toggle_present}, {"F5", toggle_present}}});
    if (!session.look.present) return;
    // Esc first undoes what it would undo at the desk.
    if (!session.finding)
        controls.take_keys(KeyRank::presenting, {group, "Stop presenting", {{"Esc", toggle_present}}});
    controls.take_keys(KeyRank::presenting,
                       {group, "On and back through the lesson", {{"PageDown", click_on}, {"PageUp", click_back}}});
    controls.keys.push_back({group, "Show the source and the page's words", {{"P", toggle_slide}}});
}

Panel footer_panel(const Session& session, const TimelineModel& place, Controls& controls) {
    if (const std::optional<Remark> remark = remark_for(session)) controls.strips.push_back(remark_strip(*remark));
    return {[footer = footer_for(session, place)](Canvas& canvas, Rect rect, const Frame& frame) {
        draw_footer(canvas, rect, footer, frame.commands);
    }};
}

}  // namespace warpchalk::gui
