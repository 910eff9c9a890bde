#include "sim/origin/backward_walk.hpp"

#include <algorithm>

#include "sim/origin/undo_step.hpp"

namespace warpchalk {
namespace {

// In warp instructions.
constexpr u64 shortest_log = 16'000;
constexpr u64 longest_log = 128'000;
constexpr u64 effort_of_logging = 8;

class WriteSpotter final : public Observer {
public:
    explicit WriteSpotter(const OpenQuestions& open) : Observer(accesses), open_(open) {}

    void on_access(const WarpView& /*warp*/, const WarpAccess& access) override {
        if (spotted || access.kind == AccessKind::load || access.region.space != Space::global) return;
        if (!open_.asks_about({0, access.lowest_address()}, access.span)) return;
        for (const u32 lane : Lanes{access.lanes})
            spotted = spotted || open_.asks_about({0, access.address(lane)}, access.width);
    }

    bool spotted = false;

private:
    const OpenQuestions& open_;
};

class BackwardWalk {
public:
    BackwardWalk(Replay& replay, OpenQuestions& open, const OriginLimits& limits)
        : replay_(replay), open_(open), limits_(limits) {}

    // `goes_on`: the stretch before is of the same launch, so what is asked of its threads stays open.
    void through_launch(const LaunchSpan& span, Position at, bool goes_on) {
        if (open_.cells.empty() && open_.blocks.empty()) return;
        LaunchWalk walk(open_, *span.launch);
        while (at > span.steps.begin && !must_stop()) {
            const std::optional<Position> earliest = earliest_block(*span.launch, at);
            if (!earliest) at = latest_write({span.steps.begin, at});
            if (at == span.steps.begin || must_stop()) break;
            const u64 length = std::clamp(at - earliest.value_or(at), shortest_log, longest_log);
            at = undo(walk, {at - std::min(length, at - span.steps.begin), at});
        }
        const bool giving_up = at > span.steps.begin;
        if (goes_on && !giving_up) return;
        const bool resumed = span.steps.begin != replay_.launches()[span.launch->index].steps.begin;
        while (!open_.blocks.empty()) open_.close_block(open_.blocks.begin()->first, giving_up || resumed);
        if (giving_up) give_up_on_cells_written({span.steps.begin, at});
        open_.origin.whole = open_.origin.whole && !giving_up;
    }

    void through_event(std::size_t index) {
        const host::Action& action = replay_.recording().events[index].action;
        if (const auto* copy = std::get_if<host::CopyIn>(&action)) {
            const Address to = replay_.target_of_copy(index);
            host_wrote(index, to, copy->bytes.view.size(),
                       [&](Address address) { return copy->bytes.view[address - to]; });
        } else if (const auto* load = std::get_if<host::LoadProgram>(&action)) {
            for (const auto& [name, address] : load->placed) initialised(index, address);
        } else if (const auto* fill = std::get_if<host::Fill>(&action)) {
            host_wrote(index, fill->to, fill->size, [&](Address) { return std::byte{fill->value}; });
        } else if (const auto* within = std::get_if<host::CopyWithin>(&action)) {
            host_copied(index, *within);
        } else if (const auto* call = std::get_if<host::LibraryCall>(&action)) {
            for (const host::LibraryCall::Result& result : call->results) library_wrote(index, result);
        } else if (const auto* allocate = std::get_if<host::Allocate>(&action)) {
            open_.answer({0, allocate->address}, allocate->size, [&](OpenCell& cell, const CellPart&) {
                close(cell, ~u64{0}, TracedValue::Maker::nobody, index);
            });
        }
    }

    void reach_start() {
        for (auto& [key, cell] : open_.cells) {
            const bool is_variable = key.second >= variable_addresses_begin && key.second < heap_addresses_begin;
            close(cell, ~u64{0}, is_variable ? TracedValue::Maker::initialiser : TracedValue::Maker::nobody, 0);
        }
        open_.cells.clear();
    }

private:
    bool must_stop() const { return open_.full() || effort_ > limits_.effort; }

