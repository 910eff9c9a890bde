// Who has touched which bytes. A line of 128 bytes lists the runs of lanes that landed in it, so a coalesced access
// costs one entry and not one for each word. Room is taken only for what is touched, and clearing is as cheap.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "sim/analysis/race/event.hpp"
#include "sim/analysis/race/page_table.hpp"

namespace warpchalk::race {

inline constexpr u32 shadow_line_bytes = 128;

// Consecutive lanes of one event, evenly spaced within one line. Or a walk: one lane, and bytes that it touched in
// turn.
struct Run {
    static constexpr u32 widest_stride = 63;

    u32 event;
    u32 lane : 6;
    u32 more_lanes : 6;
    u32 stride : 6;  // 0 if they all have one address.
    u32 first_byte : 7;
    u32 last_byte : 7;

    LaneMask lanes() const { return first_lanes(more_lanes + 1U) << lane; }
    bool lies_like(const Run& other) const {
        return std::bit_cast<u64>(*this) >> 32 == std::bit_cast<u64>(other) >> 32;
    }
};

// Its runs are in the order in which they were made.
class ShadowLine {
public:
    ShadowLine() = default;
    ~ShadowLine() { clear(); }
    ShadowLine(const ShadowLine&) = delete;
    ShadowLine& operator=(const ShadowLine&) = delete;

    std::span<Run> runs() { return {doublings_ != 0 ? many_ : few_.data(), size_}; }
    void push(Run run) {
        if (size_ == inline_runs << doublings_) grow();
        ++size_;
        runs().back() = run;
    }
    void truncate(std::size_t size) { size_ = static_cast<u32>(size); }
    void clear();

    // More accesses of this role to these words can neither race with what is here nor add to it.
    Role settled_role;
    u32 settled_words = 0;
    u32 touched_words = 0;  // No run reaches outside these.

private:
    static constexpr u32 inline_runs = 2;

    void grow();

    u32 size_ : 27 = 0;
    u32 doublings_ : 5 = 0;
    union {
        std::array<Run, inline_runs> few_{};
        Run* many_;
    };
};

class Shadow {
public:
    ShadowLine& line(Address address) { return pages_[address / page_bytes][address / shadow_line_bytes % page_lines]; }

    // An event starts with one use, and is forgotten when it has none left.
    u32 add(const Event& event);
    Event& event(u32 index) { return events_[index / chunk_events][index % chunk_events]; }
    void drop_use(u32 index) {
        if (--event(index).uses == 0) free_events_.push_back(index);
    }

    // Visits (the line's address, a run, its event), in no order.
    template <class Visit>
    void for_each_run(const Visit& visit) {
        for (const auto& [number, lines] : pages_.all())
            for (u64 i = 0; i < page_lines; ++i)
                for (const Run& run : (*lines)[i].runs())
                    visit(number * page_bytes + i * shadow_line_bytes, run, event(run.event));
    }

    // It has so many events that it had better let one stand for a walk.
    bool is_crowded() const { return events_made_ >= events_that_crowd; }
    bool empty() const { return events_made_ == 0; }
    void clear();

private:
    static constexpr u64 page_lines = 32;
    static constexpr u64 page_bytes = page_lines * shadow_line_bytes;
    static constexpr u32 chunk_events = 256;
    static constexpr u32 events_that_crowd = 1 << 17;

    PageTable<std::array<ShadowLine, page_lines>> pages_;
    Pool<std::array<Event, chunk_events>> events_;
    std::vector<u32> free_events_;
    u32 events_made_ = 0;
};

}  // namespace warpchalk::race
