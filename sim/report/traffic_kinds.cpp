#include "sim/report/traffic_kinds.hpp"

#include <fmt/format.h>

namespace warpchalk {

std::vector<NamedCount> named_counts(const Counts& counts) {
    std::vector<NamedCount> named;
    for (const TrafficKind& kind : traffic_kinds) {
        const Traffic& traffic = counts.*kind.member;
        const auto add = [&](std::string_view name, u64 value) {
            named.push_back({fmt::format("{}_{}_{}", kind.space_name(), kind.access, name), value});
        };
        add("requests", traffic.requests);
        if (kind.space == Space::shared) {
            add("wavefronts", traffic.transactions);
            add("ideal_wavefronts", traffic.ideal);
            continue;
        }
        add("sectors", traffic.transactions);
        add("ideal_sectors", traffic.ideal);
        add("cache_lines", traffic.lines);
        add("ideal_cache_lines", traffic.ideal_lines);
        add("bytes", traffic.bytes);
    }
    named.push_back({"branches", counts.branches});
    named.push_back({"divergent_branches", counts.divergent_branches});
    return named;
}

}  // namespace warpchalk
