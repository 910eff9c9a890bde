#include "cuda/runtime/host/disturber.hpp"

#include <algorithm>

namespace warpchalk::runtime {

bool Disturber::is_spared(std::span<const std::byte> bytes) {
    return std::ranges::count(plan_.spared, names_.next(bytes)) != 0;
}

void Disturber::hand_over(std::span<std::byte> bytes) {
    if (!is_spared(bytes)) disturb(bytes, ++pieces_);
}

bool Disturber::after(const HostEvent& event, const Simulation& simulation, std::span<char> printed) {
    if (!printed.empty() && !is_spared(std::as_bytes(printed))) disturb_text(printed);
    for (const auto& [address, size] : shared_.handed_over_by(event, simulation))
        hand_over({reinterpret_cast<std::byte*>(watch_.reach(address)), size});
    return simulation.launches_begun() <= plan_.most_launches;
}

}  // namespace warpchalk::runtime
