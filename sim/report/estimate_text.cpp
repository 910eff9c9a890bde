#include "sim/report/estimate_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/base/paths.hpp"
#include "sim/base/terminal_text.hpp"
#include "sim/model/estimate_words.hpp"
#include "sim/source/excerpt.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t most_costly_lines_shown = 3;
constexpr double least_line_share_shown = 0.1;
constexpr std::size_t widest_costly_source = 64;
constexpr double negligible_share = 0.001;
constexpr std::size_t most_lacks_shown = 3;

std::string estimate_row(std::string_view label, const std::string& text) {
    return text.empty() ? "" : wrapped(fmt::format("    {:<12}", label), text);
}

void add_clause(std::string& text, const std::string& clause) {
    text += (text.empty() ? "" : "; ") + clause;
}

std::string kernel_time_text(const EstimateSum& sum) {
    if (sum.launches() == 1) return time_text(sum.seconds());
    const bool are_alike = sum.longest() <= 1.1 * sum.shortest();
    return fmt::format("{} in all, {} a launch", time_text(sum.seconds()),
                       are_alike ? time_text(sum.seconds() / static_cast<double>(sum.launches()))
                                 : time_text(sum.shortest()) + " to " + time_text(sum.longest()));
}

std::string of_peak_text(double rate, double peak) {
    return peak > 0 ? fmt::format(" ({} of the peak)", percent_text(rate / peak)) : "";
}

std::string bandwidths_text(const KernelEstimate& estimate) {
    std::string text;
    const auto add = [&](std::string_view name, const LevelTraffic& level) {
        const double rate = (level.read_bytes + level.written_bytes) / estimate.seconds;
        if (rate > 0)
            add_clause(text, fmt::format("{} {}{}", name, bandwidth_text(rate),
                                         of_peak_text(rate, level.peak_bytes_per_second)));
    };
    const bool stays_in_cache = estimate.dram.read_bytes + estimate.dram.written_bytes <=
                                negligible_share * (estimate.l2.read_bytes + estimate.l2.written_bytes);
    if (!stays_in_cache) add("DRAM", estimate.dram);
    add("L2", estimate.l2);
    return stays_in_cache && !text.empty() ? text + "; the data stays in L2" : text;
}

std::string hit_rates_text(const KernelEstimate& estimate) {
    if (estimate.l1.read_bytes == 0) return {};
    std::string text = fmt::format("{} of reads hit in L1", percent_text(estimate.l1.hit_rate));
    if (estimate.l2.read_bytes == 0) return text;
    return fmt::format("{}, and {} of the rest in L2", text, percent_text(estimate.l2.hit_rate));
}

std::string operations_text(const KernelEstimate& estimate) {
    std::string text;
    for (const auto& [name, unit] : {std::pair{"float", estimate.fp32}, std::pair{"double", estimate.fp64},
                                     std::pair{"tensor cores", estimate.tensor}}) {
        const double rate = unit.count / estimate.seconds;
        if (rate > 0)
            add_clause(text, fmt::format("{} {}{}", name, flops_text(rate), of_peak_text(rate, unit.peak_per_second)));
    }
    return text;
}

std::string occupancy_text(const Occupancy& held) {
    if (held.most_warps == 0) return {};
    std::string text = fmt::format("{}: an SM holds {} of {}", percent_text(occupancy_of(held)), held.warps,
                                   counted(held.most_warps, "warp"));
    if (held.warps < held.most_warps) text += fmt::format(", limited by {}", title_of(held.limiter));
    if (held.waves < 1) text += fmt::format("; the grid fills {} of that room", percent_text(held.waves));
    return text;
}

std::string resources_text(const Occupancy& held) {
    std::string text =
        fmt::format("{} a thread, {}", held.registers,
                    held.spill_bytes == 0 ? "no spills" : counted(held.spill_bytes, "byte") + " spilled");
    if (held.shared_bytes != 0) add_clause(text, counted(held.shared_bytes, "byte") + " of shared memory a block");
    return text;
}

std::string costly_lines_text(const Sources& sources, KernelEstimate estimate) {
    std::ranges::stable_sort(estimate.lines, std::greater{}, &LineTime::seconds);
    std::string text;
    for (const LineTime& line :
         std::span(estimate.lines).first(std::min(estimate.lines.size(), most_costly_lines_shown))) {
        const double share = line.seconds / estimate.seconds;
        if (share < least_line_share_shown && !text.empty()) break;
        const std::string_view code = inspect::code_of(source_line_text(sources, line.where));
        text += fmt::format("    {:<12}{} in {}{}{}{}\n", text.empty() ? "time" : "", percent_text(share),
                            line.where.known() ? "line " : "", line_label(sources, line.where),
                            code.empty() ? "" : ":  ", shortened(code, widest_costly_source));
    }
    return text;
}

// A scenario's buffers are filled for it.
bool makes_own_copies(const Report& report) {
    return std::ranges::none_of(report.timeline->work,
                                [](const TimedWork& work) { return has_extension(work.where.file, ".toml"); });
}

std::string lacking_estimates_text(const Report& report) {
    std::set<std::string_view> reasons;
    std::string text;
    for (const LaunchReport& launch : report.launches) {
        if (!launch.estimate || launch.estimate->lacks.empty() || reasons.size() == most_lacks_shown) continue;
        if (reasons.insert(launch.estimate->lacks).second)
            text += wrapped("", fmt::format("No time is estimated for {}. {}", shortened(launch.kernel, 60),
                                            launch.estimate->lacks));
    }
    return text;
}

}  // namespace

std::string timed_machine_text(const Settings& settings) {
    return settings.machine == Settings{}.machine ? "an H100" : settings.machine;
}

std::string line_label(const Sources& sources, const SourceLine& where) {
    if (!where.known()) return "library";
    if (!sources.empty() && where.file == sources.front().name) return std::to_string(where.line);
    return fmt::format("{}:{}", printable(where.file.substr(where.file.rfind('/') + 1)), where.line);
}

std::string kernel_estimate_text(const Report& report, const EstimateSum& sum) {
    if (!sum.is_whole()) return {};
    const KernelEstimate total = sum.total();
    std::string text =
        fmt::format("  Estimated time on {}: {}.\n", timed_machine_text(report.settings), kernel_time_text(sum)) +
        wrapped("  ", limit_sentence(total));
    if (report.has_errors() || total.seconds <= 0) return text;
    return text + estimate_row("bandwidth", bandwidths_text(total)) + estimate_row("caches", hit_rates_text(total)) +
           estimate_row("arithmetic", operations_text(total)) +
           estimate_row("registers", resources_text(total.residency)) +
           estimate_row("occupancy", occupancy_text(total.residency)) + costly_lines_text(report.sources, total);
}

std::string run_estimate_text(const Report& report) {
    std::string lacking = lacking_estimates_text(report);
    if (std::ranges::none_of(report.launches, estimate_of)) return lacking;
    std::string text =
        fmt::format("Times are a model's estimates for the optimised build. They leave out about {} for each launch.",
                    time_text(launch_gap(report.settings)));
    if (const TimelineSum sum = sum_of_timeline(report);
        sum.moving() > 0 && makes_own_copies(report) && sum_of_launches(report).is_whole())
        text += fmt::format(" In all, the GPU would compute for {}, and move data to and from the host for {}.",
                            time_text(sum.computing), time_text(sum.moving()));
    return wrapped("", text) + lacking;
}

}  // namespace warpchalk
