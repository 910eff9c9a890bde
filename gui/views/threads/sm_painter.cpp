// Blocks on their way through the SMs, and under them what limits a real SM.
#include <fmt/format.h>

#include <algorithm>

#include "gui/model/session/navigation.hpp"
#include "gui/views/threads/painters.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk::gui {
namespace {

class SmPainter {
public:
    SmPainter(const PaintContext& context, const SmPicture& picture)
        : context_(context), canvas_(context.canvas), theme_(context.theme), picture_(picture) {}

    void draw(Rect area) {
        ease_ = std::clamp((area.h - 300) / 200, 0.0F, 1.0F);
        draw_limits(area);
        if (picture_.close_up) return draw_places(area);
        const float chip = 22 + 10 * ease_;
        draw_sentence(area.cut_bottom(lines_of(picture_.honesty, area.w) * 18, 4), picture_.honesty, theme_.muted);
        Rect queue = area.cut_top(chip, 8 + 14 * ease_);
        const float label = 112;
        draw_count(queue.cut_left(label), "waiting", picture_.waiting.count);
        draw_pile(queue, picture_.waiting, 0.18F, false);
        Rect done = area.cut_bottom(chip, 6 + 6 * ease_);
        draw_count(done.cut_left(label), "finished", picture_.finished);
        draw_count(area.cut_left(label), "running",
                   static_cast<u64>(
                       std::ranges::count_if(picture_.sms, [](const SmSlot& sm) { return sm.running.has_value(); })));
        const float width = std::min(420.0F, (area.w + 10) / real(picture_.sms.size()) - 10);
        for (std::size_t i = 0; i < picture_.sms.size(); ++i) {
            draw_sm(area.cut_left(width, 10), picture_.sms[i], i);
            draw_pile(done.cut_left(width, 10), picture_.sms[i].finished, 0.36F, true);
        }
    }

private:
    float lines_of(const std::string& words, float width) const {
        return real(canvas_.wrap(words, theme_.note(), width).size());
    }

    void draw_sentence(Rect box, const std::string& words, Colour colour) {
        for (const std::string_view line : canvas_.wrap(words, theme_.note(), box.w))
            canvas_.text({box.x, box.cut_top(18).centre().y}, line, theme_.note().in(colour));
    }

    void draw_count(Rect box, std::string_view what, u64 count) {
        canvas_.text_in(box, fmt::format("{} {}", with_commas(count), what), {Face::bold, 14, theme_.text});
    }

    // A block glides from the queue to its SM, and on to the pile.
    Rect moved(const DispatchedBlock& block, Rect to) {
        return canvas_.eased(fmt::format("dealt {}", block.index % 256), to);
    }

    void use_block(const DispatchedBlock& block, Rect box) {
        const Touch touch = canvas_.touch(box, "dealt block", block.index);
        if (touch.hovered) canvas_.tooltip("Go to block " + block.name);
        if (touch.clicked) context_.commands.emplace_back(GoToWarp{{block.index, 0}});
    }

    void draw_pile(Rect line, const BlockPile& pile, float strength, bool latest) {
        const TextStyle style{Face::mono, 13 + 2 * ease_, theme_.text};
        float width = line.h;
        for (const DispatchedBlock& block : pile.blocks) width = std::max(width, canvas_.width(block.name, style) + 10);
        const auto fitting = [&](float room) {
            return std::min(pile.blocks.size(), static_cast<std::size_t>(std::max(0.0F, room + 4) / (width + 4)));
        };
        const std::size_t shown = fitting(line.w) == pile.count ? pile.count : fitting(line.w - 18);
        if (latest && shown < pile.count)
            canvas_.text(line.cut_left(14, 4).centre(), "…", theme_.note(), Align::centre);
        for (const DispatchedBlock& block :
             latest ? std::span(pile.blocks).last(shown) : std::span(pile.blocks).first(shown)) {
            const Rect box = moved(block, line.cut_left(width, 4));
            canvas_.fill(box, mix(theme_.panel, theme_.block(block.hue), strength), 5);
            canvas_.outline(box, theme_.block(block.hue).faded(0.8F), 5, 1);
            canvas_.text(box.centre(), block.name, style, Align::centre);
            use_block(block, box);
        }
        if (!latest && shown < pile.count) canvas_.text(line.cut_left(14).centre(), "…", theme_.note(), Align::centre);
    }

    void draw_sm(Rect frame, const SmSlot& sm, std::size_t number) {
        canvas_.fill(frame, theme_.raised, 8);
        Rect inner = frame.inset(6, 4);
        text_if_room(canvas_, inner.cut_top(18 + 6 * ease_).inset(2, 0), fmt::format("SM {}", number),
                     {Face::bold, 13.5F, theme_.muted});
        inner.cut_bottom(2);
        if (!sm.running) {
            text_if_room(canvas_, inner, "free", theme_.note(), Align::centre);
            return;
        }
        const Colour colour = theme_.block(sm.running->hue);
        const Rect box = moved(*sm.running, inner);
        canvas_.fill(box, mix(theme_.panel, colour, 0.12F), 7);
        canvas_.outline(box, colour, 7);
        use_block(*sm.running, box);
        inner = box.inset(6, 3);
        const Rect title = inner.cut_top(std::min(inner.h, 20 + 6 * ease_));
        const TextStyle style{Face::bold, 15, colour};
        if (!text_if_room(canvas_, title, "block " + sm.running->name, style))
            text_if_room(canvas_, title, sm.running->name, style);
        draw_warps(inner.inset(0, 2), sm, colour);
    }

