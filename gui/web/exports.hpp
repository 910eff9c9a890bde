// The page saves a PNG or an SVG, and hands a PDF's sheets to the browser to print.
#pragma once

#include "gui/model/session/session.hpp"

namespace warpchalk::gui {

void export_in_page(const Session& shown, const ExportOrder& order);

}  // namespace warpchalk::gui
