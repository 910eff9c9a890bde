#include "gui/export/pdf.hpp"

#include <cairo/cairo-ft.h>
#include <cairo/cairo-pdf.h>
#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <utility>

#include "gui/export/fonts.hpp"
#include "gui/paper/svg.hpp"
#include "scenarios/markdown/picture.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::gui {
namespace {

using CairoSurface = std::shared_ptr<cairo_surface_t>;

struct PdfFont {
    FT_Face face = nullptr;
    cairo_font_face_t* drawn = nullptr;
};

// Cairo's caches outlive a document, so these last as long as the program. Only one export runs at a time.
const PdfFont& pdf_font(Face face) {
    static const auto fonts = [] {
        FT_Library library = nullptr;
        std::array<PdfFont, all_faces.size()> made;
        bool failed = FT_Init_FreeType(&library) != 0;
        for (const Face one : all_faces) {
            const std::string& file = font_file(one);
            PdfFont& font = made[static_cast<std::size_t>(one)];
            failed = failed || FT_New_Memory_Face(library, reinterpret_cast<const FT_Byte*>(file.data()),
                                                  std::ssize(file), 0, &font.face) != 0;
            if (failed) throw InputError("one of warpchalk's fonts is damaged");
            font.drawn = cairo_ft_font_face_create_for_ft_face(font.face, FT_LOAD_NO_HINTING);
        }
        return made;
    }();
    return fonts[static_cast<std::size_t>(face)];
}

CairoSurface cairo_picture(const markdown::Picture& picture) {
    std::string_view rest = picture.png;
    const auto read = [](void* from, unsigned char* into, unsigned int count) {
        auto& bytes = *static_cast<std::string_view*>(from);
        if (bytes.size() < count) return CAIRO_STATUS_READ_ERROR;
        bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(into), count));
        return CAIRO_STATUS_SUCCESS;
    };
    const CairoSurface surface(cairo_image_surface_create_from_png_stream(read, &rest), cairo_surface_destroy);
    if (cairo_surface_status(surface.get()) != CAIRO_STATUS_SUCCESS)
        throw InputError("One of the pictures is a damaged PNG.");
    return surface;
}

// A hair too much would give a picture of the page another row of pixels.
double in_points(float pixels, Paper paper) {
    return std::round(pixels * paper.points * 100.0) / 100;
}

class PdfWriter {
public:
    PdfWriter(Paper paper, const std::string& title)
        : surface_(cairo_pdf_surface_create_for_stream(take_bytes, &bytes_, in_points(paper.size.x, paper),
                                                       in_points(paper.size.y, paper)),
                   cairo_surface_destroy),
          owned_pen_(cairo_create(surface_.get()), cairo_destroy),
          pen_(owned_pen_.get()),
          points_(paper.points) {
        cairo_pdf_surface_set_metadata(surface_.get(), CAIRO_PDF_METADATA_TITLE, title.c_str());
        cairo_pdf_surface_set_metadata(surface_.get(), CAIRO_PDF_METADATA_CREATOR, "warpchalk");
        cairo_scale(pen_, points_, points_);
    }

    void add_page(const Drawing& drawing) {
        bool clipped = false;
        for (const Shape& shape : drawing) {
            if (!is_in_sight(shape)) continue;
            if (std::exchange(clipped, crosses_clip(shape))) cairo_reset_clip(pen_);
            if (clipped) {
                cairo_rectangle(pen_, shape.clip.x, shape.clip.y, shape.clip.w, shape.clip.h);
                cairo_clip(pen_);
            }
            paint(shape);
        }
        cairo_reset_clip(pen_);
        cairo_show_page(pen_);
    }

    std::string finish() {
        cairo_surface_finish(surface_.get());
        for (const cairo_status_t status : {cairo_status(pen_), cairo_surface_status(surface_.get())})
            if (status != CAIRO_STATUS_SUCCESS)
                throw InputError(fmt::format("Cannot make the PDF: {}.", cairo_status_to_string(status)));
        return std::move(bytes_);
    }

private:
    static cairo_status_t take_bytes(void* into, const unsigned char* bytes, unsigned int count) {
        static_cast<std::string*>(into)->append(reinterpret_cast<const char*>(bytes), count);
        return CAIRO_STATUS_SUCCESS;
    }

