// A warp's access to memory, lane by lane: checked, counted and sent to the observers. A lane that would fault is
// refused and the run goes on. AccessPattern is the quick way for the common case.
#pragma once

#include <span>

#include "sim/base/function_ref.hpp"
#include "sim/machine/execution.hpp"

namespace warpchalk {

inline constexpr u32 max_access_width = 32;

// `width` bytes for each lane, from lane 0.
using LaneValues = std::array<std::byte, max_lanes * max_access_width>;

// The instruction must have a counter (FunctionBuilder::counter). Each returns the lanes that were served.
// A refused lane loads zeros. With a `counted_width`, the cost is that of so wide an access, or with 0 nothing.
LaneMask load_lanes(const Op& op, const Request& request, Semantics semantics, std::byte* values, Execution& execution,
                    std::optional<u32> counted_width = {});
LaneMask store_lanes(const Op& op, const Request& request, Semantics semantics, const std::byte* values,
                     Execution& execution, std::optional<u32> counted_width = {});
// Lets `update` change each lane's bytes in turn, lowest lane first.
LaneMask update_lanes(const Op& op, const Request& request, Semantics semantics,
                      FunctionRef<void(u32 lane, std::byte* bytes)> update, Execution& execution);

// Where an access of this kind to this space is counted; null for the spaces that are not.
Traffic Counts::* traffic_of(Space space, AccessKind kind);

inline void add_request(Traffic& traffic, const AccessCost& cost) {
    traffic.requests += 1;
    traffic.transactions += cost.transactions;
    traffic.ideal += cost.ideal;
    traffic.lines += cost.lines;
    traffic.ideal_lines += cost.ideal_lines;
    traffic.bytes += cost.bytes;
}

inline void take_back_request(Traffic& traffic, const AccessCost& cost) {
    traffic.requests -= 1;
    traffic.transactions -= cost.transactions;
    traffic.ideal -= cost.ideal;
    traffic.lines -= cost.lines;
    traffic.ideal_lines -= cost.ideal_lines;
    traffic.bytes -= cost.bytes;
}

// Fills in what a WarpAccess says of its lanes' addresses. `offsets` must outlive it.
void describe_addresses(const Request& request, LaneMask lanes, std::span<s64, max_lanes> offsets, WarpAccess& access);

}  // namespace warpchalk
