#include "gui/panels/panels.hpp"

#include <algorithm>

#include "gui/draw/marked_text.hpp"
#include "gui/model/course/page_words.hpp"
#include "gui/model/debugging/findings_model.hpp"
#include "gui/model/session/look.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/presenting.hpp"
#include "gui/model/session/scheduler_stepping.hpp"
#include "gui/model/session/timeline_model.hpp"
#include "gui/panels/words.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gui {
namespace {

// A few lines at the foot of the stage: a word that says what they are, and then the text.
struct Remark {
    std::string lead;
    Colour Theme::* colour = nullptr;
    markdown::Document words;
    float most_lines = 3;
};

Panel remark_strip(const Remark& remark) {
    static constexpr float pitch = 16;
    const auto lead_style = [colour = remark.colour](const Theme& theme) {
        return TextStyle{Face::bold, 13, theme.*colour};
    };
    const auto set = [remark, lead_style](const Canvas& canvas, float width) {
        const float room = width - canvas.width(remark.lead, lead_style(canvas.theme)) - 30;
        return set_markdown_within(canvas, remark.words,
                                   {.text = canvas.theme.body(), .width = room, .leading = pitch / 13}, {13},
                                   remark.most_lines * pitch);
    };
    const auto draw = [lead_style, set, lead = remark.lead](Canvas& canvas, Rect rect, const Frame& frame) {
        canvas.fill(rect, canvas.theme.raised, 6);
        const Typeset words = set(canvas, rect.w);
        rect = Rect{rect.x + 8, rect.y, rect.w - 20, rect.h}.inset(0, 3);
        rect.cut_left(canvas.text({rect.x, rect.y + pitch / 2}, lead, lead_style(canvas.theme)), 10);
        draw_scrolling_words(canvas, rect, "remark", words, frame.commands);
    };
    return {draw, [set, most = remark.most_lines * pitch](const Canvas& canvas, float width) {
                return std::min(set(canvas, width).height(), most) + 6;
            }};
}

std::optional<Remark> prediction_remark(const Session& session) {
    constexpr float most_lines = 9;
    const Page* page = session.current_page();
    if (page == nullptr || !page->prediction) return std::nullopt;
    const PageWords words = page_words(session);
    if (session.reveal) return Remark{"Answer", &Theme::good, explained_answer(words), most_lines};
    // A check has no slide to show its code on.
    markdown::Document question = words.question;
    if (page->is_check) markdown::append(question, words.text);
    markdown::append(question, lettered_choices(words, false));
    return Remark{"Predict", &Theme::chosen, question, most_lines};
}

Remark plain_remark(std::string_view lead, Colour Theme::* colour, std::string_view text) {
    Remark remark{std::string(lead), colour};
    for (const std::string& line : words_between(read_prose(text).text, "\n"))
        remark.words.emplace_back(markdown::plain_block(line)).close = true;
    return remark;
}

// Only one, since the stage needs the room.
std::optional<Remark> remark_for(const Session& session) {
    if (!session.failure.empty()) return plain_remark("Failed", &Theme::bad, session.failure);
    const Report& report = session.run->report();
    if (!report.unsupported.empty()) return plain_remark("Stopped", &Theme::bad, report.unsupported);
    if (!session.finding && !report.unchecked.empty())
        return plain_remark("Not checked", &Theme::bad, report.unchecked.front().why);
    // A question or an answer may itself open at a finding, which must not take its place.
    const bool is_as_opened =
        session.moment.position == session.opened_at && (session.reveal || session.question_open());
    if (!session.finding || is_as_opened) return prediction_remark(session);
    const Finding& finding = report.findings[*session.finding];
    return plain_remark(name_of(finding.kind), finding.severity == Severity::error ? &Theme::bad : &Theme::write,
                        finding.message);
}

struct Footer {
    std::string line_number;
    std::string line;
    std::string errors;
    TimelineModel timeline;
};

Footer footer_for(const Session& session, const TimelineModel& place, const PointedLine& pointed) {
    Footer footer{.timeline = place};
    const std::vector<FindingRow> findings = finding_rows(session);
    const auto errors = std::ranges::count_if(
        findings, [](const FindingRow& row) { return row.finding && row.severity == Severity::error; });
    if (errors > 0 && !session.question_open()) footer.errors = counted(static_cast<u64>(errors), "error") + " (n)";
    if (session.view == "host" || session.view == "speed") return footer;
    const SourceLine where = pointed.where.known()      ? pointed.where
                             : steps_scheduler(session) ? scheduler_line(session)
                             : session.moment.step      ? *session.moment.step->where
                                                        : SourceLine{};
    if (const SourceFile* file = find_source(session.run->report().sources, where.file);
        file != nullptr && where.known()) {
        const std::string_view line = file->line(where.line);
        footer.line_number = std::to_string(where.line);
        footer.line = line.substr(std::min(line.size(), line.find_first_not_of(" \t")));
    }
    return footer;
}

constexpr float footer_line_height = 16;

// A long line of source is wrapped, and the third line has all that is left.
std::vector<std::string_view> footer_lines(const Canvas& canvas, const Footer& footer, float width) {
    const TextStyle small = canvas.theme.note().sized(12.5F);
    const float beside = canvas.width(footer.timeline.label, small) +
                         canvas.width(footer.line_number, canvas.theme.index()) +
                         (footer.errors.empty() ? 26 : canvas.width(footer.errors, {Face::bold, 12.5F}) + 41);
    std::vector<std::string_view> lines = canvas.wrap(footer.line, canvas.theme.code().sized(12.5F), width - beside);
    if (lines.size() <= 3) return lines;
    return {lines[0], lines[1],
            std::string_view(footer.line).substr(static_cast<std::size_t>(lines[2].data() - footer.line.data()))};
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

    const std::vector<std::string_view> lines = footer_lines(canvas, footer, rect.w);
    Rect rest = rect;
    rect = rest.cut_top(footer_line_height + 4);
    const auto put_right = [&](const std::string& words, const TextStyle& style) {
        if (!words.empty())
            canvas.text_in(rect.cut_right(canvas.width(words, style) + 1, 14), words, style, Align::right);
    };
    put_right(footer.timeline.label, theme.note().sized(12.5F));
    put_right(footer.errors, {Face::bold, 12.5F, theme.bad});
    if (footer.line.empty()) return;
    rect.cut_left(canvas.text_in(rect, footer.line_number, theme.index()), 10);
    canvas.text_in(rect, lines.front(), theme.code());
    for (std::size_t i = 1; i < lines.size(); ++i)
        canvas.text_in({rect.x, rest.cut_top(footer_line_height).y - 2, rect.w, footer_line_height}, lines[i],
                       theme.code());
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

Panel footer_panel(const Session& session, const TimelineModel& place, const PointedLine& pointed, Controls& controls) {
    if (const std::optional<Remark> remark = remark_for(session)) controls.strips.push_back(remark_strip(*remark));
    const Footer footer = footer_for(session, place, pointed);
    return {
        [footer](Canvas& canvas, Rect rect, const Frame& frame) { draw_footer(canvas, rect, footer, frame.commands); },
        [footer](const Canvas& canvas, float width) {
            return footer_line_height * real(footer_lines(canvas, footer, width).size()) + 4;
        }};
}

}  // namespace warpchalk::gui
