// For a Speculation that can judge a block which follows a trace by the bytes that it touches. Such a block sends it no
// event at all. It touches what the recorded block did, which showed no evidence, with each array's bytes shifted.
// A few blocks in a row may come as one, if none stores to bytes of a part that another of them touches.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sim/machine/observer.hpp"

namespace warpchalk {

// Some bytes of an array, by their offsets, in two forms.
struct ByteSet {
    struct Stretch {
        u64 offset = 0;
        u64 size = 0;
    };
    struct Word {
        u64 offset = 0;  // A multiple of 64.
        u64 bits = 0;
    };

    std::vector<Stretch> stretches;
    std::vector<Word> words;

    // Visits (a multiple of 64, a bit for each byte from there) of the bytes `shift` further on.
    template <class Visit>
    void for_each_word(u64 shift, const Visit& visit) const {
        const u64 within = shift % 64;
        if (within == 0) {
            for (const auto& [offset, bits] : words) visit(offset + shift, bits);
            return;
        }
        for (const auto& [offset, bits] : words) {
            const u64 start = offset + (shift - within);
            if (bits << within != 0) visit(start, bits << within);
            if (within != 0 && bits >> (64 - within) != 0) visit(start + 64, bits >> (64 - within));
        }
    }
};

// What all the blocks that follow one trace have in common.
class BlockFootprint {
public:
    enum class Use : u8 { loaded, stored, touched };

    // The plain accesses to a global or constant array that shift alike. An array may have several of these.
    struct Part {
        Region region;
        bool loads = false;
        u64 stored_bytes = 0;  // A byte counts each time that it is stored.
        u32 store_width = 0;   // 0 unless all stores have one.
    };

    virtual ~BlockFootprint() = default;

    virtual std::span<const Part> parts() const = 0;
    // In the recorded block. They are worked out when first asked for.
    virtual const ByteSet& bytes(std::size_t part, Use use) = 0;
    // Sends what `Speculation::on_deferred` would have had, as plain events with no values.
    virtual void send(u64 block, u32 place, Observer& observer) = 0;
};

struct TracedBlock {
    const std::shared_ptr<BlockFootprint>& footprint;
    u64 index = 0;
    std::span<const u64> shifts;  // By part, modulo 2^64.
};

class BlockJoiner {
public:
    virtual ~BlockJoiner() = default;

    // It is asked only if it wants none of the block's other accesses.
    virtual bool can_ever_join(BlockFootprint& /*footprint*/) const { return true; }
    // Before the block runs. If this or `accepts` is false, its accesses are deferred as usual.
    virtual bool can_join(const TracedBlock& /*block*/) { return true; }
    // Then `accepts` is called once the block has run, to look at what it has left in memory.
    virtual bool looks_at_results() const { return false; }
    virtual bool accepts(const TracedBlock& /*block*/) const { return true; }
    virtual void on_whole_block(const TracedBlock& /*block*/) {}
};

}  // namespace warpchalk
