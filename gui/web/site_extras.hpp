// What a teacher has put in the site beside lessons and exercises.
#pragma once

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

std::vector<Extra> site_extras();
// From now on, `load_glossary` finds the teacher's terms too.
void use_site_glossaries();

}  // namespace warpchalk::gui
