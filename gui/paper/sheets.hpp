// What a PDF or an SVG is made of: a Drawing for each sheet.
#pragma once

#include "gui/panels/scene.hpp"

namespace warpchalk::gui {

// A shell's way of drawing, with no user, on a canvas of one size.
class Tracer {
public:
    // It may be called several times, until scrolling has settled. `moved` is false the last time.
    using Draw = std::function<void(Canvas&, bool moved)>;

    virtual ~Tracer() = default;
    virtual Drawing trace(const Look& look, const Draw& draw) = 0;
    Drawing trace(const Scene& scene) { return trace(scene.session.look, drawing_of(scene)); }

protected:
    static Draw drawing_of(const Scene& scene);
};

// Of the canvas that the order is drawn on.
PictureSize size_of(const ExportOrder& order);
// With nothing in motion, and every estimate made.
Session ready_for_export(Session session);
// The window, or its stage alone.
std::shared_ptr<const Scene> scene_for(const Session& session, ExportLayout layout);
std::string export_title(const Session& session, const ExportOrder& order);

struct Paper {
    Point size;        // In its drawings' pixels.
    float points = 1;  // To a pixel.
};

Paper paper_of(const ExportOrder& order);

// Throws InputError, Unsupported and Cancelled.
using SheetVisitor = std::function<void(const Drawing&)>;
void visit_sheets(const Session& session, const ExportOrder& order, Tracer& tracer, const SheetVisitor& visit);

}  // namespace warpchalk::gui
