#include "gui/model/views/lane_history.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace warpchalk::gui {
namespace {

class LoopFolder {
public:
    LoopFolder(std::span<const LineTurn> rows, std::size_t current)
        : rows_(rows), current_(current), next_visit_(rows.size(), rows.size()) {
        std::map<Pc, std::size_t> latest;
        for (std::size_t row = 0; row < rows.size(); ++row) {
            const auto [known, added] = latest.try_emplace(rows[row].last_pc, row);
            if (!added) next_visit_[std::exchange(known->second, row)] = row;
        }
    }

    // The first row that comes round again and again heads the outermost loop.
    void add(std::size_t begin, std::size_t end) {
        constexpr std::size_t fewest_heads = 4;
        while (begin < end) {
            std::vector<std::size_t> heads;
            for (std::size_t row = begin; row < end; row = next_visit_[row]) heads.push_back(row);
            if (heads.size() >= fewest_heads) {
                add_trips(heads);
                begin = heads.back();
            }
            add_row(begin++);
        }
    }

    std::vector<RowGroup> groups;

private:
    void add_row(std::size_t row) { groups.push_back({row, row + 1}); }

    bool same_lanes(const std::vector<std::size_t>& heads, std::size_t trip, std::size_t other) const {
        const auto rows_of = [&](std::size_t n) { return rows_.subspan(heads[n], heads[n + 1] - heads[n]); };
        return std::ranges::equal(rows_of(trip), rows_of(other), {}, &LineTurn::active, &LineTurn::active);
    }

    void add_trips(const std::vector<std::size_t>& heads) {
        constexpr std::size_t most_different_trips = 8;
        const std::size_t trips = heads.size() - 1;
        std::vector<bool> open(trips, true);
        for (std::size_t trip = 1; trip < trips; ++trip) open[trip] = !same_lanes(heads, trip, trip - 1);
        const bool crowded = static_cast<std::size_t>(std::ranges::count(open, true)) > most_different_trips;
        for (std::size_t trip = 0; trip < trips; ++trip) {
            if (crowded && trip > 1) open[trip] = trip + 1 == trips;
            if (current_ >= heads[trip] && current_ < heads[trip + 1]) open[trip] = true;
        }
        for (std::size_t trip = 0; trip < trips;) {
            std::size_t after = trip;
            while (after < trips && !open[after]) ++after;
            if (after - trip >= 2) {
                groups.push_back({heads[trip], heads[after], after - trip});
                trip = after;
            } else {
                add_row(heads[trip]);
                add(heads[trip] + 1, heads[trip + 1]);
                ++trip;
            }
        }
    }

    std::span<const LineTurn> rows_;
    std::size_t current_;
    std::vector<std::size_t> next_visit_;
};

}  // namespace

std::vector<RowGroup> fold_loops(std::span<const LineTurn> rows, std::size_t current) {
    LoopFolder folder(rows, current);
    folder.add(0, rows.size());
    return std::move(folder.groups);
}

}  // namespace warpchalk::gui
