#include "gui/model/threads/map_layout.hpp"

#include <algorithm>
#include <cmath>

namespace warpchalk::gui {
namespace {

constexpr Point least_panel_gap{18, 8};
constexpr Point widest_panel_gap{70, 46};

constexpr float most_stretch = 1.7F;

// The largest value between the two that `fits`.
template <typename Fits>
float largest_that_fits(float low, float high, int rounds, const Fits& fits) {
    for (int round = 0; round < rounds; ++round) {
        const float middle = (low + high) / 2;
        (fits(middle) ? low : high) = middle;
    }
    return low;
}

// Lanes of panels, which follow one another across or down. A lane has up to `abreast` panels of one group; or, if
// that is 0, as many of any as fit.
class Arrangement {
public:
    Arrangement(std::span<const SizeHint> wishes, bool down, std::size_t abreast)
        : wishes_(wishes), down_(down), wraps_(abreast == 0) {
        for (std::size_t first = 0; first < wishes.size();) {
            std::size_t end = first + 1;
            while (end < wishes.size() && end - first < abreast && wishes[end].group == wishes[first].group) ++end;
            lanes_.emplace_back(first, end);
            first = end;
        }
        // A panel with many cells gets more room than one with few, but not in proportion.
        for (const SizeHint& wish : wishes)
            shares_.push_back(wish.weight *
                              std::pow(std::max(1.0F, std::max(wish.cells.x, wish.cells.y) / 11), -0.65F));
    }

    // Gives the mean size of a cell, at the largest scale that fits.
    float fit(Rect area) {
        const auto fits = [&](float scale) {
            scale_ = scale;
            if (wraps_) wrap(athwart({area.w, area.h}));
            const Point size = whole();
            return size.x <= area.w && size.y <= area.h;
        };
        fits(largest_that_fits(0, 400, 14, fits));
        float logs = 0;
        for (std::size_t i = 0; i < wishes_.size(); ++i) logs += std::log(std::max(0.01F, cell(i)));
        return std::exp(logs / real(wishes_.size()));
    }

    void stretch(float width) {
        stretch_ = largest_that_fits(1, most_stretch, 7, [&](float by) {
            stretch_ = by;
            return whole().x <= width;
        });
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
            const float slack = std::max(0.0F, athwart(room) - athwart(size));
            const float others = real(lane.second - lane.first - 1);
            const float apart = std::min(athwart(widest_panel_gap), slack / (others + 2));
            float beside = athwart(corner) + (slack - apart * others) / 2;
            for (std::size_t i = lane.first; i < lane.second; ++i) {
                const SizeHint& wish = wishes_[i];
                const Point own = extent(i);
                const float start = down_ && !wraps_ ? at + (size.y - own.y) / 2 : at;
                const Point from = down_ ? Point{beside, start} : Point{start, beside};
                const float width = !down_                 ? size.x + extra / 2
                                    : i + 1 == lane.second ? area.right() - from.x
                                                           : own.x + apart;
                places.push_back({{from.x, from.y, std::min(width, area.right() - from.x), wish.margin.y},
                                  {from.x + wish.margin.x, from.y + wish.margin.y, cells(i).x, cells(i).y},
                                  cell(i)});
                beside += athwart(own) + athwart(least_panel_gap) + apart;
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

    float cell(std::size_t panel) const { return std::min(wishes_[panel].largest_cell, scale_ * shares_[panel]); }

    Point cells(std::size_t panel) const {
        const SizeHint& wish = wishes_[panel];
        const float high = cell(panel);
        const float wide = high >= wish.legible.y ? std::clamp(wish.legible.x, high, high * stretch_) : high;
        return {wish.cells.x * wide + wish.gaps.x, wish.cells.y * high + wish.gaps.y};
    }

    Point extent(std::size_t panel) const {
        const SizeHint& wish = wishes_[panel];
        const Point size = cells(panel);
        return {std::max(wish.least_width, wish.margin.x + size.x), wish.margin.y + size.y};
    }

    void wrap(float room) {
        lanes_.clear();
        float taken = 0;
        for (std::size_t i = 0; i < wishes_.size(); ++i) {
            const float own = athwart(extent(i));
            if (i == 0 || taken + own > room) {
                lanes_.emplace_back(i, i);
                taken = 0;
            }
            ++lanes_.back().second;
            taken += own + athwart(least_panel_gap);
        }
    }

    Point extent(const Lane& lane) const {
        float length = 0;
        float breadth = -athwart(least_panel_gap);
        for (std::size_t i = lane.first; i < lane.second; ++i) {
            const Point own = extent(i);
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
    bool wraps_;
    std::vector<Lane> lanes_;
    std::vector<float> shares_;
    float scale_ = 0;
    float stretch_ = 1;
};

}  // namespace

std::vector<PanelPlace> arrange_panels(Rect area, std::span<const SizeHint> wishes, bool downwards) {
    if (wishes.empty()) return {};
    // A later arrangement must be clearly better, or the picture would change its plan at every step.
    constexpr float margin = 1.08F;
    // Wrapping parts what belongs together, but on a narrow stage it leaves room to widen cells.
    const float mixing = area.w < 560 ? 0.9F : 1.15F;
    Arrangement best(wishes, downwards, 1);
    float best_size = best.fit(area);
    for (const bool down : {downwards, !downwards}) {
        for (const std::size_t abreast : {1U, 2U, 3U, 4U, 0U}) {
            Arrangement other(wishes, down, abreast);
            const float size = other.fit(area) / (down == downwards ? 1 : margin) / (abreast == 0 ? mixing : 1);
            if (size <= best_size * margin) continue;
            best = other;
            best_size = size;
        }
    }
    best.stretch(area.w);
    return best.place(area);
}

}  // namespace warpchalk::gui
