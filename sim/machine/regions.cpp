#include "sim/machine/regions.hpp"

#include <algorithm>
#include <cstring>

#include "sim/machine/array_addresses.hpp"
#include "sim/machine/frames.hpp"

namespace warpchalk {
namespace {

std::optional<Region> local_region(const Execution& execution, Address address) {
    const u32 id = local_address::array_of(address);
    if (id >= execution.kernel().local_arrays.size()) return std::nullopt;
    const LocalArray& array = execution.kernel().local_arrays[id];
    const u32 frame_start = local_address::frame_start_of(address);
    const u64 end = round_up(u64{frame_start} + array.offset + array.size, 4);
    if (end * cell_count_of(execution.machine()) > execution.warp().local.size()) return std::nullopt;
    return Region{Space::local, local_address::in_frame(local_address::of(id, array.offset), frame_start), array.size,
                  id};
}

// Visits the pieces of a lane's local bytes, which lie a word at a time between the other lanes'.
template <class Visit>
void for_local_pieces(const Execution& execution, const Region& region, u32 lane, Address address, std::size_t size,
                      const Visit& visit) {
    const u32 cell_count = cell_count_of(execution.machine());
    const u32 start = stack_offset(execution.kernel(), region, address);
    for (u32 done = 0; done < size;) {
        const u32 piece = std::min(4 - (start + done) % 4, static_cast<u32>(size - done));
        visit(execution.warp().local.data() + local_byte(start + done, lane, cell_count), done, piece);
        done += piece;
    }
}

// Those of the running function and of its callers.
std::vector<Region> live_local_regions(const Execution& execution) {
    const std::vector<LocalArray>& arrays = execution.kernel().local_arrays;
    std::vector<Region> regions;
    for (u32 index = execution.warp().path.frame;; index = execution.warp().frames[index].caller) {
        const Frame& frame = execution.warp().frames[index];
        for (u32 id = 0; id < arrays.size(); ++id) {
            const Address begin = local_address::in_frame(local_address::of(id, arrays[id].offset), frame.local_start);
            if (arrays[id].function == frame.function) regions.push_back({Space::local, begin, arrays[id].size, id});
        }
        if (index == 0) return regions;
    }
}

std::byte* shared_bytes(const Execution& execution, const Region& region, Address address) {
    return execution.block().shared.data() + execution.kernel().shared_arrays[region.id].offset +
           (address - region.begin);
}

}  // namespace

u32 stack_offset(const Kernel& kernel, const Region& region, Address address) {
    return static_cast<u32>(local_address::frame_start_of(region.begin) + kernel.local_arrays[region.id].offset +
                            (address - region.begin));
}

std::optional<Region> shared_region(const Launch& launch, Address address) {
    const u32 id = shared_address::array_of(address);
    if (id >= launch.kernel->shared_arrays.size()) return std::nullopt;
    return launch.shared_region(id);
}

std::optional<Region> region_near(const Execution& execution, Address address) {
    switch (space_of(address)) {
        case Space::shared:
            return shared_region(execution.launch(), address);
        case Space::local:
            return local_region(execution, address);
        case Space::param:
            return Region{Space::param, param_window, execution.kernel().parameter_bytes, 0};
        default:
            return execution.memory().region_near(address);
    }
}

Address widen_cut_address(Execution& execution, const Op& op, Space space, u32 low_bits) {
    if (space == Space::param) return param_window + low_bits;
    if (space != Space::local && space != Space::constant) return low_bits;
    const std::vector<Region> regions =
        space == Space::local ? live_local_regions(execution) : execution.kernel().program->constants();
    std::optional<Address> inside;
    Address otherwise = low_bits;
    for (const Region& region : regions) {
        const u32 offset = low_bits - static_cast<u32>(region.begin);
        if (offset == region.size) otherwise = region.begin + offset;
        if (offset >= region.size) continue;
        // The parts of a frame follow its whole, which holds the same bytes.
        const bool is_part = space == Space::local && inside &&
                             local_address::frame_start_of(*inside) == local_address::frame_start_of(region.begin);
        if (inside && !is_part)
            execution.unsupported(op, "an address that was cut to 32 bits fits several arrays of the simulator");
        inside = region.begin + offset;
    }
    return inside.value_or(otherwise);
}

std::optional<FaultKind> fault_of(const Execution& execution, const std::optional<Region>& region, Address address,
                                  u32 width, AccessKind kind) {
    if (!region) return FaultKind::unmapped;
    const bool allocated = region->space == Space::global || region->space == Space::constant;
    if (allocated && execution.memory().bytes_of(region->id) == nullptr) return FaultKind::freed;
    if (!region->holds(address, width)) return FaultKind::out_of_bounds;
    if (std::has_single_bit(width) && address % width != 0) return FaultKind::misaligned;
    if (kind != AccessKind::load && (region->space == Space::constant || region->space == Space::param))
        return FaultKind::read_only;
    return std::nullopt;
}

void read_region(const Execution& execution, const Region& region, u32 lane, Address address,
                 std::span<std::byte> bytes) {
    const u64 offset = address - region.begin;
    if (region.space == Space::local) {
        for_local_pieces(execution, region, lane, address, bytes.size(), [&](const std::byte* piece, u32 at, u32 size) {
            std::memcpy(bytes.data() + at, piece, size);
        });
    } else if (region.space == Space::shared) {
        std::memcpy(bytes.data(), shared_bytes(execution, region, address), bytes.size());
    } else if (region.space == Space::param) {
        std::memcpy(bytes.data(), execution.launch().arguments.data() + offset, bytes.size());
    } else {
        std::memcpy(bytes.data(), execution.memory().bytes_of(region.id)->data() + offset, bytes.size());
    }
}

void write_region(Execution& execution, const Region& region, u32 lane, Address address,
                  std::span<const std::byte> bytes) {
    if (region.space == Space::local) {
        for_local_pieces(execution, region, lane, address, bytes.size(),
                         [&](std::byte* piece, u32 at, u32 size) { std::memcpy(piece, bytes.data() + at, size); });
    } else if (region.space == Space::shared) {
        std::memcpy(shared_bytes(execution, region, address), bytes.data(), bytes.size());
    } else {
        std::memcpy(execution.memory().bytes_of(region.id)->for_writing(address - region.begin, bytes.size()),
                    bytes.data(), bytes.size());
    }
}

}  // namespace warpchalk
