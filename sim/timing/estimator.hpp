// Gives each launch of a run its estimate. It samples a launch only where the earlier ones do not tell enough.
#pragma once

#include <memory>

#include "sim/machine/global_memory.hpp"
#include "sim/machine/kernel.hpp"
#include "sim/model/recording.hpp"

namespace warpchalk::timing {

struct Workload;

// What a whole launch did, in the order in which the interpreter runs it by default.
struct ExactCounts {
    u64 instructions = 0;
    u64 sectors = 0;
    u64 passes = 0;
    Counts counts;
};

struct LaunchSample {
    std::shared_ptr<const Workload> workload;
    std::optional<ExactCounts> in_order;  // Under another schedule, which may count otherwise.
};

class Estimator {
public:
    Estimator(const Settings& settings, bool keeps_scheduler_samples, GlobalMemory& memory);
    ~Estimator();
    Estimator(const Estimator&) = delete;
    Estimator& operator=(const Estimator&) = delete;

    // After the device has applied it.
    void on_host(const HostEvent& event);
    // While memory is still as the launch finds it.
    LaunchSample before(const Launch& launch);
    // For the sample of a launch that is about to run. Empty where its own counts will serve, or it is too long.
    std::optional<ExactCounts> count_in_order(const Launch& launch);
    Shared<KernelEstimate> after(const Launch& launch, LaunchSample& sample, const LaunchReport& counts);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace warpchalk::timing
