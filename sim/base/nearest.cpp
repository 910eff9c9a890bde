#include "sim/base/nearest.hpp"

#include <algorithm>
#include <vector>

#include "sim/base/text.hpp"

namespace warpchalk {
namespace {

std::string folded_name(std::string_view name) {
    std::string folded = lower_case(name);
    std::ranges::replace(folded, '-', '_');
    return folded;
}

// Letters put in, left out, changed or swapped with a neighbour.
std::size_t typing_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> before(b.size() + 1);
    std::vector<std::size_t> last(b.size() + 1);
    std::vector<std::size_t> row(b.size() + 1);
    for (std::size_t j = 0; j <= b.size(); ++j) row[j] = j;
    for (std::size_t i = 1; i <= a.size(); ++i) {
        before.swap(last);
        last.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
            if (swapped) row[j] = std::min(row[j], before[j - 2] + 1);
        }
    }
    return row.back();
}

}  // namespace

std::optional<std::string> nearest_name(std::string_view typed, std::span<const std::string> names) {
    const std::string wanted = folded_name(typed);
    std::optional<std::string> nearest;
    std::size_t least = std::string::npos;
    for (const std::string& name : names) {
        const std::string offered = folded_name(name);
        const std::size_t distance = typing_distance(wanted, offered);
        const bool is_part = wanted.size() >= 3 && offered.find(wanted) != std::string::npos;
        const bool is_close = distance <= std::max(wanted.size(), offered.size()) / 3;
        if ((is_close || is_part) && distance < least) {
            least = distance;
            nearest = name;
        }
    }
    return nearest;
}

std::string suggestion(std::string_view typed, std::span<const std::string> names) {
    if (const auto nearest = nearest_name(typed, names)) return "Did you mean '" + *nearest + "'?";
    std::string sentence;
    for (std::size_t i = 0; i < names.size(); ++i) {
        sentence += i == 0 ? "Expected '" : i + 1 == names.size() ? " or '" : ", '";
        sentence += names[i] + "'";
    }
    return names.empty() ? sentence : sentence + ".";
}

}  // namespace warpchalk
