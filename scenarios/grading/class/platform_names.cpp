#include "scenarios/grading/class/platform_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "sim/base/text.hpp"

namespace warpchalk::grading {
namespace {

using NameParts = std::span<const std::string_view>;

std::string rejoined(NameParts parts) {
    return fmt::format("{}", fmt::join(parts, "_"));
}

bool is_digits(std::string_view text, std::size_t least = 1) {
    return text.size() >= least && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// Canvas calls a second upload of kernel.cu "kernel-1.cu".
std::string without_attempt(std::string file) {
    const std::size_t dot = file.rfind('.');
    const std::size_t dash = file.rfind('-', dot);
    if (dot != std::string::npos && dash != std::string::npos && is_digits(file.substr(dash + 1, dot - dash - 1)))
        file.erase(dash, dot - dash);
    return file;
}

// NAME_[LATE_]STUDENT-NUMBER_FILE-NUMBER_FILE
std::optional<PlatformName> canvas_name(NameParts parts) {
    for (std::size_t i = 1; i + 2 < parts.size(); ++i) {
        if (!is_digits(parts[i], 3) || !is_digits(parts[i + 1], 4)) continue;
        const bool is_late = i > 1 && (parts[i - 1] == "LATE" || parts[i - 1] == "late");
        return PlatformName{fmt::format("{}_{}", rejoined(parts.first(is_late ? i - 1 : i)), parts[i]),
                            without_attempt(rejoined(parts.subspan(i + 2)))};
    }
    return std::nullopt;
}

// NAME_NUMBER_assignsubmission_file_[FILE]
std::optional<PlatformName> moodle_name(NameParts parts) {
    const auto mark = static_cast<std::size_t>(std::ranges::find(parts, "assignsubmission") - parts.begin());
    if (mark < 1 || mark + 1 >= parts.size()) return std::nullopt;
    return PlatformName{rejoined(parts.first(mark)), rejoined(parts.subspan(mark + 2))};
}

// ASSIGNMENT_USER_attempt_DATE_FILE
std::optional<PlatformName> blackboard_name(NameParts parts) {
    const auto mark = static_cast<std::size_t>(std::ranges::find(parts, "attempt") - parts.begin());
    if (mark < 2 || mark + 2 >= parts.size() || !is_digits(parts[mark + 1].substr(0, 4), 4)) return std::nullopt;
    return PlatformName{std::string(parts[mark - 1]), rejoined(parts.subspan(mark + 2))};
}

std::string_view yaml_value(std::string_view line, std::string_view key) {
    const std::size_t start = line.find_first_not_of(" -");
    if (start > 4 || !line.substr(start).starts_with(key)) return "";
    line.remove_prefix(start + key.size());
    const bool is_quoted =
        line.size() > 1 && (line.front() == '\'' || line.front() == '"') && line.back() == line.front();
    return is_quoted ? line.substr(1, line.size() - 2) : line;
}

}  // namespace

std::optional<PlatformName> read_platform_name(std::string_view name) {
    const std::vector<std::string_view> parts = split(name, "_");
    for (const auto read : {moodle_name, blackboard_name, canvas_name})
        if (std::optional<PlatformName> found = read(parts)) return found;
    return std::nullopt;
}

std::map<std::string, std::string> gradescope_students(std::string_view metadata) {
    std::map<std::string, std::string> students;
    std::string folder;
    for (const std::string_view line : split_lines(metadata)) {
        if (line.starts_with("submission_") && line.ends_with(':')) folder = line.substr(0, line.size() - 1);
        const std::string_view name = yaml_value(line, ":name: ");
        if (name.empty() || folder.empty()) continue;
        std::string& group = students[folder];
        group += fmt::format("{}{}", group.empty() ? "" : " and ", name);
    }
    return students;
}

}  // namespace warpchalk::grading
