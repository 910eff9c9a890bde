// The threads of the map picture, in as much detail as their size on the screen allows.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "gui/model/threads/threads_commands.hpp"
#include "gui/views/threads/painters.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk::gui {
namespace {

// The least sizes on the screen at which things are drawn one by one.
constexpr float smallest_block = 9;
constexpr float smallest_warp_row = 2.5F;
constexpr float smallest_thread = 6.5F;

constexpr std::ptrdiff_t most_small_marks = 1024;

Rect at_least(Rect box, float side) {
    return box.inset(std::min(0.0F, (box.w - side) / 2), std::min(0.0F, (box.h - side) / 2));
}

class GridPainter {
public:
    GridPainter(const PaintContext& context, Rect panel, const GridMap& map)
        : context_(context),
          canvas_(context.canvas),
          theme_(context.theme),
          map_(map),
          shape_(map.shape),
          panel_(panel) {
        aim();
        for (const auto& [id, card] : map.cards) {
            name_letters_ = std::max(name_letters_, card.name.size());
            for (const auto& [name, value] : card.labels)
                label_letters_ = std::max(label_letters_, name.size() + 1 + value.size());
        }
    }

    std::optional<Rect> draw() {
        const Rect chosen = on_screen(shape_.thread(map_.chosen));
        canvas_.clipped(panel_.inset(-2), [&] {
            for (u64 slice = 0; slice < shape_.blocks().slices(); ++slice) draw_slice(slice);
            if (unit_ >= smallest_thread) return;
            if (map_.current)
                canvas_.outline(at_least(on_screen(shape_.block(map_.current->block)), 12), theme_.text, 2, 2);
            for (const std::set<ThreadId>* threads :
                 {&context_.model.marks.flowing, &context_.model.marks.breakpoints}) {
                for (const ThreadId thread : *threads | std::views::take(most_small_marks))
                    draw_thread_marks(context_, thread, at_least(on_screen(shape_.thread(thread)), 5));
            }
            draw_thread_marks(context_, map_.chosen, at_least(chosen, 6));
        });
        use_pointer();
        return panel_.contains(chosen.centre()) ? std::optional(chosen) : std::nullopt;
    }

private:
    Rect level_sight(u32 level) const { return with_aspect(shape_.sight(level, map_.chosen), panel_.w / panel_.h); }

    void aim() {
        const u32 level = std::min(2U, static_cast<u32>(context_.zoom));
        sight_ = between_sights(level_sight(level), level_sight(level + 1), context_.zoom - real(level));
        // The zoom is eased already; this makes the sight glide when the chosen thread moves.
        const Point at = shape_.thread(map_.chosen).centre();
        const float follows = std::min(1.0F, context_.zoom);
        const Point aim = shape_.sight(std::max(1U, static_cast<u32>(context_.model.zoom.level)), map_.chosen).centre();
        const Point anchor = context_.model.zoom.zoom >= 2 ? aim : shape_.block(map_.chosen.block).centre();
        const Point lag{canvas_.eased("grid x", anchor.x) - anchor.x, canvas_.eased("grid y", anchor.y) - anchor.y};
        if (context_.zoom == context_.model.zoom.zoom && sight_.contains(at)) {
            sight_.x += lag.x * follows;
            sight_.y += lag.y * follows;
        }
        unit_ = panel_.w / sight_.w;
    }

    Rect on_screen(Rect rect) const {
        return {panel_.x + (rect.x - sight_.x) * unit_, panel_.y + (rect.y - sight_.y) * unit_, rect.w * unit_,
                rect.h * unit_};
    }

    bool in_full_sight(Rect box) const {
        return box.x >= panel_.x - 1 && box.y >= panel_.y - 1 && box.right() <= panel_.right() + 1 &&
               box.bottom() <= panel_.bottom() + 1;
    }

    Colour stage_face(BlockStage stage, Colour colour) const {
        constexpr std::array strength{0.13F, 0.85F, 0.45F};
        return mix(theme_.panel, colour, strength[static_cast<std::size_t>(stage)]);
    }

