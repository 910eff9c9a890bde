#include "gui/model/threads/cell_tally.hpp"

#include <algorithm>
#include <span>

namespace warpchalk::gui {
namespace {

std::span<const AccessRun> runs_so_far(const ArrayAccesses* touches, Position now) {
    if (touches == nullptr) return {};
    return {touches->runs.begin(), std::ranges::upper_bound(touches->runs, now, {}, &AccessRun::position)};
}

// The first element whose marked byte lies at or after `offset`.
u64 element_from(const TallyQuery& query, u64 offset) {
    return (offset + query.size - 1 - query.field) / query.size;
}

u8 trail_of(const TallyQuery& query, u64 first_thread, u64 threads, bool writes) {
    const u64 block_begin = query.chosen - query.chosen % query.block_threads;
    if (first_thread - block_begin >= query.block_threads) return 0;
    const bool own = query.chosen - first_thread < threads;
    return writes ? CellTally::block_wrote | (own ? CellTally::thread_wrote : 0)
                  : CellTally::block_read | (own ? CellTally::thread_read : 0);
}

bool is_left_out(const TallyQuery& query, const AccessRun& run) {
    return query.only_block && run.thread / query.block_threads != *query.only_block;
}

// Bytes in a row, which each of `threads` or all of them together touch `times` over.
struct RunPiece {
    u64 offset = 0;
    u64 bytes = 0;
    u64 times = 1;
    u64 thread = 0;
    u64 threads = 1;
};

template <typename Visit>
void each_piece(const AccessRun& run, const Visit& visit) {
    if (run.lanes == 1 || run.stride == run.width) {
        visit(RunPiece{run.offset, u64{run.width} * run.lanes, 1, run.thread, run.lanes});
    } else if (run.stride == 0) {
        visit(RunPiece{run.offset, run.width, run.lanes, run.thread, run.lanes});
    } else {
        for (u32 lane = 0; lane < run.lanes; ++lane)
            visit(RunPiece{run.offset + static_cast<u64>(s64{run.stride} * lane), run.width, 1, run.thread + lane, 1});
    }
}

// Two bits for each element of an array: written, and written again.
class WriteBits {
public:
    explicit WriteBits(u64 count) : once_((count + 63) / 64), twice_(once_.size()) {}

    void add(u64 first, u64 end, bool repeatedly) {
        u64* const once = once_.data();
        u64* const twice = twice_.data();
        for (u64 word = first / 64; word * 64 < end; ++word) {
            const u64 bits = bits_in_word(word, first, end);
            twice[word] |= repeatedly ? bits : once[word] & bits;
            once[word] |= bits;
        }
    }

    void count(u64 first, u64 end, CellTally& tally) const {
        const u64* const once = once_.data();
        const u64* const twice = twice_.data();
        for (u64 word = first / 64; word * 64 < end; ++word) {
            const u64 bits = bits_in_word(word, first, end);
            const u64 again = twice[word] & bits;
            const u64 never = ~once[word] & bits;
            if ((again | never) == 0) continue;
            if (again != 0 && tally.rewritten == 0) tally.odd = word * 64 + lowest_lane(again);
            tally.rewritten += lane_count(again);
            if (tally.rewritten + tally.unwritten == 0) tally.odd = word * 64 + lowest_lane(never);
            tally.unwritten += lane_count(never);
        }
    }

private:
    std::vector<u64> once_;
    std::vector<u64> twice_;
};

// Works on stretches of elements and not on lanes, since it may be given millions of accesses.
class FoldedTally {
public:
    FoldedTally(const TallyQuery& query, const CellWindow& window)
        : query_(query), window_(window), cells_(window.size(), {.elements = 0}), bits_(window.count) {}

    void add(const AccessRun& run) {
        each_piece(run, [&](const RunPiece& piece) { add(run, piece); });
    }

