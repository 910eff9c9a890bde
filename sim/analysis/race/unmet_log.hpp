// Most threads of most kernels write only global memory of their own. An access cannot race yet if no other thread has
// touched its bytes, or if all have only read them, so it is merely noted. If a later access may race, the exact
// detector first gets all that it has missed, in order: so it judges as if it had seen everything at once.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "sim/analysis/race/event.hpp"
#include "sim/analysis/race/touched_bytes.hpp"
#include "sim/base/function_ref.hpp"
#include "sim/base/host_size.hpp"

namespace warpchalk::race {

class UnmetLog {
public:
    // Before a launch. `cell_bytes` is best the width of its narrowest access.
    void prepare(u32 warp_size, u32 cell_bytes);

    // Marks the access's bytes. If false, the caller must `flush`, and then check the access.
    // `has_clocks`: more than its standing orders the warp after other threads.
    bool take(const Event& event, const WarpAccess& access, Standing standing, bool has_clocks);

    // `parts` has a bit for those that are checked.
    bool can_take(const TracedBlock& block, u64 parts) { return !given_up_ && touched_.admits(block, parts); }
    void take(const TracedBlock& block, u64 parts);

    bool needs_flush() const { return !flushing_ && !series_.empty(); }
    // The callbacks may call `take`, which then refuses.
    void flush(FunctionRef<void(const Access&, Standing)> check,
               FunctionRef<void(BlockFootprint&, u64 block)> check_block);
    void clear();

private:
    // Each lane lies a width after the one before it, whether that takes part or not.
    static constexpr u64 in_a_row = ~u64{0};

    // A deque whose blocks are large enough to cost nothing.
    template <class T>
    class Pile {
    public:
        u64 size() const { return size_; }
        T& operator[](u64 index) const { return (*blocks_[host_size(index / in_block)])[host_size(index % in_block)]; }
        T& push() {
            if (size_ == blocks_.size() * in_block) blocks_.push_back(std::make_unique<Block>());
            return (*this)[size_++];
        }
        void truncate(u64 size) { size_ = size; }
        void clear() {
            size_ = 0;
            if (blocks_.size() > 1) blocks_.resize(1);
        }

    private:
        static constexpr std::size_t in_block = 128;
        using Block = std::array<T, in_block>;

        std::vector<std::unique_ptr<Block>> blocks_;
        u64 size_ = 0;
    };

    // The offsets of so many lanes; a wider warp takes two. Addresses that come from data each have a shape of their
    // own.
    struct Shape {
        static constexpr u32 lanes = 32;

        Address first = 0;  // Of the access that it was made for.
        std::array<s32, lanes> offsets{};
    };

    // Where the lanes of an access lie.
    struct Placing {
        Address origin = 0;    // From its shape's `first`, or else of lane 0.
        u64 shape = in_a_row;  // Into `shapes_`.
    };

    // What changes steadily from one of an instruction's accesses to the next. It has no padding.
    struct Course {
        Placing placing;
        u64 instruction;
        Time time;
        u32 warp;
        Standing standing;
    };
    using Steps = std::array<u64, sizeof(Course) / sizeof(u64)>;

    struct Entry {
        u64 block = 0;
        LaneMask lanes = 0;
        Pc pc = 0;
        Role role;
        u8 width = 0;
        Steps course{};

        bool is_like(const Entry& other) const;
    };

    // `period` entries, taken in turn for `count` accesses, each its steps further in every round. Or `count` blocks.
    struct Series {
        u64 count = 0;
        u64 period = 0;
        std::shared_ptr<BlockFootprint> footprint;
        u64 first_block = 0;
    };

    // Of an access of a series, where they are not those of its entry.
    struct OtherLanes {
        u64 access = 0;
        LaneMask lanes = 0;
    };

    // An access that its threads may come back to.
    struct Visit {
        u64 block = 0;
        LaneMask lanes = 0;
        Placing placing;
        u8 warp = 0;
        u8 width = 0;
    };

    Address address_in(Placing placing, u32 width, u32 lane) const;
    Placing placing_of(Pc pc, const WarpAccess& access);
    bool holds(const Visit& visit, const Event& event, const WarpAccess& access) const;
    const Visit* find_own(const Event& event, const WarpAccess& access);
    void remember(const Visit& visit);
    bool continues(const Entry& entry);
    void append(const Entry& entry);
    bool is_too_long() const;
    bool refuse();
    void forget_entries();

    u32 warp_size_ = 0;
    TouchedBytes touched_;
    std::deque<Series> series_;
    Pile<Entry> entries_;
    Pile<Steps> steps_;  // For the entries that have come round again.
    Pile<Shape> shapes_;
    Pile<OtherLanes> other_lanes_;
    u64 access_count_ = 0;
    u64 round_ = 0;  // Of the access that would continue the last series.
    u64 turn_ = 0;
    std::array<u64, 64> latest_shapes_{};  // By the low bits of the Pc.
    u64 last_shape_ = 0;
    std::vector<Visit> visits_;  // The latest, in a ring.
    u64 visit_count_ = 0;
    u64 found_visit_ = 0;
    u64 visits_to_search_ = 0;  // Each access adds a few, so that searches cannot outgrow the work.
    u64 fresh_ = 0;             // Accesses that met nothing, since the latest flush.
    u64 taken_ = 0;
    u64 refused_ = 0;
    bool given_up_ = false;  // Until it is cleared.
    bool flushing_ = false;
};

}  // namespace warpchalk::race
