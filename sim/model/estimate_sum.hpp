// Estimates added up: over the launches of a kernel or a run, and over a timeline.
#pragma once

#include <map>

#include "sim/model/estimate.hpp"

namespace warpchalk {

class EstimateSum {
public:
    // The launch must outlive the sum.
    void add(const LaunchReport& launch);

    // Whether there were launches, and each had an estimate. Nothing below means much otherwise.
    bool is_whole() const { return launches_ > 0 && lacking_ == 0; }
    u64 launches() const { return launches_; }
    double seconds() const { return total_.seconds; }
    double shortest() const { return shortest_; }
    double longest() const { return longest_; }
    // What cannot be added is that of the longest launch with the bottleneck that takes most time.
    KernelEstimate total() const;

private:
    struct Limited {
        double seconds = 0;
        const KernelEstimate* longest = nullptr;
    };

    u64 launches_ = 0;
    u64 lacking_ = 0;
    double shortest_ = 0;
    double longest_ = 0;
    KernelEstimate total_;  // Its hit rates are bytes that hit.
    std::map<SourceLine, double> lines_;
    std::map<Bottleneck, Limited> limited_;
};

EstimateSum sum_of_launches(const Report& report);

// In seconds: what the GPU takes to start each of many launches, and what two events show around an empty one.
double launch_gap(const Settings& settings);
double timed_launch(const Settings& settings);

// In seconds.
struct TimelineSum {
    double computing = 0;  // Kernels and libraries.
    double copies_in = 0;
    double copies_out = 0;
    double migrations = 0;
    double busy = 0;  // While the GPU does anything at all.

    double moving() const { return copies_in + copies_out + migrations; }
};

TimelineSum sum_of_timeline(const Report& report);

}  // namespace warpchalk
