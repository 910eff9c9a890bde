#include "gui/panels/present_panel.hpp"

#include "gui/model/session/look.hpp"

namespace warpchalk::gui {

void add_present_keys(const Session& session, Scene& scene) {
    scene.keys.push_back(
        {"Teaching", "Present, or stop presenting", {{"p", TogglePresent{}}, {"F5", TogglePresent{}}}});
    if (session.look.present) scene.keys.push_back({"Teaching", "Stop presenting", {{"Esc", TogglePresent{}}}});
}

void add_presentation(const Session&, Scene&) {}

}  // namespace warpchalk::gui
