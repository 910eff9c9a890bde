#include "scenarios/grading/marker/copy_tracker.hpp"

#include <algorithm>
#include <utility>

namespace warpchalk::grading {

bool is_in_buffer(const WarpView& warp, const WarpAccess& access) {
    return access.region.space == Space::global && warp.allocation(access.region.id).kind == AllocationKind::device;
}

bool starts_copy(const WarpView& warp) {
    return warp.kernel().info[warp.pc()].copy.action == CopyStep::Action::start;
}

// A copy that is filled up with zeros tells of its source only in this way.
void CopyTracker::note_uncounted(const WarpView& warp, const UncountedAccess& access) {
    const std::optional<Region> region = warp.region_near(access.address);
    if (starts_copy(warp) && access.kind == AccessKind::load && region && is_in_buffer(warp, {.region = *region}))
        fetched_[access.lane] = {access.address, static_cast<u32>(access.bytes)};
}

void CopyTracker::note_copy(const WarpView& warp, const WarpAccess& access) {
    for (const u32 lane : Lanes{access.lanes}) {
        const Address address = access.address(lane);
        if (access.kind == AccessKind::load && is_in_buffer(warp, access)) fetched_[lane] = {address, access.width};
        if (access.kind != AccessKind::store || access.region.space != Space::shared) continue;
        forget_shared(address, access.width);
        const Original source = std::exchange(fetched_[lane], {});
        for (u32 byte = 0; byte < std::min(source.width, access.width); ++byte)
            hold({Holder::shared, 0, address + byte}, Original{source.address + byte, 0});
    }
}

void CopyTracker::forget_shared(Address address, u32 width) {
    copies_.erase(copies_.lower_bound({Holder::shared, 0, address}),
                  copies_.lower_bound({Holder::shared, 0, address + width}));
}

void CopyTracker::note_access(const WarpView& warp, const WarpAccess& access) {
    if (starts_copy(warp)) return note_copy(warp, access);
    Holder holder = is_in_buffer(warp, access) ? Holder::buffer : Holder::none;
    if (access.region.space == Space::shared) holder = Holder::shared;
    if (access.region.space == Space::local) holder = Holder::local;
    accesses_.resize(warp.launch().machine().warp_size);
    for (const u32 lane : Lanes{access.lanes}) accesses_[lane] = {holder, access.address(lane), access.width};
}

void CopyTracker::note_executed(const WarpView& warp, LaneMask lanes,
                                FunctionRef<void(u32 lane, Original)> on_staged_read) {
    const OpInfo& op = warp.kernel().info[warp.pc()];
    const std::vector<OperandUse> values = op.values();
    const bool keeps_value = op.does({Operation::move, Operation::convert}) && values.size() == 1;
    const u32 first_thread = warp.thread(0).thread;
    for (const u32 lane : Lanes{lanes}) {
        const u32 thread = first_thread + lane;
        const Access access = accesses_.empty() ? Access{} : accesses_[lane];
        const auto in_register = [&](Slot slot) {
            return Location{Holder::registers, thread, (u64{op.function} << 32U) | slot};
        };
        const auto in_memory = [&](Address address) {
            return Location{access.holder, access.holder == Holder::local ? thread : 0, address};
        };
        // A vector's elements go their own ways.
        const auto element = [&](std::size_t index, std::size_t count) {
            const auto width = static_cast<u32>(access.width / count);
            return Original{access.address + index * width, width};
        };
        for (std::size_t i = 0; i < op.writes.size(); ++i) {
            std::optional<Original> original;
            if (op.operation == Operation::load) {
                const Original loaded = element(i, op.writes.size());
                original = access.holder == Holder::buffer ? loaded : held_in(in_memory(loaded.address));
                if (original && original->width == 0) original->width = loaded.width;
                if (original && access.holder == Holder::shared) on_staged_read(lane, *original);
            } else if (keeps_value) {
                original = held_in(in_register(values.front()));
            }
            hold(in_register(op.writes[i]), original);
        }
        if (op.operation == Operation::load || (access.holder != Holder::shared && access.holder != Holder::local))
            continue;
        hold(in_memory(access.address), std::nullopt);
        if (access.holder == Holder::shared) forget_shared(access.address, access.width);
        for (std::size_t i = 0; op.operation == Operation::store && i < values.size(); ++i)
            hold(in_memory(element(i, values.size()).address), held_in(in_register(values[i])));
    }
    accesses_.clear();
    fetched_.clear();
}

std::optional<CopyTracker::Original> CopyTracker::held_in(const Location& location) const {
    const auto found = copies_.find(location);
    return found == copies_.end() ? std::nullopt : std::optional(found->second);
}

void CopyTracker::hold(const Location& location, std::optional<Original> original) {
    if (original) {
        copies_[location] = *original;
    } else {
        copies_.erase(location);
    }
}

}  // namespace warpchalk::grading
