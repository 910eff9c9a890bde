#include "gui/model/run/copy_ends.hpp"

#include <algorithm>

#include "sim/isa/async_copy.hpp"

namespace warpchalk::gui {
namespace {

// A bulk copy moves this much at a time.
constexpr u32 widest_copy_piece = 16;

std::vector<LaneAccess> places_of_copies(const std::vector<CopiedBytes>& copies, AccessKind kind, const WarpView& warp,
                                         inspect::Inspector& inspector) {
    StepAccess access{.request = {kind, std::min(copies.front().bytes, widest_copy_piece)}};
    for (const CopiedBytes& copy : copies) {
        const bool reads = kind == AccessKind::load;
        const Address address = reads ? copy.from : copy.to;
        const u32 bytes = reads ? copy.read : copy.bytes;
        const std::optional<Region> region = warp.region_near(address);
        access.request.lanes |= lane_bit(copy.lane);
        access.request.addresses[copy.lane] = address;
        if (!region || bytes == 0 || !region->holds(address, bytes)) continue;
        access.regions[copy.lane] = region;
        access.space = region->space;
    }
    return lane_accesses(access, warp, inspector);
}

}  // namespace

std::vector<CopyEnds> copy_ends(const WarpView& warp, LaneMask active, inspect::Inspector& inspector) {
    std::vector<CopyEnds> ends;
    const std::vector<CopiedBytes> copies = copied_bytes(warp, active);
    if (copies.empty()) return ends;
    const std::vector<LaneAccess> from = places_of_copies(copies, AccessKind::load, warp, inspector);
    const std::vector<LaneAccess> to = places_of_copies(copies, AccessKind::store, warp, inspector);
    for (std::size_t i = 0; i < copies.size(); ++i)
        if (to[i].array != nullptr) ends.push_back({from[i], to[i], copies[i].bytes});
    return ends;
}

void add_copy_targets(std::vector<TracedAccess>& accesses, const Step& step, const WarpView& warp,
                      inspect::Inspector& inspector) {
    const std::vector<CopyEnds> ends = copy_ends(warp, step.active, inspector);
    if (ends.empty()) return;
    TracedAccess& read = accesses.back();
    TracedAccess write = read;
    write.kind = AccessKind::store;
    write.width = std::min(ends.front().bytes, widest_copy_piece);
    write.lanes.clear();
    for (const CopyEnds& copy : ends) {
        for (u32 done = 0; done < copy.bytes; done += write.width) {
            write.lanes.push_back({copy.to.address + done, copy.to.array, copy.to.lane});
            if (done > 0 && copy.from.array != nullptr)
                read.lanes.push_back({copy.from.address + done, copy.from.array, copy.from.lane});
        }
    }
    // Where every lane only fills with zeros, the step has the write already.
    if (read.kind == AccessKind::load) accesses.push_back(std::move(write));
}

}  // namespace warpchalk::gui
