#include "sim/report/narrowing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "sim/base/nearest.hpp"

namespace warpchalk {
namespace {

bool is_called(std::string kernel, std::string name) {
    std::erase(kernel, ' ');
    std::erase(name, ' ');
    if (name.find('<') == std::string::npos) kernel = kernel.substr(0, kernel.find('<'));
    return kernel == name || kernel.ends_with("::" + name);
}

// The kernels that the names stand for. Empty if one stands for none.
std::set<std::string> kernels_called(std::span<const std::string> names, Report& report) {
    std::set<std::string> ran;
    for (const LaunchReport& launch : report.launches) ran.insert(launch.kernel);
    std::set<std::string> chosen;
    bool all_ran = true;
    for (const std::string& name : names) {
        const auto is_meant = [&](const std::string& kernel) { return is_called(kernel, name); };
        std::ranges::copy_if(ran, std::inserter(chosen, chosen.end()), is_meant);
        if (std::ranges::any_of(ran, is_meant)) continue;
        all_ran = false;
        const std::string hint = suggestion(name, std::vector(ran.begin(), ran.end()));
        report.unchecked.push_back({fmt::format("the kernel '{}'", name),
                                    fmt::format("No kernel named '{}' ran, so this report is of the whole run.{}{}",
                                                name, hint.empty() ? "" : " ", hint)});
    }
    return all_ran ? chosen : std::set<std::string>{};
}

class KernelChoice {
public:
    KernelChoice(const Report& report, const std::set<std::string>& kernels) : report_(report), kernels_(kernels) {
        u32 kept = 0;
        for (u32 index = 0; index < report.launches.size(); ++index) {
            const LaunchReport& launch = report.launches[index];
            last_launch_[launch.kernel] = index;
            places_.push_back(kernels.contains(launch.kernel) ? std::optional(kept++) : std::nullopt);
            if (!places_.back()) continue;
            last_chosen_ = index;
            for (const LineCounts& line : launch.lines) lines_.insert(line.where);
        }
    }

    // Among the launches that are kept.
    std::optional<u32> place_of(u32 launch) const { return launch < places_.size() ? places_[launch] : std::nullopt; }

    bool concerns(const Finding& finding) const {
        const auto is_ours = [&](const RelatedLine& other) { return other.step && place_of(other.step->launch); };
        return finding.kernel.empty() || kernels_.contains(finding.kernel) ||
               std::ranges::any_of(finding.related, is_ours) || may_recur(finding);
    }

private:
    // A line is reported once, for the first kernel that goes wrong on it.
    bool may_recur(const Finding& finding) const {
        const auto tells_of_repeats = [](const std::string& detail) { return detail.starts_with("It happens again"); };
        if (!finding.step || finding.step->launch > last_chosen_ ||
            std::ranges::none_of(finding.details, tells_of_repeats))
            return false;
        const LaunchReport& first = report_.launches[finding.step->launch];
        const auto is_ours = [&](const LineCounts& line) { return lines_.contains(line.where); };
        // Without counts, its line cannot be looked for among ours.
        const bool is_counted = std::ranges::any_of(first.lines, [&](const LineCounts& line) {
            return line.where.file == finding.where.file && line.where.line == finding.where.line;
        });
        return (!is_counted && last_launch_.at(first.kernel) == finding.step->launch) ||
               std::ranges::any_of(first.lines, is_ours);
    }

    const Report& report_;
    const std::set<std::string>& kernels_;
    std::vector<std::optional<u32>> places_;
    std::map<std::string, u32> last_launch_;
    u32 last_chosen_ = 0;
    std::set<SourceLine> lines_;
};

std::string narrowing_remark(const std::set<std::string>& kernels, const std::vector<Finding>& left_out) {
    std::vector<std::string> tallies;
    for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
        if (const auto count = static_cast<u64>(std::ranges::count(left_out, severity, &Finding::severity)))
            tallies.push_back(counted(count, name_of(severity)));
    }
    return fmt::format("This report is of {} and the host's code only{}.", fmt::join(kernels, ", "),
                       tallies.empty() ? "" : fmt::format(". It leaves out {} of other kernels", listed(tallies)));
}

}  // namespace

void narrow_to_kernels(Report& report, std::span<const std::string> names) {
    const std::set<std::string> kernels = kernels_called(names, report);
    if (kernels.empty()) return;
    const KernelChoice choice(report, kernels);
    const auto renumber = [&](std::optional<StepName>& step) {
        if (const std::optional<u32> place = step ? choice.place_of(step->launch) : std::nullopt)
            step->launch = *place;
        else
            step.reset();
    };
    const auto tells_of_limit = [](const std::string& remark) { return remark.starts_with("A report holds at most"); };
    if (std::ranges::any_of(report.remarks, tells_of_limit))
        report.unchecked.push_back({"findings past the report's limit",
                                    "The whole run has more findings than a report holds, so some of this kernel's may "
                                    "be missing."});
    std::vector<Finding> kept;
    std::vector<Finding> left_out;
    for (Finding& finding : report.findings) (choice.concerns(finding) ? kept : left_out).push_back(std::move(finding));
    for (Finding& finding : kept) {
        renumber(finding.step);
        for (RelatedLine& related : finding.related) renumber(related.step);
    }
    report.findings = std::move(kept);
    std::erase_if(report.launches, [&](const LaunchReport& launch) { return !kernels.contains(launch.kernel); });
    for (LaunchReport& launch : report.launches)
        if (launch.parent) launch.parent = choice.place_of(*launch.parent);
    // Both sum the work of all kernels.
    report.ranges.clear();
    report.timeline = {};
    report.remarks.push_back(narrowing_remark(kernels, left_out));
}

}  // namespace warpchalk
