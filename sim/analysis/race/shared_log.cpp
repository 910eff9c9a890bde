#include "sim/analysis/race/shared_log.hpp"

#include <algorithm>
#include <cstring>

#include "sim/machine/array_addresses.hpp"

namespace warpchalk::race {

void SharedLog::add(const Event& event, const WarpAccess& access) {
    // Filled in place: copying a struct whose fields have just been stored stalls the processor.
    LoggedAccess& entry = entries_.emplace_back();
    entry.lanes = access.lanes;
    entry.instruction = event.instruction;
    entry.pc = event.pc;
    entry.role = event.role;
    entry.time = event.time;
    entry.standing = order_.standing(event.warp);
    entry.first = static_cast<u32>(access.first);
    entry.warp = event.warp;
    entry.width = event.width;
    common_roles_ &= event.role.bits();
    if (!access.dense) {
        entry.offsets = offsets_.size;
        narrow_offsets(access.offsets, warp_size_, offsets_.extend(warp_size_));
    }
    if (access.values != nullptr) {
        const u32 size = static_cast<u32>(std::bit_width(access.lanes)) * access.width;
        entry.values = values_.size;
        std::memcpy(values_.extend(size), access.values, size);
    }
    if (entries_.size() == most_entries) flush();
}

void SharedLog::check_entry(const LoggedAccess& entry) {
    const Address first = shared_window + entry.first;
    const Region region = launch_.shared_region(shared_address::array_of(first));
    const Event event{order_.block(), entry.instruction, entry.time, entry.pc, entry.role, entry.warp, entry.width};
    Access access{event, entry.lanes, first};
    std::array<s64, max_lanes> offsets;
    if (entry.offsets != LoggedAccess::dense) {
        std::copy_n(&offsets_.room[entry.offsets], warp_size_, offsets.begin());
        access.offsets = offsets.data();
    }
    if (event.role.reads) return checker_.check(access, region, order_, shadow_);

    const SharedArray& array = launch_.kernel->shared_arrays[region.id];
    stored_.resize(std::max<std::size_t>(stored_.size(), array.offset + region.size));
    std::byte* stored = stored_.data() + array.offset + (first - array.address);
    access.values = values_.room.data() + entry.values;
    access.overwritten = stored;
    checker_.check(access, region, order_, shadow_);
    if (access.offsets == nullptr) {
        std::memcpy(stored, access.values + lowest_lane(access.lanes) * event.width,
                    lane_count(access.lanes) * event.width);
        return;
    }
    for (const u32 lane : Lanes{access.lanes})
        std::memcpy(stored + access.offsets[lane], access.values + lane * event.width, event.width);
}

void SharedLog::flush() {
    for (const LoggedAccess& entry : entries_) {
        const Standing present = order_.standing(entry.warp);
        order_.recall(entry.warp, entry.standing);
        check_entry(entry);
        order_.recall(entry.warp, present);
    }
    forget_entries();
}

void SharedLog::forget_entries() {
    entries_.clear();
    values_.size = 0;
    offsets_.size = 0;
    common_roles_ = ~u32{0};
}

void SharedLog::settle() {
    const auto common = std::bit_cast<Role>(common_roles_);
    if (shadow_.empty() && (common.atomic || common.in_library || owners_.keep_apart(entries_, offsets_.room.data())))
        return forget_entries();
    flush();
    shadow_.clear();
}

}  // namespace warpchalk::race
