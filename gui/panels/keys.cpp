#include "gui/panels/keys.hpp"

#include <imgui.h>

#include <utility>

#include "gui/draw/widgets.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/session/setup.hpp"
#include "gui/model/views/memory_model.hpp"
#include "gui/views/view.hpp"

namespace warpchalk::gui {
namespace {

// Letters and signs are matched by what they type, so that they work on any keyboard layout.
struct KeyAction {
    ImGuiKeyChord chord = ImGuiKey_None;
    char typed = 0;
    Command command;
};

struct KeyRow {
    std::string_view keys;
    std::string_view meaning;
    std::vector<KeyAction> actions;
};

KeyAction on_key(ImGuiKeyChord chord, Command command) {
    return {chord, 0, std::move(command)};
}

KeyAction on_typing(char typed, Command command) {
    return {ImGuiKey_None, typed, std::move(command)};
}

std::vector<KeyAction> view_keys() {
    std::vector<KeyAction> actions;
    for (const View& view : views()) {
        actions.push_back(on_typing(static_cast<char>('1' + actions.size()), ShowView{std::string(view.name)}));
    }
    return actions;
}

void dismiss(Session& session) {
    if (std::exchange(session.showing_keys, false)) return;
    session.finding.reset();
    Follow{}(session);
}

const std::vector<KeyRow>& key_table() {
    static const std::vector<KeyRow> table{
        {"Space", "Play or pause", {on_typing(' ', TogglePlay{})}},
        {"→   ←",
         "Step, step back",
         {on_key(ImGuiKey_RightArrow, StepForward{}), on_key(ImGuiKey_LeftArrow, StepBack{})}},
        {"Shift →   Shift ←",
         "Scrub by a twentieth of the run",
         {on_key(ImGuiMod_Shift | ImGuiKey_RightArrow, ScrubBy{0.05}),
          on_key(ImGuiMod_Shift | ImGuiKey_LeftArrow, ScrubBy{-0.05})}},
        {"Home   End",
         "Go to the start, the end",
         {on_key(ImGuiKey_Home, ScrubTo{0}), on_key(ImGuiKey_End, ScrubTo{1})}},
        {"A   L   I",
         "Step by access, source line, instruction",
         {on_typing('a', SetUnit{Unit::access}), on_typing('l', SetUnit{Unit::line}),
          on_typing('i', SetUnit{Unit::instruction})}},
        {"+   -",
         "Play faster, slower",
         {on_typing('+', ChangeSpeed{1}), on_typing('=', ChangeSpeed{1}), on_typing('-', ChangeSpeed{-1})}},
        {"↓   ↑",
         "Follow the next, the previous thread",
         {on_key(ImGuiKey_DownArrow, FollowNeighbour{1}), on_key(ImGuiKey_UpArrow, FollowNeighbour{-1})}},
        {"F", "Step through only the followed thread, or all", {on_typing('f', ToggleOnlyFollowed{})}},
        {"Esc", "Stop following; close this list", {on_key(ImGuiKey_Escape, dismiss)}},
        {"]   [",
         "Next, previous pass of a shared access",
         {on_typing(']', TurnPass{1}), on_typing('[', TurnPass{-1})}},
        {"N", "Go to the next finding", {on_typing('n', GoToNextFinding{})}},
        {"1   2 …", "Choose a view", view_keys()},
        {"Page Down   Page Up",
         "Next, previous page of the lesson",
         {on_key(ImGuiKey_PageDown, TurnPage{1}), on_key(ImGuiKey_PageUp, TurnPage{-1})}},
        {"R", "Reveal the answer", {on_typing('r', RevealAnswer{})}},
        {"E", "Export this picture as a PNG", {on_typing('e', [](Session& session) { session.wants_export = true; })}},
        {"?",
         "List the keys",
         {on_typing('?', [](Session& session) { session.showing_keys = !session.showing_keys; })}},
        {"Ctrl Q", "Quit", {on_key(ImGuiMod_Ctrl | ImGuiKey_Q, [](Session& session) { session.wants_quit = true; })}},
    };
    return table;
}

void add_matching(Commands& commands, const std::function<bool(const KeyAction&)>& matches) {
    for (const KeyRow& row : key_table()) {
        for (const KeyAction& action : row.actions) {
            if (matches(action)) commands.push_back(action.command);
        }
    }
}

}  // namespace

void read_keys(Commands& commands) {
    const ImGuiIO& io = ImGui::GetIO();
    if (io.WantTextInput || ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) return;
    add_matching(commands, [&io](const KeyAction& action) {
        return action.chord != ImGuiKey_None && io.KeyMods == (action.chord & ImGuiMod_Mask_) &&
               ImGui::IsKeyPressed(static_cast<ImGuiKey>(action.chord & ~ImGuiMod_Mask_));
    });
    for (const int typed : io.InputQueueCharacters) {
        const int lower = typed >= 'A' && typed <= 'Z' ? typed - 'A' + 'a' : typed;
        add_matching(commands, [lower](const KeyAction& action) { return action.typed == lower; });
    }
}

void draw_key_list(Canvas& canvas, Commands& commands) {
    canvas.overlay([&] {
        constexpr float pitch = 32;
        const Theme& theme = canvas.theme;
        const Rect window = canvas.bounds();
        Rect sheet = window.inset((window.w - 680) / 2, 0).with_height(real(key_table().size()) * pitch + 100);
        if (canvas.touch(window, "dismiss").clicked) commands.emplace_back(dismiss);
        canvas.fill(sheet, theme.panel, 12);
        canvas.outline(sheet, theme.rule, 12);
        sheet = sheet.inset(36, 24);
        canvas.text_in(sheet.cut_top(36, 12), "Keys", theme.caption());
        for (const KeyRow& row : key_table()) {
            Rect line = sheet.cut_top(pitch);
            canvas.text_in(line.cut_left(220), row.keys, theme.figures().in(theme.chosen));
            canvas.text_in(line, row.meaning, theme.body());
        }
    });
}

}  // namespace warpchalk::gui
