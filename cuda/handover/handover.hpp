// What a device hands to its host, and how marking disturbs that. A program's runtime and the marker's replay both use
// this, so that they agree on what the pieces are.
#pragma once

#include <map>
#include <span>
#include <string>

#include "sim/device/simulation.hpp"
#include "sim/machine/observer.hpp"

namespace warpchalk {

// Finds the managed and pinned memory that the device has written, which the host reads with no copy.
class SharedResults : public Observer {
public:
    using Sizes = std::map<Address, u64>;

    SharedResults() : Observer(accesses) {}

    void on_access(const WarpView& warp, const WarpAccess& access) override;
    void on_uncounted(const WarpView& warp, const UncountedAccess& access) override;
    // For each event, once it is applied. Gives whole allocations, when the host has waited.
    Sizes handed_over_by(const HostEvent& event, const Simulation& simulation);

private:
    void note_written(const Allocation* allocation);

    Sizes written_;
};

bool is_shared_with_host(AllocationKind kind);

// Bytes have no type, so these go by a word's bits.
bool seems_float(u32 word);
bool seems_small_integer(u32 word);
// Another word, far from this one as a number of any type. A count or an index only shrinks.
u32 disturbed_word(u32 word, u64 noise);

void disturb(std::span<std::byte> bytes, u64 seed);
// Its digits, or its letters if it has none.
void disturb_text(std::span<char> text);

// Names each piece of a run's results by its bytes, and by how many came before: a copy of an answer has the same
// bytes as the answer that a decoy worked out.
class PieceNames {
public:
    u64 next(std::span<const std::byte> bytes);

private:
    u64 count_ = 0;
};

}  // namespace warpchalk
