#include "gui/shell/save_picture.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "gui/shell/offscreen.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::gui {
namespace {

// In the current folder, and never over another file.
void export_beside(Session& session) {
    session.playback = {.speed = session.playback.speed};
    std::string stem = session.name();
    std::ranges::replace(stem, '/', '-');
    std::string path;
    for (int number = 1; path.empty() || access(path.c_str(), F_OK) == 0; ++number)
        path = fmt::format("{}-{}.png", stem, number);
    try {
        write_png(render(session, {}), path);
        session.notice = "Saved " + path + " in the current folder.";
    } catch (const InputError& error) {
        session.notice = error.what();
    }
}

}  // namespace

void add_picture_saving(const Session&, Scene& scene) {
    scene.keys.push_back({"The window", "Export this picture as a PNG", {{"e", export_beside}}});
    scene.export_menu.add("This picture, as a PNG (E)", export_beside);
}

void export_png(const Target& target, const Place& place, const std::string& path, PictureSize size) {
    const Session session = open_checked_session(target, place);
    const std::string& unsupported = session.run->report().unsupported;
    if (!unsupported.empty() && session.run->replay.end() == 0) throw Unsupported(unsupported);
    write_png(render(session, size), path);
}

}  // namespace warpchalk::gui
