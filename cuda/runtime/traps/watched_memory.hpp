// One managed or pinned allocation, with each page protected for as long as there is a reason to see the host use it.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "cuda/runtime/traps/touch.hpp"
#include "sim/model/recording.hpp"

namespace warpchalk::runtime {

// Addresses and sizes may reach beyond it. Its alias must be mapped.
class WatchedMemory {
public:
    enum Reason : u8 {
        unset = 1,      // Its writes must be told.
        untouched = 2,  // Since the last call, for the Host view.
        being_read = 4,
        being_written = 8,
        away = 16,  // Of managed memory that the host does not hold.
    };

    WatchedMemory(Address address, u64 size, u8 reasons);

    Address end() const { return address_ + size_; }
    bool has_reason(const Touch& touch, u8 reasons) const;
    bool allows(Address address, bool writing) const;

    // These two count only from the next `protect`.
    void add_reason(Address address, u64 size, u8 reasons);
    void drop_reason(Address address, u64 size, u8 reasons);
    void protect(Address address, u64 size);
    // Until the next `protect`.
    void open(Address address, bool writing);
    void stop_watching();

    // `steps_left` is how many more writes, to any allocation, are worth seeing one by one.
    void note(const Touch& touch, u64& steps_left);
    // Gives the pages that it has brought to the host, if any.
    std::optional<host::Migrate> fetch(const Touch& touch);
    std::vector<host::Wrote> take_writes() { return std::exchange(writes_, {}); }
    // In pages of `managed_page_bytes`.
    std::vector<Range> take_touches();

private:
    struct Pages {
        u64 first = 0;
        u64 end = 0;
    };

    Pages pages_of(Address address, u64 size) const;
    void note_write(const Touch& touch, u64& steps_left);
    void count_as_written(Address address, u64 size);

    Address address_;
    u64 size_;
    std::vector<u8> reasons_;  // By page, as is the next.
    std::vector<u8> rights_;
    std::vector<host::Wrote> writes_;
    std::vector<u64> touched_;
    u64 steps_ = 0;
    u64 steps_on_last_page_ = 0;
    bool watching_ = true;
};

}  // namespace warpchalk::runtime
