// Work is done when it is issued, except behind a kernel that was set aside because it spins on memory. That kernel
// goes on when the memory is written, and then so does all that had to wait for it.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <set>

#include "cuda/runtime/context/call.hpp"

namespace warpchalk::runtime {

// Where a piece of work stands among others. Events are by number, and 0 is none.
struct Turn {
    StreamId stream = no_stream;
    std::optional<host::Wait> awaits;
    u32 records = 0;
};

class Backlog {
public:
    void add_stream(StreamId stream, StreamKind kind);
    bool empty() const { return items_.empty(); }
    bool holds_up(const Turn& turn) const { return obstacles_.hold_up(turn); }
    bool mentions_event(u32 event) const;

    // It is done later, as this call's work.
    void defer(const Turn& turn, std::function<void()> work);
    // This launch, just made in that stream, has been set aside.
    void hold(StreamId stream, u32 launch);

    // Does all that can be done now.
    void go_on();
    // Returns once nothing holds up the host's wait, and may let go of the lock meanwhile. A deadlock ends the run.
    void wait_out(host::Wait wait);
    // Likewise as the program ends, when no thread of it will help.
    void wait_out_alone();
    // The host has asked, by a query or by reading the same flag again, whether a kernel has got further.
    void note_asking();

    bool is_polled(Address address, u64 size) const;
    // The pages of what kernels wait for.
    std::vector<PendingBytes> polled_pages() const;
    // While this stays the same, so do those.
    u64 changes() const { return changes_; }

private:
    using Clock = std::chrono::steady_clock;

    struct Item {
        Turn turn;
        HostCallSite site;
        u32 thread = 0;
        std::function<void()> work;  // Empty once it has begun.
        std::optional<u32> launch;
    };
    using Items = std::list<Item>;

    // What some items hold up.
    class Obstacles {
    public:
        explicit Obstacles(const std::set<StreamId>& blocking) : blocking_(blocking) {}
        void add(const Turn& turn);
        void remove(const Turn& turn);
        bool hold_up(const Turn& turn) const;

    private:
        bool hold_up(StreamId stream, bool new_work) const;

        const std::set<StreamId>& blocking_;
        std::multiset<StreamId> streams_;
        std::multiset<u32> events_;
        u64 in_blocking_streams_ = 0;
    };

    Items::iterator add(const Turn& turn, std::function<void()> work);
    void finish(Items::iterator item);
    bool do_next_work();
    void resume(u32 launch, bool last);
    bool resume_restless();
    u32 launch_in_the_way(host::Wait wait) const;
    void note_progress();
    bool is_past_timeout() const;
    [[noreturn]] void end_unchecked();
    void tick();

    std::set<StreamId> blocking_;  // Those that the legacy stream waits for.
    Items items_;                  // In the order of their issue.
    Obstacles obstacles_{blocking_};
    std::map<u32, Items::iterator> launches_;  // Those that are set aside.
    bool may_have_work_ = false;
    u64 changes_ = 0;

    std::set<pid_t> waiting_threads_;
    Clock::time_point progressed_at_;
    Clock::time_point next_resumption_;
    u64 askings_ = 0;  // Since then.
    u32 ticks_with_askings_ = 0;
    std::atomic<bool> ticking_ = false;
    bool has_ticker_ = false;
};

}  // namespace warpchalk::runtime
