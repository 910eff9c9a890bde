#include "gui/panels/panels.hpp"

#include <cmath>

#include "gui/model/files/browser.hpp"

namespace warpchalk::gui {
namespace {

constexpr float file_row_height = 30;

struct BrowserOnScreen {
    std::shared_ptr<const std::vector<FolderEntry>> listing;  // That the rest belongs to.
    std::string typed;
    std::vector<const FolderEntry*> matches;
    std::size_t row = 0;
};

// The end of a path says more than its start.
std::string path_that_fits(const Canvas& canvas, std::string path, const TextStyle& style, float room) {
    for (std::size_t slash = path.find('/', 4); slash != std::string::npos && canvas.width(path, style) > room;
         slash = path.find('/', 4)) {
        path.replace(0, slash, "…");
    }
    return path;
}

void draw_places(Canvas& canvas, Rect column, const RecentFiles& recent, const std::string& home, Commands& commands) {
    const Theme& theme = canvas.theme;
    Rect places = column.cut_top(30, 14);
    if (button(canvas, places.cut_left(places.w / 2 - 4, 8), "home folder", "Home")) commands.emplace_back(Browse{"~"});
    if (button(canvas, places, "starting folder", "Start folder", Emphasis::plain, "Where warpchalk was started"))
        commands.emplace_back([](Session& session) {
            close_browser(session);
            Browse{"."}(session);
        });
    heading(canvas, column.cut_top(heading_height, 4), "Recent");
    if (recent.files.empty()) paragraph(canvas, column, "Files that you open are listed here.", theme.note());
    for (std::size_t i = 0; i < recent.files.size() && column.h >= 44; ++i) {
        const Rect row = column.cut_top(44);
        const Touch touch = canvas.control(row, "recent", i);
        if (touch.hovered) canvas.fill(row, theme.raised, 6);
        Rect words = row.inset(8, 3);
        canvas.text_in(words.cut_top(20), recent_name(recent.files[i]), theme.body());
        const std::string& path = recent.files[i].front();
        canvas.text_in(words,
                       path_that_fits(canvas, short_path(path.substr(0, path.rfind('/')), home), theme.note(), words.w),
                       theme.note());
        if (touch.clicked) commands.emplace_back(OpenFiles{recent.files[i]});
    }
}

void draw_entries(Canvas& canvas, Rect rect, const BrowserOnScreen& state, bool steered, Commands& commands) {
    const Theme& theme = canvas.theme;
    const auto reveal =
        steered ? std::optional(Rect{0, real(state.row) * file_row_height, 0, file_row_height}) : std::nullopt;
    canvas.scrolling(rect, "files", {0, real(state.matches.size()) * file_row_height}, reveal, [&](Rect content) {
        const auto first = static_cast<std::size_t>(std::max(0.0F, std::floor((rect.y - content.y) / file_row_height)));
        for (std::size_t i = first; i < state.matches.size(); ++i) {
            const Rect row{content.x, content.y + real(i) * file_row_height, content.w, file_row_height};
            if (row.y > rect.bottom()) break;
            const FolderEntry& entry = *state.matches[i];
            const Touch touch = canvas.touch(row, "file", i);
            if (i == state.row || touch.hovered) canvas.fill(row, theme.raised, 6);
            if (i == state.row) canvas.fill({row.x, row.y + 5, 3, row.h - 10}, theme.accent, 1);
            Rect words = row.inset(12, 0);
            const bool folder = entry.kind == "folder";
            if (!folder) canvas.text_in(words.cut_right(80, 8), entry.kind, theme.note(), Align::right);
            canvas.text_in(words, entry.name + (folder ? "/" : ""),
                           theme.body().in(folder ? theme.accent : theme.text));
            if (touch.clicked) commands.emplace_back(OpenFiles{{entry.name}});
        }
    });
}

void draw_problem(Canvas& canvas, Rect& area, const std::string& problem) {
    if (problem.empty()) return;
    const TextStyle style = canvas.theme.code().in(canvas.theme.bad);
    const float height = paragraph_height(canvas, problem, style, area.w - 14);
    canvas.scrolling(area.cut_bottom(std::min(height, area.h * 0.4F), 8), "problem", {0, height}, std::nullopt,
                     [&](Rect content) {
                         content.w = area.w - 14;
                         paragraph(canvas, content, problem, style);
                     });
}

// Typing narrows the list, unless it is a path.
void draw_folder(Canvas& canvas, Rect area, const FileBrowser& browser, const Frame& frame) {
    const Theme& theme = canvas.theme;
    auto& state = canvas.kept<BrowserOnScreen>();
    const bool fresh = state.listing != browser.entries;
    if (fresh) state = {browser.entries};
    if (frame.moved) canvas.focus("file name");
    const Rect title = area.cut_top(24, 4);
    canvas.text_in(title, path_that_fits(canvas, short_path(browser.folder, browser.home), theme.figures(), title.w),
                   theme.figures());
    const std::string before = state.typed;
    const bool entered = canvas.text_field(area.cut_top(32, 8), "file name", state.typed, fresh);
    if (fresh || state.typed != before) {
        state.matches = entries_matching(browser, state.typed);
        state.row = 0;
    }
    const std::size_t row = state.row;
    if (canvas.input.typing && canvas.take_key("Down") && row + 1 < state.matches.size()) ++state.row;
    if (canvas.input.typing && canvas.take_key("Up") && row > 0) --state.row;
    if (entered)
        frame.commands.emplace_back(OpenFiles{{state.matches.empty() ? state.typed : state.matches[row]->name}});

    if (state.matches.empty()) canvas.text_in(area.cut_top(30), "Enter opens the path as typed.", theme.note());
    draw_entries(canvas, area, state, fresh || state.row != row || state.typed != before, frame.commands);
}

void draw_browser(Canvas& canvas, const FileBrowser& browser, const RecentFiles& recent, const Frame& frame) {
    Rect area = sheet(canvas, {980, 660}, "Open a scenario, a program, a recording or a lecture");
    Rect foot = area.cut_bottom(30, 10);
    const Rect close = foot.cut_right(110, 10);
    canvas.text_in(foot, "Type a name or a path, or drop a file on the window. Opening a program runs it.",
                   canvas.theme.note());
    draw_problem(canvas, area, browser.problem);
    const Rect places = area.cut_left(250, 24);
    draw_folder(canvas, area, browser, frame);
    draw_places(canvas, places, recent, browser.home, frame.commands);
    if (button(canvas, close, "close browser", "Close (Esc)") || canvas.take_key("Esc"))
        frame.commands.emplace_back(close_browser);
}

}  // namespace

void add_file_browser(const Session& session, Controls& controls) {
    constexpr std::size_t recent_in_menu = 5;
    const auto& recent = session.window.recent;
    controls.keys.push_back({"The window", "Open a file, or a recent one", {{"Ctrl+O", Browse{}}}});
    controls.open_menu.add("Open a file… (Ctrl+O)", Browse{});
    if (!recent.files.empty()) controls.open_menu.add_heading("RECENT");
    for (const RecentFile& file : std::span(recent.files).first(std::min(recent_in_menu, recent.files.size())))
        controls.open_menu.add(recent_name(file), OpenFiles{file});

    const auto& browser = session.browser;
    if (!browser.open) return;
    controls.overlays.push_back({[browser, recent](Canvas& canvas, Rect, const Frame& frame) {
        draw_browser(canvas, browser, recent, frame);
    }});
}

}  // namespace warpchalk::gui
