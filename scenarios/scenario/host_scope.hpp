// What a scenario's names mean once its knobs are set: the knobs' values, and pointers to the buffers.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "scenarios/scenario/knobs/evaluate.hpp"
#include "scenarios/scenario/scenario.hpp"

namespace warpchalk {

inline constexpr u64 max_scenario_bytes = u64{2} << 30;

// Holds on to the scenario. Throws SourceError for a size that makes no sense, and Unsupported for one past the limit.
class HostScope : public NameScope {
public:
    HostScope(const Scenario& scenario, const KnobValues& knobs);

    Value look_up(const ExpressionNode& node) override;

    const KnobValues& knobs() const { return knobs_; }
    const std::vector<u64>& shape(const BufferPlan& buffer) const { return shapes_.at(buffer.name); }
    bool makes(const LaunchPlan& launch);
    // With its expressions worked out: "reduce<256>".
    std::string kernel_name(const LaunchPlan& launch);

private:
    std::vector<u64> measure_shape(const BufferPlan& buffer);

    KnobValues knobs_;
    std::map<std::string, Value, std::less<>> values_;
    std::map<std::string, std::vector<u64>> shapes_;
};

u64 element_count(const std::vector<u64>& shape);
// Throws Unsupported, naming the buffer and the limit.
[[noreturn]] void refuse_buffer_size(const BufferPlan& buffer);

}  // namespace warpchalk
