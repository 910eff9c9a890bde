// Drawings as the pages of a PDF, whose text is text in our own fonts.
#pragma once

#include "gui/export/exporter.hpp"

namespace warpchalk::gui {

std::string pdf_of(const Session& session, const ExportOrder& order, Renderer& renderer);

}  // namespace warpchalk::gui
