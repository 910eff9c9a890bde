#include "scenarios/scenario/knobs/typed_numbers.hpp"

#include <algorithm>

#include "sim/base/text.hpp"

namespace warpchalk {

std::optional<std::vector<f64>> read_numbers(std::string_view text) {
    constexpr std::string_view separators = " \t\n,;[]{}()";
    std::vector<f64> numbers;
    for (std::size_t at = text.find_first_not_of(separators); at != std::string_view::npos;) {
        const std::size_t end = std::min(text.find_first_of(separators, at), text.size());
        if (text[at] == '+') ++at;
        if (!read_number(text.substr(at, end - at), numbers.emplace_back()).is_end()) return std::nullopt;
        at = text.find_first_not_of(separators, end);
    }
    return numbers;
}

}  // namespace warpchalk
