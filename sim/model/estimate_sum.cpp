#include "sim/model/estimate_sum.hpp"

#include <algorithm>

#include "sim/model/costs.hpp"
#include "sim/model/estimate_words.hpp"

namespace warpchalk {
namespace {

constexpr std::array summed_levels{&KernelEstimate::shared, &KernelEstimate::l1, &KernelEstimate::l2,
                                   &KernelEstimate::dram};
constexpr std::array summed_operations{&KernelEstimate::fp32, &KernelEstimate::fp64, &KernelEstimate::tensor};

}  // namespace

void EstimateSum::add(const LaunchReport& launch) {
    ++launches_;
    const KernelEstimate* estimate = estimate_of(launch);
    if (estimate == nullptr) {
        ++lacking_;
        return;
    }
    shortest_ = limited_.empty() ? estimate->seconds : std::min(shortest_, estimate->seconds);
    longest_ = std::max(longest_, estimate->seconds);
    total_.seconds += estimate->seconds;
    total_.cycles += estimate->cycles;
    total_.machine_instructions += estimate->machine_instructions;
    for (const auto level : summed_levels) {
        const LevelTraffic& more = estimate->*level;
        LevelTraffic& sum = total_.*level;
        sum.read_bytes += more.read_bytes;
        sum.written_bytes += more.written_bytes;
        sum.hit_rate += more.hit_rate * more.read_bytes;
        sum.peak_bytes_per_second = std::max(sum.peak_bytes_per_second, more.peak_bytes_per_second);
    }
    for (const auto unit : summed_operations) {
        (total_.*unit).count += (estimate->*unit).count;
        (total_.*unit).peak_per_second = std::max((total_.*unit).peak_per_second, (estimate->*unit).peak_per_second);
    }
    for (const LineTime& line : estimate->lines) lines_[line.where] += line.seconds;
    Limited& limited = limited_[estimate->bottleneck];
    limited.seconds += estimate->seconds;
    if (limited.longest == nullptr || estimate->seconds > limited.longest->seconds) limited.longest = estimate;
}

KernelEstimate EstimateSum::total() const {
    KernelEstimate total = total_;
    if (limited_.empty()) return total;
    const auto time_of = [](const auto& entry) { return entry.second.seconds; };
    const KernelEstimate& typical = *std::ranges::max_element(limited_, {}, time_of)->second.longest;
    total.bottleneck = typical.bottleneck;
    total.bottleneck_use = typical.bottleneck_use;
    total.residency = typical.residency;
    for (const auto level : summed_levels)
        if (LevelTraffic& sum = total.*level; sum.read_bytes > 0) sum.hit_rate /= sum.read_bytes;
    for (const auto& [where, seconds] : lines_) total.lines.push_back({where, seconds});
    return total;
}

EstimateSum sum_of_launches(const Report& report) {
    EstimateSum sum;
    for (const LaunchReport& launch : report.launches) sum.add(launch);
    return sum;
}

double launch_gap(const Settings& settings) {
    return timeline::costs_of(machine_named(settings.machine)).gaps.kernel;
}

double timed_launch(const Settings& settings) {
    return timeline::costs_of(machine_named(settings.machine)).calls.launch + launch_gap(settings);
}

TimelineSum sum_of_timeline(const Report& report) {
    TimelineSum sum;
    if (!report.timeline) return sum;
    std::vector<std::pair<double, double>> spans;
    for (const TimedWork& work : report.timeline->work) {
        const double seconds = work.end - work.start;
        if (work.kind == WorkKind::kernel || work.kind == WorkKind::library) sum.computing += seconds;
        if (work.kind == WorkKind::copy_in) sum.copies_in += seconds;
        if (work.kind == WorkKind::copy_out) sum.copies_out += seconds;
        if (work.kind == WorkKind::migration) sum.migrations += seconds;
        spans.emplace_back(work.start, work.end);
    }
    std::ranges::sort(spans);
    double reached = 0;
    for (const auto& [start, end] : spans) {
        sum.busy += std::max(end - std::max(start, reached), 0.0);
        reached = std::max(reached, end);
    }
    return sum;
}

}  // namespace warpchalk
