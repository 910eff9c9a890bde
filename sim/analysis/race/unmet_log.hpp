// Most threads of most kernels touch only global memory of their own. An access to bytes that nothing has touched
// cannot race yet, so it is only noted, with a bit for each byte. If a later access meets any, the exact detector first
// gets all that it has missed, in order: so it judges as if it had seen everything at once.
#pragma once

#include <deque>

#include "sim/analysis/common/block_joiner.hpp"
#include "sim/analysis/race/event.hpp"
#include "sim/analysis/race/page_table.hpp"
#include "sim/base/function_ref.hpp"

namespace warpchalk::race {

class UnmetLog {
public:
    // Marks the access's bytes. If false, the caller must `flush`, and then check the access.
    bool take(const Event& event, const WarpAccess& access, u32 warp_size);

    // `parts` has a bit for those that are checked, of which no two are of one array.
    bool can_take(const TracedBlock& block, u64 parts);
    void take(const TracedBlock& block, u64 parts);

    bool needs_flush() const { return !flushing_ && (!series_.empty() || !shapes_.empty()); }
    // The callbacks may call `take`, which then refuses.
    void flush(FunctionRef<void(const Access&)> check, FunctionRef<void(BlockFootprint&, u64 block)> check_block);
    void clear();

private:
    static constexpr u64 page_bytes = 1 << 16;
    static constexpr std::size_t dense_shape = ~std::size_t{0};

    // What changes steadily from one of an instruction's accesses to the next: its address, warp, step, time and shape.
    using Course = std::array<u64, 5>;

    // The offsets of so many lanes; a wider warp takes two. Addresses that come from data each have a shape of their
    // own.
    struct Shape {
        static constexpr u32 lanes = 32;

        Address first = 0;  // Of the access that it was made for.
        std::array<s32, lanes> offsets{};
    };

    struct Entry {
        Event event;
        LaneMask lanes = 0;
        Address first = 0;                // From its shape's, if it has one.
        std::size_t shape = dense_shape;  // Into `shapes_`.
        Course step{};

        Course course() const { return {first, event.warp, event.instruction, event.time, shape}; }
        Course course_in(u64 round) const;
        bool is_like(const Entry& other) const;
    };

    // `period` entries, taken in turn for `count` accesses, each a step further in every round. Or `count` blocks.
    struct Series {
        u64 count = 0;
        u64 period = 0;
        std::shared_ptr<BlockFootprint> footprint;
        u64 first_block = 0;
    };

    using Bits = std::array<u64, page_bytes / 64>;

    u64& word_at(Address address) { return touched_[address / page_bytes][address % page_bytes / 64]; }
    // Visits (a word of `touched_`, the block's bits in it).
    template <class Visit>
    void for_each_word(const TracedBlock& block, u64 parts, const Visit& visit);
    // Gives the number of its bytes, if none was marked before and no two lanes share one; and else less.
    u64 mark(const WarpAccess& access);
    std::size_t shape_of(Pc pc, const WarpAccess& access);
    bool is_own(const Entry& entry) const;
    bool continues(const Entry& entry);
    void append(const Entry& entry);
    void forget_entries();

    // A loop over a grid goes through all of an array's pages with each warp.
    PageTable<Bits, 10> touched_;
    std::deque<Series> series_;
    std::deque<Entry> entries_;
    std::deque<Shape> shapes_;
    u32 warp_size_ = 0;
    std::array<std::size_t, 64> latest_shapes_{};  // By the low bits of the Pc.
    std::array<Entry, 4> latest_{};                // Of those that were new. None has lanes after a flush.
    u64 fresh_ = 0;                                // Accesses since the latest flush.
    u64 taken_ = 0;
    u64 refused_ = 0;
    bool given_up_ = false;  // Until it is cleared.
    bool flushing_ = false;
};

}  // namespace warpchalk::race
