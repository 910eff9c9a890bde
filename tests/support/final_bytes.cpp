#include <stdexcept>

#include "sim/device/simulation.hpp"
#include "tests/support/support.hpp"

namespace warpchalk::testing {

std::vector<std::byte> final_bytes(const Recording& recording, std::string_view buffer) {
    Simulation simulation(recording.settings);
    for (const HostEvent& event : recording.events) {
        if (ends_run(simulation.apply(event)))
            throw std::runtime_error("the run ended early. " + simulation.report().unsupported);
    }
    for (const Allocation& allocation : simulation.live_allocations()) {
        if (allocation.name != buffer) continue;
        std::vector<std::byte> bytes(allocation.size);
        if (simulation.read(allocation.address, bytes)) return bytes;
    }
    throw std::runtime_error("there is no buffer " + std::string(buffer));
}

}  // namespace warpchalk::testing
