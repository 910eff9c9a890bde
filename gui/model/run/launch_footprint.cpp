#include "gui/model/run/host_arrays.hpp"

#include "sim/machine/observer.hpp"

namespace warpchalk::gui {
namespace {

u64 pages_holding(u64 bytes) {
    return round_up(bytes, managed_page_bytes) / managed_page_bytes;
}

class FootprintWatcher final : public Observer {
public:
    FootprintWatcher() : Observer(accesses) {}

    void on_access(const WarpView& /*warp*/, const WarpAccess& access) override {
        const Region& region = access.region;
        if (region.space != Space::global && region.space != Space::constant) return;
        ArrayFootprint& array = footprint[region.begin];
        array.pages.resize(pages_holding(region.size));
        array.reads |= access.kind != AccessKind::store;
        array.writes |= access.kind != AccessKind::load;
        const u64 lowest = access.first + static_cast<u64>(access.lowest) - region.begin;
        const bool sampled = access.kind != AccessKind::load && lowest < host_sample_bytes;
        array.pages[lowest / managed_page_bytes] = true;
        if (!sampled && lowest % managed_page_bytes + access.span <= managed_page_bytes) return;
        for (const u32 lane : Lanes{access.lanes}) {
            const u64 offset = access.address(lane) - region.begin;
            array.pages[offset / managed_page_bytes] = true;
            if (sampled) array.written |= sample_mask(offset, access.width);
        }
    }

    LaunchFootprint footprint;
};

}  // namespace

LaunchFootprint traced_footprint(Replay& replay, Span steps) {
    FootprintWatcher watcher;
    replay.watch(steps, watcher);
    return std::move(watcher.footprint);
}

LaunchFootprint assumed_footprint(const std::vector<inspect::Array>& given) {
    LaunchFootprint footprint;
    for (const inspect::Array& array : given) {
        footprint[array.begin] = {true, !array.read_only, array.read_only ? SampleMask{} : sample_mask(0, array.bytes),
                                  std::vector<bool>(pages_holding(array.bytes), true)};
    }
    return footprint;
}

}  // namespace warpchalk::gui