    void draw_slice(u64 slice) {
        const Tiling& blocks = shape_.blocks();
        const Rect whole = blocks.slice(slice);
        if (!overlap(whole, sight_)) return;
        const auto range = [&](float from, float length, float pitch, u64 count) {
            const u64 fold = std::bit_ceil(static_cast<u64>(std::ceil(smallest_block / (pitch * unit_))));
            const u64 first = static_cast<u64>(std::max(0.0F, from / pitch)) / fold * fold;
            return std::array{first, std::min(count, static_cast<u64>((from + length) / pitch) + 1), fold};
        };
        const auto [left, right, across] = range(sight_.x - whole.x, sight_.w, blocks.pitch.x, blocks.columns);
        const auto [top, bottom, down] = range(sight_.y - whole.y, sight_.h, blocks.pitch.y, blocks.rows);
        for (u64 row = top; row < bottom; row += down) {
            for (u64 column = left; column < right; column += across) {
                const u64 block = (slice * blocks.rows + row) * blocks.columns + column;
                if (block >= blocks.count) return;
                if (across * down == 1) {
                    draw_block(block);
                    continue;
                }
                Rect bin = on_screen(blocks.at(block));
                bin.w *= real(std::min({across, blocks.columns - column, blocks.count - block}));
                bin.h *= real(std::min(down, blocks.rows - row));
                canvas_.fill(bin.inset(0.5F), stage_face(map_.times->stage(block, map_.now), theme_.block(0)));
            }
        }
    }

    // With no room for its threads, the grey part of a block is the share of them that is idle.
    void draw_small_block(u64 block, Rect box, Colour colour) {
        canvas_.fill(box.inset(0.5F), stage_face(map_.times->stage(block, map_.now), colour));
        u32 idle = 0;
        if (map_.may_have_idle(block)) {
            for (u32 warp = 0; warp < shape_.warps(); ++warp) idle += lane_count(map_.look({block, warp}).spare);
        }
        if (idle > 0)
            canvas_.fill(box.cut_bottom(std::max(1.5F, box.h * real(idle) / real(map_.block.count()))), theme_.rule);
    }

    void draw_block(u64 block) {
        const Rect box = on_screen(shape_.block(block));
        const Colour colour = theme_.block(block_hue(map_.grid, block));
        if (unit_ < smallest_warp_row || box.w * box.h < 900) return draw_small_block(block, box, colour);
        const float radius = std::min(10.0F, unit_ / 4);
        canvas_.fill(box, mix(theme_.panel, colour, 0.08F), radius);
        canvas_.outline(box, colour.faded(0.8F), radius, box.w > 80 ? 1.5F : 1);
        const Rect title = on_screen(shape_.title(block));
        if (title.h >= theme_.smallest + 1 && in_full_sight(title)) {
            const TextStyle style{Face::bold, std::min(15.5F, std::floor(title.h * 0.8F)), colour};
            const std::string name = index_text(block, map_.grid);
            if (!text_if_room(canvas_, title, "block " + name, style)) text_if_room(canvas_, title, name, style);
        }
        for (u32 warp = 0; warp < shape_.warps(); ++warp) draw_warp({block, warp}, colour);
        if (unit_ < smallest_thread) return;
        if (map_.current && map_.current->block == block) outline_warp(*map_.current, theme_.text, 2);
        const ThreadMarks& marks = context_.model.marks;
        const auto mark = [&](ThreadId id) { draw_thread_marks(context_, id, thread_box(id)); };
        for (const std::set<ThreadId>* threads : {&marks.flowing, &marks.breakpoints})
            std::for_each(threads->lower_bound({block, 0}), threads->lower_bound({block + 1, 0}), mark);
        if (map_.chosen.block == block) mark(map_.chosen);
    }

    // Calls `visit` with the first thread of each row of a warp, and how many follow it there.
    template <typename Visit>
    void each_row(u32 warp, const Visit& visit) const {
        const u64 columns = shape_.threads().columns;
        const u64 end = std::min<u64>(map_.block.count(), u64{warp + 1} * shape_.warp_size());
        for (u64 first = u64{warp} * shape_.warp_size(); first < end;) {
            const u64 stop = std::min(end, (first / columns + 1) * columns);
            visit(static_cast<u32>(first), static_cast<u32>(stop - first));
            first = stop;
        }
    }

    float thread_gap() const { return unit_ >= 30 ? std::min(unit_ * 0.07F, 5.0F) : unit_ >= 12 ? 1.2F : 0.6F; }
    Rect thread_box(ThreadId id) const { return on_screen(shape_.thread(id)).inset(thread_gap()); }

