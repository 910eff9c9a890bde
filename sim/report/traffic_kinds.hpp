// The kinds of memory traffic that Counts holds, as a table for the reports.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "sim/model/report.hpp"

namespace warpchalk {

struct TrafficKind {
    Traffic Counts::* member;
    Space space;
    std::string_view access;

    constexpr std::string_view space_name() const { return space == Space::global ? "global" : "shared"; }
};

inline constexpr std::array<TrafficKind, 6> traffic_kinds{{
    {&Counts::global_load, Space::global, "load"},
    {&Counts::global_store, Space::global, "store"},
    {&Counts::global_atomic, Space::global, "atomic"},
    {&Counts::shared_load, Space::shared, "load"},
    {&Counts::shared_store, Space::shared, "store"},
    {&Counts::shared_atomic, Space::shared, "atomic"},
}};

struct NamedCount {
    std::string name;  // "global_load_sectors"
    u64 value = 0;
};

// Every count, as the JSON report names it.
std::vector<NamedCount> named_counts(const Counts& counts);

}  // namespace warpchalk
