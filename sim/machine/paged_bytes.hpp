// The bytes of one allocation: contiguous for speed, with a record of which pages have changed, so that a snapshot
// copies only those and going back to one undoes only those.
#pragma once

#include <array>
#include <cstdlib>
#include <memory>
#include <vector>

#include "sim/base/types.hpp"

namespace warpchalk {

class PagedBytes {
public:
    static constexpr u64 page_bytes = 16384;
    using Page = std::vector<std::byte>;
    // A null page is all zeros.
    using Snapshot = std::shared_ptr<const std::vector<std::shared_ptr<const Page>>>;

    // Starts as zeros, unless it works in place on the caller's `borrowed` bytes. Throws std::bad_alloc.
    explicit PagedBytes(u64 size, std::byte* borrowed = nullptr);

    const std::byte* data() const { return data_; }
    u64 size() const { return size_; }
    // Every write passes through here. `bytes` is at least 1.
    std::byte* for_writing(u64 offset, u64 bytes) {
        for (u64 page = offset / page_bytes; page <= (offset + bytes - 1) / page_bytes; ++page) changed_[page] = 1;
        return data_ + offset;
    }

    Snapshot snapshot();
    void restore(const Snapshot& snapshot);

private:
    struct Release {
        void operator()(void* memory) const { std::free(memory); }
    };

    u64 size_of_page(u64 page) const;

    std::unique_ptr<void, Release> owned_;
    std::byte* data_;
    u64 size_;
    std::vector<u8> changed_;
    Snapshot unchanged_;  // What the pages that have not changed hold. Null for zeros.
};

}  // namespace warpchalk
