// Shuffles and votes: rows of values, a lane to a column, with wires between them.
#include <algorithm>

#include "gui/views/registers/register_painters.hpp"

namespace warpchalk::gui {
namespace {

// A row of values. Where they are too long for a lane's width, every second one stands lower, as bricks do, and each
// has twice the room. Wires then pass through the joints.
class ValueRow {
public:
    ValueRow(const RegistersScene& scene, Rect across, std::span<const LaneValue> values, float tier)
        : scene_(scene), values_(values), left_(across.x), pitch_((across.w + 1) / real(values.size())), tier_(tier) {
        for (const LaneValue& value : values) letters_ = std::max(letters_, value.brief.size());
        staggered_ = RegistersScene::size_to_fill({0, 0, pitch_ - 1, 100}, letters_) <
                     std::max(scene.canvas.theme.smallest, 10.5F);
    }

    float height() const { return staggered_ ? 2 * tier_ + 1 : tier_; }
    void place(float top) { top_ = top; }
    Point head(u32 lane) const { return {middle(lane), top_ - 1}; }
    Point foot(u32 lane) const { return {middle(lane), top_ + height() + 1}; }

    void draw(const std::function<Colour(u32)>& face, std::string_view verb, u64 number) const {
        Canvas& canvas = scene_.canvas;
        const float size = std::min(17.0F, RegistersScene::size_to_fill(box(1 % lanes()).inset(2), letters_));
        for (u32 lane = 0; lane < lanes(); ++lane) {
            const LaneValue& value = values_[lane];
            scene_.draw_value(box(lane), value, face(lane), size);
            if (lane == scene_.model.chosen_lane) canvas.outline(box(lane), canvas.theme.chosen, 3, 1.5F);
            if (scene_.offer_lane(box(lane), lane, "crossing value", number * max_lanes + lane) && !value.exact.empty())
                canvas.tooltip("Lane " + std::to_string(lane) + " " + std::string(verb) + " " + value.exact);
        }
    }

private:
    u32 lanes() const { return static_cast<u32>(values_.size()); }
    float seam() const { return pitch_ > 60 ? 8.0F : pitch_ > 28 ? 3.0F : 1.0F; }
    float middle(u32 lane) const { return left_ + real(lane) * pitch_ + (pitch_ - seam()) / 2; }
    Rect box(u32 lane) const {
        const float width = staggered_ ? 2 * pitch_ - 3 : pitch_ - seam();
        return {middle(lane) - width / 2, top_ + (staggered_ && lane % 2 != 0 ? tier_ + 1 : 0), width, tier_};
    }

