// The row picture: the arrays read above, the arrays written below, and the threads between.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "gui/views/threads/painters.hpp"

namespace warpchalk::gui {
namespace {

constexpr float row_name_width = 118;

// Heights give way together when there are many arrays or little room. After that, names move beside their rows.
struct RowMetrics {
    float title = 0;
    float cell = 0;
    float index = 0;
    float block_title = 0;
    float card = 0;
    float warp_title = 0;
    float note = 0;

    RowMetrics(float ease, bool compact)
        : title(compact ? 0 : heading_height),
          cell((compact ? 19.0F : 24.0F) + 18 * ease),
          index((compact ? 12.0F : 14.0F) + 8 * ease),
          block_title((compact ? 20.0F : 26.0F) + 14 * ease),
          card((compact ? 34.0F : 46.0F) + 40 * ease),
          warp_title((compact ? 20.0F : 24.0F) + 14 * ease),
          note((compact ? 18.0F : 22.0F) + 18 * ease) {}

    float row() const { return title + index + cell + 4; }
    float block() const { return block_title + card + warp_title + 4; }
    float all(std::size_t rows) const { return real(rows) * row() + block() + 2 * note; }
};

class RowPainter {
public:
    RowPainter(const PaintContext& context, const RowPicture& row)
        : context_(context), canvas_(context.canvas), theme_(context.theme), model_(row) {}

    void draw(Rect area) {
        const ArrayRows& arrays = model_.arrays;
        const std::size_t all = arrays.read.size() + arrays.written.size();
        std::size_t rows = all;
        // Where it is crowded, the arrays outside the step's loop give way first.
        const auto is_idle = [](const ArrayRow& row) { return row.shown.need == Need::idle; };
        if (all > 4 && area.h < RowMetrics(0.2F, false).all(all))
            rows -= static_cast<std::size_t>(std::ranges::count_if(arrays.read, is_idle) +
                                             std::ranges::count_if(arrays.written, is_idle));
        const bool compact = area.h < RowMetrics(0, false).all(rows);
        const bool chips = rows < all || !arrays.left_out.empty() || !context_.model.strangers.empty() ||
                           area.h < RowMetrics(0, compact).all(rows);
        Rect chip_line = chips ? area.cut_bottom(chip_height, 2) : Rect{};
        while (rows > 1 && area.h < RowMetrics(0, compact).all(rows)) --rows;
        const float least = RowMetrics(0, compact).all(rows);
        if (area.h >= least + 45) draw_grid_strip(canvas_, area, model_.strip, 32, context_.commands);
        sizes_ = RowMetrics(std::clamp((area.h - least) / (RowMetrics(1, compact).all(rows) + 40 - least), 0.0F, 1.0F),
                            compact);
        area.h = std::min(area.h, sizes_.all(rows) + 200);
        names_x_ = area.x;
        if (compact) area.cut_left(std::min(row_name_width, area.w / 8));

        std::vector<PlacedRow> read = ranked(arrays.read, rows);
        std::vector<PlacedRow> written = ranked(arrays.written, rows);
        Rect middle = area;
        const Rect above = middle.cut_top(real(read.size()) * sizes_.row());
        const Rect below = middle.cut_bottom(real(written.size()) * sizes_.row());
        const Rect band = middle.with_height(sizes_.block());
        draw_blocks(band);
        place_rows(read, above);
        place_rows(written, below);
        // Wires pass behind the arrays that lie in their way, and end on the nearest edge of their own.
        for (const auto* side : {&read, &written}) {
            for (const PlacedRow& row : *side) places_.push_back({row.row->shown.key(), row.whole});
        }
        for (const auto* side : {&read, &written}) {
            for (const PlacedRow& row : *side) draw_links(row);
            for (const PlacedRow& row : *side) draw_row(row);
        }
        for (const Label& label : labels_) draw_label(label);
        draw_idle_note({band.x, band.bottom(), band.w, sizes_.note});
        for (const ShownArray& shown : arrays.left_out) chips_.push_back({shown.key(), &shown});
        draw_strangers(context_, chip_line);
        draw_chips(context_, chip_line, chips_);
    }

private:
    struct PlacedRow {
        const ArrayRow* row = nullptr;
        Rect whole;
        Rect title;
        Rect indices;
        std::vector<Rect> cells;
    };

    std::vector<PlacedRow> ranked(const std::vector<ArrayRow>& rows, std::size_t room) {
        std::vector<PlacedRow> kept;
        for (const ArrayRow& row : rows) {
            if (row.rank < room) {
                kept.push_back({&row});
            } else {
                chips_.push_back({row.shown.key(), &row.shown});
            }
        }
        return kept;
    }

