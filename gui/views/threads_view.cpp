#include <map>

#include "gui/model/session/navigation.hpp"
#include "gui/model/views/threads_model.hpp"
#include "gui/views/parts.hpp"
#include "gui/views/view.hpp"

namespace warpchalk::gui {
namespace {

// Heights give way together when there are many arrays or little room.
struct ThreadsMetrics {
    float cell = 0;
    float index = 0;
    float block_title = 0;
    float card = 0;
    float warp_title = 0;
    float note = 0;

    explicit ThreadsMetrics(float ease)
        : cell(24 + 18 * ease),
          index(14 + 8 * ease),
          block_title(26 + 14 * ease),
          card(46 + 40 * ease),
          warp_title(24 + 14 * ease),
          note(22 + 18 * ease) {}

    float row() const { return heading_height + index + cell + 4; }
    float block() const { return block_title + card + warp_title + 4; }
    float all(std::size_t rows) const { return real(rows) * row() + block() + 2 * note; }
};

class ThreadsPainter {
public:
    ThreadsPainter(Canvas& canvas, const ThreadsModel& model, float travel, Commands& commands)
        : canvas_(canvas), theme_(canvas.theme), model_(model), travel_(travel), commands_(commands) {}

    void draw(Rect area) {
        const ArrayRows& arrays = model_.arrays;
        const std::size_t rows = arrays.read.size() + arrays.written.size();
        const float least = ThreadsMetrics(0).all(rows);
        if (area.h >= least + 45) draw_grid_strip(canvas_, area, model_.strip, 32, commands_);
        sizes_ = ThreadsMetrics(std::clamp((area.h - least) / (ThreadsMetrics(1).all(rows) + 40 - least), 0.0F, 1.0F));
        area.h = std::min(area.h, sizes_.all(rows) + 200);

        Rect middle = area;
        const Rect above = middle.cut_top(real(arrays.read.size()) * sizes_.row());
        const Rect below = middle.cut_bottom(real(arrays.written.size()) * sizes_.row());
        const Rect band = middle.with_height(sizes_.block());
        draw_blocks(band);
        const auto read = place_rows(arrays.read, above);
        const auto written = place_rows(arrays.written, below);
        // Wires pass behind the arrays that lie in their way, and end on the nearest edge of their own.
        for (const auto* side : {&read, &written}) {
            for (const PlacedRow& row : *side) draw_links(row);
            for (const PlacedRow& row : *side) draw_row(row);
        }
        for (const Label& label : labels_) draw_label(label);
        draw_idle_note({band.x, band.bottom(), band.w, sizes_.note});
        const Rect corner = written.empty() ? Rect{area.x, area.bottom() - heading_height, area.w, heading_height}
                                            : written.back().title;
        canvas_.text_in({corner.centre().x, corner.y, corner.w / 2, corner.h}, arrays.left_out, theme_.note(),
                        Align::right);
    }

private:
    struct PlacedRow {
        const ArrayRow* row = nullptr;
        Rect title;
        Rect indices;
        std::vector<Rect> cells;
    };

    void draw_blocks(Rect band) {
        constexpr float block_gap = 8;
        constexpr float block_padding = 5;
        constexpr float warp_gap = 2;
        constexpr float warp_padding = 2;
        const float warps = real(model_.blocks.front().warps.size());
        const float blocks = real(model_.blocks.size());
        const float trim = 2 * block_padding + warps * (2 * warp_padding + warp_gap) - warp_gap;
        pitch_ = std::min(130.0F, (band.w - blocks * (trim + block_gap) + block_gap) / real(model_.threads));
        const float width = trim + pitch_ * real(model_.threads) / blocks;
        left_ = band.x + block_padding + warp_padding;
        cell_pitch_ = (width + block_gap) * blocks / real(model_.threads) - block_gap / real(model_.threads);
        for (const BlockBox& block : model_.blocks) {
            const Rect box = band.cut_left(width, block_gap);
            const Colour colour = theme_.block(block.index);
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
            constexpr std::array strength{0.18F, 0.36F, 0.62F};
            const bool idle = card.look == ThreadCard::Look::idle;
            const Colour face =
                idle ? theme_.raised : mix(theme_.panel, colour, strength[static_cast<std::size_t>(card.look)]);
            canvas_.fill(box, mix(face, theme_.text, touch.hovered ? 0.12F : 0), 5);
            if (card.chosen) canvas_.outline(box, theme_.chosen, 5, 2.5F);
            draw_card_text(card, box.inset(1, sizes_.card / 12), idle ? theme_.muted : theme_.text);
            if (touch.hovered) canvas_.tooltip(card_tip(card));
            if (touch.clicked) commands_.emplace_back(Follow{card.id});
        }
    }

    void draw_card_text(const ThreadCard& card, Rect box, Colour ink) {
        const TextStyle style{Face::mono, std::clamp(pitch_ / 3.3F, 12.0F, 20.0F), ink};
        const float line = box.h / real(std::max<std::size_t>(2, card.labels.size() + 1));
        const Rect name = box.cut_top(line);
        if (!canvas_.text_if_fits(name, card.name, style) && card.name.starts_with('t')) {
            canvas_.text_if_fits(name, std::string_view(card.name).substr(1), style);
        }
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
        return canvas_.width("0", {Face::mono, 10.5F}) * real(longest) <= pitch_ - 6;
    }

    // What the bare numbers on the cards are.
    std::string card_key() const {
        std::string key;
        for (const auto& [variable, value] : model_.blocks.back().warps.back().threads.back().labels)
            key += " · " + variable;
        return key.empty() || labels_have_names() ? "" : "from the top: threadIdx" + key;
    }

