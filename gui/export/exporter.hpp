// What a session shows, as the bytes of a file. It needs neither a display nor OpenGL.
#pragma once

#include "gui/export/image.hpp"
#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

// A shell's way of drawing pictures of one size.
class Renderer {
public:
    virtual ~Renderer() = default;
    virtual Image render(const Scene& scene) = 0;
    virtual Drawing trace(const Scene& scene) = 0;
    virtual std::string font_file(Face face) const = 0;  // In TrueType.
};

PictureSize size_of(const ExportOrder& order);

// Of a PNG, a GIF or a page. The renderer is of the order's size. Throws InputError, Unsupported and Cancelled.
std::string exported_bytes(Session session, const ExportOrder& order, Renderer& renderer);

}  // namespace warpchalk::gui
