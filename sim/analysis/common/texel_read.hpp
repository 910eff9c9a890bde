// A texture fetch, for the analyses that judge reads of memory.
#pragma once

#include <array>
#include <optional>

#include "sim/machine/observer.hpp"

namespace warpchalk {

// As one lane's load. Empty if it is no fetch, or was refused.
inline std::optional<WarpAccess> texel_read(const WarpView& warp, const UncountedAccess& access) {
    static constexpr std::array<s64, max_lanes> no_offsets{};
    const OpInfo& info = warp.kernel().info[warp.pc()];
    // A surface's accesses are sent as such.
    if (info.unit != ExecutionUnit::texture || info.kind == OpKind::access) return std::nullopt;
    const std::optional<Region> region = warp.region_near(access.address);
    if (!region || region->space != Space::global || !region->holds(access.address, access.bytes) ||
        warp.allocation(region->id).freed)
        return std::nullopt;
    return WarpAccess{.width = static_cast<u32>(access.bytes),
                      .lanes = lane_bit(access.lane),
                      .region = *region,
                      .first = access.address,
                      .offsets = no_offsets.data(),
                      .span = access.bytes,
                      .dense = true,
                      .distinct = true};
}

}  // namespace warpchalk
