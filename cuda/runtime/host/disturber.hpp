// For marking: changes the device's results on their way to the host, to show whether the output comes from them.
#pragma once

#include "cuda/handover/handover.hpp"
#include "cuda/protocol/channel.hpp"
#include "cuda/runtime/traps/host_watch.hpp"

namespace warpchalk::runtime {

class Disturber {
public:
    Disturber(const RunChannel::Disturbance& plan, HostWatch& watch) : plan_(plan), watch_(watch) {}

    void follow(Simulation& simulation) { simulation.watch(shared_, {}); }
    // `printed` is what the event's kernels printed. False once the program has made more launches than it may.
    bool after(const HostEvent& event, const Simulation& simulation, std::span<char> printed);
    void hand_over(std::span<std::byte> bytes);

private:
    bool is_spared(std::span<const std::byte> bytes);

    const RunChannel::Disturbance& plan_;
    HostWatch& watch_;
    SharedResults shared_;
    PieceNames names_;
    u64 pieces_ = 0;
};

}  // namespace warpchalk::runtime