    void watch(Span span, Observer& observer, u64 weight) {
        constexpr u64 snapshots_in_a_long_run = 256;
        if (limits_.on_progress) limits_.on_progress();
        if (replay_.position() != span.begin) effort_ += replay_.end() / snapshots_in_a_long_run + shortest_log;
        effort_ += (span.end - span.begin) * weight;
        replay_.watch(span, observer);
    }

    // Gives how far it got.
    Position undo(LaunchWalk& walk, Span span) {
        StepLog log(span.begin);
        watch(span, log, effort_of_logging);
        for (auto step = log.steps().rbegin(); step != log.steps().rend(); ++step) {
            if (open_.full()) return step->position;
            undo_step(walk, log, *step);
        }
        return span.begin;
    }

    // Where the first of the blocks began that something is still asked about.
    std::optional<Position> earliest_block(const Launch& launch, Position at) {
        std::optional<Position> earliest;
        for (auto next = open_.blocks.begin(); next != open_.blocks.end();) {
            const auto& [block, warps] = *next++;
            const auto cell = open_.cells.lower_bound({block + 1, 0});
            bool asked = cell != open_.cells.end() && cell->first.first == block + 1;
            for (const auto& [warp, threads] : warps)
                for (const auto& [lane, thread] : threads) asked = asked || !thread.locations.empty();
            const Position begin = replay_.span_of_blocks(launch.index, block, block).begin;
            if (asked && begin < at) {
                earliest = std::min(earliest.value_or(begin), begin);
            } else {
                open_.close_block(block, false);
            }
        }
        return earliest;
    }

    static std::optional<Span> latest_within(const std::vector<Span>& spans, Span bounds) {
        const auto after = std::ranges::lower_bound(spans, bounds.end, {}, &Span::begin);
        if (after == spans.begin() || std::prev(after)->end <= bounds.begin) return std::nullopt;
        return Span{std::max(std::prev(after)->begin, bounds.begin), std::min(std::prev(after)->end, bounds.end)};
    }

    // A position at most `shortest_log` after the last write to an open cell. It is `bounds.begin` if there is none.
    Position latest_write(Span bounds) {
        while (bounds.begin < bounds.end && !must_stop()) {
            std::optional<Span> latest;
            for (const auto& [key, cell] : open_.cells) {
                const std::optional<Span> span = latest_within(cell.writes, bounds);
                if (span && (!latest || span->begin > latest->begin)) latest = span;
            }
            if (!latest) return bounds.begin;
            std::optional<Position> found;
            for (Position begin = latest->begin; begin < latest->end; begin += shortest_log) {
                const Span slice{begin, std::min(begin + shortest_log, latest->end)};
                WriteSpotter spotter(open_);
                watch(slice, spotter, 1);
                if (spotter.spotted) found = slice.end;
            }
            if (found) return *found;
            bounds.end = latest->begin;
        }
        return bounds.end;
    }

    // The others can still be traced to the host, at no cost.
    void give_up_on_cells_written(Span span) {
        std::erase_if(open_.cells, [&](const auto& open) {
            const bool written = latest_within(open.second.writes, span).has_value();
            if (written) open_.give_up_on(open.second);
            return written;
        });
    }

    void close(OpenCell& cell, u64 bits, TracedValue::Maker maker, std::size_t event) {
        cell.missing &= ~bits;
        TracedValue& value = open_.value(cell.value);
        if (value.maker != TracedValue::Maker::unknown) return;
        value.maker = maker;
        value.event = event;
    }

    void initialised(std::size_t event, Address variable) {
        const std::optional<Region> region = open_.global_region(variable);
        if (!region) return;
        open_.answer({0, variable}, region->size, [&](OpenCell& cell, const CellPart& part) {
            close(cell, part.bits, TracedValue::Maker::initialiser, event);
        });
    }

