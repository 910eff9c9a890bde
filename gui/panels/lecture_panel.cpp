#include "gui/panels/panels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "gui/model/course/page_words.hpp"
#include "gui/model/files/lecture_commands.hpp"
#include "gui/panels/words.hpp"

namespace warpchalk::gui {
namespace {

constexpr float note_margin = 12;
constexpr float note_counter_width = 76;
constexpr float bookmark_row_height = 30;

// A field that follows a saved text until the user types in it.
struct LectureField {
    std::string saved;
    std::string typed;

    void follow(const std::string& text) {
        if (text != saved) typed = saved = text;
    }
    bool changed() const { return typed != saved; }
};

struct LectureFields {
    std::size_t bookmark = 0;
    LectureField note;
    LectureField title;
    LectureField path;
};

float tallest_note(const Canvas& canvas) {
    return canvas.bounds().h * 0.27F;
}

Typeset set_note(const Canvas& canvas, const markdown::Document& note, float width, bool present) {
    const PassageStyle style{
        .text = canvas.theme.body(), .width = width - note_counter_width - 2 * note_margin, .leading = 1.35F};
    if (present) return set_markdown_within(canvas, note, style, {13}, tallest_note(canvas));
    return set_markdown_within(canvas, note, style, {18, 16, 14}, tallest_note(canvas));
}

// For those with no clicker and no keys.
void offer_turns(Canvas& canvas, Rect row, const LectureState& state, Commands& commands) {
    if (arrow_button(canvas, row.cut_left(row.w / 2), "previous bookmark", false,
                     state.current > 0 || state.clicked > 0, "Back (Page Up)"))
        commands.emplace_back(TurnBookmark{-1});
    if (arrow_button(canvas, row, "next bookmark", true, true, "On (Page Down)"))
        commands.emplace_back(TurnBookmark{1});
}

Panel note_strip(const LectureState& state, const markdown::Document& note, bool present) {
    const auto height = [note, present](const Canvas& canvas, float width) {
        const float words = std::min(set_note(canvas, note, width, present).height(), tallest_note(canvas));
        return present ? words + 6 : std::max(words, 48.0F) + 16;
    };
    const auto draw = [state, note, present](Canvas& canvas, Rect rect, const Frame& frame) {
        const Typeset words = set_note(canvas, note, rect.w, present);
        canvas.fill(rect, canvas.theme.raised, 6);
        rect = rect.inset(note_margin, present ? 3 : 8);
        Rect counter = rect.cut_right(note_counter_width);
        counter.cut_left(note_margin);
        if (frame.live && !present) offer_turns(canvas, counter.cut_bottom(26), state, frame.commands);
        canvas.text_in(counter, fmt::format("{} of {}", state.current + 1, state.size()), canvas.theme.note(),
                       Align::right);
        draw_scrolling_words(canvas, rect, fmt::format("note {}", state.current), words, frame.commands);
    };
    return {draw, height};
}

// With no marks, and without reading its pictures.
std::string first_line_of(const std::string& note) {
    const std::string text = markdown::plain_text(
        markdown::read_markdown(note, markdown::Form::note, [](const std::string&) { return nullptr; }));
    return text.substr(0, text.find('\n'));
}

LectureFields& fields_for(Canvas& canvas, const LectureState& state) {
    auto& fields = canvas.kept<LectureFields>();
    if (std::exchange(fields.bookmark, state.current) != state.current) fields.note = {};
    fields.note.follow(state.bookmark() != nullptr ? state.bookmark()->note : "");
    fields.title.follow(state.lecture ? state.lecture->title : "");
    fields.path.follow(state.lecture ? state.lecture->path : "");
    return fields;
}

void draw_note_question(Canvas& canvas, const LectureState& state, const Frame& frame) {
    LectureFields& fields = fields_for(canvas, state);
    if (frame.moved) canvas.focus("note");
    Rect area = sheet(canvas, {760, 168}, fmt::format("A note for bookmark {}", state.current + 1));
    const bool entered = canvas.text_field(area.cut_top(34, 10), "note", fields.note.typed);
    const bool done = button(canvas, area.cut_right(90, 12).with_height(32), "note-done", "Done", Emphasis::primary);
    canvas.text_in(area, "Saved in " + state.lecture->path, canvas.theme.note());
    if (!entered && !done && !canvas.take_key("Esc")) return;
    if (fields.note.changed()) frame.commands.emplace_back(SetNote{fields.note.typed});
    frame.commands.emplace_back([](Session& session) { session.window.lecture.naming = false; });
}

void draw_bookmark_rows(Canvas& canvas, Rect area, const LectureState& state, bool moved, Commands& commands) {
    const Theme& theme = canvas.theme;
    canvas.fill(area, theme.window, 6);
    if (state.size() == 0) {
        canvas.text_in(area, "No bookmarks yet. Press M at any step that you want to come back to.", theme.note(),
                       Align::centre);
        return;
    }
    const Rect current{0, real(state.current) * bookmark_row_height, 0, bookmark_row_height};
    const Point content{0, real(state.size()) * bookmark_row_height};
    canvas.scrolling(area, "bookmarks", content, moved ? std::optional(current) : std::nullopt, [&](Rect rows) {
        for (std::size_t index = 0; index < state.size(); ++index) {
            Rect row = rows.cut_top(bookmark_row_height);
            if (row.bottom() < area.y || row.y > area.bottom()) continue;
            const Bookmark& bookmark = state.lecture->bookmarks[index];
            const Touch touch = canvas.touch(row, "bookmark", index);
            if (index == state.current || touch.hovered) canvas.fill(row, theme.raised, 6);
            if (index == state.current) canvas.outline(row.inset(1), theme.accent, 6);
            if (touch.clicked) commands.emplace_back(SelectBookmark{index});
            row = row.inset(10, 0);
            canvas.text_in(row.cut_left(28, 12), std::to_string(index + 1), theme.note(), Align::right);
            canvas.text_in(row.cut_right(row.w * 0.42F, 12), bookmark_summary(bookmark), theme.note(), Align::right);
            canvas.text_in(row, first_line_of(bookmark.note), theme.body());
        }
    });
}

void draw_bookmark_buttons(Canvas& canvas, Rect row, const LectureState& state, bool takes_keys, Commands& commands) {
    struct Action {
        const char* label;
        const char* key;
        bool possible;
        Command command;
    };
    const bool any = state.size() > 0;
    const std::array<Action, 8> actions{{
        {"Go to it", "Enter", any, GoToBookmark{state.current}},
        {"Add", "m", true, add_bookmark},
        {"Retake", "r", any, retake_bookmark},
        {"Earlier", "Shift+Up", state.current > 0, MoveBookmark{-1}},
        {"Later", "Shift+Down", state.current + 1 < state.size(), MoveBookmark{1}},
        {"Delete", "Delete", any, delete_bookmark},
        {"Undelete", "u", !state.deleted.empty(), restore_bookmark},
        {"Close", "Esc", true, ListBookmarks{false}},
    }};
    const float width = (row.w + 8) / real(actions.size()) - 8;
    for (const Action& action : actions) {
        const Emphasis emphasis = !action.possible              ? Emphasis::disabled
                                  : &action == &actions.front() ? Emphasis::primary
                                                                : Emphasis::plain;
        if (button(canvas, row.cut_left(width, 8), action.label, action.label, emphasis, action.key) && action.possible)
            commands.push_back(action.command);
    }
    if (!takes_keys) return;
    // After the buttons, since Enter belongs first to the one that has the keyboard.
    for (const Action& action : actions) {
        if (action.possible && canvas.take_key(action.key)) commands.push_back(action.command);
    }
    if (canvas.take_key("M")) commands.emplace_back(ListBookmarks{false});
    if (canvas.take_key("Up")) commands.emplace_back(SelectBookmark{state.current - 1});
    if (canvas.take_key("Down")) commands.emplace_back(SelectBookmark{state.current + 1});
}

void draw_bookmark_list(Canvas& canvas, const LectureState& state, const Frame& frame) {
    LectureFields& fields = fields_for(canvas, state);
    Rect area = sheet(canvas, {980, 640}, "Bookmarks");
    const auto field = [&](Rect row, std::string_view label, std::string_view id, LectureField& text) {
        canvas.text_in(row.cut_left(52), label, canvas.theme.body().in(canvas.theme.muted));
        return canvas.text_field(row, id, text.typed);
    };
    Commands asked;
    bool entered = false;
    if (state.lecture) {
        Rect top = area.cut_top(32, 10);
        entered = field(top.cut_left(top.w * 0.38F, 18), "Title", "lecture-title", fields.title);
        const Rect save = top.cut_right(90, 8);
        const bool named = field(top, "File", "lecture-path", fields.path);
        if (button(canvas, save, "lecture-save", "Save as",
                   fields.path.changed() ? Emphasis::plain : Emphasis::disabled) ||
            named)
            asked.emplace_back(SaveLectureAs{fields.path.typed});
    }
    const Rect buttons = area.cut_bottom(32, 10);
    const Rect note = area.cut_bottom(32, 10);
    draw_bookmark_rows(canvas, area, state, frame.moved, asked);
    if (state.size() > 0) entered |= field(note, "Note", "note", fields.note);
    draw_bookmark_buttons(canvas, buttons, state, !entered && !canvas.input.typing, asked);
    if (!entered && asked.empty()) return;
    // What was typed is saved before anything else happens.
    if (fields.title.changed()) frame.commands.emplace_back(SetLectureTitle{fields.title.typed});
    if (fields.note.changed()) frame.commands.emplace_back(SetNote{fields.note.typed});
    frame.commands.insert(frame.commands.end(), asked.begin(), asked.end());
}

}  // namespace

void add_lecture(const Session& session, Controls& controls) {
    const auto& state = session.window.lecture;
    controls.keys.push_back(
        {"Teaching", "Add a bookmark; list the bookmarks", {{"m", add_bookmark}, {"M", ListBookmarks{}}}});
    CommandMenu& menu = controls.tools_menu;
    menu.add_heading("LECTURE");
    menu.add("Add a bookmark (m)", add_bookmark);
    menu.add("Bookmarks… (Shift M)", ListBookmarks{});
    if (state.size() > 0) menu.add("Walk through from the first", GoToBookmark{0});
    if (state.walking) menu.add("Let the clicker turn pages again", stop_walking);
    if (state.lecture) menu.add("Close the lecture", close_lecture);

    if (state.walking && state.bookmark() != nullptr) {
        controls.take_keys(
            KeyRank::lecture,
            {"Teaching", "Next, previous bookmark", {{"PageDown", TurnBookmark{1}}, {"PageUp", TurnBookmark{-1}}}});
        const markdown::Document note = note_words(session);
        if (!session.look.present || (!note.empty() && !needs_own_slide(note)))
            controls.strips.push_back(note_strip(state, note, session.look.present));
    }
    if (!state.listing && !state.naming) return;
    controls.overlays.push_back({[state](Canvas& canvas, Rect, const Frame& frame) {
        if (state.listing) return draw_bookmark_list(canvas, state, frame);
        draw_note_question(canvas, state, frame);
    }});
}

}  // namespace warpchalk::gui
