// Finds text that is cut short, overlaps or is struck out, and a stage that is mostly empty, by laying a frame out
// without painting it.
#pragma once

#include <string>
#include <vector>

#include "gui/desktop/offscreen.hpp"

namespace warpchalk::testing {

// A line for each fault; empty if there is none.
std::string illegible_text(const std::vector<gui::DrawnText>& drawn);
// Likewise, for lines and curves that cross text and are not covered there.
std::string wires_across_text(const gui::Drawing& drawing);
// Of 12 by 6 equal parts of the area, in pixels, the share that has anything in it.
float share_used(const gui::Drawing& drawing, gui::Rect area);
// All of those for a frame; in present mode, text under 20 pixels too.
std::string faults_of_picture(const gui::Scene& scene, gui::PictureSize size);
const gui::FrameLog& laid_out(const gui::Scene& scene, gui::PictureSize size = {1280, 720});

// At 1280 x 720 and 1920 x 1080, in the session's own look.
void check_legible(const gui::Session& session);
// At 1280 x 720 in present mode, where all text must be 20 pixels high too.
void check_presentable(gui::Session session);

}  // namespace warpchalk::testing
