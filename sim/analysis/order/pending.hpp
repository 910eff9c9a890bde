// The footprints of the work that has not been waited for, exact to the byte. An access stands in for those of its kind
// that come before it, so a byte has a few entries for each stream.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "sim/analysis/order/operation.hpp"
#include "sim/analysis/order/page_bytes.hpp"
#include "sim/base/function_ref.hpp"

namespace warpchalk::order {

struct Entry {
    std::shared_ptr<const Use> use;
    u64 page = 0;
    PageBytes bytes;
    Toucher lowest;

    // An allocation's entry has every byte.
    std::optional<Address> first_within(Address address, u64 size) const;
};

enum class Meeting : u8 {
    harmless,
    race,
    handover,  // The later one reads a flag that the earlier has set, and so comes after it.
};

// Of two accesses to one byte that nothing else orders.
Meeting meeting_of(const Use& earlier, const Use& later);

class Pending {
public:
    Pending(const Timelines& timelines, const Families& families) : timelines_(timelines), families_(families) {}

    // `later` is the operation that its stream or host thread is at.
    bool precedes(const Use& earlier, const Operation& later) const;
    bool are_related(const Operation& one, const Operation& other) const;

    // False if all that is pending on the allocation surely comes before it.
    bool may_meet(u32 allocation, const Operation& later) const;
    // Visits each entry that has one of these bytes and does not precede, with the first such byte. Unless the
    // later access `writes`, it may leave out those that only read.
    using Visitor = FunctionRef<void(const Entry& entry, Address byte)>;
    void visit_unordered(u32 allocation, Address address, u64 size, const Operation& later, bool writes,
                         Visitor visit) const;
    // For each page with such an entry, in no order.
    void visit_unordered(u32 allocation, const Operation& later, Visitor visit) const;
    std::vector<u32> allocations_in_host_reach() const { return {in_host_reach_.begin(), in_host_reach_.end()}; }

    void add(u32 allocation, bool in_host_reach, Entry entry);
    // No byte of it may be used before this.
    void add_allocation(u32 allocation, std::shared_ptr<const Use> use);
    void forget(u32 allocation);
    void forget_what_is_done();

private:
    struct Page {
        std::vector<Entry> entries;
        // Where very many streams read a page, the older reads are set apart, so that one more costs no more.
        std::vector<Entry> old_reads;
    };

    struct Held {
        Clock latest;
        Entry allocating;
        std::unordered_map<u64, Page> pages;
    };

    const Timelines& timelines_;
    const Families& families_;
    std::map<u32, Held> held_;  // By allocation.
    std::set<u32> in_host_reach_;
};

}  // namespace warpchalk::order
