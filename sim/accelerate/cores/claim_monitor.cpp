#include "sim/accelerate/cores/claim_monitor.hpp"

namespace warpchalk {

bool ClaimMonitor::wants(const Region& region, AccessKind kind) const {
    if (region.space != Space::global) return false;
    // No claim covers such an array, so any other access to it ends the speculation.
    if (updates_.covers(region.id)) return kind != AccessKind::atomic;
    return kind != AccessKind::load || claims_.covers(region.id);
}

void ClaimMonitor::on_access(const WarpView& /*warp*/, const WarpAccess& access) {
    if (!wants(access.region, access.kind)) return;
    access.for_each_stretch(
        [&](u64 offset, u64 size) { claim(access.region.id, offset, size, access.kind != AccessKind::load); });
}

void ClaimMonitor::on_uncounted(const WarpView& /*warp*/, const UncountedAccess& access) {
    claim_bytes(access.address, access.bytes, access.kind);
}

void ClaimMonitor::on_unseen_read(Address address, u64 bytes) {
    claim_bytes(address, bytes, AccessKind::load);
}

void ClaimMonitor::on_whole_block(const TracedBlock& block) {
    const std::span<const BlockFootprint::Part> parts = block.footprint->parts();
    for (std::size_t part = 0; part < parts.size(); ++part) {
        for (const bool writes : {true, false}) {
            const Region& region = parts[part].region;
            if (!wants(region, writes ? AccessKind::store : AccessKind::load)) continue;
            const auto use = writes ? BlockFootprint::Use::stored : BlockFootprint::Use::loaded;
            for (const auto& [offset, size] : block.footprint->bytes(part, use).stretches)
                claim(region.id, offset + block.shifts[part], size, writes);
        }
    }
}

// A second resident block means that the first waits for it.
void ClaimMonitor::on_block_start(const BlockEvent& block) {
    if (block.place != 0) throw Misspeculation();
}

void ClaimMonitor::claim(u32 allocation, u64 offset, u64 size, bool writes) {
    if (!claims_.covers(allocation) || !claims_.claim(run_, allocation, offset, size, writes)) throw Misspeculation();
    if (writes) claims_.back_up(allocation, offset, size);
}

void ClaimMonitor::claim_bytes(Address address, u64 bytes, AccessKind kind) {
    if (space_of(address) != Space::global) return;
    const std::optional<Region> region = memory_.region_holding(address, bytes);
    if (!region) throw Misspeculation();
    if (wants(*region, kind)) claim(region->id, address - region->begin, bytes, kind != AccessKind::load);
}

}  // namespace warpchalk
