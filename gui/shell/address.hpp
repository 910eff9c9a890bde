// What is shown, as the fields of a link: target=coalescing, view=memory, step=1, set.stride=8.
#pragma once

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

using LinkFields = std::vector<std::pair<std::string, std::string>>;

// Where a lecture lies that a link names without a folder.
std::string linked_lectures_folder(const Library& library);

// Knobs and settings are named only where they differ from the page's.
LinkFields link_of(const Session& session);

// With no fields, it is the start screen.
// Throws InputError, naming the field, and whatever running the target throws. The session is then as it was.
void show_link(Session& session, LinkFields fields);

}  // namespace warpchalk::gui
