#include "gui/views/view.hpp"

namespace warpchalk::gui {

Stage prepare_registers_view(const Session& session) {
    return {"", thread_details(session), [](Canvas&, Rect, const Playback&, Commands&) {}};
}

}  // namespace warpchalk::gui
