#include "cuda/runtime/context/backlog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "cuda/runtime/context/context.hpp"
#include "cuda/runtime/host/issuer.hpp"
#include "cuda/runtime/host/other_threads.hpp"
#include "cuda/runtime/host/quiet_thread.hpp"

namespace warpchalk::runtime {
namespace {

using namespace std::chrono_literals;

constexpr auto time_between_ticks = 20ms;
constexpr auto time_between_looks = 2ms;
// Threads that pass a lock to and fro may all be seen blocked once, but not so often in a row.
constexpr u32 looks_that_mean_deadlock = 100;
// How long a host may do nothing but ask or wait before its kernel is taken for deadlocked.
constexpr auto patience_with_host = 10s;
constexpr u32 ticks_that_mean_asking = 20;
// A kernel that might go on by itself is left alone this long, so that a host which is quick gives the same run each
// time.
constexpr auto rest_before_resumption = 200ms;

const WaitingLaunch& waiting_launch(u32 launch) {
    return *session().simulation().waiting(launch);
}

}  // namespace

void Backlog::Obstacles::add(const Turn& turn) {
    streams_.insert(turn.stream);
    events_.insert(turn.records);
    in_blocking_streams_ += blocking_.count(turn.stream);
}

void Backlog::Obstacles::remove(const Turn& turn) {
    streams_.erase(streams_.find(turn.stream));
    events_.erase(events_.find(turn.records));
    in_blocking_streams_ -= blocking_.count(turn.stream);
}

bool Backlog::Obstacles::hold_up(StreamId stream, bool new_work) const {
    return streams_.contains(stream) || (stream == legacy_stream_id && in_blocking_streams_ != 0) ||
           (new_work && blocking_.contains(stream) && streams_.contains(legacy_stream_id));
}

bool Backlog::Obstacles::hold_up(const Turn& turn) const {
    if (streams_.empty()) return false;
    if (hold_up(turn.stream, true)) return true;
    if (!turn.awaits) return false;
    const auto [awaited, id] = *turn.awaits;
    if (awaited == host::Awaited::event) return events_.contains(id);
    return awaited == host::Awaited::device || hold_up(id, false);
}

void Backlog::add_stream(StreamId stream, StreamKind kind) {
    if (kind == StreamKind::blocking || kind == StreamKind::per_thread) blocking_.insert(stream);
}

bool Backlog::mentions_event(u32 event) const {
    return std::ranges::any_of(items_, [&](const Item& item) {
        const std::optional<host::Wait>& wait = item.turn.awaits;
        return item.turn.records == event || (wait && wait->awaited == host::Awaited::event && wait->id == event);
    });
}

Backlog::Items::iterator Backlog::add(const Turn& turn, std::function<void()> work) {
    obstacles_.add(turn);
    return items_.insert(items_.end(), {turn, current_site(), current_thread(), std::move(work)});
}

void Backlog::finish(Items::iterator item) {
    obstacles_.remove(item->turn);
    items_.erase(item);
    may_have_work_ = true;
}

void Backlog::defer(const Turn& turn, std::function<void()> work) {
    add(turn, std::move(work));
}

void Backlog::hold(StreamId stream, u32 launch) {
    auto item = std::ranges::find_if(items_, [&](const Item& each) { return each.turn.stream == stream; });
    if (item == items_.end()) item = add({stream}, nullptr);
    item->launch = launch;
    launches_[launch] = item;
    ++changes_;
    note_progress();
    ticking_ = true;
    if (std::exchange(has_ticker_, true)) return;
    start_quiet_thread([this] {
        for (;; std::this_thread::sleep_for(time_between_ticks))
            if (ticking_) run_between_calls([this] { tick(); });
    });
}

void Backlog::note_asking() {
    ++askings_;
    if (!launches_.empty()) count_time_in_runtime();
}

void Backlog::note_progress() {
    progressed_at_ = Clock::now();
    next_resumption_ = progressed_at_ + rest_before_resumption;
    askings_ = ticks_with_askings_ = 0;
}

bool Backlog::do_next_work() {
    if (!std::exchange(may_have_work_, false)) return false;
    Obstacles earlier(blocking_);
    auto item = items_.begin();
    for (; item != items_.end() && (!item->work || earlier.hold_up(item->turn)); ++item) earlier.add(item->turn);
    if (item == items_.end()) return false;
    may_have_work_ = true;
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the original is about to change.
    const HostCallSite own_site = current_site();
    set_current_site(item->site);
    ++context().work_issued;
    try {
        const InStream in_stream(item->turn.stream, item->thread);
        std::exchange(item->work, nullptr)();
    } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): it has been reported, and its call has long returned.
    }
    set_current_site(own_site);
    if (!item->launch) finish(item);
    return true;
}

