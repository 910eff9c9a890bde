#include "gui/shell/save_picture.hpp"

#include "gui/panels/lecture_panel.hpp"
#include "gui/shell/export/export_dialog.hpp"
#include "gui/shell/export/exporter.hpp"
#include "gui/shell/offscreen.hpp"

namespace warpchalk::gui {

void add_picture_saving(const Session& session, Scene& scene) {
    add_lecture(session, scene);
    add_exports(session, scene);
}

void export_png(const Target& target, const Place& place, const std::string& path, PictureSize size) {
    export_session(open_checked_session(target, place), {.path = path, .size = size});
}

}  // namespace warpchalk::gui
