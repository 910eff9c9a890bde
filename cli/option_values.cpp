#include "cli/option_values.hpp"

#include <fmt/format.h>

#include <cmath>
#include <filesystem>

#include "cli/request.hpp"
#include "cuda/runner/run_program.hpp"
#include "cuda/toolchain/nvcc/build_program.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/nearest.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::cli {
namespace {

// Empty unless every part is a number.
template <class Number>
std::vector<Number> numbers_between(char separator, std::string_view text) {
    for (std::vector<Number> numbers;;) {
        const std::size_t end = text.find(separator);
        const std::optional<Number> number = number_in<Number>(text.substr(0, end));
        if (!number) return {};
        numbers.push_back(*number);
        if (end == std::string_view::npos) return numbers;
        text.remove_prefix(end + 1);
    }
}

[[noreturn]] void refuse_value(std::string_view expected, std::string_view text) {
    throw InputError(fmt::format("expected {}, not '{}'", expected, text));
}

}  // namespace

u64 whole_number_value(std::string_view text, u64 least, u64 most) {
    const std::optional<u64> number = number_in<u64>(text);
    if (number && *number >= least && *number <= most) return *number;
    const bool bounded = most < ~u32{0} || (number && *number > most);
    refuse_value(fmt::format("a whole number from {} {}", least, bounded ? fmt::format("to {}", most) : "up"), text);
}

u64 step_value(std::string_view text) {
    if (text == "start" || text == "end") return text == "end" ? end_step : start_step;
    const std::optional<u64> number = number_in<u64>(text);
    if (!number || *number >= start_step) refuse_value("a whole number from 0 up, start or end", text);
    return *number;
}

u32 small_number_value(std::string_view text, u32 least, u32 most) {
    return static_cast<u32>(whole_number_value(text, least, most));
}

double seconds_value(std::string_view text) {
    const std::optional<double> seconds = number_in<double>(text);
    if (!seconds || !std::isfinite(*seconds) || *seconds < 0) refuse_value("seconds, such as 30 or 0.5", text);
    return *seconds;
}

Dim3 picture_size_value(std::string_view text) {
    const std::vector<u32> sides = numbers_between<u32>('x', text);
    if (sides.size() != 2) refuse_value("WIDTHxHEIGHT, such as 1600x900", text);
    return {sides[0], sides[1]};
}

IndexChoice index_value(std::string_view text) {
    const std::vector<u64> ends = numbers_between<u64>('-', text);
    if (!ends.empty() && ends.size() <= 2 && ends.front() <= ends.back()) return {ends.front(), ends.back()};
    std::vector<u32> at = numbers_between<u32>(',', text);
    if (at.size() != 2 && at.size() != 3)
        refuse_value("a number, a range such as 16-23, or coordinates such as 2,1", text);
    at.resize(3);
    return {.coordinates = Dim3{at[0], at[1], at[2]}};
}

IndexChoice launches_value(std::string_view text) {
    const std::vector<u64> ends = numbers_between<u64>('-', text);
    if (ends.empty() || ends.size() > 2 || ends.front() == 0 || ends.front() > ends.back())
        refuse_value("a number from 1, or a range such as 2-5", text);
    return {ends.front() - 1, ends.back() - 1};
}

Unit unit_value(std::string_view text) {
    const auto found = std::ranges::find(unit_names, text);
    if (found != unit_names.end()) return static_cast<Unit>(found - unit_names.begin());
    throw InputError(fmt::format("there is no unit '{}'. {}", text, suggestion(text, unit_names)));
}

Share share_value(std::string_view text) {
    const std::vector<u32> numbers = numbers_between<u32>('/', text);
    if (numbers.size() != 2 || numbers[0] < 1 || numbers[0] > numbers[1])
        refuse_value("a part from 1/N to N/N, such as 3/8", text);
    return {numbers[0], numbers[1]};
}

std::string output_path_value(std::string_view text) {
    if (text == "-") return standard_output_path;
    std::string path(text);
    if (path.empty()) refuse_value("the name of a file", text);
    std::error_code absent;
    const std::string real = std::filesystem::canonical(path, absent);
    if (is_program_source(path) || has_extension(path, ".toml") || is_program_source(real) ||
        has_extension(real, ".toml")) {
        throw InputError(fmt::format("{} is named like a source file, so it will not be written", path));
    }
    if (has_extension(path, ".lecture") && path_exists(path))
        throw InputError(fmt::format("{} is a lecture, so it will not be written over", path));
    if (is_file(path) && is_executable(path))
        throw InputError(fmt::format("{} is an executable, so it will not be written over", path));
    require_writable(path);
    return path;
}

}  // namespace warpchalk::cli
