// A trace's known accesses to global and constant memory, as analyses are told of them. A part is a base but the first.
#pragma once

#include <optional>

#include "sim/accelerate/trace/block_trace.hpp"
#include "sim/analysis/common/block_joiner.hpp"

namespace warpchalk {

// As the recorded block made it.
WarpAccess known_access(const BlockTrace& trace, const TraceStep& step);

// `execution` and `block` only give the event its view.
void send_sync_point(const BlockTrace::SyncPoint& sync_point, TraceExecution& execution, Block& block,
                     Observer& observer);

class TraceFootprint final : public BlockFootprint {
public:
    // Of so many `blocks` that follow one another in x.
    TraceFootprint(std::shared_ptr<const BlockTrace> trace, const Execution& grid, u32 blocks);

    std::span<const Part> parts() const override { return parts_; }
    const ByteSet& bytes(std::size_t part, Use use) override {
        std::optional<ByteSet>& known = bytes_[part][static_cast<std::size_t>(use)];
        return known ? *known : known.emplace(find_bytes(part, use));
    }
    void send(u64 index, u32 place, Observer& observer) override;

private:
    ByteSet find_bytes(std::size_t part, Use use) const;
    void send_block(u64 index, u32 place, Observer& observer);

    std::shared_ptr<const BlockTrace> trace_;
    const Launch& launch_;
    GlobalMemory& memory_;
    u32 blocks_;
    std::vector<u32> steps_;  // Those that are such accesses.
    std::vector<Part> parts_;
    std::vector<std::array<std::optional<ByteSet>, 3>> bytes_;
    // These are made only if blocks have to be sent, which may be after their grid's driver has gone.
    GridEffects effects_;
    std::optional<TraceExecution> execution_;
    Block block_;
};

}  // namespace warpchalk
