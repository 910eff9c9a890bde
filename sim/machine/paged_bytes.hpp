// The bytes of one allocation: contiguous for speed, with a record of which pages have changed, so that a snapshot
// copies only those and going back to one undoes only those.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "sim/base/types.hpp"
#include "sim/base/zeroed_memory.hpp"

namespace warpchalk {

class PagedBytes {
public:
    static constexpr u64 page_bytes = 16384;
    using Page = std::vector<std::byte>;
    // A null page is all zeros.
    using Snapshot = std::shared_ptr<const std::vector<std::shared_ptr<const Page>>>;

    // Starts as zeros, unless it works in place on the caller's `borrowed` bytes. Throws std::bad_alloc.
    // Registered host memory may begin at any `address`; the bytes are placed so that an aligned access stays aligned.
    PagedBytes(Address address, u64 size, std::byte* borrowed = nullptr);

    const std::byte* data() const { return data_; }
    u64 size() const { return size_; }
    // Every write passes through here. `bytes` is at least 1.
    std::byte* for_writing(u64 offset, u64 bytes) {
        // Blocks on other cores may write other bytes of the page.
        for (u64 page = offset / page_bytes; page <= (offset + bytes - 1) / page_bytes; ++page)
            if (const std::atomic_ref changed(changed_[page]); changed.load(std::memory_order_relaxed) == 0)
                changed.store(1, std::memory_order_relaxed);
        return data_ + offset;
    }
    // True only if the page is all zeros.
    bool is_blank(u64 page) {
        return std::atomic_ref(changed_[page]).load(std::memory_order_relaxed) == 0 && !unchanged_;
    }
    u64 size_of_page(u64 page) const;

    Snapshot snapshot();
    void restore(const Snapshot& snapshot);

private:
    ZeroedMemory owned_;
    std::byte* data_;
    u64 size_;
    std::vector<u8> changed_;
    Snapshot unchanged_;  // What the pages that have not changed hold. Null for zeros.
};

}  // namespace warpchalk