    std::vector<CellTally> finish() && {
        for (u64 first = 0; first < window_.count;) {
            const auto [cell, end] = stretch_at(first, window_.count);
            cell->elements += end - first;
            bits_.count(first, end, *cell);
            first = end;
        }
        return std::move(cells_);
    }

private:
    // The cell of element `first`, and where its elements stop following one another.
    std::pair<CellTally*, u64> stretch_at(u64 first, u64 end) {
        if (first - known_first_ >= known_end_ - known_first_) {
            const CellStretch stretch = window_.stretch(first);
            known_ = stretch.cell ? &cells_[*stretch.cell] : &out_of_sight_;
            known_first_ = stretch.begin;
            known_end_ = stretch.end;
        }
        return {known_, end < known_end_ ? end : known_end_};
    }

    void add(const AccessRun& run, const RunPiece& piece) {
        const auto [offset, bytes, times, thread, threads] = piece;
        u64 first = element_from(query_, offset);
        const u64 end = std::min(element_from(query_, offset + bytes), window_.count);
        if (first >= end) return;
        const bool writes = run.kind != AccessKind::load;
        if (writes) bits_.add(first, end, times > 1);
        const u8 trail = trail_of(query_, thread, threads, writes);
        while (first < end) {
            const auto [cell, stop] = stretch_at(first, end);
            (writes ? cell->writes : cell->reads) += (stop - first) * times;
            (writes ? cell->writer : cell->reader) = thread;
            cell->trail |= trail;
            first = stop;
        }
    }

    const TallyQuery& query_;
    const CellWindow& window_;
    std::vector<CellTally> cells_;
    WriteBits bits_;
    CellTally out_of_sight_;
    CellTally* known_ = nullptr;
    u64 known_first_ = 0;
    u64 known_end_ = 0;
};

}  // namespace

std::vector<CellTally> tally_cells(const ArrayAccesses* touches, const TallyQuery& query, u64 low, u64 high,
                                   std::size_t cells, FunctionRef<std::optional<u64>(u64 element)> cell_of) {
    std::vector<CellTally> tallies(cells);
    const u64 low_byte = low * query.size;
    const u64 end_byte = (high + 1) * query.size;
    for (const AccessRun& run : runs_so_far(touches, query.now)) {
        const u64 far = run.offset + static_cast<u64>(s64{run.stride} * (run.lanes - 1));
        const bool before = run.offset + run.width <= low_byte && far + run.width <= low_byte;
        if (before || (run.offset >= end_byte && far >= end_byte) || is_left_out(query, run)) continue;
        const bool writes = run.kind != AccessKind::load;
        for (u32 lane = 0; lane < run.lanes; ++lane) {
            const u64 offset = run.offset + static_cast<u64>(s64{run.stride} * lane);
            const u64 end = element_from(query, offset + run.width);
            for (u64 element = element_from(query, offset); element < end; ++element) {
                const std::optional<u64> cell = cell_of(element);
                if (!cell) continue;
                CellTally& tally = tallies[*cell];
                ++(writes ? tally.writes : tally.reads);
                (writes ? tally.writer : tally.reader) = run.thread + lane;
                tally.trail |= trail_of(query, run.thread + lane, 1, writes);
            }
        }
    }
    for (CellTally& tally : tallies) {
        tally.unwritten = tally.writes == 0 ? 1 : 0;
        tally.rewritten = tally.writes > 1 ? 1 : 0;
    }
    return tallies;
}

std::vector<CellTally> tally_window(const ArrayAccesses* touches, const TallyQuery& query, const CellWindow& window) {
    const u64 cells = window.size();
    if (cells == 0) return {};
    if (!window.folded()) {
        return tally_cells(touches, query, window.element(0), window.element(cells - 1), cells,
                           [&](u64 element) { return window.cell(element); });
    }
    FoldedTally folded(query, window);
    for (const AccessRun& run : runs_so_far(touches, query.now)) {
        if (!is_left_out(query, run)) folded.add(run);
    }
    return std::move(folded).finish();
}

ElementBits unwritten_elements(const ArrayAccesses* touches, const TallyQuery& query, u64 count) {
    ElementBits bits(count);
    bits.set(0, count, true);
    for (const AccessRun& run : runs_so_far(touches, query.now)) {
        if (run.kind == AccessKind::load || is_left_out(query, run)) continue;
        each_piece(run, [&](const RunPiece& piece) {
            bits.set(element_from(query, piece.offset), element_from(query, piece.offset + piece.bytes), false);
        });
    }
    return bits;
}

}  // namespace warpchalk::gui