    void draw_warp(WarpId id, Colour colour) {
        const WarpLook look = map_.look(id);
        const u32 base = id.warp * shape_.warp_size();
        bool labelled = shape_.warp_label_width() == 0;
        each_row(id.warp, [&](u32 first, u32 count) {
            const Rect start = on_screen(shape_.thread({id.block, first}));
            if (start.bottom() < panel_.y || start.y > panel_.bottom()) return;
            for (u32 i = 0, run = 1; i < count; i += run) {
                const ThreadCard::Look face = look_of(look, first + i - base);
                for (run = 1;
                     unit_ < smallest_thread && i + run < count && look_of(look, first + i + run - base) == face;)
                    ++run;
                const Rect box{start.x + real(i) * unit_, start.y, real(run) * unit_, unit_};
                if (unit_ < smallest_thread) {
                    canvas_.fill(box, face == ThreadCard::Look::idle ? theme_.rule : thread_face(theme_, face, colour));
                } else if (overlap(box, panel_)) {
                    draw_thread({id.block, first + i}, box.inset(thread_gap()), face, colour);
                }
            }
            const bool ends_row =
                (first + count) % shape_.threads().columns == 0 || first + count == map_.block.count();
            if (!labelled && ends_row) draw_warp_label(id, start.y);
            labelled |= ends_row;
        });
        if (unit_ >= smallest_thread && shape_.warps() > 1) outline_warp(id, mix(theme_.panel, colour, 0.75F), 1);
    }

    void draw_warp_label(WarpId id, float y) {
        const Rect frame = on_screen(shape_.block(id.block));
        const float x =
            on_screen(shape_.thread({id.block, static_cast<u32>(shape_.threads().columns - 1)})).right() + 2;
        const float rows = std::floor(real(shape_.warp_size()) / real(shape_.threads().columns));
        const Rect box{x, y, std::min(frame.right(), panel_.right()) - x - 1,
                       unit_ * std::min(rows, real(map_.block.y))};
        if (box.h < std::max(theme_.smallest, 11.0F) || !in_full_sight(box)) return;
        const TextStyle style =
            theme_.note().sized(box.w >= 24 ? 12.5F : 10).in(id == map_.current ? theme_.text : theme_.muted);
        if (!text_if_room(canvas_, box, fmt::format("warp {}", id.warp), style, Align::centre))
            text_if_room(canvas_, box, fmt::format("w{}", id.warp), style, Align::centre);
    }

    // A warp takes threads in order, so in a block of any width it is a staircase of rows.
    void outline_warp(WarpId id, Colour colour, float pen) {
        const auto columns = static_cast<u32>(shape_.threads().columns);
        const u32 slice = columns * static_cast<u32>(shape_.threads().rows);
        const u32 begin = id.warp * shape_.warp_size();
        const auto end = static_cast<u32>(std::min<u64>(map_.block.count(), begin + shape_.warp_size()));
        each_row(id.warp, [&](u32 first, u32 count) {
            const Rect start = on_screen(shape_.thread({id.block, first}));
            if (start.bottom() < panel_.y || start.y > panel_.bottom()) return;
            const auto edge = [&](u32 from, u32 to, float y) {
                if (from < to)
                    canvas_.fill({start.x + real(from - first) * unit_, y - pen / 2, real(to - from) * unit_, pen},
                                 colour);
            };
            const u32 stop = first + count;
            const u32 row = first % slice / columns;
            edge(first, row == 0 ? stop : std::min(stop, begin + columns), start.y);
            edge(row + 1 == shape_.threads().rows ? first : std::max(first, end - std::min(end, columns)), stop,
                 start.bottom());
            for (const float x : {start.x, start.x + real(count) * unit_})
                canvas_.fill({x - pen / 2, start.y - pen / 2, pen, unit_ + pen}, colour);
        });
    }

    void draw_thread(ThreadId id, Rect box, ThreadCard::Look look, Colour colour) {
        const bool idle = look == ThreadCard::Look::idle;
        canvas_.fill(box, thread_face(theme_, look, thread_colour(context_, id, colour)), box.w >= 16 ? 4 : 0);
        const auto card = box.w > 12 && in_full_sight(box) ? map_.cards.find(id) : map_.cards.end();
        const bool worded = card != map_.cards.end() && draw_card(card->second, box, idle ? theme_.muted : theme_.text);
        if (idle && !worded) canvas_.fill(box.inset(box.w / 4, 0).with_height(1.2F), theme_.muted);
    }