    const RegistersScene& scene_;
    std::span<const LaneValue> values_;
    float left_;
    float pitch_;
    float tier_;
    float top_ = 0;
    std::size_t letters_ = 1;
    bool staggered_ = false;
};

float exchange_tier(const RegistersScene& scene) {
    return scene.roomy ? 28 : 19;
}

// Numbers the lanes, and leaves `area` a margin for the outermost bricks.
void draw_exchange_lanes(const RegistersScene& scene, Rect& area) {
    area = area.inset(std::min(10.0F, area.w / real(2 * scene.model.lanes + 2)), 0);
    scene.draw_lanes(area.cut_top(scene.roomy ? 26 : 19, scene.roomy ? 6 : 3));
}

// At the foot of `area`.
void draw_changed_rows(const RegistersScene& scene, const std::vector<VariableRow>& rows, Rect& area) {
    Canvas& canvas = scene.canvas;
    for (std::size_t i = scene.roomy ? rows.size() : std::min<std::size_t>(rows.size(), 1); i-- > 0;) {
        const VariableRow& row = rows[i];
        named_heading(canvas, area.cut_bottom(18, 1), row.name, "after this line");
        ValueRow values(scene, area, row.lanes, exchange_tier(scene));
        const Rect band = area.cut_bottom(row.alike ? exchange_tier(scene) : values.height(), scene.roomy ? 8 : 3);
        if (row.alike) {
            canvas.fill(band, canvas.theme.write, 3);
            canvas.text_if_fits(band, row.lanes.front().exact + " in every lane",
                                canvas.theme.figures().in(canvas.theme.on_bright));
            continue;
        }
        values.place(band.y);
        values.draw([&](u32) { return canvas.theme.raised; }, "now has " + row.name + " =", 100 + i);
    }
}

void draw_round_wires(const RegistersScene& scene, const ShuffleRound& round, const ValueRow& from, const ValueRow& to,
                      bool earlier) {
    const Theme& theme = scene.canvas.theme;
    const u32 own = scene.model.chosen_lane;
    for (const LaneMask lanes : {round.lanes & ~lane_bit(own), round.lanes & lane_bit(own)}) {
        for (const u32 lane : Lanes{lanes}) {
            if (!round.sources[lane]) continue;
            const bool keeps = round.sources[lane] == lane;
            const Colour colour = lane == own ? theme.chosen : keeps ? theme.muted : theme.read;
            draw_wire(scene.canvas,
                      {from.foot(*round.sources[lane]), to.head(lane), colour, lane == own,
                       earlier || keeps || !scene.model.current},
                      scene.travel);
        }
    }
}

void draw_ballot_bits(const RegistersScene& scene, const VotePicture& picture, const ValueRow& votes, Rect area) {
    Canvas& canvas = scene.canvas;
    const Theme& theme = canvas.theme;
    constexpr u32 bits = 32;
    const VotePool& pool = picture.pools.front();
    Rect words = area.cut_bottom(scene.roomy ? 52 : 34);
    const float side = canvas.width("bit 31", theme.note()) + 2;
    canvas.text_in(words.cut_left(side).cut_top(20), "bit 31", theme.note());
    canvas.text_in(words.cut_right(side).cut_top(20), "bit 0", theme.note(), Align::right);
    canvas.text_if_fits(words, pool.labels.front(), theme.figures().sized(scene.roomy ? 30 : 22));
    const Rect row = area.cut_bottom(exchange_tier(scene));
    const LaneColumns columns(row, bits, row.w);
    for (u32 lane = 0; lane < bits; ++lane) {
        const Rect box = columns.cell(bits - 1 - lane, row);
        const bool aye = has_lane(picture.ayes, lane);
        const bool own = lane == scene.model.chosen_lane;
        scene.draw_value(box, {aye ? "1" : "0", "a bit"}, aye ? mix(theme.raised, theme.good, 0.5F) : theme.raised, 17);
        if (own) canvas.outline(box, theme.chosen, 3, 1.5F);
        if (!has_lane(pool.lanes, lane)) continue;
        draw_wire(canvas,
                  {votes.foot(lane), box.top_centre(),
                   own   ? theme.chosen
                   : aye ? theme.good
                         : theme.muted,
                   own, !aye || !scene.model.current},
                  scene.travel);
    }
}

void draw_vote_pools(const RegistersScene& scene, const VotePicture& picture, const ValueRow& votes, Rect area) {
    Canvas& canvas = scene.canvas;
    const Theme& theme = canvas.theme;
    const u32 own = scene.model.chosen_lane;
    heading(canvas, area.cut_bottom(18, 2),
            picture.pools.size() == 1 ? "what every lane gets" : "what each group gets");
    const Rect row = area.cut_bottom(scene.roomy ? 48 : 34);
    const float pitch = row.w / real(picture.pools.size());
    for (std::size_t i = 0; i < picture.pools.size(); ++i) {
        const VotePool& pool = picture.pools[i];
        const Rect box = Rect{row.x + real(i) * pitch, row.y, pitch, row.h}.inset(std::max(1.5F, (pitch - 360) / 2), 0);
        canvas.fill(box, mix(theme.raised, theme.read, 0.3F), 5);
        if (has_lane(pool.lanes, own)) canvas.outline(box, theme.chosen, 5, 1.5F);
        draw_fitting_label(canvas, box.inset(1, 0), pool.labels, theme.figures().sized(box.w > 160 ? 22 : 13));
        if (canvas.hovering(box)) canvas.tooltip(pool.labels.front() + ", for " + lanes_text(pool.lanes));
        float x = box.x;
        for (const u32 lane : Lanes{pool.lanes}) {
            x += box.w / real(lane_count(pool.lanes) + 1);
            const Colour colour = lane == own ? theme.chosen : has_lane(picture.ayes, lane) ? theme.good : theme.read;
            draw_wire(canvas, {votes.foot(lane), {x, box.y}, colour, lane == own, !scene.model.current}, scene.travel);
        }
    }
}

}  // namespace

void draw_shuffle(const RegistersScene& scene, const ShufflePicture& picture, Rect area) {
    Canvas& canvas = scene.canvas;
    const Theme& theme = canvas.theme;
    draw_exchange_lanes(scene, area);
    draw_changed_rows(scene, picture.changed, area);
    const Rect label = area.cut_bottom(18, 1);
    ValueRow results(scene, area, picture.results, exchange_tier(scene));
    results.place(area.cut_bottom(results.height()).y);

    // The latest rounds that leave their wires room, last first.
    const float least_wires = scene.roomy ? 34 : 28;
    std::vector<ValueRow> rows;
    float spare = area.h;
    for (auto round = picture.rounds.rbegin(); round != picture.rounds.rend(); ++round) {
        const ValueRow row(scene, area, round->brought, exchange_tier(scene));
        if (!rows.empty() && spare - row.height() < least_wires * real(rows.size() + 1)) break;
        spare -= row.height();
        rows.push_back(row);
    }
    const std::size_t count = picture.rounds.size();
    heading(canvas, label,
            count == 1 ? "what each lane gets" : "what each lane gets in round " + std::to_string(count));
    for (std::size_t back = rows.size(); back-- > 0;)
        rows[back].place(area.cut_top(rows[back].height(), spare / real(rows.size())).y);
    for (std::size_t back = 0; back < rows.size(); ++back) {
        draw_round_wires(scene, picture.rounds[count - 1 - back], rows[back], back == 0 ? results : rows[back - 1],
                         back > 0);
        rows[back].draw([&](u32) { return theme.raised; }, "brings", back + 1);
    }
    const ShuffleRound& round = picture.rounds.back();
    results.draw(
        [&](u32 lane) {
            if (!round.sources[lane]) return mix(theme.raised, theme.bad, 0.6F);
            return round.sources[lane] == lane ? theme.raised : mix(theme.raised, theme.read, 0.45F * scene.travel);
        },
        "gets", 0);
}

void draw_vote(const RegistersScene& scene, const VotePicture& picture, Rect area) {
    const Theme& theme = scene.canvas.theme;
    draw_exchange_lanes(scene, area);
    draw_changed_rows(scene, picture.changed, area);
    ValueRow votes(scene, area, picture.brought, exchange_tier(scene));
    votes.place(area.cut_top(votes.height()).y);
    votes.draw(
        [&](u32 lane) { return has_lane(picture.ayes, lane) ? mix(theme.raised, theme.good, 0.5F) : theme.raised; },
        "brings", 0);
    (picture.in_bits ? draw_ballot_bits : draw_vote_pools)(scene, picture, votes, area);
}

}  // namespace warpchalk::gui
