#include "gui/model/threads/map_layout.hpp"

#include <algorithm>
#include <cmath>

namespace warpchalk::gui {
namespace {

constexpr Point least_panel_gap{18, 8};
constexpr Point widest_panel_gap{70, 46};

// Lanes of up to `abreast` panels of one group, which follow one another across or down.
class Arrangement {
public:
    Arrangement(std::span<const SizeHint> wishes, bool down, std::size_t abreast) : wishes_(wishes), down_(down) {
        for (std::size_t first = 0; first < wishes.size();) {
            std::size_t end = first + 1;
            while (end < wishes.size() && end - first < abreast && wishes[end].group == wishes[first].group) ++end;
            lanes_.emplace_back(first, end);
            first = end;
        }
    }

    // Gives the mean size of a cell, at the largest scale that fits.
    float fit(Rect area) {
        float low = 0;
        float high = 400;
        for (int round = 0; round < 14; ++round) {
            scale_ = (low + high) / 2;
            const Point size = whole();
            (size.x <= area.w && size.y <= area.h ? low : high) = scale_;
        }
        scale_ = low;
        float logs = 0;
        for (const SizeHint& wish : wishes_) logs += std::log(std::max(0.01F, cell(wish)));
        return std::exp(logs / real(wishes_.size()));
    }

    std::vector<PanelPlace> place(Rect area) const {
        const Point room{area.w, area.h};
        const Point corner{area.x, area.y};
        const float spare = std::max(0.0F, along(room) - along(whole()));
        const float extra = std::min(along(widest_panel_gap), spare / real(lanes_.size() + 1));
        std::vector<PanelPlace> places;
        float at = along(corner) + (spare - extra * real(lanes_.size() - 1)) / 2;
        for (const Lane& lane : lanes_) {
            const Point size = extent(lane);
            float beside = athwart(corner) + std::max(0.0F, athwart(room) - athwart(size)) / 2;
            for (std::size_t i = lane.first; i < lane.second; ++i) {
                const SizeHint& wish = wishes_[i];
                const Point own = extent(wish);
                const float start = down_ ? at + (size.y - own.y) / 2 : at;
                const Point from = down_ ? Point{beside, start} : Point{start, beside};
                const float width = !down_ ? size.x + extra / 2 : i + 1 == lane.second ? area.right() - from.x : own.x;
                places.push_back({{from.x, from.y, std::min(width, area.right() - from.x), wish.margin.y},
                                  {from.x + wish.margin.x, from.y + wish.margin.y, wish.cells.x * cell(wish),
                                   wish.cells.y * cell(wish)}});
                beside += athwart(own) + athwart(least_panel_gap);
            }
            at += along(size) + along(least_panel_gap) + extra;
        }
        return places;
    }

private:
    using Lane = std::pair<std::size_t, std::size_t>;

    float along(Point size) const { return down_ ? size.y : size.x; }
    float athwart(Point size) const { return down_ ? size.x : size.y; }
    Point made_of(float length, float breadth) const { return down_ ? Point{breadth, length} : Point{length, breadth}; }

    // A panel with many cells gets more room than one with few, but not in proportion.
    float cell(const SizeHint& wish) const {
        const float side = std::max(wish.cells.x, wish.cells.y);
        return std::min(wish.largest_cell, scale_ * wish.weight * std::pow(std::max(1.0F, side / 8), -0.65F));
    }

    Point extent(const SizeHint& wish) const {
        return {std::max(wish.least_width, wish.margin.x + wish.cells.x * cell(wish)),
                wish.margin.y + wish.cells.y * cell(wish)};
    }

    Point extent(const Lane& lane) const {
        float length = 0;
        float breadth = -athwart(least_panel_gap);
        for (std::size_t i = lane.first; i < lane.second; ++i) {
            const Point own = extent(wishes_[i]);
            length = std::max(length, along(own));
            breadth += athwart(own) + athwart(least_panel_gap);
        }
        return made_of(length, breadth);
    }

    Point whole() const {
        float length = -along(least_panel_gap);
        float breadth = 0;
        for (const Lane& lane : lanes_) {
            const Point own = extent(lane);
            length += along(own) + along(least_panel_gap);
            breadth = std::max(breadth, athwart(own));
        }
        return made_of(length, breadth);
    }

    std::span<const SizeHint> wishes_;
    bool down_;
    std::vector<Lane> lanes_;
    float scale_ = 0;
};

}  // namespace

std::vector<PanelPlace> arrange_panels(Rect area, std::span<const SizeHint> wishes, bool downwards) {
    // A later arrangement must be clearly better, or the picture would change its plan at every step.
    constexpr float margin = 1.08F;
    Arrangement best(wishes, downwards, 1);
    float best_size = best.fit(area);
    for (const bool down : {downwards, !downwards}) {
        for (std::size_t abreast = 1; abreast <= 4; ++abreast) {
            Arrangement other(wishes, down, abreast);
            const float size = other.fit(area) / (down == downwards ? 1 : margin);
            if (size <= best_size * margin) continue;
            best = other;
            best_size = size;
        }
    }
    return best.place(area);
}

}  // namespace warpchalk::gui