    static std::string card_tip(const ThreadCard& card) {
        std::string tip = "Follow thread " + card.name.substr(card.name.starts_with('t') ? 1 : 0);
        for (const auto& [variable, value] : card.labels) tip.append("\n").append(variable).append(" = ").append(value);
        return card.why_idle.empty() ? tip : tip + "\n" + card.why_idle;
    }

    std::vector<PlacedRow> place_rows(const std::vector<ArrayRow>& rows, Rect area) const {
        constexpr float fold = 0.25F;
        std::vector<PlacedRow> placed;
        for (const ArrayRow& row : rows) {
            Rect band = area.cut_top(sizes_.row()).inset(0, 2);
            PlacedRow& place = placed.emplace_back(PlacedRow{&row});
            place.title = row.written ? band.cut_bottom(heading_height) : band.cut_top(heading_height);
            place.indices = row.written ? band.cut_bottom(sizes_.index) : band.cut_top(sizes_.index);
            const float units =
                real(row.cells.size()) + fold * real(std::ranges::count_if(row.cells, &Cell::after_gap));
            const float pitch =
                std::min(model_.blocks.size() > 1 ? cell_pitch_ : pitch_ + 1, (band.right() - left_) / units);
            float x = left_;
            for (const Cell& cell : row.cells) {
                if (cell.after_gap) x += fold * pitch;
                place.cells.push_back(Rect{x, band.y, pitch, band.h}.inset(pitch > 24 ? 1.5F : 1, 0));
                x += pitch;
            }
        }
        return placed;
    }

    void draw_links(const PlacedRow& place) {
        const ArrayRow& row = *place.row;
        for (const CellLink& link : row.links) {
            const auto card = cards_.find(link.thread);
            // Many faint wires would only tangle the step's own.
            const bool clutter = !row.current && row.links.size() > 8 && link.thread != model_.chosen;
            if (card == cards_.end() || clutter) continue;
            const Rect cell = place.cells[link.cell];
            const Colour colour = link.faulted ? theme_.bad : row.written ? theme_.write : theme_.read;
            draw_wire(canvas_,
                      {row.written ? card->second.bottom_centre() : cell.bottom_centre(),
                       row.written ? cell.top_centre() : card->second.top_centre(), colour,
                       link.thread == model_.chosen, !row.current},
                      travel_);
        }
    }

    void draw_row(const PlacedRow& place) {
        const ArrayRow& row = *place.row;
        named_heading(canvas_, place.title, row.name, row.details);
        float free_from = 0;
        for (std::size_t i = 0; i < row.cells.size(); ++i) {
            const Cell& cell = row.cells[i];
            const Rect box = place.cells[i];
            draw_cell(cell, box, row.written ? theme_.write : theme_.read);
            if (cell.after_gap) draw_fold(canvas_, {(place.cells[i - 1].right() + box.x) / 2, box.centre().y});
            // Indices too long for their cells are thinned out.
            const TextStyle style = theme_.index().in(cell.look == Cell::Look::outside ? theme_.bad : theme_.muted);
            const float half = canvas_.width(cell.label, style) / 2;
            if (box.centre().x - half < free_from) continue;
            canvas_.text({box.centre().x, place.indices.centre().y}, cell.label, style, Align::centre);
            free_from = box.centre().x + half + 4;
        }
    }

    void draw_cell(const Cell& cell, Rect box, Colour colour) {
        const bool lit = cell.look == Cell::Look::current;
        const bool written = cell.look == Cell::Look::written;
        if (cell.look == Cell::Look::outside) {
            draw_ghost(canvas_, box);
        } else {
            const float strength = lit ? 0.55F + 0.45F * travel_ : 0;
            canvas_.fill(box, mix(theme_.raised, colour, strength), 4);
        }
        if (cell.chosen) canvas_.outline(box, theme_.chosen, 4, 2.5F);
        const TextStyle style{Face::mono, std::clamp(box.w / 2.6F, 13.0F, 22.0F),
                              lit       ? theme_.on_bright
                              : written ? mix(theme_.text, colour, 0.7F)
                                        : theme_.text};
        if (!canvas_.text_if_fits(box.inset(1, 0), cell.value, style)) canvas_.text_if_fits(box, "…", style);
        if (canvas_.hovering(box)) canvas_.tooltip(cell.tip);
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
                     label.ground.faded(0.85F), 3);
        if (canvas_.width(label.text, label.style) * 0.8F <= label.rect.w) {
            canvas_.text_in(label.rect, label.text, label.style, Align::right);
        } else {
            canvas_.text_if_fits(label.rect, std::string_view(label.text).substr(label.text.find(' ') + 1),
                                 label.style);
        }
    }

    Canvas& canvas_;
    const Theme& theme_;
    const ThreadsModel& model_;
    float travel_;
    Commands& commands_;
    ThreadsMetrics sizes_{1};
    float pitch_ = 0;
    float cell_pitch_ = 0;  // As `pitch_`, with the frames of blocks shared out.
    float left_ = 0;
    std::map<ThreadId, Rect> cards_;
    std::vector<Label> labels_;
};

}  // namespace

Stage prepare_threads_view(const Session& session) {
    ThreadsModel model = threads_model(session);
    Stage stage{model.caption, thread_details(session)};
    stage.draw = [model = std::move(model)](Canvas& canvas, Rect area, const Playback& playback, Commands& commands) {
        if (model.blocks.empty()) {
            draw_reason(canvas, area, "Threads appear here once a launch succeeds.");
        } else {
            ThreadsPainter(canvas, model, playback.travel(), commands).draw(area);
        }
    };
    return stage;
}

}  // namespace warpchalk::gui
