#include "cuda/runtime/traps/watched_memory.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace warpchalk::runtime {
namespace {

// So many writes to an allocation are seen to the byte, and as many again to its last page, where loops stop short.
// After that, a write counts for its whole part, which is at least a page.
constexpr u64 writes_seen_one_by_one = 4096;
constexpr u64 most_parts = 256;

u8 rights_for(u8 reasons) {
    if ((reasons & (WatchedMemory::untouched | WatchedMemory::being_written | WatchedMemory::away)) != 0)
        return PROT_NONE;
    return reasons != 0 ? PROT_READ : PROT_READ | PROT_WRITE;
}

}  // namespace

WatchedMemory::WatchedMemory(Address address, u64 size, u8 reasons)
    : address_(address),
      size_(size),
      reasons_(round_up(size, page_bytes) / page_bytes, reasons),
      rights_(reasons_.size(), PROT_READ | PROT_WRITE) {
    protect(address, size);
}

WatchedMemory::Pages WatchedMemory::pages_of(Address address, u64 size) const {
    const auto offset = [&](Address at) { return std::clamp(at, address_, end()) - address_; };
    return {offset(address) / page_bytes, round_up(offset(address + size), page_bytes) / page_bytes};
}

bool WatchedMemory::has_reason(const Touch& touch, u8 reasons) const {
    const auto [first, last] = pages_of(touch.address, touch.size);
    return std::any_of(reasons_.data() + first, reasons_.data() + last, [&](u8 each) { return (each & reasons) != 0; });
}

bool WatchedMemory::allows(Address address, bool writing) const {
    return (rights_[(address - address_) / page_bytes] & (writing ? PROT_WRITE : PROT_READ)) != 0;
}

void WatchedMemory::add_reason(Address address, u64 size, u8 reasons) {
    if (!watching_) return;
    for (auto [page, last] = pages_of(address, size); page < last; ++page) reasons_[page] |= reasons;
}

void WatchedMemory::drop_reason(Address address, u64 size, u8 reasons) {
    for (auto [page, last] = pages_of(address, size); page < last; ++page) reasons_[page] &= static_cast<u8>(~reasons);
}

void WatchedMemory::protect(Address address, u64 size) {
    for (auto [page, last] = pages_of(address, size); page < last;) {
        const u8 rights = rights_for(reasons_[page]);
        const u64 first = page;
        bool changes = false;
        for (; page < last && rights_for(reasons_[page]) == rights; ++page)
            changes = std::exchange(rights_[page], rights) != rights || changes;
        // Linux limits how many differently protected runs of pages a process may have.
        if (changes && mprotect(pointer_to(address_ + first * page_bytes), (page - first) * page_bytes, rights) != 0)
            return stop_watching();
    }
}

void WatchedMemory::open(Address address, bool writing) {
    u8& rights = rights_[(address - address_) / page_bytes];
    rights = writing ? PROT_READ | PROT_WRITE : PROT_READ;
    if (mprotect(pointer_to(page_of(address)), page_bytes, rights) != 0) stop_watching();
    if (writing && has_reason({address, 1}, unset)) count_as_written(page_of(address), page_bytes);
}

void WatchedMemory::stop_watching() {
    if (has_reason({address_, size_}, unset)) writes_ = {{address_, size_}};
    watching_ = false;
    std::ranges::fill(reasons_, 0);
    std::ranges::fill(rights_, PROT_READ | PROT_WRITE);
    mprotect(pointer_to(address_), size_, PROT_READ | PROT_WRITE);
}

void WatchedMemory::note(const Touch& touch, u64& steps_left) {
    if (has_reason(touch, untouched)) {
        const u64 last = (std::min(touch.address + touch.size, end()) - 1 - address_) / managed_page_bytes;
        for (u64 page = (touch.address - address_) / managed_page_bytes; page <= last; ++page) {
            touched_.push_back(page);
            drop_reason(address_ + page * managed_page_bytes, managed_page_bytes, untouched);
            protect(address_ + page * managed_page_bytes, managed_page_bytes);
        }
    }
    if (touch.writes && has_reason(touch, unset)) note_write(touch, steps_left);
}

std::optional<host::Migrate> WatchedMemory::fetch(const Touch& touch) {
    if (!has_reason(touch, away)) return std::nullopt;
    const Address first = touch.address - (touch.address - address_) % managed_page_bytes;
    const u64 size = std::min(round_up(touch.address + touch.size - first, managed_page_bytes), end() - first);
    drop_reason(first, size, away);
    protect(first, size);
    return host::Migrate{first, size};
}

void WatchedMemory::note_write(const Touch& touch, u64& steps_left) {
    const Address last_page = page_of(end() - 1);
    u64& steps = touch.address >= last_page ? steps_on_last_page_ : steps_;
    Touch written = touch;
    if (steps_left != 0 && steps < writes_seen_one_by_one) {
        ++steps;
        --steps_left;
    } else if (touch.address >= last_page) {
        written = {last_page, page_bytes};
    } else if (touch.size < page_bytes) {
        const u64 part = round_up(size_ / most_parts + 1, page_bytes);
        written.address -= (touch.address - address_) % part;
        written.size =
            std::max(std::min(written.address + part, last_page), touch.address + touch.size) - written.address;
    }
    count_as_written(written.address, written.size);
    protect(written.address, written.size);
}

void WatchedMemory::count_as_written(Address address, u64 size) {
    if (address >= end()) return;
    const Address stop = std::min(address + size, end());
    if (writes_.empty() || address < writes_.back().address || address > writes_.back().address + writes_.back().size)
        writes_.push_back({address, 0});
    host::Wrote& run = writes_.back();
    run.size = std::max(run.size, stop - run.address);
    const Address whole_begin = std::max(round_up(run.address, page_bytes), page_of(address));
    const Address whole_end = stop == end() ? stop : page_of(stop);
    if (whole_begin < whole_end) drop_reason(whole_begin, whole_end - whole_begin, unset);
}

std::vector<Range> WatchedMemory::take_touches() {
    std::vector<Range> pages;
    std::ranges::sort(touched_);
    for (const u64 page : std::exchange(touched_, {})) {
        const auto number = static_cast<s64>(page);
        if (pages.empty() || number > pages.back().last + 1) pages.push_back({number, number});
        pages.back().last = number;
        add_reason(address_ + page * managed_page_bytes, managed_page_bytes, untouched);
    }
    if (!pages.empty()) protect(address_, size_);
    return pages;
}

}  // namespace warpchalk::runtime
