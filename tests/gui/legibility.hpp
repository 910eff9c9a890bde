// Finds text that is cut short or overlaps, by laying a frame out without painting it.
#pragma once

#include <string>
#include <vector>

#include "gui/desktop/offscreen.hpp"

namespace warpchalk::testing {

// A line for each fault; empty if there is none.
std::string illegible_text(const std::vector<gui::DrawnText>& drawn);
const gui::FrameLog& laid_out(const gui::Scene& scene, gui::PictureSize size = {1280, 720});

// At 1280 x 720 and 1920 x 1080, in the session's own look.
void check_legible(const gui::Session& session);
// At 1280 x 720 in present mode, where all text must be 20 pixels high too.
void check_presentable(gui::Session session);

}  // namespace warpchalk::testing
