#include "gui/views/view.hpp"

#include "scenarios/scenario/show_options.hpp"

namespace warpchalk::gui {

#define WARPCHALK_DECLARE_VIEW(name, title) Stage prepare_##name##_view(const Session& session);
WARPCHALK_VIEWS(WARPCHALK_DECLARE_VIEW)

std::span<const View> views() {
#define WARPCHALK_VIEW_ROW(name, title) View{#name, title, prepare_##name##_view},
    static constexpr std::array all{WARPCHALK_VIEWS(WARPCHALK_VIEW_ROW)};
    return all;
}

const View& view_of(const Session& session) {
    const auto found = std::ranges::find(views(), session.view, &View::name);
    return found == views().end() ? views().front() : *found;
}

}  // namespace warpchalk::gui
