// Global memory in the Memory view.
#include "gui/views/memory_view.hpp"

namespace warpchalk::gui {
namespace {

void draw_waste(Canvas& canvas, Rect rect) {
    canvas.fill(rect, canvas.theme.raised, 2);
    canvas.hatch(rect, canvas.theme.bad.faded(0.6F));
}

std::vector<Rect> place_sectors(const SectorPicture& picture, Rect row) {
    const float count = real(picture.sectors.size());
    const float folds = real(std::ranges::count_if(picture.sectors, &Sector::after_gap));
    const float fold = std::min(22.0F, row.w / count / 5);
    const float pitch = std::min(440.0F, (row.w + 3 - folds * fold) / count);
    std::vector<Rect> boxes;
    float x = row.x;
    for (const Sector& sector : picture.sectors) {
        if (sector.after_gap) x += fold;
        boxes.push_back({x, row.y, pitch - (pitch > 20 ? 3.0F : 1.0F), row.h});
        x += pitch;
    }
    return boxes;
}

void draw_sector(const MemoryScene& scene, const Sector& sector, Rect box, u32 sector_bytes) {
    Canvas& canvas = scene.canvas;
    const Theme& theme = canvas.theme;
    const float radius = std::min(6.0F, box.w / 6);
    if (sector.wanted.empty()) {
        canvas.outline(box, theme.rule, radius);
        canvas.text_if_fits(box.inset(3, 0), "stays", theme.note().in(theme.muted.faded(0.6F)));
        return;
    }
    const Rect inner = box.inset(box.w > 40 ? 3 : 1.5F, 4);
    const float per_byte = inner.w / real(sector_bytes);
    const auto part = [&](u32 from, u32 to) {
        const Rect exact{inner.x + real(from) * per_byte, inner.y, real(to - from) * per_byte, inner.h};
        return exact.w > 8 ? exact.inset(1, 0) : Rect{exact.x, exact.y, std::max(exact.w, 1.5F), exact.h};
    };
    u32 done = 0;
    for (const WantedBytes& bytes : sector.wanted) {
        if (bytes.offset > done) draw_waste(canvas, part(done, bytes.offset));
        done = bytes.offset + bytes.size;
        const Rect slot = part(bytes.offset, done);
        canvas.fill(slot, scene.has_chosen(bytes.lanes) ? theme.chosen : scene.colour(), 2);
        if (slot.w > 44) canvas.text_if_fits(slot.inset(2, 0), bytes.tip, theme.code().in(theme.on_bright));
        scene.connect(bytes.lanes, {slot.centre().x, box.y});
        if (canvas.hovering(slot)) canvas.tooltip(bytes.tip + ", for " + lanes_text(bytes.lanes));
    }
    if (done < sector_bytes) draw_waste(canvas, part(done, sector_bytes));
    canvas.outline(box, scene.colour(), radius, box.w > 40 ? 1.5F : 1);
}

// Centred labels, from left to right, leaving out any that would touch the one before.
class ThinnedLabels {
public:
    ThinnedLabels(Canvas& canvas, Rect row) : canvas_(canvas), row_(row), free_from_(row.x - 16) {}

    void add(float centre, const std::string& text, const TextStyle& style) {
        const float half = canvas_.width(text, style) / 2;
        if (centre - half < free_from_ || centre + half > row_.right() + 16) return;
        canvas_.text({centre, row_.centre().y}, text, style, Align::centre);
        free_from_ = centre + half + 6;
    }

private:
    Canvas& canvas_;
    Rect row_;
    float free_from_;
};

// Returns whether there was room to say what the numbers count.
bool draw_sector_numbers(Canvas& canvas, const SectorPicture& picture, const std::vector<Rect>& boxes, Rect row) {
    const TextStyle style = canvas.theme.note();
    const std::string prefix = picture.noun + " ";
    const bool named = canvas.width(prefix + std::to_string(picture.sectors.back().number), style) + 4 < boxes.back().w;
    ThinnedLabels labels(canvas, row);
    for (std::size_t i = 0; i < boxes.size(); ++i) {
        labels.add(boxes[i].centre().x, (named ? prefix : "") + std::to_string(picture.sectors[i].number),
                   named ? style : style.sized(12));
    }
    return named;
}

void draw_memory_lines(Canvas& canvas, const SectorPicture& picture, const std::vector<Rect>& boxes, Rect row) {
    const TextStyle style = canvas.theme.note();
    const Rect rule = row.cut_top(2, 4);
    ThinnedLabels labels(canvas, row);
    for (const MemoryLine& line : picture.lines) {
        const Rect span{boxes[line.first].x, rule.y, boxes[line.last].right() - boxes[line.first].x, rule.h};
        canvas.fill(span, canvas.theme.rule);
        const auto fitting = std::ranges::find_if(
            line.labels, [&](const std::string& label) { return canvas.width(label, style) + 4 < span.w; });
        labels.add(span.centre().x, fitting == line.labels.end() ? line.labels.back() : *fitting,
                   span.w > 50 ? style : style.sized(12));
        if (canvas.hovering({span.x, row.y, span.w, row.h})) canvas.tooltip(line.labels.front());
    }
}

void draw_sector_legend(const MemoryScene& scene, const SectorPicture& picture, Rect area) {
    Canvas& canvas = scene.canvas;
    const auto entry = [&](std::string_view words) {
        Rect row = area.cut_bottom(24);
        const Rect swatch = row.cut_left(16, 8).with_height(16);
        canvas.text_in(row, words, canvas.theme.note().sized(14));
        return swatch;
    };
    if (!picture.folded.empty()) draw_fold(canvas, entry(picture.folded).centre());
    draw_waste(canvas, entry("moved, but nobody wanted it"));
    canvas.fill(entry(scene.model.writes ? "written" : "asked for"), scene.colour(), 3);
}

void draw_figures(Canvas& canvas, const SectorPicture& picture, Rect area) {
    const Theme& theme = canvas.theme;
    for (const Figure& figure : picture.figures) {
        Rect column = area.cut_left(176, 8);
        canvas.text_in(column.cut_bottom(22), figure.meaning, theme.note().sized(14.5F));
        canvas.text_in(column, figure.value, {Face::bold, 42, figure.bad ? theme.bad : theme.text});
    }
}

}  // namespace

void draw_sectors(const MemoryScene& scene, const SectorPicture& picture, Rect area) {
    Canvas& canvas = scene.canvas;
    Rect foot = area.cut_bottom(72, std::clamp(area.h - 300, 0.0F, 14.0F));
    draw_sector_legend(scene, picture, foot.cut_right(340));
    draw_figures(canvas, picture, foot);

    const Rect key = area.cut_bottom(heading_height);
    const Rect lines = area.cut_bottom(30);
    const Rect numbers = area.cut_bottom(30);
    Rect row = area.cut_bottom(54);
    scene.draw_refusal(row);
    const std::vector<Rect> boxes = place_sectors(picture, row);
    for (std::size_t i = 0; i < boxes.size(); ++i) {
        draw_sector(scene, picture.sectors[i], boxes[i], picture.sector_bytes);
        if (picture.sectors[i].after_gap) draw_fold(canvas, {(boxes[i - 1].right() + boxes[i].x) / 2, row.centre().y});
    }
    const bool named = draw_sector_numbers(canvas, picture, boxes, numbers);
    draw_memory_lines(canvas, picture, boxes, lines);
    if (!named) heading(canvas, key, "upper numbers: " + picture.noun + "s · lower numbers: lines");
}

}  // namespace warpchalk::gui
