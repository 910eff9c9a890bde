// The hardware's counters beside the simulated ones. The driver assembles the PTX anew, perhaps for another GPU,
// so a difference is explained and never fails a comparison.
#include "sim/compare/comparison.hpp"

namespace warpchalk::compare {
namespace {

std::string counter_note(const Counters& simulated, const Counters& real, std::size_t requests) {
    const std::string_view name = counter_kinds[requests].name;
    const std::string accesses = name.find("load") != std::string_view::npos ? "loads" : "stores";
    const u64 cost = simulated[requests + 1];
    const u64 real_cost = real[requests + 1];
    const bool shared = name.starts_with("shared");
    const bool requests_known = !shared || real[requests] != 0 || real_cost == 0;
    if (requests_known && real[requests] < simulated[requests]) return "the assembler merged or removed " + accesses;
    if (!shared && real[requests] > simulated[requests])
        return "the assembled code makes more " + accesses + " than the PTX";
    if (shared && real_cost > cost && real_cost - cost <= cost / 10) return "warps in flight together delay each other";
    return "no reason is known";
}

}  // namespace

Counters counters_of(const Counts& counts) {
    Counters counters{};
    std::size_t next = 0;
    for (const Traffic& traffic : {counts.global_load, counts.global_store, counts.shared_load, counts.shared_store}) {
        counters[next++] = traffic.requests;
        counters[next++] = traffic.transactions;
    }
    return counters;
}

std::vector<CounterRow> counter_rows(const Counters& simulated, const Counters& real, bool calls_driver) {
    std::vector<CounterRow> rows;
    for (std::size_t requests = 0; requests < counter_kinds.size(); requests += 2) {
        const std::size_t cost = requests + 1;
        if (simulated[cost] == 0 && real[cost] == 0) continue;
        const std::string note =
            calls_driver ? "the driver's part in printf, malloc, child launches and grid syncs is not counted"
                         : counter_note(simulated, real, requests);
        // The metric of shared requests misses generic accesses, and counts some that no lane makes. It serves only to
        // show merging.
        for (std::size_t i = counter_kinds[requests].name.starts_with("shared") ? cost : requests; i <= cost; ++i)
            rows.push_back({&counter_kinds[i], simulated[i], real[i], simulated[i] == real[i] ? "" : note});
    }
    return rows;
}

}  // namespace warpchalk::compare
