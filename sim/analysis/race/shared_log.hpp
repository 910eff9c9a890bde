// Shared memory is checked a barrier interval at a time. Its accesses are only logged, and most logs never reach the
// exact detector: they hold no write, or the very same accesses were found clean before.
#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "sim/analysis/race/checker.hpp"

namespace warpchalk::race {

// What decides whether a logged access races with another of its interval. It has no padding.
struct Footprint {
    LaneMask lanes = 0;
    u32 first = 0;  // From the start of the shared window.
    Role role;
    u32 shape = 0;
    u16 warp = 0;
    u16 width = 0;
};

// What the logs of all the blocks of a launch have taught.
class KnownPatterns {
public:
    static constexpr u32 dense_shape = 0;

    explicit KnownPatterns(const Launch& launch);

    // Numbers the lanes' offsets.
    u32 shape_of(Pc pc, const s64* lane_offsets);
    const s64* offsets_of(u32 shape) const { return shape == dense_shape ? nullptr : &offsets_[(shape - 1) * lanes_]; }

    bool is_clean(std::span<const Footprint> interval) const;
    void remember_clean(std::span<const Footprint> interval);

    // Then the logs must be flushed, and this cleared.
    bool is_full() const { return offsets_.size() > most_offsets; }
    void clear();

private:
    static constexpr std::size_t most_offsets = std::size_t{1} << 20;

    std::size_t lanes_;
    std::vector<s64> offsets_;
    std::unordered_multimap<u64, u32> shapes_;
    std::array<u32, 256> latest_shape_{};  // By the low bits of the Pc.
    std::unordered_multimap<u64, std::vector<Footprint>> clean_;
    std::size_t clean_footprints_ = 0;
};

// The shared memory of one resident block.
class SharedLog {
public:
    SharedLog(const Launch& launch, const BlockOrder& order, KnownPatterns& patterns, Checker& checker)
        : launch_(launch), order_(order), patterns_(patterns), checker_(checker) {}

    void add(const Event& event, Pc pc, const WarpAccess& access) {
        // Filled in place: copying a struct whose fields have just been stored stalls the processor.
        Footprint& footprint = footprints_.emplace_back();
        footprint.lanes = access.lanes;
        footprint.first = static_cast<u32>(access.first);
        footprint.role = event.role;
        footprint.shape = access.dense        ? KnownPatterns::dense_shape
                          : event.role.atomic ? keep_offsets(access)
                                              : patterns_.shape_of(pc, access.offsets);
        footprint.warp = event.warp;
        footprint.width = event.width;
        Detail& detail = details_.emplace_back();
        detail.instruction = event.instruction;
        detail.pc = event.pc;
        detail.values = static_cast<u32>(values_.size());
        all_roles_ |= event.role.bits();
        has_plain_ = has_plain_ || !event.role.atomic;
        if (access.values != nullptr) keep_values(access);
        if (footprints_.size() == most_entries) flush();
    }
    // Checks what is logged. It must be called before the order among some of the block's threads changes.
    void flush();
    // At a barrier of the whole block, or at its end.
    void end_interval() {
        if (!footprints_.empty() || !shadow_.empty()) settle();
    }

private:
    static constexpr std::size_t most_entries = std::size_t{1} << 17;
    static constexpr u32 unnumbered_shape = ~u32{0};

    struct Detail {
        u64 instruction = 0;
        Pc pc = 0;
        u32 values = 0;
    };

    void keep_values(const WarpAccess& access);
    // The shapes of atomics come from data as a rule, and are numbered only if they have to be checked.
    u32 keep_offsets(const WarpAccess& access);
    void number_shapes();
    void check_entry(const Footprint& footprint, const Detail& detail);
    void settle();
    void forget_entries();

    const Launch& launch_;
    const BlockOrder& order_;
    KnownPatterns& patterns_;
    Checker& checker_;

    std::vector<Footprint> footprints_;
    std::vector<Detail> details_;
    std::vector<std::byte> values_;
    std::vector<s64> offsets_;
    u32 all_roles_ = 0;
    bool has_plain_ = false;

    Shadow shadow_;
    std::vector<std::byte> stored_;  // What the stores that the shadow holds have left in memory.
};

}  // namespace warpchalk::race
