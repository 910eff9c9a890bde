// How close a lesson's estimates must be to an H100's times.
#pragma once

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <span>

#include "sim/model/estimate_sum.hpp"

namespace warpchalk::testing {

// In microseconds.
struct RealTime {
    std::string variant;
    double estimated = 0;
    double real = 0;
    bool is_drivers = false;  // The driver's work on the host, which depends on that computer.
};

// What a pair of events round each of the host's launches would add up to.
inline double between_events(const Report& report) {
    const EstimateSum sum = sum_of_launches(report);
    REQUIRE(sum.is_whole());
    const auto launches = std::ranges::count_if(report.launches, [](const LaunchReport& one) { return !one.parent; });
    return 1e6 * (sum.seconds() + static_cast<double>(launches) * timed_launch(report.settings));
}

inline void check_real_times(std::span<const RealTime> times) {
    for (const RealTime& one : times) {
        CAPTURE(one.variant, one.estimated, one.real);
        if (one.is_drivers) {
            CHECK(std::max(one.estimated, one.real) <= 2.5 * std::min(one.estimated, one.real));
        } else {
            CHECK(std::abs(one.estimated - one.real) <= 0.25 * one.real);
        }
        for (const RealTime& slower : times) {
            CAPTURE(slower.variant, slower.estimated, slower.real);
            if (slower.real >= 1.25 * one.real) CHECK(slower.estimated > one.estimated);
        }
    }
}

}  // namespace warpchalk::testing
