#include "gui/model/threads/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "gui/model/debugging/copy_log.hpp"
#include "gui/model/session/phrases.hpp"

namespace warpchalk::gui {
namespace {

using Tone = Tint::Tone;

constexpr Tint thread_read_tint{Tone::read, 0.55F};
constexpr Tint block_read_tint{Tone::read, 0.25F};
constexpr Tint thread_wrote_tint{Tone::write, 0.5F};
constexpr Tint written_tint{Tone::write, 0.2F};
constexpr float writer_level = 0.5F;

Tint trail_tint(const ShownArray& shown, const Cell& cell) {
    const CellTally& tally = cell.tally;
    // A tile is written to be read, and an output is read only on the way to being written.
    const bool reading_matters = shown.array.space == Space::shared || (tally.trail & CellTally::thread_wrote) == 0;
    if ((tally.trail & CellTally::thread_read) != 0 && reading_matters) return thread_read_tint;
    if ((tally.trail & CellTally::thread_wrote) != 0) return thread_wrote_tint;
    if (tally.writes > 0 || (cell.inherited && shown.written)) return written_tint;
    return (tally.trail & CellTally::block_read) != 0 ? block_read_tint : Tint{};
}

void colour_by_value(ShownArray& shown, std::span<Cell> cells) {
    double low = std::numeric_limits<double>::infinity();
    double high = -low;
    for (const Cell& cell : cells) {
        if (!cell.number || !std::isfinite(*cell.number)) continue;
        low = std::min(low, *cell.number);
        high = std::max(high, *cell.number);
    }
    if (low <= high)
        shown.range = low < high ? fmt::format("{:.4g} to {:.4g}", low, high) : fmt::format("all {:.4g}", low);
    for (Cell& cell : cells) {
        if (!cell.number || !std::isfinite(*cell.number)) continue;
        const double share = high > low ? (*cell.number / 2 - low / 2) / (high / 2 - low / 2) : 0;
        cell.tint = {Tone::value, static_cast<float>(share)};
    }
}

// `thread` is counted through the whole grid.
void tag_with_thread(const Launch& launch, Cell& cell, u64 thread) {
    if (cell.tally.elements != 1) return;
    const u64 threads = launch.block.count();
    cell.tag = launch.grid.count() == 1 ? fmt::format("t{}", thread)
                                        : fmt::format("b{} t{}", thread / threads, thread % threads);
}

// A launch of one block is told apart by its warps.
void colour_by_writer(const ThreadsScene& scene, Cell& cell) {
    if (cell.tally.writes == 0) {
        cell.tint = {Tone::never};
        return;
    }
    const Launch& launch = scene.launch;
    const u64 block = cell.tally.writer / launch.block.count();
    const u64 thread = cell.tally.writer % launch.block.count();
    const bool alone = launch.grid.count() == 1;
    cell.tint = {Tone::block, writer_level,
                 alone ? static_cast<u32>(thread / launch.machine().warp_size) : block_hue(launch.grid, block)};
    tag_with_thread(launch, cell, cell.tally.writer);
}

// Each thread's share, of the inputs too.
void colour_by_thread(const Launch& launch, Cell& cell) {
    const CellTally& tally = cell.tally;
    if (tally.writes == 0 && tally.reads == 0) return;
    const u64 thread = tally.writes > 0 ? tally.writer : tally.reader;
    cell.tint = {Tone::block, writer_level, static_cast<u32>(thread % launch.block.count())};
    tag_with_thread(launch, cell, thread);
}

void colour_by_writes(Cell& cell, bool by_atomics) {
    const CellTally& tally = cell.tally;
    cell.tint = tally.rewritten > 0   ? (by_atomics ? Tint{Tone::write, 0.5F} : Tint{Tone::twice, 1})
                : tally.unwritten > 0 ? Tint{Tone::never}
                                      : Tint{Tone::once, 1};
    if (tally.elements == 1) cell.tag = fmt::format("×{}", tally.writes);
}

void colour_by_reads(ShownArray& shown, std::span<Cell> cells) {
    const auto each = [](const Cell& cell) {
        return static_cast<double>(cell.tally.reads) / static_cast<double>(std::max<u64>(1, cell.tally.elements));
    };
    double most = 0;
    for (const Cell& cell : cells) most = std::max(most, each(cell));
    if (most == 0) return;
    shown.range = fmt::format("read up to ×{:.6g}", std::ceil(most));
    for (Cell& cell : cells) {
        if (cell.tally.reads > 0)
            cell.tint = {Tone::read, static_cast<float>(0.2 + 0.7 * each(cell) / std::max(most, 4.0))};
        if (cell.tally.elements == 1 && shown.holds(cell.index)) cell.tag = fmt::format("×{}", cell.tally.reads);
    }
}

std::vector<LegendItem> writer_legend(const Launch& launch) {
    constexpr u64 most = 4;
    const bool alone = launch.grid.count() == 1;
    const u64 count = alone ? launch.machine().warps_in(launch.block) : launch.grid.count();
    std::vector<LegendItem> items;
    items.reserve(most);
    for (u32 i = 0; i < std::min(count, most); ++i) {
        items.push_back({{Tone::block, writer_level, alone ? i : block_hue(launch.grid, i)},
                         alone ? fmt::format("warp {}", i) : block_text(launch, i)});
    }
    items.front().words.insert(0, "last written by ");
    if (count > most) items.back().words += ", and so on";
    items.push_back({{Tone::never}, "not written"});
    return items;
}

std::vector<LegendItem> thread_legend(const Launch& launch) {
    constexpr u64 most = 4;
    std::vector<LegendItem> items;
    items.reserve(most);
    for (u32 i = 0; i < std::min(launch.block.count(), most); ++i)
        items.push_back({{Tone::block, writer_level, i}, fmt::format("t{}", i)});
    items.front().words.insert(0, "last written, or else last read, by ");
    if (launch.block.count() > most) items.back().words += ", and so on";
    return items;
}

}  // namespace

Tint flow_tint(Light light) {
    return {Tone::value, light == Light::followed ? 1 : 0.45F};
}

void colour_cells(const ThreadsScene& scene, ShownArray& shown, std::span<Cell> cells) {
    const Colouring colouring = scene.options.colouring;
    if (colouring == Colouring::value) return colour_by_value(shown, cells);
    if (colouring != Colouring::step && !shown.counted) {
        shown.range = "too long a run to count";
        return;
    }
    if (colouring == Colouring::reads) return colour_by_reads(shown, cells);
    const ArrayAccesses* touches = scene.touches(shown.array);
    for (Cell& cell : cells) {
        if (!shown.holds(cell.index)) continue;
        if (colouring == Colouring::step && !scene.lights) cell.tint = trail_tint(shown, cell);
        if (colouring == Colouring::writer && shown.written) colour_by_writer(scene, cell);
        if (colouring == Colouring::thread) colour_by_thread(scene.launch, cell);
        if (colouring == Colouring::writes && shown.written)
            colour_by_writes(cell, touches != nullptr && touches->updated);
    }
}

void explain_marks(Legend& legend, std::span<const Cell> cells) {
    const auto explain = [&](Tone tone, const char* words, bool first, const auto& has) {
        const auto tone_of = [](const LegendItem& item) { return item.tint.tone; };
        if (std::ranges::count(legend.items, tone, tone_of) == 0 && std::ranges::any_of(cells, has))
            legend.items.insert(first ? legend.items.begin() : legend.items.end(), {{tone}, words});
    };
    explain(Tone::halo, "halo", true, [](const Cell& cell) { return cell.tile == Cell::Tile::halo; });
    explain(Tone::tile, "tile", true, [](const Cell& cell) { return cell.tile == Cell::Tile::own; });
    explain(Tone::infinite, "infinity", true, [](const Cell& cell) { return cell.odd == Oddity::infinite; });
    explain(Tone::nan, "NaN", true, [](const Cell& cell) { return cell.odd == Oddity::nan; });
    explain(Tone::blank, "unwritten", false,
            [](const Cell& cell) { return cell.blank && !cell.padding && cell.tint.tone == Tone::plain; });
}

Legend legend_of(const ThreadsScene& scene) {
    Legend legend;
    const Colouring colouring = scene.options.colouring;
    if (colouring == Colouring::step && scene.lights) {
        legend.items = {{flow_tint(Light::followed), "the followed value"},
                        {flow_tint(Light::source), "what it was made from"}};
    } else if (colouring == Colouring::step) {
        legend.items = {{{Tone::read, 1}, "reading"},
                        {thread_read_tint, "read by this thread"},
                        {block_read_tint, "by its block"},
                        {{Tone::write, 1}, "writing"},
                        {written_tint, scene.log->covers_until != 0 ? "written" : "written by its block"}};
        if (has_async_copies(*scene.launch.kernel)) legend.caveat = "Hatched: a copy in flight.";
    } else if (colouring == Colouring::value) {
        legend.items = {{{Tone::value, 0}, "lowest"}, {{Tone::value, 0.5F}, "middle"}, {{Tone::value, 1}, "highest"}};
        legend.caveat = "Each array has its own scale.";
    } else if (colouring == Colouring::writer) {
        legend.items = writer_legend(scene.launch);
    } else if (colouring == Colouring::thread) {
        legend.items = thread_legend(scene.launch);
    } else if (colouring == Colouring::writes) {
        legend.items = {
            {{Tone::never}, "not written"}, {{Tone::once, 1}, "written once"}, {{Tone::twice, 1}, "more than once"}};
        if (std::ranges::any_of(scene.log->arrays, &ArrayAccesses::updated) ||
            std::ranges::any_of(scene.traced->arrays, &ArrayAccesses::updated))
            legend.items.push_back({{Tone::write, 0.5F}, "more than once, by atomics"});
    } else {
        legend.items = {{{}, "not read"}, {{Tone::read, 0.35F}, "read seldom"}, {{Tone::read, 0.9F}, "read most"}};
    }
    return legend;
}

}  // namespace warpchalk::gui
