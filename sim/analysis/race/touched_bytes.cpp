#include "sim/analysis/race/touched_bytes.hpp"

#include <algorithm>
#include <utility>

namespace warpchalk::race {
namespace {

constexpr u64 word_cells = 64;

// From the first stretch to the one after the widest gap.
u64 pitch_of(std::span<const ByteSet::Stretch> stretches) {
    u64 pitch = u64{1} << 62;
    u64 widest = 0;
    for (std::size_t i = 1; i < stretches.size(); ++i) {
        const u64 gap = stretches[i].offset - stretches[i - 1].offset - stretches[i - 1].size;
        if (gap <= widest) continue;
        widest = gap;
        pitch = stretches[i].offset - stretches[0].offset;
    }
    return pitch;
}

bool share_a_byte(const ByteSet& one, u64 one_shift, const ByteSet& other, u64 other_shift) {
    auto rival = other.stretches.begin();
    for (const auto& [offset, size] : one.stretches) {
        while (rival != other.stretches.end() && rival->offset + other_shift + rival->size <= offset + one_shift)
            ++rival;
        if (rival == other.stretches.end()) return false;
        if (rival->offset + other_shift < offset + one_shift + size) return true;
    }
    return false;
}

}  // namespace

inline void TouchedBytes::Word::look(u64 cells, Met& met) const {
    met.touched |= cells & (read | written);
    met.written |= cells & written & ~read;
    met.read_by_several |= cells & written & read;
}

inline void TouchedBytes::Word::mark(u64 cells, bool writes) {
    *this = writes ? Word{read & ~cells, written | cells} : Word{read | (cells & ~written), written | (cells & read)};
}

bool TouchedBytes::Sweep::is_behind(Range lines, Range along) const {
    return lines.begin >= band.end || (lines.begin >= band.begin && along.begin >= reached);
}

void TouchedBytes::Sweep::cover(Range lines, Range along) {
    if (lines.begin >= band.end) *this = {{band.end, lines.end}};
    band.end = std::max(band.end, lines.end);
    reached = std::max(reached, along.end);
}

TouchedBytes::Box TouchedBytes::Array::box_of(Range offsets, u64 rows, u64 columns) const {
    const u64 row = offsets.begin / pitch;
    const u64 column = offsets.begin % pitch;
    if (column + columns <= pitch) return {offsets, {row, row + rows}, {column, column + columns}};
    return {offsets, {row, (offsets.end - 1) / pitch + 1}, {0, pitch}};
}

TouchedBytes::Box TouchedBytes::Array::box_of(const Outline& outline, u64 shift) const {
    return box_of({outline.offsets.begin + shift, outline.offsets.end + shift}, outline.rows, outline.columns);
}

bool TouchedBytes::Array::may_have_swept(const Box& box) const {
    return swept.meets(box.offsets) && !by_rows.is_behind(box.rows, box.columns) &&
           !by_columns.is_behind(box.columns, box.rows);
}

template <class Visit>
void TouchedBytes::for_each_word(Address address, u64 size, const Visit& visit) {
    const u64 first = address >> cell_bits_;
    const u64 last = (address + size - 1) >> cell_bits_;
    u64 cells = ~u64{0} << first % word_cells;
    for (u64 number = first / word_cells; number != last / word_cells; ++number)
        visit(word_at(number), std::exchange(cells, ~u64{0}));
    visit(word_at(last / word_cells), cells & ~u64{0} >> (word_cells - 1 - last % word_cells));
}

TouchedBytes::State TouchedBytes::state_of(Address address) {
    const u64 cell = address >> cell_bits_;
    const Word& word = word_at(cell / word_cells);
    return static_cast<State>((word.read >> cell % word_cells & 1) | (word.written >> cell % word_cells & 1) << 1);
}

TouchedBytes::Met TouchedBytes::mark(const WarpAccess& access, bool writes) {
    Array& array = arrays_[access.region.id];
    // In whole cells, so that a block whose bits are set late cannot change those of this access.
    const u64 in_cell = first_lanes(cell_bits_);
    const Range offsets{std::max(access.lowest_address() & ~in_cell, access.region.begin) - access.region.begin,
                        ((access.lowest_address() + access.span + in_cell) & ~in_cell) - access.region.begin};
    if (array.swept.meets(offsets) && array.may_have_swept(array.box_of(offsets, 1, offsets.end - offsets.begin)))
        mark_swept(array);
    array.marked.cover(offsets);

    Met met;
    const auto mark_word = [&](Word& word, u64 cells) {
        word.look(cells, met);
        word.mark(cells, writes);
    };
    if (access.dense || access.span == access.width) {
        for_each_word(access.first, access.span, mark_word);
        // Of lanes that have one address, a second stands for the rest.
        if (!access.dense && !std::has_single_bit(access.lanes)) for_each_word(access.first, access.span, mark_word);
        return met;
    }
    // Only these are sure to be aligned.
    if ((access.width & (access.width - 1)) != 0) {
        for (const u32 lane : Lanes{access.lanes}) for_each_word(access.address(lane), access.width, mark_word);
        return met;
    }
    const u32 bits = cell_bits_;
    const u64 lane_cells = first_lanes(std::max(access.width >> bits, 1U));
    u64 number = (access.first >> bits) / word_cells;
    u64 cells = 0;
    for (const u32 lane : Lanes{access.lanes}) {
        const u64 cell = access.address(lane) >> bits;
        const u64 own = lane_cells << cell % word_cells;
        if (cell / word_cells != number || (cells & own) != 0)
            mark_word(word_at(std::exchange(number, cell / word_cells)), std::exchange(cells, 0));
        cells |= own;
    }
    mark_word(word_at(number), cells);
    return met;
}

TouchedBytes::Met TouchedBytes::look_at(const ByteSet& bytes, Address origin) {
    Met met;
    for (const auto& [offset, size] : bytes.stretches)
        for_each_word(origin + offset, size, [&](const Word& word, u64 cells) { word.look(cells, met); });
    return met;
}

void TouchedBytes::mark_part(Array& array, const Outline& outline, u64 shift) {
    const auto mark_all = [&](const ByteSet& bytes, bool writes) {
        for (const auto& [offset, size] : bytes.stretches)
            for_each_word(array.begin + shift + offset, size, [&](Word& word, u64 cells) { word.mark(cells, writes); });
    };
    if (outline.loads) mark_all(*outline.touched, false);
    if (outline.stored != nullptr) mark_all(*outline.stored, true);
    array.marked.cover({outline.offsets.begin + shift, outline.offsets.end + shift});
}

void TouchedBytes::mark_swept(Array& array) {
    for (const auto& [outline, shift, step, count] : array.unmarked)
        for (u64 i = 0; i < count; ++i) mark_part(array, *outline, shift + i * step);
    array.unmarked.clear();
    array.swept = {};
    array.by_rows = array.by_columns = {};
}

const TouchedBytes::Outline& TouchedBytes::outline_of(const TracedBlock& block, u32 part) {
    BlockFootprint& footprint = *block.footprint;
    if (latest_ == nullptr || latest_->footprint != block.footprint) {
        latest_ = &outlines_[&footprint];
        latest_->footprint = block.footprint;
        latest_->parts.resize(footprint.parts().size());
    }
    Outline& outline = latest_->parts[part];
    if (outline.touched != nullptr) return outline;

    const std::span<const BlockFootprint::Part> parts = footprint.parts();
    const Region& region = parts[part].region;
    outline.touched = &footprint.bytes(part, BlockFootprint::Use::touched);
    outline.loads = parts[part].loads;
    if (parts[part].stored_bytes != 0) outline.stored = &footprint.bytes(part, BlockFootprint::Use::stored);
    for (u32 other = 0; other < parts.size(); ++other)
        if (other != part && parts[other].region.id == region.id) outline.rivals |= lane_bit(other);
    Array& array = arrays_[region.id];
    array.begin = region.begin;
    if (array.pitch == 0) array.pitch = pitch_of(outline.touched->stretches);
    for (const auto& [offset, size] : outline.touched->stretches) {
        outline.offsets.cover({offset, offset + size});
        outline.rows = (offset - outline.offsets.begin) / array.pitch + 1;
        outline.columns = std::max(outline.columns, (offset - outline.offsets.begin) % array.pitch + size);
    }
    return outline;
}

bool TouchedBytes::admits(const TracedBlock& block, u64 parts) {
    lone_parts_ = 0;
    for (const u32 part : Lanes{parts}) {
        const Outline& outline = outline_of(block, part);
        if (outline.rows == 0) continue;
        const u64 shift = block.shifts[part];
        // Parts that shift differently may meet in some blocks only.
        for (const u32 rival : Lanes{outline.stored != nullptr ? outline.rivals : 0})
            if (share_a_byte(*outline.stored, shift, *outline_of(block, rival).touched, block.shifts[rival]))
                return false;
        Array& array = arrays_[block.footprint->parts()[part].region.id];
        const Box box = array.box_of(outline, shift);
        if (array.may_have_swept(box)) mark_swept(array);
        const Met met = array.marked.meets(box.offsets) ? look_at(*outline.touched, array.begin + shift) : Met{};
        if (met.touched == 0) {
            lone_parts_ |= lane_bit(part);
        } else if (met.written != 0 ||
                   (outline.stored != nullptr && look_at(*outline.stored, array.begin + shift).touched != 0)) {
            return false;
        }
    }
    return true;
}

void TouchedBytes::mark(const TracedBlock& block, u64 parts) {
    for (const u32 part : Lanes{parts}) {
        const Outline& outline = outline_of(block, part);
        if (outline.rows == 0) continue;
        const u64 shift = block.shifts[part];
        Array& array = arrays_[block.footprint->parts()[part].region.id];
        if (!has_lane(lone_parts_, part)) {
            mark_part(array, outline, shift);
            continue;
        }
        const Box box = array.box_of(outline, shift);
        array.swept.cover(box.offsets);
        array.by_rows.cover(box.rows, box.columns);
        array.by_columns.cover(box.columns, box.rows);
        Unmarked* last = array.unmarked.empty() ? nullptr : &array.unmarked.back();
        if (last != nullptr && last->count == 1) last->step = shift - last->shift;
        if (last == nullptr || last->outline != &outline || last->shift + last->count * last->step != shift)
            last = &array.unmarked.emplace_back(Unmarked{&outline, shift});
        ++last->count;
    }
}

void TouchedBytes::clear() {
    words_.clear([](auto& page) { page = {}; });
    arrays_.clear([](Array& array) { array = {}; });
    if (latest_ != nullptr) outlines_.clear();
    latest_ = nullptr;
}

}  // namespace warpchalk::race