void Backlog::resume(u32 launch, bool last) {
    const Items::iterator item = launches_.at(launch);
    const InStream by_itself(no_stream);
    ++changes_;
    ++context().work_issued;
    note_outcome(session().apply(host::Resume{launch, last}, item->site));
    if (session().simulation().waiting(launch) != nullptr) return;
    launches_.erase(launch);
    finish(item);
}

void Backlog::go_on() {
    while (!items_.empty()) {
        // A fault stops every kernel.
        if (context().fault.happened())
            for (const auto& [launch, item] : std::exchange(launches_, {})) finish(item);
        if (do_next_work()) continue;
        const auto woken = std::ranges::find_if(
            launches_, [](const auto& each) { return session().simulation().has_news(waiting_launch(each.first)); });
        if (woken == launches_.end()) return;
        resume(woken->first, false);
        note_progress();
    }
}

// Those that count their tries, or have a limit of time, may get further without help. False if there are none.
bool Backlog::resume_restless() {
    std::vector<u32> restless;
    for (const auto& [launch, item] : launches_)
        if (!waiting_launch(launch).stuck) restless.push_back(launch);
    for (const u32 launch : restless) resume(launch, false);
    return !restless.empty();
}

bool Backlog::is_past_timeout() const {
    const std::chrono::duration<double> limit(session().timeout_seconds());
    return limit.count() > 0 && Clock::now() - progressed_at_ > limit;
}

void Backlog::end_unchecked() {
    const HostCallSite& site = launches_.begin()->second->site;
    session().leave_unchecked(
        {fmt::format("the rest of the kernel that is launched{}, and all that follows it", site.at_text()),
         fmt::format("That kernel has waited {} s for memory to change, and the host has not changed it. If the host "
                     "needs longer, raise --timeout.",
                     session().timeout_seconds()),
         site.where()});
    session().end_process(0);
}

void Backlog::wait_out(host::Wait wait) {
    u32 looks = 0;
    for (go_on(); holds_up({.awaits = wait}); go_on()) {
        const u64 changes_before = changes_;
        const bool restless = resume_restless();
        waiting_threads_.insert(this_task());
        OtherThreads others = OtherThreads::none;
        without_lock([&others, ignored = waiting_threads_] {
            others = look_at_other_threads(ignored);
            if (others != OtherThreads::none) std::this_thread::sleep_for(time_between_looks);
        });
        waiting_threads_.erase(this_task());
        go_on();
        if (restless || changes_ != changes_before || launches_.empty() || !holds_up({.awaits = wait})) {
            looks = 0;
            continue;
        }
        looks = others == OtherThreads::blocked ? looks + 1 : 0;
        if (others == OtherThreads::none || looks == looks_that_mean_deadlock ||
            (others == OtherThreads::unknown && Clock::now() - progressed_at_ > patience_with_host))
            resume(launch_in_the_way(wait), true);
    }
}

u32 Backlog::launch_in_the_way(host::Wait wait) const {
    for (const auto& [launch, item] : launches_) {
        Obstacles alone(blocking_);
        alone.add(item->turn);
        if (alone.hold_up({.awaits = wait})) return launch;
    }
    return launches_.begin()->first;
}

void Backlog::wait_out_alone() {
    for (go_on(); !launches_.empty(); go_on())
        if (!resume_restless()) resume(launches_.begin()->first, true);
}

void Backlog::tick() {
    go_on();
    ticking_ = !launches_.empty();
    if (!ticking_) return;
    const Clock::time_point began = Clock::now();
    if (std::exchange(askings_, 0) != 0) ++ticks_with_askings_;
    if (std::ranges::any_of(launches_, [](const auto& each) { return !waiting_launch(each.first).stuck; })) {
        if (began < next_resumption_) return;
        resume_restless();
        // The host needs the lock too.
        next_resumption_ = Clock::now() + 3 * (Clock::now() - began);
    } else if (ticks_with_askings_ >= ticks_that_mean_asking && began - progressed_at_ > patience_with_host) {
        resume(launches_.begin()->first, true);
    } else if (is_past_timeout()) {
        end_unchecked();
    }
}

bool Backlog::is_polled(Address address, u64 size) const {
    return std::ranges::any_of(launches_, [&](const auto& each) {
        const std::map<Address, u32>& polled = waiting_launch(each.first).polled;
        const auto after = polled.lower_bound(address + size);
        return after != polled.begin() && std::prev(after)->first + std::prev(after)->second > address;
    });
}

std::vector<PendingBytes> Backlog::polled_pages() const {
    std::vector<PendingBytes> pages;
    for (const auto& [launch, item] : launches_)
        for (const auto& [address, width] : waiting_launch(launch).polled)
            if (pages.empty() || pages.back().address != page_of(address))
                pages.push_back({page_of(address), page_bytes, true});
    return pages;
}

}  // namespace warpchalk::runtime
