// Writes what a session shows to a file. It needs neither a display nor OpenGL.
#pragma once

#include "gui/app.hpp"
#include "gui/model/files/slides.hpp"

namespace warpchalk::gui {

struct ExportOrder {
    ExportFormat format = ExportFormat::png;
    std::string path;
    SlideRange range;  // Of a GIF or a page. A PNG is of the session as it stands.
    std::optional<PictureSize> size;
    double speed = 1;  // Of a GIF, in steps a second.
};

// Where no end is asked for.
SlideRange usual_range(const Session& session, ExportFormat format, SlideKind kind, std::optional<u64> first);

// The file is replaced only once it is complete. Throws InputError, Unsupported and Cancelled.
void export_session(const Session& session, const ExportOrder& order);

}  // namespace warpchalk::gui
