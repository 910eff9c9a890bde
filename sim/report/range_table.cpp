// The work within each NVTX range. Those of one name, within ranges of the same names, are summed.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "sim/report/text_report.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t most_ranges_shown = 20;
constexpr std::size_t widest_range_name = 40;

struct RangeSum {
    const RangeReport* first = nullptr;
    u64 times = 0;
    u64 launches = 0;
    u64 instructions = 0;
    u64 copied_bytes = 0;
    bool ended = true;
    std::vector<std::size_t> inner;
};

// The first sum is of no range, and holds the outermost.
std::vector<RangeSum> sum_by_range(const std::vector<RangeReport>& ranges) {
    std::vector<RangeSum> sums(1);
    std::map<std::tuple<std::size_t, std::string_view, bool>, std::size_t> places;
    std::vector<std::size_t> sum_of;
    for (const RangeReport& range : ranges) {
        const std::size_t outer = range.parent && *range.parent < sum_of.size() ? sum_of[*range.parent] : 0;
        const auto [place, is_new] = places.try_emplace({outer, range.name, range.is_mark}, sums.size());
        if (is_new) {
            sums.push_back({&range});
            sums[outer].inner.push_back(place->second);
        }
        RangeSum& sum = sums[sum_of.emplace_back(place->second)];
        ++sum.times;
        sum.launches += range.launches;
        sum.instructions += range.instructions;
        sum.copied_bytes += range.copied_bytes;
        sum.ended = sum.ended && range.ended;
    }
    return sums;
}

using RangeRow = std::array<std::string, 5>;

void add_range_rows(const std::vector<RangeSum>& sums, const RangeSum& outer, const std::string& indent,
                    std::vector<RangeRow>& rows) {
    for (const std::size_t index : outer.inner) {
        if (rows.size() > most_ranges_shown) return;
        const RangeSum& sum = sums[index];
        const std::string name = indent + shortened(sum.first->name, widest_range_name);
        if (sum.first->is_mark) {
            rows.push_back({name + " (mark)", with_commas(sum.times)});
        } else {
            rows.push_back({name + (sum.ended ? "" : " (left open)"), with_commas(sum.times), with_commas(sum.launches),
                            with_commas(sum.instructions), with_commas(sum.copied_bytes)});
        }
        add_range_rows(sums, sum, indent + "  ", rows);
    }
}

}  // namespace

std::string range_table(const Report& report, const Palette& palette) {
    if (report.ranges.empty()) return {};
    const std::vector<RangeSum> sums = sum_by_range(report.ranges);
    std::vector<RangeRow> rows;
    rows.push_back({"name", "times", "launches", "warp instructions", "bytes copied"});
    add_range_rows(sums, sums.front(), "", rows);
    std::array<std::size_t, std::tuple_size_v<RangeRow>> widths{};
    for (const RangeRow& row : rows) {
        for (std::size_t column = 0; column < widths.size(); ++column)
            widths[column] = std::max(widths[column], display_width(row[column]));
    }
    std::string text = "NVTX ranges, added up\n";
    for (const RangeRow& row : rows) {
        std::string line = "  " + row[0] + std::string(widths[0] - display_width(row[0]), ' ');
        for (std::size_t column = 1; column < widths.size() && !row[column].empty(); ++column)
            line += fmt::format("  {:>{}}", row[column], widths[column]);
        text += (&row == rows.data() ? palette.paint(Ink::faint, line) : line) + '\n';
    }
    if (sums.size() > rows.size())
        text += fmt::format("  Not shown: {}. --json FILE has them all.\n",
                            counted(sums.size() - rows.size(), "more name"));
    return text + '\n';
}

}  // namespace warpchalk
