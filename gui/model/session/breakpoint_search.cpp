// Finds where a run meets a breakpoint. Only the stretches that could hold one are replayed, and no step is described.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "gui/model/session/breakpoints.hpp"
#include "gui/model/session/phrases.hpp"
#include "sim/machine/observer.hpp"

namespace warpchalk::gui {
namespace {

// In warp instructions: how much is replayed between looks at whether to go on.
constexpr u64 search_slice = 30'000;

enum class LineStop : u8 { never, at_its_end, always };

struct AllocationsOfRun {
    std::optional<std::vector<Allocation>> all;
};

// By Pc, or empty if the kernel has none of the lines. A line that only jumps, such as `break;`, has no end of its own.
std::vector<LineStop> line_stops(const Kernel& kernel, const std::vector<SourceLine>& lines) {
    std::vector<LineStop> stops;
    for (const SourceLine& line : lines) {
        const auto is_on_line = [&](const OpInfo& op) {
            return op.where.line == line.line && op.where.file == line.file;
        };
        const bool only_jumps = std::ranges::all_of(kernel.info, [&](const OpInfo& op) {
            return !is_on_line(op) || (op.kind == OpKind::branch && !op.instruction->guard);
        });
        for (std::size_t pc = 0; pc < kernel.info.size(); ++pc) {
            if (!is_on_line(kernel.info[pc])) continue;
            stops.resize(kernel.info.size());
            stops[pc] = only_jumps ? LineStop::always : LineStop::at_its_end;
        }
    }
    return stops;
}

class BreakpointSearch final : public Observer {
public:
    explicit BreakpointSearch(Session& session)
        : Observer(accesses | faults), session_(session), breakpoints_(session.breakpoints) {
        follow(true);
        if (session.only_followed && session.moment.launch != nullptr) only_ = session.moment.chosen;
    }

    // The first or the last in the range.
    std::optional<BreakpointHit> find(Span range, bool last) {
        last_ = last;
        const std::vector<Span> spans = likely_spans(range);
        for (const Span& span : spans) to_do_ += span.end - span.begin;
        for (std::size_t i = 0; i < spans.size() && !hit_; ++i) {
            if (last) {
                scan_backwards(spans[spans.size() - 1 - i]);
            } else {
                scan(spans[i]);
            }
        }
        return hit_;
    }

    void on_access(const WarpView& warp, const WarpAccess& access) override {
        for (const WatchedCell& cell : breakpoints_.cells) {
            if (!is_in(cell, access.region, warp)) continue;
            const Address start = start_of(cell, access.region, warp);
            for (const u32 lane : Lanes{access.lanes})
                if (overlaps(cell, access.address(lane) - start, access.width)) touch(cell, lane, access.kind);
        }
    }

    void on_fault(const WarpView& warp, const MemoryFault& fault) override {
        const Request& request = *fault.request;
        for (const WatchedCell& cell : breakpoints_.cells) {
            if (!fault.region || !is_in(cell, *fault.region, warp)) continue;
            const Address start = start_of(cell, *fault.region, warp);
            for (const u32 lane : Lanes{fault.lanes})
                if (overlaps(cell, request.addresses[lane] - start, request.width)) touch(cell, lane, request.kind);
        }
    }

    void on_executed(const WarpView& warp, const Executed& executed) override {
        ++position_;
        const std::optional<CellTouch> touched = std::exchange(touched_, std::nullopt);
        if (hit_ && !last_) return;
        if (touched) {
            const char* verb = touched->kind == AccessKind::load    ? "reads"
                               : touched->kind == AccessKind::store ? "writes"
                                                                    : "updates";
            const ThreadId thread = warp.thread(touched->lane);
            hit_ = {position_, thread, fmt::format("{} {} {}.", who(warp, thread), verb, touched->cell->name)};
            return;
        }
        for (const ThreadId thread : breakpoints_.threads) {
            if (!executed.ends_line || !is_active(thread, warp, executed)) continue;
            hit_ = {position_, thread, fmt::format("{} has run line {}.", who(warp, thread), warp.where().line)};
            return;
        }
        const Launch& launch = warp.launch();
        if (position_ == replay().launches()[launch.index].steps.begin + 1 && starts_at_breakpoint(launch)) {
            hit_ = {position_, {}, fmt::format("line {} has launched {}.", launch.where.line, launch.kernel->name)};
        } else if (stops_at_line(warp, executed) && (!only_ || is_active(*only_, warp, executed))) {
            // Worded when the search is over: going backwards, it passes very many of these.
            hit_ = {position_, {}, {}};
        }
    }

private:
    struct CellTouch {
        const WatchedCell* cell = nullptr;
        u32 lane = 0;
        AccessKind kind = AccessKind::load;
    };

    Replay& replay() { return session_.run->replay; }

    static std::string who(const WarpView& warp, ThreadId thread) {
        return fmt::format("thread {} of {}", index_text(thread.thread, warp.launch().block),
                           block_text(warp.launch(), thread.block));
    }

    static bool is_active(ThreadId thread, const WarpView& warp, const Executed& executed) {
        const u32 lanes = warp.launch().machine().warp_size;
        return warp.block() == thread.block && warp.warp() == thread.thread / lanes &&
               has_lane(executed.active, thread.thread % lanes);
    }

    static bool is_in(const WatchedCell& cell, const Region& region, const WarpView& warp) {
        return region.space == cell.space && region.id == cell.array &&
               (cell.space != Space::shared || (warp.block() == cell.block && warp.kernel().name == cell.kernel));
    }

