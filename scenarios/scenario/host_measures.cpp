#include "scenarios/scenario/host_measures.hpp"

#include <algorithm>

#include "scenarios/scenario/knobs/typed_numbers.hpp"
#include "sim/device/simulation.hpp"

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

}  // namespace

Value measure_output(const Measure& measure, const Recording& recording) {
    std::string text;
    simulate(recording, {.on_output = [&](std::string_view more) { text += more; }});
    if (measure.field == "lines") return static_cast<s64>(std::ranges::count(text, '\n'));
    if (measure.field == "numbers") return std::make_shared<const std::vector<f64>>(numbers_printed(text));
    return last_number_printed(text);
}

Value last_number_printed(std::string_view output) {
    const std::vector<f64> numbers = numbers_printed(output);
    if (numbers.empty()) throw ValueError("the run prints no number");
    return simplest_value(numbers.back());
}

Value measure_calls(const Measure& measure, const Recording& recording) {
    if (recording.calls.empty()) throw ValueError("calls() is for a [program] that calls CUDA");
    s64 count = 0;
    s64 failed = 0;
    s64 error = 0;
    u64 bytes = 0;
    for (const HostCall& call : recording.calls) {
        if (call.name.empty() || (!measure.name.empty() && call.name != measure.name)) continue;
        ++count;
        if (call.error != 0 && failed++ == 0) error = call.error;
        if (call.error == 0 && call.transfer) bytes += call.transfer->size;
    }
    const std::map<std::string_view, s64> fields{
        {"count", count}, {"failed", failed}, {"error", error}, {"bytes", static_cast<s64>(bytes)}};
    return fields.at(measure.field);
}

}  // namespace warpchalk
