#include "gui/web/exports.hpp"

#include <algorithm>
#include <filesystem>

#include "gui/paper/sheets.hpp"
#include "gui/paper/svg.hpp"
#include "gui/web/messages.hpp"
#include "gui/web/remote.hpp"

namespace warpchalk::gui {
namespace {

class PageTracer final : public Tracer {
public:
    explicit PageTracer(Point size) : size_(size) {}

    using Tracer::trace;
    Drawing trace(const Look& look, const Draw& draw) override {
        const Theme theme = theme_for(look);
        const PageInput untouched{.input = {.size = size_, .pointer = {-1, -1}}};
        Surface surface{.live = false, .drawing = Drawing{}};
        PageElements elements;
        WebCanvas canvas(theme, surface, untouched, scale_for(size_.x, size_.y, look), elements);
        draw(canvas, true);
        return *surface.drawing;
    }

private:
    Point size_;
};

// There is nothing here to cut a font down, so the large one of symbols is left out of text that is all Latin.
std::string site_font(Face face, std::string_view text) {
    const auto is_beyond_latin = [](char byte) { return static_cast<u8>(byte) >= 0xc6; };
    if (face == Face::symbols && std::ranges::none_of(text, is_beyond_latin)) return {};
    return site_file(std::string(face_names[static_cast<std::size_t>(face)]) + ".ttf").value_or("");
}

}  // namespace

void export_in_page(const Session& shown, const ExportOrder& order) {
    const Session session = ready_for_export(shown);
    const std::string name = std::filesystem::path(order.path).filename();
    if (order.format == ExportFormat::png) {
        const Point size{3200, 1800};
        const Drawing drawing = PageTracer(size).trace(*scene_for(session, order.layout));
        return host().call<void>("savePicture", name, js_picture(drawing, size));
    }
    PageTracer tracer({real(size_of(order).width), real(size_of(order).height)});
    const Paper paper = paper_of(order);
    const bool prints = order.format == ExportFormat::pdf;
    std::vector<std::string> sheets;
    visit_sheets(session, order, tracer, [&](const Drawing& sheet) {
        sheets.push_back(svg_document(sheet, paper.size, paper.points, prints ? FontSource() : site_font));
    });
    if (!prints) return host().call<void>("saveSvg", name, sheets.front());
    host().call<void>("print", export_title(session, order), Js::array(sheets), paper.size.y > paper.size.x);
}

}  // namespace warpchalk::gui
