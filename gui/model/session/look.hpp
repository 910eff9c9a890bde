// Commands that change how the window looks.
#pragma once

#include <algorithm>
#include <array>

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

inline constexpr std::array zoom_levels{0.6F, 0.7F, 0.8F, 0.9F, 1.0F, 1.1F, 1.25F, 1.4F};

inline void toggle_present(Session& session) {
    session.look.present = !session.look.present;
}

inline void toggle_theme(Session& session) {
    session.look.light = !session.look.light;
}

inline void list_keys(Session& session) {
    session.listing_keys = true;
}

struct ChangeZoom {
    int by = 0;  // Along `zoom_levels`; 0 goes back to the usual size.
    void operator()(Session& session) const {
        const auto index = std::ranges::lower_bound(zoom_levels, session.look.zoom) - zoom_levels.begin();
        const auto next = std::clamp<std::ptrdiff_t>(index + by, 0, std::ssize(zoom_levels) - 1);
        session.look.zoom = by == 0 ? 1 : zoom_levels[static_cast<std::size_t>(next)];
    }
};

}  // namespace warpchalk::gui