    void draw_blocks(Rect band) {
        constexpr float block_gap = 8;
        constexpr float block_padding = 5;
        constexpr float warp_gap = 2;
        constexpr float warp_padding = 2;
        const float warps = real(model_.blocks.front().warps.size());
        const float blocks = real(model_.blocks.size());
        const float trim = 2 * block_padding + warps * (2 * warp_padding + warp_gap) - warp_gap;
        const float widest = std::max(190.0F, band.w * 0.5F / real(model_.threads));
        pitch_ = std::min(widest, (band.w - blocks * (trim + block_gap) + block_gap) / real(model_.threads));
        const float width = trim + pitch_ * real(model_.threads) / blocks;
        left_ = band.x + block_padding + warp_padding;
        cell_pitch_ = (width + block_gap) * blocks / real(model_.threads) - block_gap / real(model_.threads);
        for (const BlockBox& block : model_.blocks) {
            const Rect box = band.cut_left(width, block_gap);
            const Colour colour = theme_.block(block.hue);
            blocks_[block.index] = box;
            colours_[block.index] = colour;
            canvas_.fill(box, mix(theme_.panel, colour, 0.08F), 10);
            canvas_.outline(box, colour.faded(0.8F), 10);
            Rect inner = box.inset(block_padding, 0);
            const Rect title = inner.cut_top(sizes_.block_title, 4).inset(std::min(6.0F, width / 20), 0);
            const Rect names = inner.cut_bottom(sizes_.warp_title);
            for (const WarpBox& warp : block.warps) {
                const Rect frame = inner.cut_left(2 * warp_padding + pitch_ * real(warp.threads.size()), warp_gap);
                canvas_.outline(frame.inset(0, -5), warp.current ? theme_.text : theme_.rule, 8);
                labels_.push_back({{frame.x, names.y + 4, frame.w - 4, names.h - 4},
                                   "warp " + std::to_string(warp.index),
                                   theme_.note().sized(12.5F),
                                   mix(theme_.panel, colour, 0.08F)});
                draw_cards(warp, frame.inset(warp_padding, 0), colour);
            }
            if (model_.blocks.size() == 1 && !card_key().empty()) {
                const TextStyle style = theme_.note().sized(12.5F);
                labels_.push_back({{title.x, title.y, canvas_.width(card_key(), style), title.h},
                                   card_key(),
                                   style,
                                   mix(theme_.panel, colour, 0.08F)});
            }
            labels_.push_back({title, block.title, {Face::bold, 15.5F, colour}, mix(theme_.panel, colour, 0.08F)});
        }
    }

    void draw_cards(const WarpBox& warp, Rect row, Colour colour) {
        for (const ThreadCard& card : warp.threads) {
            const Rect box = row.cut_left(pitch_).inset(pitch_ > 24 ? 2 : 1, 0);
            const Touch touch = canvas_.touch(box, "thread", cards_.size());
            cards_[card.id] = box;
            const bool idle = card.look == ThreadCard::Look::idle;
            const Colour face = thread_face(theme_, card.look, thread_colour(context_, card.id, colour));
            canvas_.fill(box, mix(face, theme_.text, touch.hovered ? 0.12F : 0), 5);
            draw_thread_marks(context_, card.id, box);
            draw_card_text(card, box.inset(pitch_ > 24 ? 1 : 0, sizes_.card / 12), idle ? theme_.muted : theme_.text);
            if (touch.hovered) canvas_.tooltip(card_tip(card));
            use_thread(context_, card.id, touch);
        }
    }

    void draw_card_text(const ThreadCard& card, Rect box, Colour ink) {
        const TextStyle style{Face::mono, std::clamp(pitch_ / 3.3F, 12.0F, 20.0F), ink};
        const float line = box.h / real(std::max<std::size_t>(2, card.labels.size() + 1));
        const Rect name = card.labels.empty() ? box.with_height(line) : box.cut_top(line);
        const std::string& longest = model_.blocks.back().warps.back().threads.back().name;
        const bool bare = card.name.starts_with('t') && canvas_.width(longest, style.sized(theme_.smallest)) > name.w;
        if (bare || !canvas_.text_if_fits(name, card.name, style))
            canvas_.text_if_fits(name, std::string_view(card.name).substr(card.name.starts_with('t') ? 1 : 0), style);
        for (const auto& [variable, value] : card.labels) {
            std::string whole = variable;
            whole.append("=").append(value);

            const Rect place = box.cut_top(line);
            const TextStyle small = style.sized(style.size - 0.5F);
            if (!canvas_.text_if_fits(place, labels_have_names() ? whole : value, small) && value.size() > 3) {
                canvas_.text_if_fits(place, "…" + value.substr(value.size() - 3), small);
            }
        }
    }

