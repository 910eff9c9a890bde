// How the threads of a launch have touched global memory so far, in two bits for each cell of a few bytes.
//
// Traced blocks mostly sweep through an array, along its rows or its columns. One that lies ahead of the sweep meets
// none of those before it, so their bits are set only if something comes to lie behind.
#pragma once

#include <algorithm>
#include <unordered_map>

#include "sim/analysis/common/block_joiner.hpp"
#include "sim/analysis/race/page_table.hpp"

namespace warpchalk::race {

class TouchedBytes {
public:
    enum class State : u8 { untouched, read_by_one, written, read_by_several };

    // Each is nonzero if some cell was in that state.
    struct Met {
        u64 touched = 0;
        u64 written = 0;
        u64 read_by_several = 0;
    };

    // A power of two. Threads whose accesses are narrower may seem to meet when they do not.
    void set_cell_bytes(u32 bytes) { cell_bits_ = lowest_lane(bytes); }

    // As far as single accesses have touched it.
    State state_of(Address address);
    // A read counts as that of a further thread. Lanes also meet each other.
    Met mark(const WarpAccess& access, bool writes);

    // Whether the block only reads what others have read. `parts` has a bit for those that are checked.
    bool admits(const TracedBlock& block, u64 parts);
    // The block that has just been admitted.
    void mark(const TracedBlock& block, u64 parts);

    void clear();

private:
    static constexpr u64 page_words = 512;

    // Of 64 cells. Those that several have read have both bits.
    struct Word {
        u64 read = 0;
        u64 written = 0;

        void look(u64 cells, Met& met) const;
        void mark(u64 cells, bool writes);
    };

    struct Range {
        u64 begin = ~u64{0};
        u64 end = 0;

        bool meets(Range other) const { return begin < other.end && other.begin < end; }
        void cover(Range other) { *this = {std::min(begin, other.begin), std::max(end, other.end)}; }
    };

    // Holds some bytes of an array, which is seen as rows of its pitch.
    struct Box {
        Range offsets;
        Range rows;
        Range columns;
    };

    // Covers whole lines up to a band, and the band up to some point.
    struct Sweep {
        Range band{0, 0};
        u64 reached = 0;

        bool is_behind(Range lines, Range along) const;
        void cover(Range lines, Range along);
    };

    // A part of a footprint, where the recorded block has it.
    struct Outline {
        const ByteSet* touched = nullptr;
        const ByteSet* stored = nullptr;  // Null if there are none.
        bool loads = false;
        Range offsets;
        u64 rows = 0;
        u64 columns = 0;
        u64 rivals = 0;  // The other parts in its array.
    };

    struct Outlines {
        std::shared_ptr<BlockFootprint> footprint;
        std::vector<Outline> parts;
    };

    // `count` blocks, each a step further on.
    struct Unmarked {
        const Outline* outline = nullptr;
        u64 shift = 0;
        u64 step = 0;
        u64 count = 0;
    };

    struct Array {
        Address begin = 0;
        u64 pitch = 0;  // Any is right, and that of the array's own rows is the most use.
        Range marked;   // By offset, as is the next.
        Range swept;
        Sweep by_rows;
        Sweep by_columns;
        std::vector<Unmarked> unmarked;

        Box box_of(Range offsets, u64 rows, u64 columns) const;
        Box box_of(const Outline& outline, u64 shift) const;
        bool may_have_swept(const Box& box) const;
    };

    Word& word_at(u64 number) { return words_[number / page_words][number % page_words]; }
    // Visits (a Word, the cells in it).
    template <class Visit>
    void for_each_word(Address address, u64 size, const Visit& visit);
    Met look_at(const ByteSet& bytes, Address origin);
    void mark_part(Array& array, const Outline& outline, u64 shift);
    void mark_swept(Array& array);
    const Outline& outline_of(const TracedBlock& block, u32 part);

    u32 cell_bits_ = 0;
    // A loop over a grid goes through all of an array's pages with each warp.
    PageTable<std::array<Word, page_words>, 10> words_;
    PageTable<Array> arrays_;  // By allocation.
    std::unordered_map<const BlockFootprint*, Outlines> outlines_;
    Outlines* latest_ = nullptr;
    u64 lone_parts_ = 0;  // Of the admitted block: those that meet nothing.
};

}  // namespace warpchalk::race
