#include "sim/shapes/block_footprint.hpp"

#include "sim/shapes/footprint_notes.hpp"

namespace warpchalk::shapes {
namespace {

class BlockWatcher final : public Observer {
public:
    BlockWatcher(FootprintNotes& notes, u32 launch, u64 block)
        : Observer(accesses), notes_(notes), launch_(launch), block_(block) {}

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        if (warp.block() == block_ && warp.launch().index == launch_) notes_.add(warp, access);
    }

private:
    FootprintNotes& notes_;
    u32 launch_;
    u64 block_;
};

}  // namespace

void FootprintNotes::GrowingSet::add(ElementSet::Run run) {
    runs_.push_back(run);
    if (runs_.size() < limit_) return;
    runs_ = ElementSet(std::move(runs_)).runs();
    limit_ = std::max(limit_, 2 * runs_.size());
}

void FootprintNotes::add(const WarpView& warp, const WarpAccess& access) {
    const Region& region = access.region;
    if (region.space == Space::local || region.space == Space::param ||
        (region.space == Space::shared && access.kind == AccessKind::load))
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

BlockFootprint FootprintNotes::take() {
    BlockFootprint footprint;
    for (auto& [begin, uses] : uses_) footprint[begin] = {uses.array, uses.used.take(), uses.written.take()};
    return footprint;
}

ElementSet::Run elements_at(const inspect::Array& array, Address address, u64 bytes) {
    const u64 size = array.element_size(1);
    const u64 offset = address - array.begin;
    return {offset / size, (std::min(offset + bytes, array.bytes) + size - 1) / size};
}

BlockFootprint block_footprint(Replay& replay, inspect::Inspector& inspector, u32 launch, u64 block) {
    const Span span = replay.span_of_blocks(launch, block, block);
    if (span.end - span.begin > longest_watched_block) return {};
    FootprintNotes notes(inspector);
    BlockWatcher watcher(notes, launch, block);
    replay.watch(span, watcher);
    return notes.take();
}

}  // namespace warpchalk::shapes
