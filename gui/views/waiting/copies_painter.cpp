// From the top: the sources, a card for each group of copies, and the targets.
#include <algorithm>

#include "gui/model/session/phrases.hpp"
#include "gui/views/waiting/waiting_painters.hpp"

namespace warpchalk::gui {
namespace {

constexpr float copy_title_height = 20;

void draw_copy_state(Canvas& canvas, Rect box, CopyState state, float travel) {
    const Theme& theme = canvas.theme;
    switch (state) {
        case CopyState::none:
            return canvas.fill(box, theme.raised);
        case CopyState::landed:
            return canvas.fill(box, mix(theme.raised, theme.good, 0.22F));
        case CopyState::landing:
            if (travel < 1) draw_in_flight(canvas, box);
            return canvas.fill(box, mix(theme.raised, theme.good, 0.55F).faded(travel));
        case CopyState::in_flight:
            return draw_in_flight(canvas, box);
        case CopyState::starting:
            return canvas.fill(box, mix(theme.raised, theme.write, 0.3F + 0.35F * travel));
        case CopyState::read_too_soon:
            return canvas.fill(box, theme.bad);
    }
}

void draw_copy_panel(Canvas& canvas, const CopyPanel& panel, Rect grid, float travel) {
    const Theme& theme = canvas.theme;
    const Point pitch{grid.w / real(panel.columns), grid.h / real(panel.rows)};
    const auto box_of = [&](const CopyPatch& patch) {
        return Rect{grid.x + real(patch.column) * pitch.x, grid.y + real(patch.row) * pitch.y,
                    real(patch.columns) * pitch.x, real(patch.rows) * pitch.y};
    };
    canvas.fill(grid, theme.raised);
    for (const CopyPatch& patch : panel.patches) draw_copy_state(canvas, box_of(patch), patch.state, travel);
    if (panel.folded || std::min(pitch.x, pitch.y) < 7) return;
    for (u32 row = 1; row < panel.rows; ++row)
        canvas.fill({grid.x, grid.y + real(row) * pitch.y, grid.w, 1}, theme.panel);
    for (u32 column = 1; column < panel.columns; ++column)
        canvas.fill({grid.x + real(column) * pitch.x, grid.y, 1, grid.h}, theme.panel);
    // A value is written on a plain ground, or not at all.
    const auto letters = static_cast<std::size_t>((pitch.x - 3) / (0.61F * std::max(theme.smallest, 10.0F)));
    const bool all_fit = std::ranges::all_of(
        panel.values, [&](const std::string& value) { return value.empty() || !brief_number(value, letters).empty(); });
    if (!all_fit || pitch.y < theme.smallest + 2) return;
    std::vector<CopyState> states(panel.rows * panel.columns);
    for (const CopyPatch& patch : panel.patches)
        for (u32 row = patch.row; row < patch.row + patch.rows; ++row)
            std::fill_n(&states[row * panel.columns + patch.column], patch.columns, patch.state);
    for (u32 i = 0; i < panel.values.size(); ++i) {
        const Rect box = box_of({i / panel.columns, i % panel.columns}).inset(1.5F, 1);
        if (panel.values[i].empty()) continue;
        if (states[i] == CopyState::in_flight || (states[i] == CopyState::landing && travel < 1))
            canvas.fill(box.inset(0, std::max(0.0F, box.h / 2 - 9)), mix(theme.raised, theme.write, 0.2F));
        canvas.text_if_fits(box, brief_number(panel.values[i], letters), theme.figures().sized(14));
    }
}

// Side by side. Each title stands on the side that no wire comes to. Returns where the cells are.
std::vector<Rect> draw_copy_panels(Canvas& canvas, const std::vector<CopyPanel>& panels, Rect band, bool titles_above,
                                   float travel) {
    const float gap = band.w > 500 ? 14 : 5;
    const float width = (band.w + gap) / real(std::max<std::size_t>(panels.size(), 1)) - gap;
    std::vector<Rect> grids;
    for (const CopyPanel& panel : panels) {
        Rect grid = band.cut_left(width, gap);
        Rect title = titles_above ? grid.cut_top(copy_title_height) : grid.cut_bottom(copy_title_height);
        const TextStyle style{Face::bold, 14, canvas.theme.text};
        draw_excerpt(canvas, title, panel.name, style);
        title.cut_left(canvas.width(panel.name, style), 8);
        if (canvas.width(panel.details, canvas.theme.note()) <= title.w)
            canvas.text_in(title, panel.details, canvas.theme.note());
        draw_copy_panel(canvas, panel, grid, travel);
        grids.push_back(grid);
    }
    return grids;
}

void draw_group_card(Canvas& canvas, const GroupCard& card, Rect box) {
    const Theme& theme = canvas.theme;
    const bool flying = card.state >= CopyState::in_flight;
    const Colour colour = flying ? theme.write : theme.good;
    canvas.fill(box, mix(theme.panel, colour, card.state == CopyState::landed ? 0.1F : 0.22F), card.committed ? 6 : 0);
    if (!card.committed) canvas.dashed_outline(box, colour);
    if (card.committed && card.state != CopyState::landed) canvas.outline(box, colour, 6, 2);
    box = box.inset(3);
    const std::array titles{card.title + " · " + card.size, card.title, card.title.substr(card.title.find(' ') + 1)};
    draw_fitting_label(canvas, box.cut_top(box.h / 2), titles, theme.body().sized(14.5F));
    const std::array<std::string, 2> open{"not committed", "open"};
    const std::array<std::string, 1> state{flying                             ? "in flight"
                                           : card.state == CopyState::landing ? "lands"
                                                                              : "landed"};
    draw_fitting_label(canvas, box, card.committed ? std::span<const std::string>(state) : open,
                       {Face::bold, 15, colour});
}

void draw_copy_wires(Canvas& canvas, const GroupCard& card, Rect box, std::span<const Rect> sources,
                     std::span<const Rect> targets, float travel) {
    const Theme& theme = canvas.theme;
    const bool flying = card.state >= CopyState::in_flight;
    const Colour colour = flying ? theme.write : theme.good;
    const auto along = [&](std::size_t i, std::size_t count) { return box.x + box.w * real(i + 1) / real(count + 1); };
    for (std::size_t i = 0; i < card.from.size(); ++i) {
        const Rect source = sources[card.from[i].panel];
        draw_wire(canvas,
                  {{source.x + source.w * card.from[i].across, source.bottom() + 1},
                   {along(i, card.from.size()), box.y - 1},
                   colour,
                   flying,
                   !flying},
                  card.state == CopyState::starting ? travel : 1);
    }
    const bool lands = card.state == CopyState::landing;
    for (std::size_t i = 0; i < card.to.size(); ++i) {
        const Rect target = targets[card.to[i].panel];
        draw_wire(canvas,
                  {{along(i, card.to.size()), box.bottom() + 1},
                   {target.x + target.w * card.to[i].across, target.y - 1},
                   colour,
                   lands,
                   !lands},
                  travel);
    }
}

void draw_copy_legend(Canvas& canvas, const CopiesPicture& picture, Rect row) {
    constexpr std::array<std::pair<CopyState, std::string_view>, 5> meanings{
        {{CopyState::read_too_soon, "used too soon"},
         {CopyState::in_flight, "in flight"},
         {CopyState::starting, "starting"},
         {CopyState::landing, "landing"},
         {CopyState::landed, "landed"}}};
    const bool too_soon = std::ranges::any_of(picture.targets, [](const CopyPanel& panel) {
        return std::ranges::count(panel.patches, CopyState::read_too_soon, &CopyPatch::state) != 0;
    });
    for (const auto& [state, meaning] : std::span(meanings).subspan(too_soon ? 0 : 1))
        if (const std::optional<Rect> swatch = legend_entry(canvas, row, meaning))
            draw_copy_state(canvas, *swatch, state, 1);
}

}  // namespace

void draw_copies(Canvas& canvas, const CopiesPicture& picture, Rect area, float travel) {
    draw_titled_code(canvas, area.cut_top(20, 2), picture.heading, picture.code);
    draw_copy_legend(canvas, picture, area.cut_bottom(18, 2));
    const auto height_for = [&](const std::vector<CopyPanel>& panels, float share) {
        u32 rows = 1;
        for (const CopyPanel& panel : panels) rows = std::max(rows, panel.rows);
        return std::min(area.h * share, copy_title_height + 40 * real(rows));
    };
    const float above = height_for(picture.sources, 0.23F);
    const float below = height_for(picture.targets, 0.38F);
    const std::vector<Rect> sources = draw_copy_panels(canvas, picture.sources, area.cut_top(above), true, travel);
    const std::vector<Rect> targets = draw_copy_panels(canvas, picture.targets, area.cut_bottom(below), false, travel);

    const Rect row = area.with_height(std::clamp(area.h * 0.33F, 40.0F, 60.0F));
    const float pitch = row.w / real(std::max<std::size_t>(picture.groups.size(), 1));
    for (std::size_t i = 0; i < picture.groups.size(); ++i) {
        const Rect box = Rect{row.x + real(i) * pitch, row.y, pitch, row.h}.inset(std::max(3.0F, (pitch - 240) / 2), 0);
        draw_copy_wires(canvas, picture.groups[i], box, sources, targets, travel);
        draw_group_card(canvas, picture.groups[i], box);
    }
}

}  // namespace warpchalk::gui