    void paint(const Shape& shape) {
        const auto& [from, second, to] = shape.points;
        const Rect box{from.x, from.y, to.x - from.x, to.y - from.y};
        const Colour ink = shape.colour;
        cairo_set_source_rgba(pen_, ink.red / 255.0, ink.green / 255.0, ink.blue / 255.0, ink.alpha / 255.0);
        // ImGui strokes through the middles of pixels.
        constexpr float half = 0.5F;
        switch (shape.kind) {
            case Shape::Kind::box:
                rounded_box(box.inset(shape.thickness > 0 ? half : 0), shape.size);
                break;
            case Shape::Kind::line:
                cairo_move_to(pen_, from.x + half, from.y + half);
                cairo_line_to(pen_, to.x + half, to.y + half);
                break;
            case Shape::Kind::curve:
                cairo_move_to(pen_, from.x, from.y);
                cairo_curve_to(pen_, second.x, second.y, to.x, second.y, to.x, to.y);
                break;
            case Shape::Kind::disc:
                cairo_arc(pen_, from.x, from.y, shape.size, 0, 2 * std::numbers::pi);
                break;
            case Shape::Kind::triangle:
                for (const Point corner : shape.points) cairo_line_to(pen_, corner.x, corner.y);
                break;
            case Shape::Kind::text:
                return write(shape);
            case Shape::Kind::picture:
                return paste(*shape.picture, box);
            case Shape::Kind::link:
                return link(shape.text, box);
        }
        cairo_set_line_width(pen_, shape.thickness);
        (shape.thickness > 0 ? cairo_stroke : cairo_fill)(pen_);
    }

    void rounded_box(Rect box, float most_radius) {
        const float radius = std::min({most_radius, box.w / 2, box.h / 2});
        if (radius <= 0) return cairo_rectangle(pen_, box.x, box.y, box.w, box.h);
        const Rect centres = box.inset(radius);
        double angle = 0;
        for (const Point centre : {Point{centres.right(), centres.bottom()}, Point{centres.x, centres.bottom()},
                                   Point{centres.x, centres.y}, Point{centres.right(), centres.y}}) {
            cairo_arc(pen_, centre.x, centre.y, radius, angle, angle + std::numbers::pi / 2);
            angle += std::numbers::pi / 2;
        }
        cairo_close_path(pen_);
    }

    // With no kerning, as in the window.
    void write(const Shape& shape) {
        cairo_set_font_size(pen_, shape.size);
        double x = shape.points[0].x;
        std::vector<cairo_glyph_t> run;
        Face run_face = shape.face;
        const auto show_run = [&] {
            cairo_set_font_face(pen_, pdf_font(run_face).drawn);
            cairo_show_glyphs(pen_, run.data(), static_cast<int>(run.size()));
            run.clear();
        };
        for (const Glyph& glyph : glyphs_of(shape.text, shape.face)) {
            if (glyph.face != run_face) show_run();
            run_face = glyph.face;
            run.push_back({glyph.number, x, shape.points[0].y});
            x += glyph.ems * shape.size;
        }
        show_run();
    }

    void paste(const markdown::Picture& picture, Rect box) {
        CairoSurface& pixels = pictures_[picture.digest];
        if (!pixels) pixels = cairo_picture(picture);
        if (box.w <= 0 || box.h <= 0) return;
        cairo_save(pen_);
        cairo_translate(pen_, box.x, box.y);
        cairo_scale(pen_, box.w / real(picture.width), box.h / real(picture.height));
        cairo_set_source_surface(pen_, pixels.get(), 0, 0);
        cairo_paint(pen_);
        cairo_restore(pen_);
    }

    // The address has no quote and no backslash.
    void link(const std::string& address, Rect box) {
        const std::string attributes = fmt::format("rect=[{:.1f} {:.1f} {:.1f} {:.1f}] uri='{}'", box.x * points_,
                                                   box.y * points_, box.w * points_, box.h * points_, address);
        cairo_tag_begin(pen_, CAIRO_TAG_LINK, attributes.c_str());
        cairo_tag_end(pen_, CAIRO_TAG_LINK);
    }

    std::string bytes_;
    CairoSurface surface_;
    std::shared_ptr<cairo_t> owned_pen_;
    cairo_t* pen_;
    float points_;
    std::map<u64, CairoSurface> pictures_;
};

}  // namespace

std::string pdf_of(const Session& session, const ExportOrder& order, Renderer& renderer) {
    PdfWriter writer(paper_of(order), export_title(session, order));
    visit_sheets(session, order, renderer, [&](const Drawing& sheet) { writer.add_page(sheet); });
    return writer.finish();
}

}  // namespace warpchalk::gui
