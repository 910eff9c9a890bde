// Gives each launch of a run its estimate. It samples a launch only where the earlier ones do not tell enough.
#pragma once

#include <memory>

#include "sim/machine/global_memory.hpp"
#include "sim/machine/kernel.hpp"
#include "sim/model/recording.hpp"

namespace warpchalk::timing {

struct LaunchSample;

class Estimator {
public:
    Estimator(const Settings& settings, bool keeps_scheduler_samples, GlobalMemory& memory);
    ~Estimator();
    Estimator(const Estimator&) = delete;
    Estimator& operator=(const Estimator&) = delete;

    // After the device has applied it.
    void on_host(const HostEvent& event);
    // While memory is still as the launch finds it.
    std::shared_ptr<LaunchSample> before(const Launch& launch);
    Shared<KernelEstimate> after(const Launch& launch, LaunchSample& sample, const LaunchReport& counts);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace warpchalk::timing
