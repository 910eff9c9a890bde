// Matrices whose cells have the colours of the lanes that hold them.
#include <algorithm>

#include "gui/views/registers/register_painters.hpp"

namespace warpchalk::gui {
namespace {

constexpr float sign_width = 24;
constexpr float addressing_width = 22;

// Four neighbouring lanes share a line of a tile, so they share a hue.
Colour fragment_colour(const Theme& theme, u32 lane) {
    const std::array hues{theme.read,      theme.write,   theme.good, theme.blocks[1],
                          theme.blocks[0], theme.literal, theme.bad,  theme.muted};
    return mix(theme.panel, hues[lane / 4 % hues.size()], 0.52F - 0.1F * real(lane % 4));
}

// A lane's number stands once on its run of cells, so a run that goes down needs wider columns.
float breadth_of(const FragmentMatrix& matrix, bool values) {
    if (!values) return real(matrix.columns) * (matrix.runs_down || matrix.run == 1 ? 1.4F : 1);
    std::size_t letters = 1;
    for (const FragmentCell& cell : matrix.cells) letters = std::max(letters, cell.value.brief.size());
    return real(matrix.columns) * (0.3F + 0.6F * real(letters));
}

float margin_of(const FragmentMatrix& matrix, bool first) {
    return (matrix.first_addressing_lane ? addressing_width + (first ? 0.0F : 10.0F) : 0) +
           (matrix.sign.empty() ? 0 : sign_width);
}

// Where the cells of a run meet. Whole lines would cross its number.
void draw_notches(Canvas& canvas, Rect run, const FragmentMatrix& matrix) {
    const float depth = std::max(2.0F, (matrix.runs_down ? run.w : run.h) * 0.16F);
    for (u32 cell = 1; cell < matrix.run; ++cell) {
        const float share = real(cell) / real(matrix.run);
        for (const float side : {0.0F, 1.0F}) {
            canvas.fill(matrix.runs_down ? Rect{run.x + side * (run.w - depth), run.y + share * run.h, depth, 1}
                                         : Rect{run.x + share * run.w, run.y + side * (run.h - depth), 1, depth},
                        canvas.theme.panel);
        }
    }
}

void draw_fragment_cells(const RegistersScene& scene, const FragmentMatrix& matrix, bool values, Rect grid,
                         u64 number) {
    Canvas& canvas = scene.canvas;
    const Theme& theme = canvas.theme;
    const Point pitch{grid.w / real(matrix.columns), grid.h / real(matrix.rows)};
    const u32 down = !values && matrix.runs_down ? matrix.run : 1;
    const u32 across = !values && !matrix.runs_down ? matrix.run : 1;
    const float seam = std::min(pitch.x, pitch.y) > 22 ? 2 : 1;
    const auto box_at = [&](u32 row, u32 column, u32 rows, u32 columns) {
        return Rect{grid.x + real(column) * pitch.x, grid.y + real(row) * pitch.y, real(columns) * pitch.x - seam,
                    real(rows) * pitch.y - seam};
    };
    const float size = std::min(18.0F, RegistersScene::size_to_fill(box_at(0, 0, down, across).inset(1), 2));
    const bool numbered = RegistersScene::size_to_fill(box_at(0, 0, down, across).inset(0, -1), 2) >= theme.smallest;
    for (u32 row = 0; row < matrix.rows; row += down) {
        for (u32 column = 0; column < matrix.columns; column += across) {
            const FragmentCell& cell = matrix.cells[row * matrix.columns + column];
            const Rect box = box_at(row, column, down, across);
            const bool own = cell.lane == scene.model.chosen_lane;
            const Colour face = mix(theme.raised, fragment_colour(theme, cell.lane), 0.4F + 0.6F * scene.travel);
            if (values) {
                scene.draw_value(box, cell.value, face, size);
                if (own) canvas.outline(box, theme.chosen, 2, 2);
                continue;
            }
            const bool missing = !has_lane(scene.model.working, cell.lane);
            if (missing) {
                canvas.fill(box, mix(theme.panel, theme.bad, 0.08F), seam);
            } else {
                canvas.fill(box, own ? theme.chosen : face, seam);
                draw_notches(canvas, box, matrix);
            }
            const Colour ink = missing ? theme.bad : own ? theme.on_bright : theme.text;
            if (numbered) canvas.text(box.centre(), std::to_string(cell.lane), {Face::mono, size, ink}, Align::centre);
        }
    }
    if (!canvas.hovering(grid)) return;
    const u32 row = std::min(static_cast<u32>((canvas.pointer().y - grid.y) / pitch.y), matrix.rows - 1);
    const u32 column = std::min(static_cast<u32>((canvas.pointer().x - grid.x) / pitch.x), matrix.columns - 1);
    const FragmentCell& cell = matrix.cells[row * matrix.columns + column];
    scene.offer_lane(grid, cell.lane, "fragment", number);
    canvas.outline(box_at(row, column, 1, 1), theme.text, 0, 1.5F);
    canvas.tooltip(matrix.name + " [" + std::to_string(row) + "][" + std::to_string(column) +
                   "] = " + cell.value.exact + "\nElement " + std::to_string(cell.element) + " of lane " +
                   std::to_string(cell.lane));
}

void draw_addressing_lanes(const RegistersScene& scene, const FragmentMatrix& matrix, Rect column) {
    const Theme& theme = scene.canvas.theme;
    const float pitch = column.h / real(matrix.rows);
    for (u32 row = 0; row < matrix.rows; ++row) {
        const u32 lane = *matrix.first_addressing_lane + row;
        scene.canvas.text_if_fits(
            column.cut_top(pitch), std::to_string(lane),
            theme.index().sized(13).in(lane == scene.model.chosen_lane ? theme.chosen : theme.muted));
    }
}

void draw_fragment_title(Canvas& canvas, const FragmentMatrix& matrix, Rect title) {
    const TextStyle style{Face::bold, 15, canvas.theme.text};
    const auto fitting = std::ranges::find_if(matrix.details, [&](const std::string& details) {
        return canvas.width(matrix.name, style) + 8 + canvas.width(details, canvas.theme.note()) <= title.w;
    });
    title.cut_left(canvas.text({title.x, title.centre().y}, matrix.name, style), 8);
    if (fitting != matrix.details.end()) canvas.text({title.x, title.centre().y}, *fitting, canvas.theme.note());
}

}  // namespace

void draw_fragments(const RegistersScene& scene, const FragmentPicture& picture, Rect area) {
    Canvas& canvas = scene.canvas;
    const Theme& theme = canvas.theme;
    const bool values = picture.shows_values;
    scene.draw_lanes(area.cut_top(scene.roomy ? 26 : 19, scene.roomy ? 10 : 3),
                     [&](u32 lane) { return fragment_colour(theme, lane); });
    const std::string key =
        values ? "Each cell has the colour of its lane." : "Each number is the lane that holds those cells.";
    const std::string both = key + " " + picture.remark;
    draw_excerpt(canvas, area.cut_bottom(18, scene.roomy ? 6 : 2),
                 canvas.width(both, theme.note()) <= area.w ? both : key, theme.note());

    float breadth = 0;
    float margins = 0;
    u32 rows = 0;
    for (const FragmentMatrix& matrix : picture.matrices) {
        margins += margin_of(matrix, breadth == 0);
        breadth += breadth_of(matrix, values);
        rows = std::max(rows, matrix.rows);
    }
    const float title_height = scene.roomy ? 24 : 20;
    const float down = std::min(52.0F, (area.h - title_height) / real(rows));
    const float across = std::min(2.0F * std::max(down, 16.0F), (area.w - margins) / breadth);
    area = area.inset((area.w - margins - across * breadth) / 2, 0).with_height(title_height + down * real(rows));
    u64 number = 0;
    for (const FragmentMatrix& matrix : picture.matrices) {
        Rect margin = area.cut_left(margin_of(matrix, number == 0));
        Rect grid = area.cut_left(across * breadth_of(matrix, values));
        draw_fragment_title(canvas, matrix, grid.cut_top(title_height));
        margin.cut_top(title_height);
        grid.h = down * real(matrix.rows);
        canvas.text(margin.centre(), matrix.sign, theme.caption().sized(18), Align::centre);
        if (matrix.first_addressing_lane) draw_addressing_lanes(scene, matrix, margin.cut_right(addressing_width));
        draw_fragment_cells(scene, matrix, values, grid, number++);
    }
}

}  // namespace warpchalk::gui
