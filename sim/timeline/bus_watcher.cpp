#include "sim/timeline/bus_watcher.hpp"

#include <bit>

#include "sim/base/host_size.hpp"

namespace warpchalk::timeline {
namespace {

constexpr u64 mapped_sector_bytes = 32;
constexpr u64 word_bits = 64;

}  // namespace

void BusWatcher::Marks::add(u64 offset, u64 size) {
    if (size == 0) return;
    for (u64 bit = offset >> shift; bit <= (offset + size - 1) >> shift && bit / word_bits < words.size(); ++bit)
        words[static_cast<std::size_t>(bit / word_bits)] |= u64{1} << bit % word_bits;
}

bool BusWatcher::wants(const Region& region, AccessKind /*kind*/) const {
    if (region.space != Space::global) return false;
    const AllocationKind kind = memory_.allocations()[region.id].kind;
    return kind == AllocationKind::pinned || (kind == AllocationKind::managed && !pages_.all_on_device(region.begin));
}

BusWatcher::Marks* BusWatcher::marks_of(const Region& region, AccessKind kind) {
    if (region.space != Space::global) return nullptr;
    const Use use{region.id, kind != AccessKind::load};
    if (const auto known = marks_.find(use); known != marks_.end()) return &known->second;
    if (!wants(region, kind)) return nullptr;
    const Allocation& allocation = memory_.allocations()[region.id];
    const int shift =
        std::countr_zero(allocation.kind == AllocationKind::managed ? managed_page_bytes : mapped_sector_bytes);
    return &(marks_[use] = {shift, std::vector<u64>(host_size((allocation.size >> shift) / word_bits + 1))});
}

void BusWatcher::on_access(const WarpView& /*warp*/, const WarpAccess& access) {
    Marks* marks = marks_of(access.region, access.kind);
    if (marks == nullptr) return;
    const u64 lowest = access.lowest_address() - access.region.begin;
    if (access.span <= u64{1} << marks->shift) return marks->add(lowest, access.span);
    access.for_each_stretch([&](u64 offset, u64 size) { marks->add(offset, size); });
}

void BusWatcher::on_uncounted(const WarpView& /*warp*/, const UncountedAccess& access) {
    const std::optional<Region> region = memory_.region_holding(access.address, access.bytes);
    if (Marks* marks = region ? marks_of(*region, access.kind) : nullptr)
        marks->add(access.address - region->begin, access.bytes);
}

void BusWatcher::on_joined(const WarpView& /*warp*/, const JoinedLoads& loads, u64 shift) {
    if (Marks* marks = marks_of(loads.region, AccessKind::load))
        for (const auto& [address, size] : loads.stretches) marks->add(address + shift - loads.region.begin, size);
}

bool BusWatcher::can_repeat(const std::any& /*memory*/, std::span<const Region> touched) const {
    return std::ranges::none_of(touched, [&](const Region& region) { return wants(region, AccessKind::load); });
}

void BusWatcher::commit() {
    for (const auto& [use, marks] : marks_) {
        std::vector<u64>& sum = whole_->marks_.try_emplace(use, marks).first->second.words;
        for (std::size_t at = 0; at < sum.size(); ++at) sum[at] |= marks.words[at];
    }
}

BusTraffic BusWatcher::finish(ManagedPages& pages) const {
    BusTraffic traffic;
    for (const auto& [use, marks] : marks_) {
        const Allocation& allocation = memory_.allocations()[use.first];
        for (std::size_t at = 0; at < marks.words.size(); ++at) {
            u64 word = marks.words[at];
            if (allocation.kind == AllocationKind::pinned) {
                (use.second ? traffic.mapped_written : traffic.mapped_read) +=
                    static_cast<u64>(std::popcount(word)) * mapped_sector_bytes;
                continue;
            }
            for (; word != 0; word &= word - 1) {
                const u64 page = at * word_bits + static_cast<u64>(std::countr_zero(word));
                traffic.migrated += pages.move({allocation.address + page * managed_page_bytes, 1}, Home::device);
            }
        }
    }
    return traffic;
}

}  // namespace warpchalk::timeline
