#include "scenarios/host_measures.hpp"

#include <algorithm>

#include "scenarios/typed_numbers.hpp"
#include "sim/replay/simulation.hpp"

namespace warpchalk {
namespace {

// Only words that are nothing but a number: the 3 of "y[3]" is not one.
std::vector<f64> numbers_printed(std::string_view text) {
    std::vector<f64> numbers;
    while (!text.empty()) {
        const std::string_view word = text.substr(0, text.find_first_of(" \t\n"));
        text.remove_prefix(std::min(text.size(), word.size() + 1));
        if (const auto read = read_numbers(word)) numbers.insert(numbers.end(), read->begin(), read->end());
    }
    return numbers;
}

u64 bytes_moved_by(const host::Action& action) {
    if (const auto* copy = std::get_if<host::CopyIn>(&action)) return copy->bytes.view.size();
    if (const auto* copy = std::get_if<host::CopyOut>(&action)) return copy->size;
    if (const auto* copy = std::get_if<host::CopyWithin>(&action)) return copy->size;
    if (const auto* fill = std::get_if<host::Fill>(&action)) return fill->size;
    if (const auto* made = std::get_if<host::Allocate>(&action)) return made->size;
    return 0;
}

}  // namespace

Value measure_output(const Measure& measure, const Recording& recording) {
    std::string text;
    simulate(recording, {.on_output = [&](std::string_view more) { text += more; }});
    if (measure.field == "lines") return static_cast<s64>(std::ranges::count(text, '\n'));
    std::vector<f64> numbers = numbers_printed(text);
    if (measure.field == "numbers") return std::make_shared<const std::vector<f64>>(std::move(numbers));
    if (numbers.empty()) throw ValueError("the run prints no number");
    return simplest_value(numbers.back());
}

Value measure_calls(const Measure& measure, const Recording& recording) {
    u64 count = 0;
    u64 bytes = 0;
    for (const HostEvent& event : recording.events) {
        const u64 moved = bytes_moved_by(event.action);
        const bool has_effect = moved != 0 || std::holds_alternative<host::Free>(event.action) ||
                                std::holds_alternative<host::LaunchKernel>(event.action);
        if (event.call != measure.name || !has_effect) continue;
        ++count;
        bytes += moved;
    }
    return static_cast<s64>(measure.field == "count" ? count : bytes);
}

}  // namespace warpchalk
