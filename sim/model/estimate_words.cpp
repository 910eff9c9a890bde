#include "sim/model/estimate_words.hpp"

#include <fmt/format.h>

#include <cmath>
#include <initializer_list>

namespace warpchalk {
namespace {

struct BottleneckWords {
    std::string_view name;
    std::string_view title;
    std::string_view sentence;  // Any {} is the share of the peak.
};

// By Bottleneck.
constexpr std::array<BottleneckWords, 16> bottleneck_words{{
    {"launch", "the cost of starting", "It is so small that starting it takes longer than its work."},
    {"too-few-blocks", "too few blocks", "It is limited by too few blocks, which leave SMs idle or nearly empty."},
    {"latency", "latency",
     "It is limited by latency: its warps mostly wait, and there are too few others to run meanwhile."},
    {"issue", "issuing instructions",
     "It is limited by its number of instructions, which the SMs issue at {} of their peak."},
    {"fp32", "float arithmetic", "It is limited by float arithmetic, whose units are busy {} of the time."},
    {"fp64", "double arithmetic", "It is limited by double arithmetic, whose units are busy {} of the time."},
    {"integer", "integer arithmetic", "It is limited by integer arithmetic, whose units are busy {} of the time."},
    {"special", "special functions",
     "It is limited by conversions and special functions such as sqrt, whose units are busy {} of the time."},
    {"tensor", "the tensor cores", "It is limited by the tensor cores, which are busy {} of the time."},
    {"shared", "shared memory", "It is limited by shared memory, which is busy {} of the time."},
    {"constant", "constant memory",
     "It is limited by constant memory, which gives a warp one address at a time and is busy {} of the time."},
    {"l1", "the L1 cache", "It is limited by requests to the L1 cache, which is busy {} of the time."},
    {"l2", "L2 bandwidth", "It is limited by the bandwidth of the L2 cache, which is busy {} of the time."},
    {"dram", "DRAM bandwidth", "It is limited by the bandwidth of DRAM, which is busy {} of the time."},
    {"atomics", "atomics", "It is limited by atomics, which take turns where they share an address."},
    {"block-starts", "starting blocks",
     "It is limited by starting blocks: each has so little work that it ends before the next can start."},
}};

std::string in_largest_unit(double number, std::initializer_list<std::string_view> units) {
    const std::string_view* unit = units.begin();
    for (; number >= 999.5 && unit + 1 != units.end(); ++unit) number /= 1000;
    return fmt::format("{} {}", rounded_text(number), *unit);
}

}  // namespace

const KernelEstimate* estimate_of(const LaunchReport& launch) {
    return launch.estimate && launch.estimate->lacks.empty() ? launch.estimate.get() : nullptr;
}

double occupancy_of(const Occupancy& held) {
    return held.most_warps != 0 ? static_cast<double>(held.warps) / held.most_warps : 0;
}

std::string rounded_text(double number) {
    if (number == 0) return "0";
    if (number >= 99.95 && number < 1e18) {
        double step = 1;
        while (number >= 999.5 * step) step *= 10;
        return with_commas(static_cast<u64>(std::round(number / step) * step));
    }
    return fmt::format("{:#.3g}", number);
}

std::string time_text(double seconds) {
    return in_largest_unit(seconds * 1e9, {"ns", "µs", "ms", "s"});
}

std::string volume_text(double bytes) {
    if (bytes < 999.5) return counted(static_cast<u64>(std::round(bytes)), "byte");
    return in_largest_unit(bytes / 1000, {"kB", "MB", "GB", "TB"});
}

std::string bandwidth_text(double bytes_per_second) {
    return in_largest_unit(bytes_per_second / 1e6, {"MB/s", "GB/s"});
}

std::string flops_text(double operations_per_second) {
    return in_largest_unit(operations_per_second / 1e6, {"MFLOP/s", "GFLOP/s", "TFLOP/s"});
}

std::string percent_text(double share) {
    if (share >= 0.995 && share < 1) return "over 99%";
    return share > 0 && share < 0.005 ? "under 1%" : fmt::format("{:.0f}%", 100 * share);
}

std::string_view name_of(Bottleneck bottleneck) {
    return bottleneck_words.at(static_cast<std::size_t>(bottleneck)).name;
}

std::string_view title_of(Bottleneck bottleneck) {
    return bottleneck_words.at(static_cast<std::size_t>(bottleneck)).title;
}

std::string_view name_of(OccupancyLimiter limiter) {
    constexpr std::array<std::string_view, 4> names{"warps", "blocks", "registers", "shared"};
    return names.at(static_cast<std::size_t>(limiter));
}

std::string_view title_of(OccupancyLimiter limiter) {
    constexpr std::array<std::string_view, 4> titles{"the warps that an SM holds", "the blocks that an SM holds",
                                                     "registers", "shared memory"};
    return titles.at(static_cast<std::size_t>(limiter));
}

std::string_view name_of(WorkKind kind) {
    return work_kind_names.at(static_cast<std::size_t>(kind));
}

std::string limit_sentence(const KernelEstimate& estimate) {
    return fmt::format(fmt::runtime(bottleneck_words.at(static_cast<std::size_t>(estimate.bottleneck)).sentence),
                       percent_text(estimate.bottleneck_use));
}

}  // namespace warpchalk
