// The parts of building a host trace: its arrays, what each launch touched, and what is added at the end.
#pragma once

#include <map>
#include <span>

#include "gui/model/run/host_trace.hpp"

namespace warpchalk::gui {

class HostArrays {
public:
    // `allocations` are the replay's, for the program's own variables.
    HostArrays(std::vector<TracedArray>& arrays, std::span<const Allocation> allocations)
        : arrays_(arrays), allocations_(allocations) {}

    std::size_t allocate(const host::Allocate& allocation, std::size_t step);
    // The allocation that holds the address. A variable joins the trace when it is first asked for.
    std::optional<std::size_t> allocated_at(Address address);
    Address address_of_symbol(const std::string& symbol) const;
    // The host's side of a copy. Where the recording has no address for it, it is known by its name.
    // One that has no name either is not shown until this step.
    std::size_t on_host(Address address, u64 size, const std::string& name, std::size_t step);
    std::optional<std::size_t> known_on_host(Address address) const;
    std::optional<std::size_t> host_array_among(const Launch& launch) const;

    void write(std::size_t array, std::size_t step, u64 offset, std::span<const std::byte> bytes);
    void copy(std::size_t to, std::size_t step, u64 offset, std::size_t from, u64 from_offset, u64 size);
    // Notes in the step those that were elsewhere.
    void bring_pages(std::size_t array, Range pages, PageHome home, HostStep& step);

private:
    std::size_t add(TracedArray array);

    std::vector<TracedArray>& arrays_;
    std::span<const Allocation> allocations_;
    std::map<Address, std::size_t> allocated_;
    std::map<Address, std::size_t> host_by_address_;
    std::map<std::string, std::size_t> host_by_name_;
    std::map<std::size_t, std::vector<PageHome>> homes_;
};

struct ArrayFootprint {
    bool reads = false;
    bool writes = false;
    SampleMask written;
    std::vector<bool> pages;
};

using LaunchFootprint = std::map<Address, ArrayFootprint>;  // By allocation.

// Runs those steps again.
LaunchFootprint traced_footprint(Replay& replay, Span steps);
// For a launch that is too long for that: all of each array, written unless the kernel takes it as const.
LaunchFootprint assumed_footprint(const std::vector<inspect::Array>& given);

// Gives arrays their types, the host's own steps their lines, and each finding its step.
void annotate_host_trace(HostTrace& trace, const Replay& replay);

}  // namespace warpchalk::gui
