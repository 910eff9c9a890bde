#include "cuda/runtime/traps/registered_pages.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

namespace warpchalk::runtime {
namespace {

constexpr std::size_t most_guarded = 1024;
// Each costs about 10 microseconds. The allowance is renewed whenever the work on the memory changes.
constexpr u64 neighbour_faults_allowed = 4096;
constexpr u64 neighbour_faults_ever = 100'000;

std::array<GuardedPages, most_guarded> guarded_table;
std::span<GuardedPages> guarded;
std::atomic<pthread_t> table_holder = 0;
u64 lifts = 0;
bool lowered = false;
u64 table_changes = 0;
u64 neighbour_faults = 0;
u64 neighbour_faults_end = 0;

// A thread that holds it may fault on its own stack, and come here again.
class TableLock {
public:
    TableLock() : nested_(table_holder == pthread_self()) {
        for (pthread_t none = 0; !nested_ && !table_holder.compare_exchange_weak(none, pthread_self()); none = 0)
            sched_yield();
    }
    ~TableLock() {
        if (!nested_) table_holder = 0;
    }
    TableLock(const TableLock&) = delete;
    TableLock& operator=(const TableLock&) = delete;

private:
    bool nested_;
};

void protect(const GuardedPages& pages, int rights) {
    if (pages.begin < pages.end) mprotect(pointer_to(pages.begin), pages.end - pages.begin, rights);
}

// Before the session's own handler. The thread that held the lock is not in the fork.
[[gnu::constructor(101)]] void free_table_in_forks() {
    pthread_atfork(nullptr, nullptr, [] { table_holder = 0; });
}

}  // namespace

bool guard_registered_pages(std::span<const GuardedPages> pages) {
    const TableLock lock;
    guarded = std::span(guarded_table).first(std::min(pages.size(), most_guarded));
    std::ranges::copy(pages.first(guarded.size()), guarded.begin());
    neighbour_faults_end = std::min(neighbour_faults + neighbour_faults_allowed, neighbour_faults_ever);
    ++table_changes;
    return guarded.size() == pages.size();
}

void lift_registered_pages() {
    const TableLock lock;
    ++lifts;
    if (!lowered) return;
    for (const GuardedPages& pages : guarded) protect(pages, PROT_READ | PROT_WRITE);
    lowered = false;
}

void lower_registered_pages() {
    const TableLock lock;
    if (--lifts != 0) return;
    lowered = true;
    // Where two share a page, the stricter comes last.
    for (const bool readable : {true, false})
        for (const GuardedPages& pages : guarded)
            if (pages.readable == readable) protect(pages, readable ? PROT_READ : PROT_NONE);
}

bool touches_guarded_block(const Touch& touch) {
    const TableLock lock;
    return std::ranges::any_of(guarded, [&](const GuardedPages& pages) {
        return touch.address < pages.block_end && pages.block_begin < touch.address + touch.size;
    });
}

RegisteredFault explain_fault(Address address) {
    static thread_local u64 changes_seen = 0;
    const TableLock lock;
    const auto holds = [&](const GuardedPages& pages) { return address >= pages.begin && address < pages.end; };
    if (std::ranges::none_of(guarded, holds))
        return std::exchange(changes_seen, table_changes) == table_changes ? RegisteredFault::programs
                                                                           : RegisteredFault::outdated;
    for (const GuardedPages& pages : guarded)
        if (address >= pages.block_begin && address < pages.block_end) return RegisteredFault::registered;
    if (++neighbour_faults < neighbour_faults_end) return RegisteredFault::neighbour;
    for (GuardedPages& pages : guarded) {
        if (!holds(pages)) continue;
        address < pages.block_begin ? pages.begin += page_bytes : pages.end -= page_bytes;
    }
    ++table_changes;
    return RegisteredFault::outdated;
}

}  // namespace warpchalk::runtime