    void draw_warps(Rect area, const SmSlot& sm, Colour colour) {
        if (area.h < 6 || area.w < 6) return;
        const std::size_t count = sm.warps.size();
        std::size_t columns = 1;
        const auto rows = [&] { return (count + columns - 1) / columns; };
        while (columns < count && area.w / real(columns) > 2.5F * area.h / real(rows())) columns *= 2;
        const Point pitch{area.w / real(std::min(columns, count)), std::min(44.0F, area.h / real(rows()))};
        for (std::size_t warp = 0; warp < count; ++warp) {
            const std::size_t row = warp / columns;
            const Rect box =
                Rect{area.x + real(warp % columns) * pitch.x, area.y + real(row) * pitch.y, pitch.x, pitch.y}.inset(
                    pitch.y > 12 ? 2 : 0.5F);
            const bool over = sm.warps[warp] == BlockStage::finished;
            const bool moving = sm.moving_warp == warp;
            canvas_.fill(box,
                         over ? theme_.panel
                              : mix(theme_.panel, colour,
                                    moving                                  ? 0.62F
                                    : sm.warps[warp] == BlockStage::running ? 0.36F
                                                                            : 0.18F),
                         3);
            if (moving) canvas_.outline(box, theme_.text, 3, 1.5F);
            if (box.h < theme_.smallest + 2) continue;
            const TextStyle style = theme_.note().sized(12.5F).in(over ? theme_.muted : theme_.text);
            const char* state = over ? " done" : sm.warps[warp] == BlockStage::waiting ? " waits" : "";
            if (!text_if_room(canvas_, box, fmt::format("warp {}{}", warp, state), style, Align::centre))
                text_if_room(canvas_, box, fmt::format("w{}", warp), style, Align::centre);
        }
    }

    void draw_places(Rect frame) {
        const u64 filled = picture_.resident * picture_.warps_in_block;
        canvas_.fill(frame, theme_.raised, 8);
        Rect area = frame.inset(8, 4);
        text_if_room(canvas_, area.cut_top(18 + 10 * ease_).inset(2, 0),
                     picture_.limits.front().blocks
                         ? fmt::format("One SM: {} of its {} places for warps are filled", filled, picture_.warp_places)
                         : fmt::format("One SM, with places for {} warps. The first block is in", picture_.warp_places),
                     {Face::bold, 15, theme_.text});
        area.cut_bottom(4);
        const u32 columns = picture_.warp_places > 64 ? 32 : area.h > 200 ? 8 : 16;
        const u32 rows = (picture_.warp_places + columns - 1) / columns;
        const Point pitch{area.w / real(columns), area.h / real(rows)};
        for (u32 place = 0; place < picture_.warp_places; ++place) {
            const u32 row = place / columns;
            const Rect box =
                Rect{area.x + real(place % columns) * pitch.x, area.y + real(row) * pitch.y, pitch.x, pitch.y}.inset(
                    pitch.y > 12 ? 2 : 0.5F);
            if (place >= filled) {
                canvas_.fill(box, theme_.window, 3);
                continue;
            }
            const u32 block = place / picture_.warps_in_block;
            const u32 warp = place % picture_.warps_in_block;
            canvas_.fill(box, mix(theme_.panel, theme_.block(block), 0.45F), 3);
            if (box.h < theme_.smallest + 2) continue;
            const TextStyle style = theme_.note().sized(13.5F).in(theme_.text);
            if (!text_if_room(canvas_, box, fmt::format("block {} warp {}", block, warp), style, Align::centre))
                text_if_room(canvas_, box, fmt::format("b{} w{}", block, warp), style, Align::centre);
        }
    }

    // Each bar is all that one SM has of something, and each piece is a resident block's share.
    void draw_limits(Rect& area) {
        draw_sentence(area.cut_bottom(lines_of(picture_.registers, area.w) * 18, 2), picture_.registers, theme_.muted);
        const float height = 17 + 9 * ease_;
        Rect table = area.cut_bottom(height * real(picture_.limits.size()), 2 + 4 * ease_);
        draw_sentence(area.cut_bottom(lines_of(picture_.verdict, area.w) * 18, 4 + 8 * ease_), picture_.verdict,
                      theme_.text);
        canvas_.fill(area.cut_bottom(1, 2 + 6 * ease_), theme_.rule);
        for (const ResidencyLimit& limit : picture_.limits) {
            Rect line = table.cut_top(height);
            const TextStyle style{limit.binding ? Face::bold : Face::sans, 13.5F,
                                  limit.binding ? theme_.text : theme_.muted};
            canvas_.text_in(line.cut_left(112), limit.resource, style);
            const std::string allows =
                (limit.blocks ? counted(*limit.blocks, "block") : "?") + (limit.binding ? ": the limit" : "");
            canvas_.text_in(line.cut_right(line.w > 560 ? 340 : 140, 12),
                            line.w > 560 ? limit.sum + " = " + allows : allows, style);
            const Rect bar = line.with_height(height - 6);
            canvas_.fill(bar, theme_.raised, 2);
            const float piece = bar.w * limit.share;
            for (u64 block = 0; block < picture_.resident; ++block) {
                canvas_.fill({bar.x + real(block) * piece, bar.y, std::max(0.6F, piece - 1.5F), bar.h},
                             limit.binding ? theme_.write : mix(theme_.raised, theme_.accent, 0.6F));
            }
        }
    }

    const PaintContext& context_;
    Canvas& canvas_;
    const Theme& theme_;
    const SmPicture& picture_;
    float ease_ = 1;  // Heights give way together where there is little room.
};

}  // namespace

void draw_sm_picture(const PaintContext& context, Rect area, const SmPicture& picture) {
    SmPainter(context, picture).draw(area);
}

}  // namespace warpchalk::gui
