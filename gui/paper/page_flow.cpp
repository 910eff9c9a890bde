#include "gui/paper/page_flow.hpp"

#include <fmt/format.h>

#include <utility>

namespace warpchalk::gui {
namespace {

// In pixels.
constexpr Rect whole_page{0, 0, PageFlow::paper.size.x, PageFlow::paper.size.y};
constexpr Rect page_body{140, 130, whole_page.w - 280, whole_page.h - 330};
constexpr float figure_width = 1120;
constexpr Look page_look{.light = true, .zoom = 2};

Shape moved(Shape shape, Point by, float scale = 1) {
    for (Point& point : shape.points) point = {by.x + point.x * scale, by.y + point.y * scale};
    shape.clip = {by.x + shape.clip.x * scale, by.y + shape.clip.y * scale, shape.clip.w * scale, shape.clip.h * scale};
    shape.size *= scale;
    shape.thickness *= scale;
    return shape;
}

// The lowest place, no lower than `most`, at which a page's end cuts no line or picture.
float clean_cut(const Drawing& drawing, float from, float most) {
    std::vector<std::pair<float, float>> spans;
    for (const Shape& shape : drawing) {
        if (shape.kind == Shape::Kind::text)
            spans.emplace_back(shape.points[0].y - shape.size * 0.9F, shape.points[0].y + shape.size * 0.3F);
        if (shape.kind == Shape::Kind::picture) spans.emplace_back(shape.points[0].y, shape.points[2].y);
    }
    std::ranges::sort(spans, std::greater{});
    float cut = most;
    for (const auto& [top, bottom] : spans)
        if (top < cut && bottom > cut) cut = top;
    return cut > from ? cut : most;
}

}  // namespace

PageFlow::Piece PageFlow::traced(const std::function<Typeset(const Canvas&)>& set) {
    Piece piece;
    piece.drawing = tracer_.trace(page_look, [&](Canvas& canvas, bool) {
        const Typeset words = set(canvas);
        piece.height = words.height() * canvas.scale();
        draw_typeset(canvas, words, {});
    });
    // The canvas's ground and its edges are not the page's.
    piece.drawing.erase(piece.drawing.begin());
    for (Shape& shape : piece.drawing) shape.clip = {-page_body.x, -20, whole_page.w, piece.height + 40};
    return piece;
}

void PageFlow::add_words(const markdown::Document& words, const TextStyle& style, Keep keep) {
    for (const markdown::Block& block : words) {
        if (block.close) space_ = 2;
        const bool leads = block.kind == markdown::Block::Kind::heading || block.kind == markdown::Block::Kind::label;
        add(traced([&](const Canvas& canvas) {
                return set_markdown(canvas, {&block, 1}, {style, page_body.w / canvas.scale()});
            }),
            leads ? Keep::with_next : keep);
    }
}

void PageFlow::add_figure(const Scene& scene, Keep keep) {
    const float scale = figure_width / real(PictureSize{}.width);
    Piece piece{.height = real(PictureSize{}.height) * scale};
    const Point corner{(page_body.w - figure_width) / 2, 0};
    for (const Shape& shape : tracer_.trace(scene)) piece.drawing.push_back(moved(shape, corner, scale));
    piece.drawing.push_back({.colour = light_theme.rule,
                             .points = {corner, corner, {corner.x + figure_width, piece.height}},
                             .thickness = 2,
                             .clip = {0, -2, page_body.w, piece.height + 4}});
    add(std::move(piece), keep);
}

void PageFlow::add_answer_line() {
    add(traced([](const Canvas& canvas) {
            Typeset line{.below = 44};
            line.place(set_words(canvas, "Answer", canvas.theme.note()), {0, 32});
            line.add_fill({line.width + 8, 33, page_body.w / canvas.scale() - line.width - 8, 0.5F},
                          canvas.theme.muted);
            return line;
        }),
        Keep::apart);
}

void PageFlow::add(Piece piece, Keep keep) {
    piece.space_above = std::exchange(space_, 16);
    waiting_.push_back(std::move(piece));
    if (keep == Keep::with_next) return;
    float height = 0;
    for (const Piece& one : waiting_) height += one.space_above + one.height;
    if (used_ + height > page_body.h && height <= page_body.h) turn_page();
    for (const Piece& one : std::exchange(waiting_, {})) put(one);
}

void PageFlow::put(const Piece& piece) {
    if (used_ > 0) used_ += piece.space_above;
    if (page_body.h - used_ < (piece.height <= page_body.h ? piece.height : page_body.h / 8)) turn_page();
    for (float done = 0;; turn_page()) {
        const float most = done + page_body.h - used_;
        const float cut = piece.height <= most ? piece.height : clean_cut(piece.drawing, done, most);
        for (const Shape& shape : piece.drawing) {
            if ((done > 0 && shape.points[2].y <= done) || (cut < piece.height && shape.points[0].y >= cut)) continue;
            Shape& placed = page_.emplace_back(moved(shape, {page_body.x, page_body.y + used_ - done}));
            if (done > 0 || cut < piece.height) placed.clip = {0, page_body.y + used_, whole_page.w, cut - done};
        }
        used_ += cut - done;
        done = cut;
        if (done >= piece.height) return;
    }
}

void PageFlow::turn_page() {
    used_ = 0;
    if (page_.empty()) return;
    const markdown::Document foot{
        {.inlines = {{.text = fmt::format("{} · {}", title_, ++pages_)}}, .alignment = markdown::Alignment::centre}};
    const Piece piece = traced([&](const Canvas& canvas) {
        return set_markdown(canvas, foot, {canvas.theme.note().sized(11), page_body.w / canvas.scale()});
    });
    for (const Shape& shape : piece.drawing) page_.push_back(moved(shape, {page_body.x, page_body.bottom() + 40}));
    visit_(std::exchange(page_, {}));
}

void PageFlow::end_page() {
    add({}, Keep::apart);
    turn_page();
}

}  // namespace warpchalk::gui
