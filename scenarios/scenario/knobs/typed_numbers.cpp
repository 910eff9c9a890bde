#include "scenarios/scenario/knobs/typed_numbers.hpp"

#include <algorithm>
#include <charconv>

namespace warpchalk {

std::optional<std::vector<f64>> read_numbers(std::string_view text) {
    constexpr std::string_view separators = " \t\n,;[]{}()";
    std::vector<f64> numbers;
    for (std::size_t at = text.find_first_not_of(separators); at != std::string_view::npos;) {
        const std::size_t end = std::min(text.find_first_of(separators, at), text.size());
        if (text[at] == '+') ++at;
        const auto [stop, error] = std::from_chars(text.data() + at, text.data() + end, numbers.emplace_back());
        if (error != std::errc{} || stop != text.data() + end) return std::nullopt;
        at = text.find_first_not_of(separators, end);
    }
    return numbers;
}

}  // namespace warpchalk
