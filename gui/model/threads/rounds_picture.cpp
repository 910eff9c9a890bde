#include "gui/model/threads/rounds_picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "gui/model/threads/threads_scene.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk::gui {
namespace {

constexpr std::size_t most_rounds = 10;
constexpr u64 most_round_cells = 32;
constexpr std::size_t most_sources = 4;

struct BlockAccess {
    const TracedAccess* access = nullptr;
    u32 warp = 0;

    bool writes() const { return access->kind != AccessKind::load; }
};

using Stretch = std::vector<BlockAccess>;

// A stretch that only reads is joined to the next, which stores what it read.
std::vector<Stretch> writing_stretches(const std::map<u32, Stretch>& by_barriers) {
    std::vector<Stretch> stretches(1);
    for (const auto& [barriers, accesses] : by_barriers) {
        stretches.back().insert(stretches.back().end(), accesses.begin(), accesses.end());
        if (std::ranges::any_of(accesses, &BlockAccess::writes)) stretches.emplace_back();
    }
    stretches.pop_back();
    for (Stretch& stretch : stretches)
        std::ranges::sort(stretch, {}, [](const BlockAccess& one) { return one.access->position; });
    return stretches;
}

std::pair<const inspect::Array*, std::vector<Stretch>> busiest_array(const ThreadsScene& scene) {
    std::map<const inspect::Array*, std::map<u32, Stretch>> accesses;
    for (u32 warp = 0; warp < scene.launch.machine().warps_in(scene.launch.block); ++warp) {
        for (const TracedAccess& access : scene.trace.of({scene.focus.block, warp}).accesses) {
            if (!access.lanes.empty()) accesses[access.lanes.front().array][access.barriers].push_back({&access, warp});
        }
    }
    std::pair<const inspect::Array*, std::vector<Stretch>> best;
    for (const ArrayAccesses& touches : scene.traced->arrays) {
        std::vector<Stretch> stretches = writing_stretches(accesses[touches.array]);
        if (stretches.size() > best.second.size()) best = {touches.array, std::move(stretches)};
    }
    return best;
}

class RoundMaker {
public:
    RoundMaker(const ThreadsScene& scene, const inspect::Array& array, const Stretch& first)
        : scene_(scene), array_(array), shown_(shown_array(scene, array, first.front().access, scene.focus.block)) {
        // In global memory, a block's own part starts where it first writes.
        u64 lowest = shown_.count;
        for (const BlockAccess& one : first) {
            for (const LaneAccess& lane : one.access->lanes) {
                if (one.writes() && is_served(lane)) lowest = std::min(lowest, element_of(lane));
            }
        }
        const u64 columns = std::min(shown_.count, most_round_cells);
        window_ = {.count = shown_.count,
                   .width = shown_.count,
                   .first_column = std::min(lowest / 8 * 8, shown_.count - columns),
                   .rows = 1,
                   .columns = columns};
    }

    const ShownArray& shown() const { return shown_; }
    u64 cells() const { return window_.columns; }

    Round as_of(Position position, std::string title) const {
        TallyQuery query = tally_query(scene_, shown_, scene_.focus.block);
        query.now = position;
        Round round{std::move(title)};
        for (const CellTally& tally : tally_window(scene_.touches(array_), query, window_)) {
            const s64 index = shown_.first + static_cast<s64>(window_.element(round.cells.size()));
            round.cells.push_back(
                {.index = index, .block = scene_.focus.block, .label = std::to_string(index), .tally = tally});
        }
        read_values(scene_, shown_, round.cells, position);
        return round;
    }

    Round after(const Stretch& stretch, std::string title) const {
        const Moment& moment = scene_.moment;
        Round round = as_of(std::min(moment.position, stretch.back().access->position), std::move(title));
        std::map<u32, Sources> read;
        std::map<u64, u32> writers;  // By cell.
        std::set<u32> threads;
        std::set<u32> warps;
        for (const BlockAccess& one : stretch) {
            if (one.access->position > moment.position) break;
            for (const LaneAccess& lane : one.access->lanes) {
                if (!is_served(lane)) continue;
                const u32 thread = one.warp * moment.warp_size() + lane.lane;
                const std::optional<u64> cell = window_.cell(element_of(lane));
                if (one.writes()) {
                    threads.insert(thread);
                    warps.insert(one.warp);
                }
                if (!cell) continue;
                if (one.access->kind != AccessKind::store) {
                    const auto writer = writers.find(*cell);
                    read[thread][*cell] = !one.writes() && writer != writers.end() && writer->second != thread;
                }
                if (!one.writes()) continue;
                note_write(round, *cell, thread, std::exchange(read[thread], {}), one.access->position);
                writers[*cell] = thread;
            }
        }
        if (!threads.empty())
            round.workers = fmt::format("{} in {}", counted(threads.size(), "thread"), counted(warps.size(), "warp"));
        return round;
    }

