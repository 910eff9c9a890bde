#include "sim/guess/extent_fit.hpp"

#include <algorithm>
#include <bit>
#include <optional>

namespace warpchalk::guessing {
namespace {

constexpr std::size_t most_factors = 5;
constexpr s64 widest_margin = 64;
// Such as a pixel's three colours.
constexpr s64 most_parts_of_element = 4;

// Tries every product. Of the explanations of each rank, it keeps the cheapest.
class ExtentFitter {
public:
    ExtentFitter(std::span<const Factor> factors, const Reach& reach) : factors_(factors), reach_(reach) {}

    Extent fit() && {
        search(0, std::vector<s64>(reach_.ends.size(), 1), 0);
        return best_->extent;
    }

private:
    enum class Rank : u8 { exact, off_by_little, covering };
    struct Fit {
        Rank rank;
        f64 cost;
        Extent extent;
    };

    void search(std::size_t first, const std::vector<s64>& product, f64 cost) {
        consider(product, cost);
        for (std::size_t next = first; next < factors_.size() && chosen_.size() < most_factors; ++next) {
            const Factor& factor = factors_[next];
            if (std::ranges::min(factor.values) < 1 || std::ranges::max(factor.values) == 1) continue;
            const s64 room = 8 * std::ranges::max(reach_.ends) + widest_margin;
            std::vector<s64> longer = product;
            for (std::size_t trial = 0; trial < longer.size(); ++trial)
                longer[trial] = std::min(longer[trial], room) * std::min(factor.values[trial], room + 1);
            if (std::ranges::max(longer) > room) continue;
            chosen_.push_back(&factor);
            search(next, longer, cost + (factor.kind == Factor::Kind::size ? 1 : 1.5) + 0.125 * f64(factor.kind));
            chosen_.pop_back();
        }
    }

    bool in_even_trials(const auto& holds) const {
        for (std::size_t trial = 0; trial < reach_.even_trials; ++trial)
            if (!holds(trial)) return false;
        return true;
    }

    void consider(const std::vector<s64>& product, f64 cost) {
        const std::vector<s64>& ends = reach_.ends;
        const s64 times = ends[0] / product[0];
        const auto exceeds_by = [&](const auto& amount) {
            return in_even_trials(
                [&](std::size_t trial) { return ends[trial] - times * product[trial] == amount(trial); });
        };
        const s64 extra = ends[0] - times * product[0];
        const bool is_of_sizes = !chosen_.empty() && std::ranges::all_of(chosen_, [](const Factor* factor) {
            return factor->kind == Factor::Kind::size;
        });
        const bool may_be_bug = is_of_sizes && reach_.may_overrun && times <= most_parts_of_element;
        if (times > 0 && extra <= widest_margin && exceeds_by([&](std::size_t) { return extra; })) {
            // Sizes that never vary make a constant, which explains anything.
            offer(Rank::exact, cost + (extra == 0 ? 0 : 2), times, may_be_bug && extra <= times ? 0 : extra);
        }
        for (const Factor* row : may_be_bug&& times > 0 && chosen_.size() > 1 ? chosen_ : Chosen{}) {
            for (const s64 more : {s64{0}, times}) {
                if (exceeds_by([&](std::size_t trial) { return times * row->values[trial] + more; }))
                    offer(Rank::off_by_little, cost, times, 0);
            }
        }
        if (is_of_sizes && reach_.rows_are_packed && chosen_.size() == 2) consider_wrong_stride(cost);
        consider_as_cover(product, cost);
    }

    // `m[row * rows + col]`
    void consider_wrong_stride(f64 cost) {
        for (const Factor& stride : factors_) {
            for (const std::size_t outer : {0U, 1U}) {
                const auto explains = [&](std::size_t trial) {
                    return reach_.ends[trial] == (chosen_[outer]->values[trial] - 1) * stride.values[trial] +
                                                     chosen_[1 - outer]->values[trial];
                };
                if (stride.kind == Factor::Kind::size && in_even_trials(explains))
                    offer(Rank::off_by_little, cost, 1, 0);
            }
        }
    }

    void consider_as_cover(const std::vector<s64>& product, f64 cost) {
        s64 times = 1;
        for (std::size_t trial = 0; trial < product.size(); ++trial)
            times = std::max(times, (reach_.ends[trial] + product[trial] - 1) / product[trial]);
        f64 waste = 0;
        for (std::size_t trial = 0; trial < product.size(); ++trial) {
            if (reach_.ends[trial] > 0)
                waste = std::max(waste, f64(times) * f64(product[trial]) / f64(reach_.ends[trial]) - 1);
        }
        // A length that follows no size will be too short for some.
        offer(Rank::covering, cost + 3 * waste + (chosen_.empty() ? 3 : 0), times, 0);
    }

    void offer(Rank rank, f64 cost, s64 times, s64 extra) {
        if (times > 1) cost += 0.25 + 0.625 * f64(std::bit_width(static_cast<u64>(times - 1)));
        if (best_ && std::pair(best_->rank, best_->cost) <= std::pair(rank, cost)) return;
        best_ = Fit{rank, cost, {.extra = extra}};
        for (const Factor* factor : chosen_) best_->extent.factors.push_back(factor->formula);
        if (times > 1 || chosen_.empty()) best_->extent.factors.push_back(std::to_string(times));
    }

    using Chosen = std::vector<const Factor*>;

    std::span<const Factor> factors_;
    const Reach& reach_;
    Chosen chosen_;
    std::optional<Fit> best_;
};

}  // namespace

Extent fit_extent(std::span<const Factor> factors, const Reach& reach) {
    return ExtentFitter(factors, reach).fit();
}

}  // namespace warpchalk::guessing
