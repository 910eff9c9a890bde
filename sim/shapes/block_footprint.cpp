#include "sim/shapes/block_footprint.hpp"

#include "sim/machine/observer.hpp"

namespace warpchalk::shapes {
namespace {

// A loop reads the same elements over and over, so the runs are merged whenever they have doubled.
class GrowingSet {
public:
    void add(ElementSet::Run run) {
        runs_.push_back(run);
        if (runs_.size() < limit_) return;
        runs_ = ElementSet(std::move(runs_)).runs();
        limit_ = std::max(limit_, 2 * runs_.size());
    }
    ElementSet take() { return ElementSet(std::move(runs_)); }

private:
    std::vector<ElementSet::Run> runs_;
    std::size_t limit_ = 256;
};

class BlockWatcher final : public Observer {
public:
    BlockWatcher(inspect::Inspector& inspector, u32 launch, u64 block)
        : Observer(accesses), inspector_(inspector), launch_(launch), block_(block) {}

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        const Region& region = access.region;
        if (warp.block() != block_ || warp.launch().index != launch_ || region.space == Space::local ||
            region.space == Space::param || (region.space == Space::shared && access.kind == AccessKind::load))
            return;
        const inspect::Array& array = inspector_.array(warp, region, access.first);
        if (array.element.size == 0) return;
        Uses& uses = uses_[array.begin];
        uses.array = &array;
        access.for_each_stretch([&](u64 offset, u64 size) {
            const Address address = region.begin + offset;
            if (size == 0 || address - array.begin >= array.bytes) return;
            uses.used.add(elements_at(array, address, size));
            if (access.kind != AccessKind::load) uses.written.add(elements_at(array, address, size));
        });
    }

    BlockFootprint take() {
        BlockFootprint footprint;
        for (auto& [begin, uses] : uses_) footprint[begin] = {uses.array, uses.used.take(), uses.written.take()};
        return footprint;
    }

private:
    struct Uses {
        const inspect::Array* array = nullptr;
        GrowingSet used;
        GrowingSet written;
    };

    inspect::Inspector& inspector_;
    u32 launch_;
    u64 block_;
    std::map<Address, Uses> uses_;
};

}  // namespace

ElementSet::Run elements_at(const inspect::Array& array, Address address, u64 bytes) {
    const u64 size = array.element_size(1);
    const u64 offset = address - array.begin;
    return {offset / size, (std::min(offset + bytes, array.bytes) + size - 1) / size};
}

BlockFootprint block_footprint(Replay& replay, inspect::Inspector& inspector, u32 launch, u64 block) {
    const Span span = replay.span_of_blocks(launch, block, block);
    if (span.end - span.begin > longest_watched_block) return {};
    BlockWatcher watcher(inspector, launch, block);
    replay.watch(span, watcher);
    return watcher.take();
}

}  // namespace warpchalk::shapes
