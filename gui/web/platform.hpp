// The model's platform in a browser: files in memory, and what the site has compiled ahead.
#pragma once

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

const Platform& web_platform();

}  // namespace warpchalk::gui
