#include "sim/machine/frames.hpp"

#include <algorithm>
#include <cstring>

#include "sim/machine/array_addresses.hpp"
#include "sim/machine/special_registers.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk {
namespace {

constexpr u32 max_call_depth = 4096;
constexpr u64 max_register_bytes_per_warp = u64{64} << 20;

template <class Cell>
void fill_cells(Cell* cells, u32 count, u64 value) {
    // A fixed length lets the compiler use vector stores.
    for (u32 first = 0; first < count; first += 32) std::fill_n(cells + first, 32, static_cast<Cell>(value));
}

void fill_slot(Registers registers, const Preset& preset, u32 cell_count, u64 value) {
    if (preset.cell_bytes == 0) {
        registers.predicate(preset.slot) = value != 0 ? ~LaneMask{0} : 0;
    } else if (preset.cell_bytes == sizeof(u32)) {
        fill_cells(registers.cells<u32>(preset.slot), cell_count, value);
    } else {
        fill_cells(registers.cells<u64>(preset.slot), cell_count, value);
    }
}

u64 preset_value(const Preset& preset, const ThreadPlace& place, u32 frame) {
    switch (preset.kind) {
        case Preset::Kind::argument: {
            u64 value = 0;
            std::memcpy(&value, place.launch.arguments.data() + preset.value, preset.size);
            return value;
        }
        case Preset::Kind::local_address:
            return local_address::in_frame(preset.value, place.warp.frames[frame].local_start);
        case Preset::Kind::special:
            return special_register(static_cast<u32>(preset.value)).value(place);
        case Preset::Kind::constant:
            break;
    }
    return preset.value;
}

void clear_local(Warp& warp, u32 start, u32 bytes, LaneMask lanes, u32 cell_count) {
    warp.local.grow_to(u64{start + bytes} * cell_count);
    // Lanes in other calls may be using the same part of their own stacks.
    if (lanes == warp.live) {
        std::memset(warp.local.data() + u64{start} * cell_count, 0, u64{bytes} * cell_count);
        return;
    }
    for (u32 offset = start; offset < start + bytes; offset += 4)
        for (const u32 lane : Lanes{lanes}) std::memset(warp.local.data() + local_byte(offset, lane, cell_count), 0, 4);
}

void fill_frame(const Launch& launch, const Block& block, Warp& warp, u32 frame, bool has_presets) {
    const Frame& made = warp.frames[frame];
    const FrameLayout& layout = launch.kernel->functions[made.function].frame;
    if (layout.cleared && layout.bytes > 0) std::memset(warp.registers.data() + made.offset, 0, layout.bytes);
    if (layout.cleared || !has_presets) apply_presets(launch, block, warp, frame, layout.presets);
    if (layout.local_bytes > 0)
        clear_local(warp, made.local_start, layout.local_bytes, made.lanes, cell_count_of(launch.machine()));
}

void start_warp(const Launch& launch, const Block& block, Warp& warp, LaneMask lanes) {
    const bool reused = !warp.frames.empty();
    if (!reused) {
        const u32 bytes = launch.kernel->functions[0].frame.bytes;
        warp.frames.push_back({.room = bytes});
        warp.registers.grow_to(bytes);
    }
    warp.frames[0].lanes = lanes;
    warp.path = {.lanes = lanes};
    warp.live = lanes;
    warp.executed = 0;
    warp.ready = true;
    warp.spin = {.yield_at = long_turn_instructions};
    warp.cycles = 0;
    warp.idle_cycles = 0;
    warp.clock_reads = 0;
    warp.runtime_errors.clear();
    fill_frame(launch, block, warp, 0, reused);
}

}  // namespace

u32 cell_count_of(const Machine& machine) {
    return std::max(machine.warp_size, 32U);
}

