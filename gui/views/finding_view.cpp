// Draws the two accesses of a race, and who has come to a barrier.
#include "gui/draw/diagram.hpp"
#include "gui/draw/marked_text.hpp"
#include "gui/model/session/navigation.hpp"
#include "gui/model/views/finding_picture.hpp"
#include "gui/views/view.hpp"

namespace warpchalk::gui {
namespace {

void draw_race_side(Canvas& canvas, Rect card, const RaceSide& side, std::string_view order, u64 index,
                    Commands& commands) {
    const Theme& theme = canvas.theme;
    const Colour colour = theme.block(side.hue);
    const Touch touch = canvas.touch(card, "race side", index);
    canvas.fill(card, mix(theme.panel, colour, touch.hovered ? 0.2F : 0.1F), 10);
    canvas.outline(card, colour, 10);
    if (touch.hovered) canvas.tooltip("Go to this access");
    if (touch.clicked) commands.emplace_back(GoToRaceSide{side.thread, side.position});
    card = card.inset(card.w > 300 ? 16 : 8, 6);
    const float row = card.h / 4.6F;
    canvas.text_in(card.cut_top(row), card.w > 200 ? side.title : side.brief_title,
                   {Face::bold, card.w > 260 ? 17.0F : 14.0F, colour});
    const TextStyle code = card.w > 400 ? theme.figures() : theme.code();
    const std::vector<std::string_view> lines = canvas.wrap(side.line, code, card.w);
    Rect quoted = card.cut_top(row * 1.6F);
    if (lines.size() > 1) draw_excerpt(canvas, quoted.cut_top(quoted.h / 2), lines[0], code);
    draw_excerpt(canvas, quoted,
                 std::string_view(side.line).substr(
                     lines.size() > 1 ? static_cast<std::size_t>(lines[1].data() - side.line.data()) : 0),
                 code);
    draw_excerpt(canvas, card.cut_top(row), side.deed,
                 code.sized(card.w > 400 ? 18 : 14.5F).in(side.writes ? theme.write : theme.read));
    canvas.text_in(card, order, theme.note());
}

void draw_race(Canvas& canvas, Rect area, const RacePicture& race, float travel, Commands& commands) {
    const Theme& theme = canvas.theme;
    Rect reason = area.cut_bottom(prose_height(canvas, race.reason, theme.body(), area.w), 14);
    draw_prose(canvas, reason, race.reason, theme.body());
    area = area.with_height(std::min(area.h, 420.0F));
    named_heading(canvas, area.cut_bottom(heading_height, 10), race.array, race.extent);

    const Rect row = area.cut_bottom(48);
    const float pitch = std::min(row.w / 7, 150.0F);
    Rect contested;
    for (std::size_t i = 0; i < race.elements.size(); ++i) {
        const bool both = i == race.contested;
        const Rect cell{row.centre().x + (real(i) - real(race.contested) - 0.5F) * pitch + 3, row.y, pitch - 6, row.h};
        canvas.fill(cell, both ? theme.bad : theme.raised, 6);
        const std::string& name = race.elements[i];
        const TextStyle style = theme.figures().in(both ? theme.on_bright : theme.muted);
        if (!canvas.text_if_fits(cell.inset(4, 0), name, style))
            canvas.text_if_fits(cell, name.substr(std::min(name.find('['), name.size())), style);
        if (both) contested = cell;
    }

    Rect cards = area.cut_top(std::min(140.0F, area.h * 0.6F));
    const float width = cards.w * 0.46F;
    const std::array places{cards.cut_left(width), cards.cut_right(width)};
    canvas.text_in(cards, "?", {Face::bold, 44, theme.bad}, Align::centre);
    const bool together = race.sides[0].position == race.sides[1].position;
    for (std::size_t i = 0; i < places.size(); ++i) {
        const RaceSide& side = race.sides[i];
        const std::string_view order = together ? "In this run: at once"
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
void draw_barrier_status(Canvas& canvas, Rect cell, BarrierStatus status) {
    if (status == BarrierStatus::missed) {
        canvas.fill(cell, mix(canvas.theme.panel, canvas.theme.bad, 0.14F), 3);
        canvas.outline(cell, canvas.theme.bad, 3);
    } else if (status == BarrierStatus::came) {
        canvas.fill(cell, canvas.theme.good, 3);
    } else {
        canvas.fill(cell.cut_bottom(4), mix(canvas.theme.panel, canvas.theme.muted, 0.5F), 1);
    }
}

void draw_barrier_legend(Canvas& canvas, Rect row, const BarrierPicture& barrier) {
    for (const auto& [status, words] : {std::pair{BarrierStatus::came, "waits at the barrier"},
                                        {BarrierStatus::missed, "misses it"},
                                        {BarrierStatus::returned, "has returned, which is allowed"}}) {
        if (std::ranges::count(barrier.threads, status) == 0) continue;
        if (const auto box = legend_entry(canvas, row, words)) draw_barrier_status(canvas, *box, status);
    }
}

void draw_barrier(Canvas& canvas, Rect area, const BarrierPicture& barrier, ThreadId chosen, Commands& commands) {
    const Theme& theme = canvas.theme;
    heading(canvas, area.cut_top(heading_height, 12), barrier.title);
    draw_excerpt(canvas, area.cut_bottom(24, 4), barrier.absentees, theme.figures().in(theme.bad));
    draw_barrier_legend(canvas, area.cut_bottom(22, 10), barrier);

    const auto threads = static_cast<u32>(barrier.threads.size());
    const u32 per_row = std::min(threads, std::max(barrier.warp_size, threads > 512 ? 64U : 32U));
    const u32 rows = (threads + per_row - 1) / per_row;
    const float down = std::min(area.h / real(rows), 64.0F);
    area = area.with_height(down * real(rows));
    const std::string highest = std::to_string(threads - 1);
    const TextStyle number = theme.code().sized(12.5F);
    const bool numbered = down >= 18 && canvas.width(highest, number) + 5 <= area.w / real(per_row);
    const Rect labels = numbered ? Rect{} : area.cut_left(canvas.width(highest, number) + 2, 8);
    const LaneColumns columns(area, per_row, 90);
    for (u32 thread = 0; thread < threads; ++thread) {
        const Rect band{area.x, area.y + real(thread / per_row) * down, area.w, down * 0.84F};
        Rect cell = columns.cell(thread % per_row, band);
        // Where a row holds several warps, a wider gap follows each.
        if (per_row > barrier.warp_size && (thread + 1) % barrier.warp_size == 0) cell.w -= std::min(3.0F, cell.w / 4);
        const BarrierStatus status = barrier.threads[thread];
        draw_barrier_status(canvas, cell, status);
        const Colour ink = status == BarrierStatus::came     ? theme.on_bright
                           : status == BarrierStatus::missed ? theme.bad
                                                             : theme.muted;
        if (numbered) canvas.text(cell.centre(), std::to_string(thread), number.in(ink), Align::centre);
        if (!numbered && thread % (per_row * (down < 14 ? 2 : 1)) == 0)
            canvas.text({labels.right(), cell.centre().y}, std::to_string(thread), number.in(theme.muted),
                        Align::right);
        if (chosen == ThreadId{barrier.block, thread}) canvas.outline(cell.inset(-1), theme.chosen, 4, 2);
        const Touch touch = canvas.touch(cell, "roll call", thread);
        if (touch.hovered) canvas.tooltip("Follow thread " + std::to_string(thread));
        if (touch.clicked) commands.emplace_back(Follow{ThreadId{barrier.block, thread}});
    }
}

}  // namespace

std::optional<Stage> prepare_finding_stage(const Session& session) {
    if (std::optional<RacePicture> race = race_picture(session)) {
        Stage stage{race->caption, thread_details(session)};
        const auto& [first, second] = race->sides;
        stage.keys = {{'h', "Go to the race's first access", GoToRaceSide{first.thread, first.position}},
                      {'H', "Go to its second", GoToRaceSide{second.thread, second.position}}};
        stage.draw = [shown = std::move(*race)](Canvas& canvas, Rect area, const Playback& playback,
                                                Commands& commands) {
            draw_race(canvas, area, shown, playback.travel(), commands);
        };
        return stage;
    }
    if (std::optional<BarrierPicture> barrier = barrier_picture(session)) {
        Stage stage{barrier->caption, thread_details(session)};
        stage.draw = [shown = std::move(*barrier), chosen = session.moment.chosen](
                         Canvas& canvas, Rect area, const Playback&, Commands& commands) {
            draw_barrier(canvas, area, shown, chosen, commands);
        };
        return stage;
    }
    return std::nullopt;
}

}  // namespace warpchalk::gui
