#include "cuda/device/profiler.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "sim/base/terminal_text.hpp"
#include "sim/base/text.hpp"

namespace warpchalk::gpu {
namespace {

std::string find_profiler() {
    const char* path = std::getenv("PATH");
    const std::string folders = fmt::format("{}:/usr/local/cuda/bin", path != nullptr ? path : "");
    for (const std::string_view folder : split(folders, ":")) {
        std::string candidate = fmt::format("{}/ncu", folder);
        if (folder.starts_with('/') && access(candidate.c_str(), X_OK) == 0) return candidate;
    }
    return {};
}

// Without its quotes and its separators of thousands.
std::optional<u64> profile_number(std::string_view field) {
    std::string digits(field);
    std::erase_if(digits, [](char letter) { return letter == '"' || letter == ',' || letter == '\r'; });
    return number_in<u64>(digits);
}

}  // namespace

std::vector<std::string> profiler_command(std::size_t launches) {
    const std::string profiler = find_profiler();
    if (profiler.empty()) return {};
    std::string metrics;
    for (const compare::CounterKind& kind : compare::counter_kinds)
        metrics += fmt::format("{}{}", metrics.empty() ? "" : ",", kind.metric);
    return {profiler, "--csv",          "--print-units",          "base",      "--clock-control",
            "none",   "--launch-count", std::to_string(launches), "--metrics", metrics};
}

void add_profile(std::string_view output, std::size_t launches, compare::GpuResults& results) {
    std::map<u64, std::map<std::string_view, u64>> measured;
    std::string_view complaint = "it gave no reason";
    // A row starts with the launch's number, and ends with the metric, its unit and its value.
    for (const std::string_view line : split(output, "\n")) {
        if (line.starts_with("==ERROR== ") && complaint.starts_with("it gave"))
            complaint = line.substr(line.find(' ') + 1);
        const std::vector<std::string_view> fields = split(line, "\",\"");
        const std::optional<u64> launch = profile_number(fields.front());
        const std::optional<u64> value = profile_number(fields.back());
        if (fields.size() > 3 && launch && value) measured[*launch][fields[fields.size() - 3]] = *value;
    }
    for (std::size_t i = 0; i < launches; ++i) {
        compare::Counters counters{};
        for (std::size_t kind = 0; kind < counters.size(); ++kind) {
            const auto value = measured[i].find(compare::counter_kinds[kind].metric);
            if (value != measured[i].end()) {
                counters[kind] = value->second;
                continue;
            }
            results.no_counters =
                output.find("ERR_NVGPUCTRPERM") != std::string_view::npos
                    ? fmt::format("Counters are not compared, since this user may not read them. {}", permission_advice)
                    : fmt::format("From launch {} on, ncu read no counters: {}", i + 1, shortened(complaint, 300));
            return;
        }
        results.launches[i].counters = counters;
    }
    if (launches == most_launches_profiled && results.launches.size() > launches)
        results.no_counters = fmt::format("Counters are read for the first {} launches only.", launches);
}

}  // namespace warpchalk::gpu