void apply_presets(const Launch& launch, const Block& block, Warp& warp, u32 frame, std::span<const Preset> presets) {
    const Registers registers = warp.registers_of(frame);
    const u32 cell_count = cell_count_of(launch.machine());
    for (const Preset& preset : presets) {
        const bool by_thread =
            preset.kind == Preset::Kind::special &&
            special_register(static_cast<u32>(preset.value)).varies == SpecialRegister::Varies::by_thread;
        if (by_thread && preset.cell_bytes != 0) {
            for (u32 lane = 0; lane < cell_count; ++lane) {
                const u64 value = preset_value(preset, {launch, block, warp, lane}, frame);
                std::memcpy(registers.cells<std::byte>(preset.slot) + lane * preset.cell_bytes, &value,
                            preset.cell_bytes);
            }
            continue;
        }
        fill_slot(registers, preset, cell_count, preset_value(preset, {launch, block, warp, 0}, frame));
    }
}

void apply_block_presets(const Launch& launch, Block& block, std::span<const Preset> presets) {
    const u32 cell_count = cell_count_of(launch.machine());
    for (const Preset& preset : presets) {
        const u64 value = preset_value(preset, {launch, block, block.warps[0], 0}, 0);
        for (Warp& warp : block.warps) fill_slot(Registers(warp.registers.data()), preset, cell_count, value);
    }
}

void place_block(const Launch& launch, u64 index, Block& block) {
    block.index = index;
    block.coordinates = launch.grid.coordinates(index);
    block.shared.grow_to(u64{launch.kernel->shared_storage_bytes} + launch.dynamic_shared_bytes);
    // With no array, nothing can have reached it.
    if (block.shared.size() > 0 && !launch.kernel->shared_arrays.empty())
        std::memset(block.shared.data(), 0, block.shared.size());
}

void start_block(const Launch& launch, u64 index, Block& block) {
    const Machine& machine = launch.machine();
    const auto threads = static_cast<u32>(launch.block.count());
    place_block(launch, index, block);
    block.live_threads = threads;
    if (block.busy_barriers != 0) block.barriers = {};
    block.busy_barriers = 0;
    if (block.warps.empty()) block.warps.resize(machine.warps_in(launch.block));
    for (u32 number = 0; number < block.warps.size(); ++number) {
        block.warps[number].index = number;
        const u32 lanes = std::min(machine.warp_size, threads - number * machine.warp_size);
        start_warp(launch, block, block.warps[number], first_lanes(lanes));
    }
    apply_block_presets(launch, block, launch.kernel->functions[0].frame.block_presets);
}

std::optional<u32> make_frame(const Launch& launch, const Block& block, Warp& warp, u32 function, Pc call_pc) {
    const std::vector<KernelFunction>& functions = launch.kernel->functions;
    const FrameLayout& layout = functions[function].frame;
    const Frame caller = warp.frames[warp.path.frame];
    const u32 local_start = caller.local_start + functions[caller.function].frame.local_bytes;
    if (caller.depth >= max_call_depth || local_start + layout.local_bytes > local_address::max_stack_bytes)
        return std::nullopt;

    auto room = std::find_if(warp.frames.begin() + 1, warp.frames.end(),
                             [&](const Frame& frame) { return frame.lanes == 0 && frame.room >= layout.bytes; });
    if (room == warp.frames.end()) {
        const u32 offset = warp.frames.back().offset + warp.frames.back().room;
        if (u64{offset} + layout.bytes > max_register_bytes_per_warp) return std::nullopt;
        warp.registers.grow_to(u64{offset} + layout.bytes);
        room = warp.frames.insert(room, {.offset = offset, .room = layout.bytes});
    }
    // A room keeps the presets of its last call.
    const bool has_presets = room->function == function && room->local_start == local_start;
    *room = {.lanes = warp.path.lanes,
             .function = function,
             .offset = room->offset,
             .room = room->room,
             .local_start = local_start,
             .caller = warp.path.frame,
             .call_pc = call_pc,
             .join = warp.path.join,
             .depth = caller.depth + 1};
    const auto frame = static_cast<u32>(room - warp.frames.begin());
    fill_frame(launch, block, warp, frame, has_presets);
    if (!layout.block_presets.empty()) apply_presets(launch, block, warp, frame, layout.block_presets);
    return frame;
}

}  // namespace warpchalk
