#include "sim/isa/unseen_access.hpp"

#include <algorithm>

#include "sim/machine/memory_access.hpp"
#include "sim/machine/regions.hpp"

namespace warpchalk {

bool read_unseen(const Op& op, u32 lane, Address address, std::span<std::byte> bytes, Execution& execution) {
    const auto width = static_cast<u32>(bytes.size());
    const std::optional<Region> region = region_near(execution, address);
    if (!fault_of(execution, region, address, width, AccessKind::load)) {
        read_region(execution, *region, lane, address, bytes);
        return true;
    }
    // The ordinary path refuses it too, and reports why.
    LaneValues refused;
    load_lanes(op, lone_request(AccessKind::load, width, lane, address), {}, refused.data(), execution);
    std::ranges::fill(bytes, std::byte{});
    return false;
}

void tell_uncounted(const Op& op, const UncountedAccess& access, Execution& execution) {
    if (access.bytes == 0) return;
    const WarpView view = execution.view(op);
    execution.notify(Observer::accesses, [&](Observer& observer) { observer.on_uncounted(view, access); });
}

Request lone_request(AccessKind kind, u32 width, u32 lane, Address address) {
    Request request{.kind = kind, .width = width, .lanes = lane_bit(lane)};
    request.addresses[lane] = address;
    return request;
}

}  // namespace warpchalk
