// Draws the two accesses of a race, and the roll call at a barrier.
#include "gui/model/session/navigation.hpp"
#include "gui/model/views/finding_picture.hpp"
#include "gui/views/parts.hpp"
#include "gui/views/view.hpp"

namespace warpchalk::gui {
namespace {

void draw_race_side(Canvas& canvas, Rect card, const RaceSide& side, std::string_view order, u64 index,
                    Commands& commands) {
    const Theme& theme = canvas.theme;
    const Colour colour = theme.block(side.thread.block);
    const Touch touch = canvas.touch(card, "race side", index);
    canvas.fill(card, mix(theme.panel, colour, touch.hovered ? 0.2F : 0.1F), 10);
    canvas.outline(card, colour, 10);
    if (touch.hovered) canvas.tooltip("Go to this access");
    if (touch.clicked) commands.emplace_back(GoToRaceSide{side.thread, side.position});
    card = card.inset(16, 8);
    const float row = card.h / 4;
    canvas.text_in(card.cut_top(row), side.title, {Face::bold, 17, colour});
    canvas.text_in(card.cut_top(row), side.line, theme.figures());
    canvas.text_in(card.cut_top(row), side.deed, theme.figures().sized(18).in(side.writes ? theme.write : theme.read));
    canvas.text_in(card, order, theme.note());
}

void draw_race(Canvas& canvas, Rect area, const RacePicture& race, float travel, Commands& commands) {
    const Theme& theme = canvas.theme;
    Rect reason = area.cut_bottom(paragraph_height(canvas, race.reason, theme.body(), area.w), 14);
    paragraph(canvas, reason, race.reason, theme.body());
    area = area.with_height(std::min(area.h, 420.0F));
    named_heading(canvas, area.cut_bottom(heading_height, 10), race.array, race.extent);

    const Rect row = area.cut_bottom(48);
    const float pitch = std::min(row.w / 7, 150.0F);
    Rect contested;
    for (std::size_t i = 0; i < race.elements.size(); ++i) {
        const bool both = i == race.contested;
        const Rect cell{row.centre().x + (real(i) - real(race.contested) - 0.5F) * pitch + 3, row.y, pitch - 6, row.h};
        canvas.fill(cell, both ? theme.bad : theme.raised, 6);
        canvas.text_if_fits(cell.inset(4, 0), race.elements[i],
                            theme.figures().in(both ? theme.on_bright : theme.muted));
        if (both) contested = cell;
    }

    Rect cards = area.cut_top(std::min(140.0F, area.h * 0.6F));
    const float width = (cards.w - 90) / 2;
    const std::array places{cards.cut_left(width), cards.cut_right(width)};
    canvas.text_in(cards, "?", {Face::bold, 44, theme.bad}, Align::centre);
    const bool together = race.sides[0].position == race.sides[1].position;
    for (std::size_t i = 0; i < places.size(); ++i) {
        const RaceSide& side = race.sides[i];
        const std::string_view order = together ? "In this run: in the same instruction"
                                       : i == 0 ? "In this run: first"
                                                : "In this run: second";
        draw_race_side(canvas, places[i], side, order, i, commands);
        const Point thread = places[i].bottom_centre();
        const Point cell{contested.centre().x + (i == 0 ? -18.0F : 18.0F), contested.y};
        draw_wire(
            canvas,
            {side.writes ? thread : cell, side.writes ? cell : thread, side.writes ? theme.write : theme.read, true},
            travel);
    }
}

// Each kind has a shape of its own, so that none is told by colour alone.
void draw_attendance(Canvas& canvas, Rect cell, Attendance attendance) {
    if (attendance == Attendance::missed) {
        draw_ghost(canvas, cell);
    } else {
        canvas.fill(cell, attendance == Attendance::came ? canvas.theme.good : canvas.theme.raised, 4);
    }
}

void draw_roll_key(Canvas& canvas, Rect row, const RollCall& roll) {
    for (const auto& [attendance, words] : {std::pair{Attendance::came, "waits at the barrier"},
                                            {Attendance::missed, "misses it"},
                                            {Attendance::returned, "has returned, which is allowed"}}) {
        if (std::ranges::count(roll.threads, attendance) == 0) continue;
        draw_attendance(canvas, row.cut_left(18, 8).with_height(18), attendance);
        canvas.text_in(row.cut_left(canvas.width(words, canvas.theme.body()) + 2, 28), words, canvas.theme.body());
    }
}

void draw_roll_call(Canvas& canvas, Rect area, const RollCall& roll, ThreadId chosen, Commands& commands) {
    const Theme& theme = canvas.theme;
    heading(canvas, area.cut_top(heading_height, 12), roll.title);
    canvas.text_in(area.cut_bottom(24, 6), roll.absentees, theme.figures().in(theme.bad));
    draw_roll_key(canvas, area.cut_bottom(24, 10), roll);

    const auto threads = static_cast<u32>(roll.threads.size());
    const u32 columns = std::max(roll.warp_size, threads > 512 ? 64U : 32U);
    const u32 rows = (threads + columns - 1) / columns;
    const float across = area.w / real(columns);
    const float down = std::min(area.h / real(rows), 56.0F);
    area = area.with_height(down * real(rows));
    for (u32 thread = 0; thread < threads; ++thread) {
        // A wider gap follows each warp.
        const float gap = (thread + 1) % roll.warp_size == 0 ? across * 0.25F : across * 0.1F;
        const Rect cell{area.x + real(thread % columns) * across, area.y + real(thread / columns) * down, across - gap,
                        down * 0.82F};
        const Attendance attendance = roll.threads[thread];
        draw_attendance(canvas, cell, attendance);
        const Colour ink = attendance == Attendance::came     ? theme.on_bright
                           : attendance == Attendance::missed ? theme.bad
                                                              : theme.muted;
        if (columns == 32 && cell.h >= 14) canvas.text_if_fits(cell, std::to_string(thread), theme.code().in(ink));
        if (chosen == ThreadId{roll.block, thread}) canvas.outline(cell.inset(-1), theme.chosen, 5, 2);
        const Touch touch = canvas.touch(cell, "roll call", thread);
        if (touch.hovered) canvas.tooltip("Follow thread " + std::to_string(thread));
        if (touch.clicked) commands.emplace_back(Follow{ThreadId{roll.block, thread}});
    }
}

}  // namespace

std::optional<Stage> prepare_finding_stage(const Session& session) {
    if (std::optional<RacePicture> race = race_picture(session)) {
        Stage stage{race->caption, thread_details(session)};
        stage.draw = [shown = std::move(*race)](Canvas& canvas, Rect area, const Playback& playback,
                                                Commands& commands) {
            draw_race(canvas, area, shown, playback.travel(), commands);
        };
        return stage;
    }
    if (std::optional<RollCall> roll = roll_call(session)) {
        Stage stage{roll->caption, thread_details(session)};
        stage.draw = [shown = std::move(*roll), chosen = session.moment.chosen](Canvas& canvas, Rect area,
                                                                                const Playback&, Commands& commands) {
            draw_roll_call(canvas, area, shown, chosen, commands);
        };
        return stage;
    }
    return std::nullopt;
}

}  // namespace warpchalk::gui
