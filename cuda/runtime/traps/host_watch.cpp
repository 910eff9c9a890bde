#include "cuda/runtime/traps/host_watch.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "cuda/runtime/traps/registered_pages.hpp"
#include "cuda/runtime/traps/system_calls.hpp"

namespace warpchalk::runtime {
namespace {

// Each takes two or more of the 65,530 mappings that Linux lets a process have.
constexpr std::size_t most_watched = 12'000;

// Only the first thread has another stack to take signals on.
bool is_on_later_threads_stack(Address address) {
    pthread_attr_t attributes;
    if (syscall(SYS_gettid) == getpid() || pthread_getattr_np(pthread_self(), &attributes) != 0) return false;
    void* stack = nullptr;
    std::size_t size = 0;
    pthread_attr_getstack(&attributes, &stack, &size);
    pthread_attr_destroy(&attributes);
    return address - address_of(stack) < size;
}

// Visits the entries of a map by address that may overlap these bytes.
template <typename Map, typename Visit>
void for_each_near(Map& map, Address address, u64 size, Visit visit) {
    auto each = map.upper_bound(address);
    if (each != map.begin()) --each;
    for (; each != map.end() && each->first < address + size; ++each) visit(each->first, each->second);
}

}  // namespace

bool HostWatch::add(Address address, u64 size, u8 reasons) {
    if (stopped_ || own_.size() == most_watched || !is_in_mappings(address) ||
        !stop_system_calls_on(mappings_begin, mappings_end) ||
        mremap(pointer_to(address), 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, pointer_to(address + alias_distance)) ==
            MAP_FAILED)
        return false;
    own_.try_emplace(address, address, size, reasons);
    with_writes_.insert(address);
    return true;
}

bool HostWatch::add_registered(Address address, u64 size) {
    if (stopped_ || !stop_system_calls_on(page_of(address), round_up(address + size, page_bytes))) return false;
    registered_[address] = {address + size, is_on_later_threads_stack(address)};
    return true;
}

void HostWatch::remove(Address address) {
    if (const auto memory = own_.extract(address))
        munmap(pointer_to(address + alias_distance), memory.mapped().end() - address);
    with_writes_.erase(address);
    with_touches_.erase(address);
    if (registered_.erase(address) != 0) guard_registered();
}

void HostWatch::stop() {
    const LiftedPages lifted;
    stopped_ = true;
    for (auto& [address, memory] : own_) memory.stop_watching();
    registered_.clear();
    guard_registered();
}

WatchedMemory* HostWatch::memory_at(Address address) {
    const auto after = own_.upper_bound(address);
    if (after == own_.begin()) return nullptr;
    WatchedMemory& memory = std::prev(after)->second;
    return address < round_up(memory.end(), page_bytes) ? &memory : nullptr;
}

bool HostWatch::set_pending(std::vector<PendingBytes> pending) {
    const auto same = [](const PendingBytes& a, const PendingBytes& b) {
        return a.address == b.address && a.size == b.size && a.written == b.written;
    };
    if (std::ranges::equal(pending, pending_, same)) return true;
    const std::vector<PendingBytes> before = std::exchange(pending_, std::move(pending));
    const auto for_each_part = [&](const std::vector<PendingBytes>& list, auto visit) {
        for (const PendingBytes& bytes : list)
            for_each_near(own_, bytes.address, bytes.size, [&](Address address, WatchedMemory& memory) {
                if (memory.end() <= bytes.address) return;
                visit(memory, bytes);
                // It may have had to stop watching.
                with_writes_.insert(address);
            });
    };
    for_each_part(before, [](WatchedMemory& memory, const PendingBytes& bytes) {
        memory.drop_reason(bytes.address, bytes.size, WatchedMemory::being_read | WatchedMemory::being_written);
    });
    for_each_part(pending_, [](WatchedMemory& memory, const PendingBytes& bytes) {
        memory.add_reason(bytes.address, bytes.size,
                          bytes.written ? WatchedMemory::being_written : WatchedMemory::being_read);
    });
    const auto protect = [](WatchedMemory& memory, const PendingBytes& bytes) {
        memory.protect(bytes.address, bytes.size);
    };
    for_each_part(before, protect);
    for_each_part(pending_, protect);
    return registered_.empty() || guard_registered();
}

bool HostWatch::guard_registered() const {
    std::vector<GuardedPages> pages;
    for (const PendingBytes& bytes : pending_) {
        for_each_near(registered_, bytes.address, bytes.size, [&](Address address, const Registered& block) {
            const Address begin = std::max(bytes.address, address);
            const Address end = std::min(bytes.address + bytes.size, block.end);
            if (begin >= end) return;
            pages.push_back({block.whole_pages_only ? round_up(begin, page_bytes) : page_of(begin),
                             block.whole_pages_only ? page_of(end) : round_up(end, page_bytes), !bytes.written, address,
                             block.end});
        });
    }
    return guard_registered_pages(pages);
}

std::optional<Touch> HostWatch::pending_part(const Touch& touch) {
    std::optional<Touch> part;
    const auto keep = [&](Address begin, Address end) {
        begin = std::max(begin, touch.address);
        end = std::min(end, touch.address + touch.size);
        if (!part && begin < end) part = {begin, end - begin, touch.writes, touch.atomic};
    };
    const u8 reasons = WatchedMemory::being_written | (touch.writes ? WatchedMemory::being_read : 0);
    if (const WatchedMemory* memory = memory_at(touch.address); memory != nullptr && memory->has_reason(touch, reasons))
        keep(touch.address, memory->end());
    for_each_near(registered_, touch.address, touch.size,
                  [&](Address address, const Registered& block) { keep(address, block.end); });
    return part;
}

void HostWatch::send_away(Address address, u64 size) {
    WatchedMemory* memory = memory_at(address);
    if (memory == nullptr) return;
    memory->add_reason(address, size, WatchedMemory::away);
    memory->protect(address, size);
    with_writes_.insert(std::prev(own_.upper_bound(address))->first);  // It may have had to stop watching.
}

void HostWatch::note(const Touch& touch) {
    for_each_near(own_, touch.address, 1, [&](Address address, WatchedMemory& memory) {
        if (touch.address >= memory.end() || touch.size == 0) return;
        with_touches_.insert(address);
        with_writes_.insert(address);
        if (const std::optional<host::Migrate> moved = memory.fetch(touch)) migrations_.push_back(*moved);
        memory.note(touch, steps_left_);
    });
}

std::vector<host::Wrote> HostWatch::take_writes() {
    std::vector<host::Wrote> writes;
    for (const Address address : std::exchange(with_writes_, {}))
        std::ranges::copy(own_.at(address).take_writes(), std::back_inserter(writes));
    return writes;
}

std::vector<ManagedTouch> HostWatch::take_touches() {
    std::vector<ManagedTouch> touches;
    for (const Address address : std::exchange(with_touches_, {})) {
        WatchedMemory& memory = own_.at(address);
        std::vector<Range> pages = memory.take_touches();
        const auto* bytes = static_cast<const std::byte*>(pointer_to(address + alias_distance));
        if (!pages.empty())
            touches.push_back(
                {address, std::move(pages), {bytes, bytes + std::min(memory.end() - address, host_sample_bytes)}});
    }
    return touches;
}

}  // namespace warpchalk::runtime
