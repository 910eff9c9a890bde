// The asynchronous copies of one block. Each acts like a thread of its own, which starts after what its starter has
// done, and is before others only through a wait for its group or for the mbarrier that it signals.
//
// The Checker judges a copy's start as any other access. This judges what comes after the start.
// Not modelled: accesses by other blocks; and of the copies that read a word, all but the latest.
#pragma once

#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

#include "sim/analysis/race/block_order.hpp"
#include "sim/analysis/race/conflicts.hpp"
#include "sim/analysis/race/pending_stretches.hpp"

namespace warpchalk::race {

class AsyncCopies {
public:
    AsyncCopies(const Launch& launch, BlockOrder& order, Conflicts& conflicts)
        : launch_(launch), order_(order), conflicts_(conflicts) {}

    void clear();
    // Reports the copies that may still be using the bytes.
    void check(const WarpView& warp, const Event& event, const WarpAccess& access);
    // One end of a copy.
    void start(const Event& event, const WarpAccess& access, CopyStep::Ending ending);
    // The lanes' copies so far will signal the mbarriers at these addresses.
    void signal(const Event& event, const WarpAccess& access, CopyStep::Ending ending);
    void commit_or_wait(u32 warp, LaneMask lanes, const CopyStep& step, u32 place);

private:
    static constexpr u32 word_bytes = 4;
    static constexpr u32 page_words = 256;
    // Of a thread's waits and signals. Copies that end with an older one count as over.
    static constexpr std::size_t most_remembered = 512;

    // What is waited for separately.
    enum Queue : u8 { small, signalled, bulk_sources, bulk_targets, queue_count };

    // The latest copy to use a word. A thread numbers its copies from 1.
    struct Copy {
        u32 number = 0;
        u32 instruction = 0;
        Pc pc = 0;
        Role role;
        u16 thread = 0;
        Queue queue = small;
        u8 width = 0;
    };
    using Page = std::array<Copy, page_words>;

    struct WarpCopies {
        u32 first_thread = 0;
        Queue queue = small;
        LaneMask lanes = 0;
        std::array<u32, max_lanes> numbers{};
    };

    class Words {
    public:
        PendingStretches<WarpCopies> pending;

        Copy* find(Address address);
        Copy& make(Address address);

    private:
        std::unordered_map<u64, Page> pages_;
        u64 latest_number_ = ~u64{0};
        Page* latest_ = nullptr;
    };

    // It ends a thread's copies up to number `through`.
    struct End {
        u32 through = 0;
        Time time = 0;
        u32 place = 0;
        Address mbarrier = 0;
    };
    struct Progress {
        std::vector<u32> groups;  // The last copy of each that has not been waited for.
        std::vector<End> waits;
        std::vector<End> signals;
        u32 over = 0;  // Up to here, they are before every thread.
        // At the latest wait.
        u32 started_by_wait = 0;
        u32 committed_by_wait = 0;
        u32 wait_place = 0;
    };
    struct Starter {
        u32 started = 0;
        std::array<Progress, queue_count> queues;
    };

    Starter& starter(u32 warp, u32 lane);
    void wait(Progress& progress, u32 started, u32 groups_left, u32 place);
    bool is_over_for_all(const Progress& progress, u32 number) const;
    void forget_ended_copies();
    std::optional<Lapse> lapse_of(Copy& copy, u32 warp, u32 lane);
    void check_lane(Words& words, const WarpView& warp, const Event& event, const WarpAccess& access, u32 lane);

    const Launch& launch_;
    BlockOrder& order_;
    Conflicts& conflicts_;
    Words sources_;
    Words targets_;
    std::vector<Starter> starters_;  // By thread; empty until one is needed.
    Time forgotten_at_ = 0;          // The latest barrier by then.
};

}  // namespace warpchalk::race