    bool draw_card(const ThreadCard& card, Rect box, Colour ink) {
        const float lines = real(card.labels.size() + 1);
        Rect inner = box.with_height(std::min(box.h - 4, lines * 27));
        const float size = fitting_size(theme_, {0, 0, inner.w - 2, inner.h / lines / 1.1F},
                                        std::max(name_letters_, label_letters_), 21);
        if (size > 0) {
            const float line = inner.h / lines;
            canvas_.text(inner.cut_top(line).centre(), card.name, {Face::mono, size, ink}, Align::centre);
            for (const auto& [name, value] : card.labels)
                canvas_.text(inner.cut_top(line).centre(), fmt::format("{}={}", name, value), {Face::mono, size, ink},
                             Align::centre);
            return true;
        }
        const std::size_t prefix =
            card.name.starts_with('t') && fitting_size(theme_, box, name_letters_, 15) == 0 ? 1 : 0;
        const float small = fitting_size(theme_, box, name_letters_ - prefix, 15);
        if (small > 0)
            canvas_.text(box.centre(), std::string_view(card.name).substr(prefix), {Face::mono, small, ink},
                         Align::centre);
        return small > 0;
    }

    // A notch makes things about half as large again, and never passes a named level.
    float zoom_after(float notches) const {
        const float now = context_.model.zoom.zoom;
        const float level = std::clamp(notches > 0 ? std::floor(now) : std::ceil(now) - 1, 0.0F, 2.0F);
        const float ratio = level_sight(static_cast<u32>(level)).w / level_sight(static_cast<u32>(level) + 1).w;
        const float next = now + notches * 0.45F / std::max(0.45F, std::log(ratio));
        return std::clamp(next, level, level + 1);
    }

    void use_pointer() {
        const Touch touch = canvas_.touch(panel_, "grid", 0);
        const float notches = canvas_.zooming_wheel(panel_);
        if (!touch.hovered) return;
        const Point at{sight_.x + (canvas_.pointer().x - panel_.x) / unit_,
                       sight_.y + (canvas_.pointer().y - panel_.y) / unit_};
        const std::optional<u64> block = shape_.block_at(at);
        const std::optional<ThreadId> thread = shape_.thread_at(at);
        std::optional<ThreadId> target = thread;
        if (!target && block && *block != map_.chosen.block) target = ThreadId{*block, 0};
        if (notches != 0)
            context_.commands.emplace_back(ZoomTo{zoom_after(notches), notches > 0 ? target : std::nullopt});
        if (!block) return;
        if (!thread || unit_ < smallest_thread) {
            constexpr std::array stages{"has not started", "is running", "has finished"};
            const bool close = context_.model.zoom.zoom >= 1 && *block == map_.chosen.block && unit_ >= smallest_thread;
            canvas_.tooltip(fmt::format("Block {} {}. Click to zoom {}.", index_text(*block, map_.grid),
                                        stages[static_cast<std::size_t>(map_.times->stage(*block, map_.now))],
                                        close ? "out" : "in"));
            if (touch.clicked)
                context_.commands.emplace_back(ZoomTo{close ? 0 : std::floor(context_.model.zoom.zoom) + 1, target});
            return;
        }
        const auto card = map_.cards.find(*thread);
        canvas_.outline(thread_box(*thread), theme_.text, 0, 1.5F);
        canvas_.tooltip(*thread == map_.chosen ? "Click again to zoom in"
                        : card != map_.cards.end()
                            ? card_tip(card->second)
                            : fmt::format("Follow thread {} of block {}", index_text(thread->thread, map_.block),
                                          index_text(*block, map_.grid)));
        if (touch.clicked && *thread == map_.chosen) context_.commands.emplace_back(ZoomBy{1});
        use_thread(context_, *thread, touch);
    }

    const PaintContext& context_;
    Canvas& canvas_;
    const Theme& theme_;
    const GridMap& map_;
    const GridShape& shape_;
    Rect panel_;
    Rect sight_;
    float unit_ = 1;  // A thread's size on the screen.
    std::size_t name_letters_ = 1;
    std::size_t label_letters_ = 0;
};

}  // namespace

std::optional<Rect> draw_grid_map(const PaintContext& context, Rect panel, const GridMap& map) {
    if (panel.w < 4 || panel.h < 4) return std::nullopt;
    return GridPainter(context, panel, map).draw();
}

}  // namespace warpchalk::gui