    // Every card decides alike, by the last one, whose numbers are the longest.
    bool labels_have_names() const {
        std::size_t longest = 0;
        for (const auto& [variable, value] : model_.blocks.back().warps.back().threads.back().labels) {
            longest = std::max(longest, variable.size() + 1 + value.size());
        }
        return canvas_.width("0", {Face::mono, std::max(10.5F, theme_.smallest)}) * real(longest) <= pitch_ - 6;
    }

    // What the bare numbers on the cards are.
    std::string card_key() const {
        std::string key;
        for (const auto& [variable, value] : model_.blocks.back().warps.back().threads.back().labels)
            key += " · " + variable;
        return key.empty() || labels_have_names() ? "" : "from the top: threadIdx" + key;
    }

    void place_rows(std::vector<PlacedRow>& rows, Rect area) const {
        for (PlacedRow& place : rows) {
            const ArrayRow& row = *place.row;
            Rect band = place.whole = area.cut_top(sizes_.row()).inset(0, 2);
            place.title = row.written ? band.cut_bottom(sizes_.title) : band.cut_top(sizes_.title);
            place.indices = row.written ? band.cut_bottom(sizes_.index) : band.cut_top(sizes_.index);
            if (sizes_.title == 0) place.title = {names_x_, band.y, band.x - names_x_ - 2, band.h};
            band.cut_left(left_ - band.x);
            const std::size_t each = row.cells.size() / (row.per_block ? blocks_.size() : 1);
            for (std::size_t first = 0; first < row.cells.size(); first += each) {
                const Rect under = row.per_block ? blocks_.at(row.cells[first].block).inset(7, 0) : band;
                place_cells(std::span(row.cells).subspan(first, each), {under.x, band.y, under.w, band.h}, place.cells);
            }
        }
    }

    void place_cells(std::span<const Cell> cells, Rect band, std::vector<Rect>& places) const {
        constexpr float fold = 0.25F;
        const float units = real(cells.size()) + fold * real(std::ranges::count_if(cells, &Cell::after_gap));
        // Scattered cells line up with no threads, so they may be as wide as their indices need.
        const float usual = model_.blocks.size() > 1 ? cell_pitch_ : pitch_ + 1;
        float wanted = units > real(cells.size()) ? std::max(usual, 64.0F) : usual;
        // Nor do a few, such as one total, which may be as wide as their values.
        if (!cells.empty() && cells.size() * 2 <= model_.threads)
            wanted = std::max(wanted, canvas_.width("0", theme_.figures()) * real(cells.front().longest_value + 2));
        const float pitch = std::min(wanted, band.w / units);
        float x = band.x;
        for (const Cell& cell : cells) {
            if (cell.after_gap) x += fold * pitch;
            places.push_back(Rect{x, band.y, pitch, band.h}.inset(pitch > 24 ? 1.5F : 1, 0));
            x += pitch;
        }
    }

    void draw_links(const PlacedRow& place) {
        const ArrayRow& row = *place.row;
        const ThreadId chosen = context_.model.chosen;
        const auto earlier = std::ranges::count(row.links, false, &CellLink::current);
        for (const CellLink& link : row.links) {
            const auto card = cards_.find(link.thread);
            // Many faint wires would only tangle the step's own.
            const bool clutter = !link.current && earlier > 8 && link.thread != chosen;
            if (card == cards_.end() || clutter) continue;
            const Rect cell = place.cells[link.cell];
            const Colour colour = link.faulted ? theme_.bad : row.written ? theme_.write : theme_.read;
            draw_wire(canvas_,
                      {row.written ? card->second.bottom_centre() : cell.bottom_centre(),
                       row.written ? cell.top_centre() : card->second.top_centre(), colour, link.thread == chosen,
                       !link.current},
                      context_.travel);
        }
    }

    void draw_title(const ArrayRow& row, Rect title) {
        // The wires of a farther array pass behind.
        const float details = canvas_.width(row.details, theme_.heading()) * 1.25F;
        float badges = 0;
        for (const OddCount& odd : row.shown.odd) badges += canvas_.width(odd_count_text(odd), theme_.heading()) + 15;
        const float name = canvas_.width(row.shown.name, {Face::bold, 14.5F}) + 20 + badges;
        canvas_.fill(Rect(title).cut_left(name + details), theme_.panel);
        const std::string id = fmt::format("array {} {}", row.shown.name, row.written ? "written" : "read");
        draw_array_name(context_, title, {id, row.shown, nullptr, places_});
        if (sizes_.title > 0 && details < title.w) {
            heading(canvas_, title, row.details);
            return;
        }
        if (canvas_.hovering(title)) canvas_.tooltip(row.shown.name + " · " + row.details);
        text_if_room(canvas_, title, row.details.substr(0, row.details.find(' ')), theme_.note().sized(12.5F));
    }

