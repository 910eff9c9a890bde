#include "scenarios/scenario/estimate_measures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/model/estimate_words.hpp"

namespace warpchalk {
namespace {

struct EstimatedLaunch : KernelEstimate {
    u64 blocks = 0;
};

struct EstimateField {
    // What several launches give. For a limit, it is the worst of them.
    enum class Fold : u8 { sum, most, least };

    std::string_view name;
    Fold fold;
    f64 (*of)(const EstimatedLaunch&);
};

constexpr auto estimate_field_table = std::to_array<EstimateField>({
    {"microseconds", EstimateField::Fold::sum, [](const EstimatedLaunch& it) { return it.seconds * 1e6; }},
    {"blocks", EstimateField::Fold::sum, [](const EstimatedLaunch& it) { return static_cast<f64>(it.blocks); }},
    {"cycles", EstimateField::Fold::sum, [](const EstimatedLaunch& it) { return it.cycles; }},
    {"operations", EstimateField::Fold::sum,
     [](const EstimatedLaunch& it) { return it.fp32.count + it.fp64.count + it.tensor.count; }},
    {"instructions", EstimateField::Fold::sum, [](const EstimatedLaunch& it) { return it.machine_instructions; }},
    {"asked_bytes", EstimateField::Fold::sum, [](const EstimatedLaunch& it) { return it.asked_bytes; }},
    {"dram_bytes", EstimateField::Fold::sum,
     [](const EstimatedLaunch& it) { return it.dram.read_bytes + it.dram.written_bytes; }},
    {"l2_bytes", EstimateField::Fold::sum,
     [](const EstimatedLaunch& it) { return it.l2.read_bytes + it.l2.written_bytes; }},
    {"registers", EstimateField::Fold::most, [](const EstimatedLaunch& it) -> f64 { return it.residency.registers; }},
    {"spill_bytes", EstimateField::Fold::most,
     [](const EstimatedLaunch& it) -> f64 { return it.residency.spill_bytes; }},
    {"warps", EstimateField::Fold::least, [](const EstimatedLaunch& it) -> f64 { return it.residency.warps; }},
    {"occupancy", EstimateField::Fold::least,
     [](const EstimatedLaunch& it) { return 100 * occupancy_of(it.residency); }},
});

EstimatedLaunch required_estimate(const LaunchReport& launch) {
    if (const KernelEstimate* estimate = estimate_of(launch)) return {*estimate, launch.grid.count()};
    std::string why = launch.estimate ? launch.estimate->lacks : "";
    if (why.ends_with('.')) why.pop_back();
    throw ValueError(fmt::format("{} has no estimate{}{}", launch.kernel, why.empty() ? "" : ". ", why));
}

}  // namespace

std::vector<std::string> estimate_fields() {
    std::vector<std::string> names;
    names.reserve(estimate_field_table.size() + 1);
    for (const EstimateField& field : estimate_field_table) names.emplace_back(field.name);
    names.emplace_back(printed_field);
    return names;
}

Value measure_estimate(const std::string& name, std::optional<u64> launch, const Report& optimised) {
    std::span<const LaunchReport> launches = optimised.launches;
    if (!optimised.unsupported.empty()) throw ValueError("the optimised build cannot be run: " + optimised.unsupported);
    if (launch.value_or(0) >= launches.size())
        throw ValueError(
            fmt::format("there is no launch {}: the run has {}, counted from 0", launch.value_or(0), launches.size()));
    if (launch) launches = launches.subspan(static_cast<std::size_t>(*launch), 1);
    const EstimateField& field = *std::ranges::find(estimate_field_table, name, &EstimateField::name);
    f64 result = field.of(required_estimate(launches.front()));
    for (const LaunchReport& other : launches.subspan(1)) {
        const f64 value = field.of(required_estimate(other));
        if (field.fold == EstimateField::Fold::sum) result += value;
        if (field.fold == EstimateField::Fold::most) result = std::max(result, value);
        if (field.fold == EstimateField::Fold::least) result = std::min(result, value);
    }
    return result;
}

Settings for_estimates(Settings settings) {
    return {.machine = std::move(settings.machine), .build = Build::optimised, .checks = Checks::bounds};
}

}  // namespace warpchalk
