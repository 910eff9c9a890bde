// What a session shows, as the bytes of a file. It needs neither a display nor OpenGL.
#pragma once

#include "gui/export/image.hpp"
#include "gui/paper/sheets.hpp"

namespace warpchalk::gui {

// It gives pixels too.
class Renderer : public Tracer {
public:
    virtual Image render(const Scene& scene) = 0;
};

// Of any format but a program. The renderer is of the order's size. Throws InputError, Unsupported and Cancelled.
std::string exported_bytes(const Session& shown, const ExportOrder& order, Renderer& renderer);

}  // namespace warpchalk::gui
