// Global and constant memory: the table of allocations, and their bytes. There are no caches.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/machine/paged_bytes.hpp"
#include "sim/model/allocation.hpp"

namespace warpchalk {

class GlobalMemory {
    struct Table {
        std::vector<Allocation> allocations;
        std::map<Address, u32> by_address;
        AddressPlan variables{variable_addresses_begin, heap_addresses_begin};
        AddressPlan heap{heap_addresses_begin, device_addresses_end};
        u64 live_bytes = 0;
        u64 live_heap_bytes = 0;
    };

public:
    // An H100's.
    static constexpr u64 capacity = u64{80} << 30;

    struct Snapshot {
        std::shared_ptr<Table> table;
        std::vector<PagedBytes::Snapshot> contents;
    };

    // An address of 0 is chosen here. Throws InputError if the range is taken, and std::bad_alloc if it is too large.
    const Allocation& allocate(Allocation allocation, std::byte* host_storage = nullptr);
    Address plan_variable(u64 bytes) { return table_to_change().variables.take(bytes); }
    // False unless a live allocation starts at `address`.
    bool free(Address address, const SourceLine& where);

    // Freed ones too. A Region's id is an index into this.
    const std::vector<Allocation>& allocations() const { return table_->allocations; }
    // The allocation that an address lies in or has most plausibly run out of. It may have been freed.
    std::optional<Region> region_near(Address address) const;
    // The live allocation that holds all of these bytes.
    std::optional<Region> region_holding(Address address, u64 bytes) const;
    u64 room() const { return capacity - table_->live_bytes; }
    u64 heap_bytes() const { return table_->live_heap_bytes; }
    // Null once freed.
    PagedBytes* bytes_of(u32 id) const { return contents_[id].get(); }

    // Each is false, and does nothing, unless the bytes are all within one live allocation.
    bool read(Address address, std::span<std::byte> bytes) const;
    bool write(Address address, std::span<const std::byte> bytes);
    bool fill(Address address, u64 size, u8 value);
    bool copy(Address to, Address from, u64 size);

    Snapshot snapshot();
    void restore(const Snapshot& snapshot);
    // The size of the pages that the earlier snapshot holds and the later one has replaced.
    static u64 bytes_rewritten(const Snapshot& earlier, const Snapshot& later);
    u64 digest() const;

    // All that happens between these two is undone, at a cost that depends only on how much that is. Whoever writes
    // through `bytes_of` meanwhile calls `save_for_undo` first. No other byte is touched, since it may be the host's.
    void begin_trial();
    void undo_trial();
    void save_for_undo(u32 id, u64 offset, u64 size);

private:
    struct UndoLog {
        struct Stretch {
            std::byte* place;
            std::size_t size;
        };

        std::shared_ptr<Table> table;
        std::vector<Stretch> stretches;
        std::vector<std::byte> bytes;                      // What those held, one after another.
        std::map<u32, std::unique_ptr<PagedBytes>> freed;  // By id.
    };

    Table& table_to_change();
    Region region_of(u32 id) const;
    const std::byte* readable(Address address, u64 size) const;
    std::byte* writable(Address address, u64 size);

    std::shared_ptr<Table> table_ = std::make_shared<Table>();  // Shared with snapshots until it changes.
    std::vector<std::unique_ptr<PagedBytes>> contents_;
    std::optional<UndoLog> undo_;
};

}  // namespace warpchalk
