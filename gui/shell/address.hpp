// What is shown, as the fields of a link: target=coalescing, view=memory, step=1, set.stride=8.
#pragma once

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

using LinkFields = std::vector<std::pair<std::string, std::string>>;

// Knobs and settings are named only where they differ from the page's.
LinkFields link_of(const Session& session);

// Throws InputError, naming the field, and whatever running the target throws. The session is then as it was.
void show_link(Session& session, const LinkFields& fields);

}  // namespace warpchalk::gui