    u64 writes_so_far(const Stretch& stretch) const {
        u64 writes = 0;
        for (const BlockAccess& one : stretch) {
            if (!one.writes() || one.access->position > scene_.moment.position) continue;
            for (const LaneAccess& lane : one.access->lanes) writes += is_served(lane) ? 1 : 0;
        }
        return writes;
    }

private:
    // The cells that a thread has read, each with its link's `same_round`.
    using Sources = std::map<u64, bool>;

    bool is_served(const LaneAccess& lane) const { return lane.array == &array_ && !lane.faulted; }
    u64 element_of(const LaneAccess& lane) const {
        return static_cast<u64>(shown_.index_of(lane.address) - shown_.first);
    }

    void note_write(Round& round, u64 place, u32 thread, const Sources& sources, Position position) const {
        Cell& cell = round.cells[place];
        cell.tint = {Tint::Tone::write, 0.36F};
        cell.tag = fmt::format("t{}", thread);
        cell.chosen = scene_.moment.chosen.thread == thread;
        cell.writing = true;
        if (position == scene_.moment.position) cell.look = Cell::Look::current;
        if (sources.size() > most_sources && !cell.chosen) return;
        for (const auto& [source, same_round] : sources) {
            round.links.push_back(
                {static_cast<std::size_t>(source), static_cast<std::size_t>(place), cell.chosen, same_round});
        }
    }

    const ThreadsScene& scene_;
    const inspect::Array& array_;
    ShownArray shown_;
    CellWindow window_;
};

}  // namespace

RoundsPicture rounds_picture(const ThreadsScene& scene) {
    const Position now = scene.moment.position;
    if (!scene.trace.of(scene.focus).saw_start)
        return {.reason = "This block has run too long for its rounds to be drawn."};
    const auto [array, stretches] = busiest_array(scene);
    if (stretches.size() < 2)
        return {.reason = "Rounds appear where a block rewrites an array from one barrier to the next."};
    if (array->bytes == 0) return {.reason = fmt::format("{} has no elements to draw.", inspect::array_title(*array))};

    const RoundMaker maker(scene, *array, stretches.front());
    RoundsPicture picture{
        .shown = maker.shown(),
        .details = fmt::format("{} · {}", home_text(scene, *array, scene.focus.block), inspect::size_text(*array))};
    if (maker.cells() < picture.shown.count) picture.details += fmt::format(" · {} shown", maker.cells());
    // A first stretch that reads nothing of the array only fills it, and is no round.
    const bool filled = std::ranges::all_of(stretches.front(), &BlockAccess::writes);
    const std::size_t rows = stretches.size() + (filled ? 0 : 1);
    const auto stretch_of = [&](std::size_t row) -> const Stretch& { return stretches[row - (filled ? 0 : 1)]; };
    std::size_t end = 1;
    while (end < rows && stretch_of(end).front().access->position <= now) ++end;
    u64 writes = 0;
    for (std::size_t row = 1; row < end; ++row) writes += maker.writes_so_far(stretch_of(row));
    if (end > 1) picture.details += fmt::format(" · {} in {}", counted(writes, "write"), counted(end - 1, "round"));
    picture.room = std::min(rows, most_rounds);
    for (std::size_t row = end - std::min(end, most_rounds); row < end; ++row) {
        picture.rounds.push_back(
            row > 0 || filled ? maker.after(stretch_of(row), row == 0 ? "filled" : fmt::format("round {}", row))
                              : maker.as_of(std::min(now, stretches.front().front().access->position), "at first"));
    }
    return picture;
}

}  // namespace warpchalk::gui
