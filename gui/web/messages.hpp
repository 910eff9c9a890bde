// Our values as the page's, and back. page/protocol.ts has their types.
#pragma once

#include "gui/panels/scene.hpp"
#include "gui/shell/address.hpp"
#include "gui/web/host.hpp"
#include "gui/web/web_canvas.hpp"

namespace warpchalk::gui {

PageInput page_input(const Js& input);
LinkFields link_fields(const Js& fields);

Js js_link(const LinkFields& fields);
Js js_picture(const Drawing& drawing, Point size);
Js js_elements(const PageElements& elements);
// What changes only with the scene: its link, and its words.
Js js_scene(const Scene& scene);

}  // namespace warpchalk::gui
