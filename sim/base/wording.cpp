#include "sim/base/wording.hpp"

#include <fmt/format.h>

#include <vector>

namespace warpchalk {

std::string with_commas(u64 number) {
    std::string text = std::to_string(number);
    for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
    return text;
}

std::string counted(u64 number, std::string_view noun) {
    std::string_view ending;
    if (number != 1) ending = noun.ends_with('s') || noun.ends_with("ch") ? "es" : "s";
    return fmt::format("{} {}{}", with_commas(number), noun, ending);
}

std::string listed(std::span<const std::string> items) {
    std::string text;
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (i > 0) text += i + 1 == items.size() ? " and " : ", ";
        text += items[i];
    }
    return text;
}

std::string listed(std::span<const Range> ranges, std::size_t most) {
    std::vector<std::string> items;
    for (const Range& range : ranges.first(std::min(most, ranges.size()))) {
        if (range.last > range.first + 1) {
            items.push_back(fmt::format("{} to {}", range.first, range.last));
            continue;
        }
        items.push_back(std::to_string(range.first));
        if (range.last != range.first) items.push_back(std::to_string(range.last));
    }
    if (ranges.size() > most) items.emplace_back("more");
    return listed(items);
}

std::string lanes_text(LaneMask lanes) {
    if (lanes == 0) return "no lane";
    std::vector<Range> ranges;
    for (const s64 lane : Lanes{lanes}) {
        if (!ranges.empty() && ranges.back().last + 1 == lane) {
            ranges.back().last = lane;
        } else {
            ranges.push_back({lane, lane});
        }
    }
    return (lane_count(lanes) == 1 ? "lane " : "lanes ") + listed(ranges);
}

std::string index_text(u64 index, Dim3 extent) {
    const Dim3 at = extent.coordinates(index);
    if (extent.z > 1) return fmt::format("({}, {}, {})", at.x, at.y, at.z);
    if (extent.y > 1) return fmt::format("({}, {})", at.x, at.y);
    return std::to_string(at.x);
}

std::string dim3_text(Dim3 extent) {
    if (extent.z != 1) return fmt::format("({}, {}, {})", extent.x, extent.y, extent.z);
    return extent.y != 1 ? fmt::format("({}, {})", extent.x, extent.y) : std::to_string(extent.x);
}

}  // namespace warpchalk
