// Which bytes of an array have been written: one bit for each, and no bits at all once they all have.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/base/wording.hpp"
#include "sim/base/zeroed_memory.hpp"
#include "sim/machine/global_memory.hpp"
#include "sim/machine/observer.hpp"

namespace warpchalk {

// Words that cost memory only once they have been set.
class SparseWords {
public:
    SparseWords() = default;
    SparseWords(const SparseWords& other);
    SparseWords(SparseWords&&) = default;
    SparseWords& operator=(SparseWords&&) = default;

    void assign(u64 count, u64 value);
    u64& operator[](u64 index) const { return memory_->as<u64>()[index]; }

private:
    u64 count_ = 0;
    std::optional<ZeroedMemory> memory_;
};

// Offsets and sizes must lie within the array.
class WrittenBytes {
public:
    // Nothing of an array of this size is written yet.
    void reset(u64 size);
    void fill() { missing_ = 0; }

    bool complete() const { return missing_ == 0; }
    bool untouched() const { return missing_ == size_; }
    bool all(u64 offset, u64 size) const { return next(offset, offset + size, false) == offset + size; }
    bool any(u64 offset, u64 size) const { return next(offset, offset + size, true) != offset + size; }
    // The runs of unwritten bytes, by offset.
    std::vector<Range> gaps(u64 offset, u64 size) const;
    // Those none of whose bytes is written. Only for an array that is not complete.
    LaneMask unwritten_lanes(const WarpAccess& access) const;

    void mark(u64 offset, u64 size);
    void mark(const WarpAccess& access);
    // `words()` words, with a bit for each byte.
    void mark(std::span<const u64> bits);
    u64 words() const { return (size_ + 63) / 64; }
    void unmark(u64 offset, u64 size);

private:
    // The first byte from `begin` that is in this state, or `end`.
    u64 next(u64 begin, u64 end, bool written) const;

    u64 size_ = 0;
    u64 missing_ = 0;
    SparseWords bits_;  // Meaningless while the array is complete or untouched.
};

// The state of every allocation. Memory from cudaMalloc and from `malloc` in a kernel starts unwritten.
class WrittenMemory {
public:
    explicit WrittenMemory(const GlobalMemory& memory) : memory_(memory) {}

    WrittenBytes& of(u32 allocation) {
        if (allocation >= known_) catch_up();
        return arrays_[allocation];
    }
    std::span<const WrittenBytes> arrays() {
        catch_up();
        return arrays_;
    }
    void mark(Address address, u64 size);
    void copy(Address to, Address from, u64 size);
    void forget(u32 allocation) { of(allocation) = {}; }
    void fill_all();
    // How often written bytes may have become unwritten.
    u64 losses() const { return losses_; }

private:
    void catch_up();

    const GlobalMemory& memory_;
    std::vector<WrittenBytes> arrays_;
    std::size_t known_ = 0;
    u64 losses_ = 0;
};

// What blocks on several cores write to arrays that are not complete. It is kept apart, since they may be undone.
class NewlyWritten {
public:
    explicit NewlyWritten(WrittenMemory& before);

    void mark(u32 allocation, u64 offset, u64 size);
    // Whether the first byte of each of these lanes is marked.
    bool covers(const WarpAccess& access, LaneMask lanes) const;
    void commit(u32 allocation);

private:
    WrittenMemory& before_;
    std::vector<ZeroedMemory> bits_;  // By allocation.
};

}  // namespace warpchalk
