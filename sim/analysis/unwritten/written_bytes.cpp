#include "sim/analysis/unwritten/written_bytes.hpp"

#include <algorithm>
#include <atomic>

#include "sim/base/host_size.hpp"

namespace warpchalk {
namespace {

constexpr u64 bits_in_a_word = 64;

// Visits each word that holds some of the bits from `begin` to `end`, with the mask of those bits.
template <class Visit>
void for_bitmap_words(u64 begin, u64 end, const Visit& visit) {
    while (begin < end) {
        const u64 shift = begin % bits_in_a_word;
        const u64 count = std::min(bits_in_a_word - shift, end - begin);
        visit(begin / bits_in_a_word, (~u64{0} >> (bits_in_a_word - count)) << shift, count);
        begin += count;
    }
}

}  // namespace

SparseWords::SparseWords(const SparseWords& other) {
    assign(other.count_, 0);
    for (u64 word = 0; word < count_; ++word)
        if (other[word] != 0) (*this)[word] = other[word];
}

void SparseWords::assign(u64 count, u64 value) {
    constexpr u64 most_cleared_in_place = 1 << 12;
    const bool fresh = !memory_ || count != count_ || count > most_cleared_in_place;
    if (fresh) memory_.emplace(count * sizeof(u64));
    count_ = count;
    if (!fresh || value != 0) std::fill_n(memory_->as<u64>(), count, value);
}

void WrittenBytes::reset(u64 size) {
    size_ = size;
    missing_ = size;
}

u64 WrittenBytes::next(u64 begin, u64 end, bool written) const {
    if (complete() || untouched()) return complete() == written ? begin : end;
    const u64 flip = written ? 0 : ~u64{0};
    for (; begin < end; begin = (begin / bits_in_a_word + 1) * bits_in_a_word)
        if (const u64 found = (bits_[begin / bits_in_a_word] ^ flip) >> (begin % bits_in_a_word); found != 0)
            return std::min(end, begin + static_cast<u64>(std::countr_zero(found)));
    return end;
}

std::vector<Range> WrittenBytes::gaps(u64 offset, u64 size) const {
    std::vector<Range> found;
    const u64 end = offset + size;
    for (u64 begin = next(offset, end, false); begin != end; begin = next(offset, end, false)) {
        offset = next(begin, end, true);
        found.push_back({static_cast<s64>(begin), static_cast<s64>(offset - 1)});
    }
    return found;
}

LaneMask WrittenBytes::unwritten_lanes(const WarpAccess& access) const {
    constexpr u64 widest_span_tested_whole = 1024;
    if (untouched()) return access.lanes;
    const u64 first = access.first - access.region.begin;
    if (access.span <= widest_span_tested_whole && all(first + static_cast<u64>(access.lowest), access.span)) return 0;
    LaneMask unwritten = 0;
    for (const u32 lane : Lanes{access.lanes}) {
        const u64 offset = first + static_cast<u64>(access.offsets[lane]);
        if ((bits_[offset / bits_in_a_word] >> (offset % bits_in_a_word) & 1) == 0 && !any(offset, access.width))
            unwritten |= lane_bit(lane);
    }
    return unwritten;
}

void WrittenBytes::mark(u64 offset, u64 size) {
    if (complete()) return;
    if (size == size_) return fill();
    if (untouched()) bits_.assign((size_ + bits_in_a_word - 1) / bits_in_a_word, 0);
    for_bitmap_words(offset, offset + size, [&](u64 word, u64 mask, u64 count) {
        const u64 fresh = mask & ~bits_[word];
        if (fresh == 0) return;
        missing_ -= fresh == mask ? count : static_cast<u64>(std::popcount(fresh));
        bits_[word] |= mask;
    });
}

void WrittenBytes::mark(const WarpAccess& access) {
    access.for_each_stretch([&](u64 offset, u64 size) { mark(offset, size); });
}

void WrittenBytes::mark(std::span<const u64> bits) {
    if (complete()) return;
    if (untouched()) bits_.assign(bits.size(), 0);
    for (std::size_t word = 0; word < bits.size(); ++word) {
        if (bits[word] == 0) continue;
        const u64 fresh = bits[word] & ~bits_[word];
        missing_ -= fresh == ~u64{0} ? bits_in_a_word : static_cast<u64>(std::popcount(fresh));
        bits_[word] |= fresh;
    }
}

void WrittenBytes::unmark(u64 offset, u64 size) {
    if (untouched()) return;
    if (complete()) bits_.assign((size_ + bits_in_a_word - 1) / bits_in_a_word, ~u64{0});
    for_bitmap_words(offset, offset + size, [&](u64 word, u64 mask, u64 /*count*/) {
        missing_ += static_cast<u64>(std::popcount(mask & bits_[word]));
        bits_[word] &= ~mask;
    });
}

namespace {

bool starts_unwritten(const Allocation& allocation) {
    return allocation.kind == AllocationKind::device || allocation.kind == AllocationKind::heap;
}

}  // namespace

void WrittenMemory::catch_up() {
    for (; known_ < memory_.allocations().size(); ++known_) {
        const Allocation& allocation = memory_.allocations()[known_];
        arrays_.emplace_back().reset(starts_unwritten(allocation) ? allocation.size : 0);
    }
}

void WrittenMemory::mark(Address address, u64 size) {
    if (const std::optional<Region> region = memory_.region_holding(address, size))
        of(region->id).mark(address - region->begin, size);
}

void WrittenMemory::copy(Address to, Address from, u64 size) {
    const std::optional<Region> source = memory_.region_holding(from, size);
    const std::optional<Region> target = memory_.region_holding(to, size);
    if (!source || !target || of(target->id).words() == 0) return;
    const std::vector<Range> gaps = of(source->id).gaps(from - source->begin, size);
    WrittenBytes& written = of(target->id);
    written.mark(to - target->begin, size);
    const u64 shift = (to - target->begin) - (from - source->begin);
    losses_ += gaps.size();
    for (const Range& gap : gaps)
        written.unmark(static_cast<u64>(gap.first) + shift, static_cast<u64>(gap.last - gap.first + 1));
}

void WrittenMemory::fill_all() {
    catch_up();
    for (WrittenBytes& array : arrays_) array.fill();
}

NewlyWritten::NewlyWritten(WrittenMemory& before) : before_(before) {
    for (const WrittenBytes& array : before.arrays())
        bits_.emplace_back(array.complete() ? 0 : array.words() * sizeof(u64));
}

void NewlyWritten::mark(u32 allocation, u64 offset, u64 size) {
    u64* bits = bits_[allocation].as<u64>();
    for_bitmap_words(offset, offset + size, [&](u64 word, u64 mask, u64 /*count*/) {
        const std::atomic_ref marks(bits[word]);
        if (mask == ~u64{0}) return marks.store(mask, std::memory_order_relaxed);
        marks.fetch_or(mask, std::memory_order_relaxed);
    });
}

bool NewlyWritten::covers(const WarpAccess& access, LaneMask lanes) const {
    u64* bits = bits_[access.region.id].as<u64>();
    for (const u32 lane : Lanes{lanes}) {
        const u64 offset = access.address(lane) - access.region.begin;
        const u64 marks = std::atomic_ref(bits[offset / bits_in_a_word]).load(std::memory_order_relaxed);
        if ((marks >> (offset % bits_in_a_word) & 1) == 0) return false;
    }
    return true;
}

void NewlyWritten::commit(u32 allocation) {
    WrittenBytes& array = before_.of(allocation);
    array.mark({bits_[allocation].as<u64>(), host_size(array.words())});
}

}  // namespace warpchalk
