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
    const float fold = std::min(22.0F, row.w / count / 4);
    const float pitch = std::min(4 * widest_lane_pitch, (row.w + 3 - folds * fold) / count);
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
        return exact.w > 8 ? exact.inset(1, 0) : Rect{exact.x, exact.y, std::max(exact.w, 3.0F), exact.h};
    };
    u32 done = 0;
    for (const WantedBytes& bytes : sector.wanted) {
        if (bytes.offset > done) draw_waste(canvas, part(done, bytes.offset));
        done = bytes.offset + bytes.size;
    }
    if (done < sector_bytes) draw_waste(canvas, part(done, sector_bytes));
    for (const WantedBytes& bytes : sector.wanted) {
        const Rect slot = part(bytes.offset, bytes.offset + bytes.size);
        canvas.fill(slot, scene.has_chosen(bytes.lanes) ? theme.chosen : scene.colour(), 2);
        const TextStyle style = theme.code().sized(std::clamp(slot.w / 6, 13.5F, 20.0F)).in(theme.on_bright);
        if (slot.w > 44) canvas.text_if_fits(slot.inset(2, 0), bytes.tip, style);
        scene.connect(bytes.lanes, {slot.centre().x, box.y});
        if (canvas.hovering(slot)) canvas.tooltip(bytes.tip + ", for " + lanes_text(bytes.lanes));
    }
    canvas.outline(box, scene.colour(), radius, box.w > 40 ? 1.5F : 1);
}

// Centred labels, from left to right, leaving out any that would touch the one before.
class ThinnedLabels {
public:
    ThinnedLabels(Canvas& canvas, Rect row) : canvas_(canvas), row_(row), free_from_(row.x - 6) {}

    void add(float centre, const std::string& text, const TextStyle& style) {
        const float half = canvas_.width(text, style) / 2;
        if (centre - half < free_from_ || centre + half > row_.right() + 6) return;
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

void draw_memory_lines(Canvas& canvas, const SectorPicture& picture, const std::vector<Rect>& boxes, Rect row,
                       bool named) {
    const TextStyle style = canvas.theme.note();
    const Rect rule = row.cut_top(2, 2);
    const auto span_of = [&](const MemoryLine& line) {
        return Rect{boxes[line.first].x, rule.y, boxes[line.last].right() - boxes[line.first].x, rule.h};
    };
    for (const MemoryLine& line : picture.lines) {
        const Rect span = span_of(line);
        canvas.fill(span, canvas.theme.rule);
        if (canvas.hovering({span.x, row.y, span.w, row.h})) canvas.tooltip(line.labels.front());
        const auto fitting = std::ranges::find_if(
            line.labels, [&](const std::string& label) { return canvas.width(label, style) + 2 < span.w; });
        if (named && fitting != line.labels.end())
            canvas.text({span.centre().x, row.centre().y}, *fitting, style, Align::centre);
    }
    const std::string key =
        (row.w > 500 ? "the numbers are " : "") + picture.noun + "s, which lie in " + picture.lines_text;
    if (!named) canvas.text_in(row, key, style, Align::centre);
}

void draw_close_up(const MemoryScene& scene, const SectorPicture& picture, Rect row) {
    Canvas& canvas = scene.canvas;
    const Theme& theme = canvas.theme;
    const std::string title = picture.noun + " " + std::to_string(picture.sectors[picture.close_up].number) +
                              (row.w > 700 ? ", close up" : "");
    canvas.text_in(row.cut_left(canvas.width(title, theme.note()) + 1, 10), title, theme.note().in(theme.chosen));
    canvas.outline(row, theme.chosen, 5, 1);
    row = row.inset(2);
    const float per_byte = row.w / real(picture.sector_bytes);
    for (const SectorPiece& piece : picture.pieces) {
        const Rect box =
            Rect{row.x + real(piece.offset) * per_byte, row.y, real(piece.size) * per_byte, row.h}.inset(1);
        const bool wanted = piece.lanes != 0;
        canvas.fill(box, !wanted ? theme.raised : scene.has_chosen(piece.lanes) ? theme.chosen : scene.colour(), 3);
        if (!wanted) canvas.hatch(box, theme.bad.faded(0.22F));
        const TextStyle style = theme.code().in(wanted ? theme.on_bright : theme.text);
        draw_fitting_label(canvas, box, piece.labels, style);
        if (canvas.hovering(box)) canvas.tooltip(piece.labels.front());
    }
}

// In one row, or else one under another.
void draw_sector_legend(const MemoryScene& scene, const SectorPicture& picture, Rect area) {
    Canvas& canvas = scene.canvas;
    const bool stacked = area.h > 56;
    const auto entry = [&](std::string_view words) {
        Rect row = stacked ? area.cut_top(24) : Rect{};
        return legend_entry(canvas, stacked ? row : area, words);
    };
    if (stacked && picture.folded.empty()) area.cut_top(24);
    if (const auto box = entry(scene.model.writes ? "written" : "asked for")) canvas.fill(*box, scene.colour(), 3);
    if (const auto box = entry(stacked || area.w > 560 ? "moved, but nobody wanted it" : "moved, unwanted"))
        draw_waste(canvas, *box);
    if (const auto box = picture.folded.empty() ? std::nullopt : entry(picture.folded))
        draw_fold(canvas, box->centre());
}

}  // namespace

void draw_sectors(const MemoryScene& scene, const SectorPicture& picture, Rect area) {
    Canvas& canvas = scene.canvas;
    const bool wide = scene.roomy && area.w > 860;
    Rect foot = area.cut_bottom(wide ? 72 : 30, wide ? 14 : 3);
    draw_sector_legend(scene, picture, wide ? foot.cut_right(300) : area.cut_bottom(20, scene.roomy ? 12 : 3));
    scene.draw_figures(foot);
    if (!picture.pieces.empty())
        draw_close_up(scene, picture, area.cut_bottom(scene.roomy ? 34 : 26, scene.roomy ? 10 : 3));

    const Rect lines = area.cut_bottom(scene.roomy ? 28 : 21);
    const Rect numbers = area.cut_bottom(scene.roomy ? 28 : 19);
    Rect row = area.cut_bottom(scene.roomy ? 54 : 38);
    scene.draw_refusal(row);
    const std::vector<Rect> boxes = place_sectors(picture, row);
    u32 counted_so_far = 0;
    for (std::size_t i = 0; i < boxes.size(); ++i) {
        const Sector& sector = picture.sectors[i];
        draw_sector(scene, sector, boxes[i], picture.sector_bytes);
        if (sector.after_gap) draw_fold(canvas, {(boxes[i - 1].right() + boxes[i].x) / 2, row.centre().y});
        if (!picture.pieces.empty() && i == picture.close_up) canvas.outline(boxes[i], canvas.theme.chosen, 3, 2);
        if (scene.model.explained != 0U || sector.wanted.empty()) continue;
        const Rect badge{boxes[i].centre().x - std::min(boxes[i].w, 24.0F) / 2, row.y - 19, std::min(boxes[i].w, 24.0F),
                         18};
        canvas.fill(badge, canvas.theme.text, 4);
        canvas.text_if_fits(badge, std::to_string(++counted_so_far), {Face::bold, 13, canvas.theme.panel});
    }
    draw_memory_lines(canvas, picture, boxes, lines, draw_sector_numbers(canvas, picture, boxes, numbers));
    area.cut_bottom(20);
    scene.draw_explanation(area);
}

}  // namespace warpchalk::gui
