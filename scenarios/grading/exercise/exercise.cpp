#include "scenarios/grading/exercise/exercise.hpp"

#include "sim/model/machine.hpp"

namespace warpchalk::grading {

Scenario scenario_with(const Exercise& exercise, const SourceFile& source, const Input& input) {
    Scenario scenario = exercise.scenario;
    scenario.source = source;
    const u64 change = input.seed * 0x9e37'79b9'7f4a'7c15;
    for (BufferPlan& buffer : scenario.buffers) {
        buffer.seed += change;
        if (const auto fill = input.fills.find(buffer.name); fill != input.fills.end()) buffer.fill = fill->second;
    }
    for (VariablePlan& variable : scenario.variables) variable.seed += change;
    return scenario;
}

u64 instruction_limit(const Exercise& exercise, const Settings& settings) {
    const bool one_by_one = settings.schedule == Schedule::thread_by_thread || settings.schedule == Schedule::reversed;
    return exercise.instruction_limit * (one_by_one ? machine_named(settings.machine).warp_size : 1);
}

std::vector<NamedCount> run_totals(const Report& report, Counts counts) {
    u64 instructions = 0;
    for (const LaunchReport& launch : report.launches) {
        counts += launch.counts;
        instructions += launch.instructions;
    }
    std::vector<NamedCount> totals = named_counts(counts);
    totals.push_back({"instructions", instructions});
    return totals;
}

}  // namespace warpchalk::grading
