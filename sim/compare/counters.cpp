// The hardware's counters beside the simulated ones. The simulator counts PTX, and a GPU counts what its assembler
// made of that, so a difference is explained and never fails a comparison.
#include "sim/compare/comparison.hpp"

namespace warpchalk::compare {
namespace {

struct CountedTraffic {
    u64 requests = 0;
    u64 cost = 0;
};

std::string counter_note(CountedTraffic simulated, CountedTraffic real, std::string_view name) {
    const std::string accesses = name.find("load") != std::string_view::npos ? "loads" : "stores";
    if (real.requests < simulated.requests) return "the assembler merged or removed " + accesses;
    if (real.requests > simulated.requests) return "the GPU ran more " + accesses + ": split, or made conditional";
    const bool slightly_more = real.cost > simulated.cost && real.cost - simulated.cost <= simulated.cost / 10;
    if (name.starts_with("shared") && slightly_more) return "warps in flight together delay each other";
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

std::vector<CounterRow> counter_rows(const Counters& simulated, const Counters& real, bool has_children) {
    std::vector<CounterRow> rows;
    for (std::size_t requests = 0; requests < counter_kinds.size(); requests += 2) {
        const std::size_t cost = requests + 1;
        if (simulated[cost] == 0 && real[cost] == 0) continue;
        const std::string note = has_children ? "the GPU also counts the driver's code for child launches"
                                              : counter_note({simulated[requests], simulated[cost]},
                                                             {real[requests], real[cost]}, counter_kinds[cost].name);
        for (const std::size_t i : {requests, cost})
            rows.push_back({&counter_kinds[i], simulated[i], real[i], simulated[i] == real[i] ? "" : note});
    }
    return rows;
}

}  // namespace warpchalk::compare
