// A lesson or a lecture to be read on paper: whole, or only its questions, with their answers on pages of their own.
#pragma once

#include "gui/paper/sheets.hpp"

namespace warpchalk::gui {

// The order has a range of pages or bookmarks. Throws InputError for a worksheet that would have no question.
void write_handout(const Session& session, const ExportOrder& order, Tracer& tracer, const SheetVisitor& visit);

}  // namespace warpchalk::gui