    void draw_row(const PlacedRow& place) {
        const ArrayRow& row = *place.row;
        draw_title(row, place.title);
        float free_from = 0;
        for (std::size_t i = 0; i < row.cells.size(); ++i) {
            const Cell& cell = row.cells[i];
            const Rect box = place.cells[i];
            draw_cell(context_, cell, box);
            draw_cell_marks(context_, cell, box);
            const Touch touch = canvas_.touch(box, (row.written ? "written " : "read ") + row.shown.name, i);
            if (touch.hovered) use_cell(context_, row.shown, cell, touch);
            if (row.per_block)
                canvas_.fill({box.x, row.written ? box.y - 3 : box.bottom() + 1, box.w, 2}, colours_[cell.block]);
            if (cell.after_gap) draw_fold(canvas_, {(place.cells[i - 1].right() + box.x) / 2, box.centre().y});
            // Indices too long for their cells are thinned out.
            const TextStyle style = theme_.index().in(cell.look == Cell::Look::outside ? theme_.bad : theme_.muted);
            const float half = canvas_.width(cell.label, style) / 2;
            if (box.centre().x - half < free_from) continue;
            // The wires of a farther array pass behind.
            canvas_.fill(Rect{box.centre().x - half, place.indices.y, 2 * half, place.indices.h}.with_height(
                             std::min(place.indices.h, theme_.smallest + 2)),
                         theme_.panel);
            canvas_.text({box.centre().x, place.indices.centre().y}, cell.label, style, Align::centre);
            free_from = box.centre().x + half + 4;
        }
    }

    // Under the last of the idle threads, for the chosen thread's reason if it has one.
    void draw_idle_note(Rect band) {
        const ThreadCard* shown = nullptr;
        float from = 0;
        float to = 0;
        for (const BlockBox& block : model_.blocks) {
            for (const WarpBox& warp : block.warps) {
                for (const ThreadCard& card : warp.threads) {
                    if (card.why_idle.empty()) continue;
                    if (shown == nullptr || card.chosen) {
                        shown = &card;
                        from = cards_[card.id].x;
                    }
                    if (card.why_idle == shown->why_idle) to = cards_[card.id].right();
                }
            }
        }

        if (shown == nullptr) return;
        const TextStyle style = theme_.note().sized(15);
        const float width = std::min(band.w, canvas_.width(shown->why_idle, style) + 1);
        const float x = std::clamp(std::max(from, (from + to - width) / 2), band.x, band.right() - width);
        draw_label({{x, band.y, width, band.h}, shown->why_idle, style, theme_.panel});
    }

    // Words that must stay legible where wires cross them.
    struct Label {
        Rect rect;
        std::string text;
        TextStyle style;
        Colour ground;
    };

    void draw_label(const Label& label) {
        const float width = std::min(label.rect.w, canvas_.width(label.text, label.style));
        canvas_.fill(Rect{label.rect.right() - width - 2, label.rect.y, width + 4, label.rect.h}.with_height(
                         label.style.size + 2),
                     label.ground, 3);
        if (canvas_.width(label.text, label.style.sized(label.style.size * 0.8F)) <= label.rect.w) {
            canvas_.text_in(label.rect, label.text, label.style, Align::right);
        } else {
            canvas_.text_if_fits(label.rect, std::string_view(label.text).substr(label.text.find(' ') + 1),
                                 label.style);
        }
    }

    const PaintContext& context_;
    Canvas& canvas_;
    const Theme& theme_;
    const RowPicture& model_;
    std::vector<Chip> chips_;
    std::vector<ArrayPlace> places_;
    RowMetrics sizes_{1, false};
    float pitch_ = 0;
    float cell_pitch_ = 0;  // As `pitch_`, with the frames of blocks shared out.
    float left_ = 0;
    float names_x_ = 0;
    std::map<u64, Rect> blocks_;
    std::map<u64, Colour> colours_;
    std::map<ThreadId, Rect> cards_;
    std::vector<Label> labels_;
};

}  // namespace

void draw_row_picture(const PaintContext& context, Rect area, const RowPicture& row) {
    RowPainter(context, row).draw(area);
}

}  // namespace warpchalk::gui