    // Where the cell's offset counts from.
    Address start_of(const WatchedCell& cell, const Region& region, const WarpView& warp) {
        if (region.space != Space::shared) return region.begin;
        const std::vector<inspect::Array>& tiles = session_.run->inspector.tiles(warp.launch(), region.id);
        const auto tile = std::ranges::find(tiles, cell.tile, &inspect::Array::name);
        return tile != tiles.end() ? tile->begin : region.begin;
    }

    static bool overlaps(const WatchedCell& cell, u64 offset, u32 width) {
        return offset - cell.offset < cell.bytes || cell.offset - offset < width;
    }

    void touch(const WatchedCell& cell, u32 lane, AccessKind kind) {
        if (!touched_) touched_ = {&cell, lane, kind};
    }

    bool starts_at_breakpoint(const Launch& launch) const {
        return !launch.parent &&
               std::ranges::count(breakpoints_.lines, SourceLine{launch.where.file, launch.where.line}) > 0;
    }

    const std::vector<LineStop>& stops_of(const Kernel& kernel) {
        const auto [entry, added] = stops_.try_emplace(&kernel);
        if (added) entry->second = line_stops(kernel, breakpoints_.lines);
        return entry->second;
    }

    bool stops_at_line(const WarpView& warp, const Executed& executed) {
        const std::vector<LineStop>& stops = stops_of(warp.kernel());
        if (stops.empty()) return false;
        return executed.ends_line ? stops[warp.user_pc()] != LineStop::never : stops[warp.pc()] == LineStop::always;
    }

    const std::vector<Allocation>& all_allocations() {
        std::optional<std::vector<Allocation>>& all = session_.run->cache<AllocationsOfRun>().all;
        if (!all) {
            replay().seek(replay().end());
            all = replay().allocations();
        }
        return *all;
    }

    void add_spans_of(const LaunchSpan& launched, std::vector<Span>& spans) {
        const Launch& launch = *launched.launch;
        const auto add_block = [&](u64 block) {
            if (block < launch.grid.count()) spans.push_back(replay().span_of_blocks(launch.index, block, block));
        };
        if (starts_at_breakpoint(launch)) spans.push_back({launched.steps.begin, launched.steps.begin + 1});
        const bool has_line = !stops_of(*launch.kernel).empty();
        if (has_line && only_) add_block(only_->block);
        if (has_line && !only_) spans.push_back(launched.steps);
        for (const ThreadId thread : breakpoints_.threads) add_block(thread.block);
        for (const WatchedCell& cell : breakpoints_.cells)
            if (cell.space == Space::shared && cell.kernel == launch.kernel->name) add_block(cell.block);
    }

    // In order, and apart from one another.
    std::vector<Span> likely_spans(Span range) {
        std::vector<Span> spans;
        for (const LaunchSpan& launched : replay().launches())
            if (launched.steps.end > range.begin && launched.steps.begin < range.end) add_spans_of(launched, spans);
        for (const WatchedCell& cell : breakpoints_.cells) {
            if (cell.space == Space::shared || cell.array >= all_allocations().size()) continue;
            const Allocation& array = all_allocations()[cell.array];
            const std::vector<Span> touching = replay().spans_touching(
                {cell.space, array.address, array.size, cell.array}, array.address + cell.offset, cell.bytes, false);
            spans.insert(spans.end(), touching.begin(), touching.end());
        }
        std::ranges::sort(spans, {}, &Span::begin);
        std::vector<Span> joined;
        for (Span span : spans) {
            span = {std::max(span.begin, range.begin), std::min(span.end, range.end)};
            if (span.begin >= span.end) continue;
            if (joined.empty() || joined.back().end < span.begin) joined.push_back(span);
            joined.back().end = std::max(joined.back().end, span.end);
        }
        return joined;
    }

    void scan(Span span) {
        for (position_ = span.begin; span.begin < span.end && (last_ || !hit_); span.begin = position_) {
            if (done_ > 0) session_.target.announce(fmt::format("Looking for a breakpoint: {}%", 100 * done_ / to_do_));
            const Position end = std::min(span.end, span.begin + search_slice);
            replay().watch({span.begin, end}, *this);
            position_ = end;
            done_ += end - span.begin;
        }
    }

    // A run plays only forwards, and each stretch starts from a snapshot, so the stretches grow.
    void scan_backwards(Span span) {
        for (u64 stretch = search_slice; span.end > span.begin && !hit_; stretch *= 2) {
            const Position begin = span.end - std::min(stretch, span.end - span.begin);
            scan({begin, std::exchange(span.end, begin)});
        }
    }

    Session& session_;
    const Breakpoints& breakpoints_;
    std::optional<ThreadId> only_;
    std::map<const Kernel*, std::vector<LineStop>> stops_;
    bool last_ = false;
    u64 to_do_ = 0;
    u64 done_ = 0;
    Position position_ = 0;
    std::optional<CellTouch> touched_;
    std::optional<BreakpointHit> hit_;
};

std::optional<BreakpointHit> search_for_breakpoint(Session& session, Span range, bool last) {
    if (session.breakpoints.empty()) return std::nullopt;
    std::optional<BreakpointHit> hit = BreakpointSearch(session).find(range, last);
    if (!hit || !hit->reason.empty()) return hit;
    session.run->replay.seek(hit->position);
    const Step& step = *session.run->replay.step();
    hit->reason = fmt::format("warp {} of {} has run line {}.", step.name.warp,
                              block_text(*step.launch, step.name.block), step.where->line);
    return hit;
}

}  // namespace

std::optional<BreakpointHit> breakpoint_between(Session& session, Position from, Position to) {
    return search_for_breakpoint(session, {from, to}, false);
}

std::optional<BreakpointHit> last_breakpoint_before(Session& session, Position position) {
    return position == 0 ? std::nullopt : search_for_breakpoint(session, {0, position - 1}, true);
}

}  // namespace warpchalk::gui
