// The glossary, over the window.
#pragma once

#include "gui/model/course/glossary_model.hpp"
#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

// `on_page` are listed first.
void add_glossary(const Session& session, Scene& scene, std::vector<const Term*> on_page);

}  // namespace warpchalk::gui
