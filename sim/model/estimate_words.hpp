// An estimate in words, as the report, the notes on speed and the window all have it.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "sim/model/estimate.hpp"

namespace warpchalk {

// Null unless the launch has an estimate that lacks nothing.
const KernelEstimate* estimate_of(const LaunchReport& launch);

// The share of an SM's warps that it holds.
double occupancy_of(const Occupancy& held);

// These have three significant digits, and units go up by 1,000.
std::string rounded_text(double number);               // "0.125", "4.21", "1,870"
std::string time_text(double seconds);                 // "850 ns", "4.21 µs", "1.35 ms"
std::string volume_text(double bytes);                 // "512 bytes", "4.19 MB"
std::string bandwidth_text(double bytes_per_second);   // "2,410 GB/s"
std::string flops_text(double operations_per_second);  // "45.2 TFLOP/s"
std::string percent_text(double share);                // "87%", "under 1%"

// As the JSON report has them: "too-few-blocks", "dram", "registers".
std::string_view name_of(Bottleneck bottleneck);
std::string_view name_of(OccupancyLimiter limiter);
inline constexpr std::array<std::string_view, 7> work_kind_names{"kernel", "copy-in",   "copy-out", "copy-within",
                                                                 "fill",   "migration", "library"};
std::string_view name_of(WorkKind kind);
// To follow "limited by": "DRAM bandwidth", "too few blocks", "registers".
std::string_view title_of(Bottleneck bottleneck);
std::string_view title_of(OccupancyLimiter limiter);

// "It is limited by the bandwidth of DRAM, of which it uses 87%."
std::string limit_sentence(const KernelEstimate& estimate);

}  // namespace warpchalk
