// Gathers a block's footprint from its accesses, for whichever observer sees them.
#pragma once

#include "sim/machine/observer.hpp"
#include "sim/shapes/block_footprint.hpp"

namespace warpchalk::shapes {

class FootprintNotes {
public:
    explicit FootprintNotes(inspect::Inspector& inspector) : inspector_(inspector) {}

    void add(const WarpView& warp, const WarpAccess& access);
    BlockFootprint take();

private:
    // A loop reads the same elements over and over, so the runs are merged whenever they have doubled.
    class GrowingSet {
    public:
        void add(ElementSet::Run run);
        ElementSet take() { return ElementSet(std::move(runs_)); }

    private:
        std::vector<ElementSet::Run> runs_;
        std::size_t limit_ = 256;
    };
    struct Uses {
        const inspect::Array* array = nullptr;
        GrowingSet used;
        GrowingSet written;
    };

    inspect::Inspector& inspector_;
    std::map<Address, Uses> uses_;
};

}  // namespace warpchalk::shapes