    // The host's own writes to managed memory are recorded by the page, with bytes that it left as a kernel wrote them.
    bool left_as_it_was(std::size_t event, const OpenCell& cell, const CellPart& part,
                        FunctionRef<std::byte(Address)> byte_at) {
        const std::vector<LaunchSpan>& launches = replay_.stretches();
        const auto next = std::ranges::lower_bound(launches, event, {}, &LaunchSpan::event);
        if (!replay_.recording().events[event].call.empty() || next == launches.begin()) return false;
        const Position before = std::prev(next)->steps.end;
        if (!latest_within(cell.writes, {0, before})) return false;
        const Address address = open_.value(cell.value).address + part.offset;
        std::vector<std::byte> earlier(part.size);
        replay_.seek(before);
        if (!replay_.read(address, earlier)) return false;
        for (u32 byte = 0; byte < part.size; ++byte)
            if (earlier[byte] != byte_at(address + byte)) return false;
        return true;
    }

    void host_wrote(std::size_t event, Address to, u64 size, FunctionRef<std::byte(Address)> byte_at) {
        open_.answer({0, to}, size, [&](OpenCell& cell, const CellPart& part) {
            if (left_as_it_was(event, cell, part, byte_at)) return;
            close(cell, part.bits, TracedValue::Maker::host, event);
            TracedValue& value = open_.value(cell.value);
            if (value.maker != TracedValue::Maker::host || value.event != event) return;
            if (part.size != value.width || !value.bytes.empty()) return;
            for (u32 byte = 0; byte < value.width; ++byte) value.bytes.push_back(byte_at(value.address + byte));
        });
    }

    void library_wrote(std::size_t event, const host::LibraryCall::Result& result) {
        for (u64 run = 0; run < result.place.runs; ++run) {
            const Address to = result.place.address_of_run(run);
            host_wrote(event, to, result.place.run_bytes,
                       [&](Address address) { return result.run(run)[static_cast<std::size_t>(address - to)]; });
        }
    }

    void host_copied(std::size_t event, const host::CopyWithin& copy) {
        const std::optional<Region> from = open_.global_region(copy.from);
        open_.answer({0, copy.to}, copy.size, [&](OpenCell& cell, const CellPart& part) {
            close(cell, part.bits, TracedValue::Maker::host, event);
            if (!from || open_.full()) {
                open_.origin.whole = false;
                return open_.give_up_on(cell);
            }
            const Address address = copy.from + (open_.value(cell.value).address + part.offset - copy.to);
            const std::size_t known = open_.origin.values.size();
            const u32 source = open_.ask_about_cell(*from, address, part.size, 0, {});
            if (source >= known) open_.value(source).copied_by = event;
            open_.link({{cell.value}}, source);
        });
    }

    Replay& replay_;
    OpenQuestions& open_;
    const OriginLimits& limits_;
    u64 effort_ = 0;
};

}  // namespace

void walk_back(Replay& replay, OpenQuestions& open, const WalkStart& start, const OriginLimits& limits) {
    BackwardWalk walk(replay, open, limits);
    const std::vector<LaunchSpan>& launches = replay.stretches();
    auto launch = std::ranges::partition_point(
        launches, [&](const LaunchSpan& span) { return span.steps.begin < start.position; });
    const std::size_t first_launch = launches.empty() ? replay.recording().events.size() : launches.front().event;
    std::size_t event = start.before_event.value_or(launch == launches.begin() ? first_launch : 0);
    while (launch != launches.begin()) {
        --launch;
        while (event > launch->event) walk.through_event(--event);
        walk.through_launch(*launch, std::min(start.position, launch->steps.end),
                            launch != launches.begin() && std::prev(launch)->launch == launch->launch);
        event = launch->event;
    }
    while (event > 0) walk.through_event(--event);
    walk.reach_start();
}

}  // namespace warpchalk
