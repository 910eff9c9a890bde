#include "sim/accelerate/trace/trace_builder.hpp"

#include <algorithm>
#include <cstring>

#include "sim/isa/memory/transfer.hpp"
#include "sim/isa/vector/handlers.hpp"
#include "sim/machine/frames.hpp"
#include "sim/machine/special_registers.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t most_trace_steps = std::size_t{1} << 18;
constexpr u64 most_restored_bytes = u64{8} << 20;
constexpr std::size_t most_trace_patterns = 2048;
constexpr std::size_t most_trace_bases = 256;

bool varies_by_block(const Preset& preset) {
    return preset.kind == Preset::Kind::special &&
           special_register(static_cast<u32>(preset.value)).varies == SpecialRegister::Varies::by_block;
}

// Empty unless it is a coordinate of the block.
std::optional<BlockTrace::Strides> strides_of(const Preset& preset) {
    const std::string_view name = special_register(static_cast<u32>(preset.value)).name;
    if (!name.starts_with("%ctaid.") || preset.cell_bytes == 0) return std::nullopt;
    BlockTrace::Strides strides{};
    strides[static_cast<std::size_t>(name.back() - 'x')] = 1;
    return strides;
}

std::string_view offset_bytes(const WarpAccess& access, u32 lanes) {
    return {reinterpret_cast<const char*>(access.offsets), access.dense ? 0 : lanes * sizeof(s64)};
}

// Slots 0 and 1 are the halves of the lanes in which the guard should hold.
void check_guard(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    if ((op.guard_lanes(registers) & active) != (op.slots[0] | LaneMask{op.slots[1]} << 32)) execution.steered();
}

void restore_predicate(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
    registers.set_predicate(op.slots[0], registers.predicate(op.slots[1]), active);
}

}  // namespace

TraceBuilder::TraceBuilder(const Launch& launch, const Block& block)
    : launch_(launch),
      layout_(launch.kernel->functions[0].frame),
      cell_count_(cell_count_of(launch.machine())),
      slot_numbers_(layout_.bytes / sizeof(LaneMask)),
      cells_(layout_.slots.size() * block.warps.size()),
      latest_transfers_(launch.kernel->ops.size()) {
    trace_->block = block;
    for (u32 number = 0; number < layout_.slots.size(); ++number)
        slot_numbers_[layout_.slots[number].slot / sizeof(LaneMask)] = number;
    trace_->bases.emplace_back();
    for (const Warp& warp : block.warps) fixed_values_.push_back(warp.registers);
    for (const Preset& preset : layout_.block_presets) {
        if (!varies_by_block(preset)) continue;
        const std::optional<BlockTrace::Strides> strides = strides_of(preset);
        const std::optional<u32> delta = strides ? deltas_.number_of(*strides) : std::nullopt;
        if (!delta) trace_->presets.push_back(preset);
        for (const Warp& warp : block.warps) {
            origin_.warp = warp.index;
            delta ? fix(preset.slot, ~LaneMask{0}, *delta, warp.registers.data()) : write(preset.slot, ~LaneMask{0});
        }
    }
}

u32 TraceBuilder::bytes_of(Slot slot) const {
    const u32 cell_bytes = cell_bytes_of(slot);
    return cell_bytes == 0 ? sizeof(LaneMask) : cell_bytes * cell_count_;
}

std::optional<u32> TraceBuilder::delta_of(Slot slot, LaneMask lanes) const {
    const Cell& cell = cell_of(slot);
    if ((lanes & (cell.varying | cell.affine)) == 0) return 0;
    return (lanes & ~cell.affine) == 0 ? std::optional(cell.delta) : std::nullopt;
}

void TraceBuilder::fix(Slot slot, LaneMask lanes, u32 delta, const std::byte* registers) {
    Cell& cell = cells_[cell_number(slot)];
    // A register has room for one delta.
    if (const LaneMask others = cell.affine & ~lanes; delta != 0 && delta != cell.delta && others != 0) {
        read(slot, others);
        write(slot, others);
    }
    cell.varying &= ~lanes;
    cell.affine = delta != 0 ? cell.affine | lanes : cell.affine & ~lanes;
    if (delta != 0) cell.delta = delta;
    cell.stale |= lanes;
    std::memcpy(fixed_values_[origin_.warp].data() + slot, registers + slot, bytes_of(slot));
}

void TraceBuilder::read(Slot slot, LaneMask lanes) {
    const Cell& cell = cell_of(slot);
    const LaneMask fixed = ~(cell.varying | cell.affine);
    if ((cell.stale & lanes & fixed) != 0) restore(slot, fixed, 0);
    if ((cell.stale & lanes & cell.affine) != 0) restore(slot, cell.affine, cell.delta);
}

void TraceBuilder::write(Slot slot, LaneMask lanes) {
    Cell& cell = cells_[cell_number(slot)];
    cell.varying |= lanes;
    cell.affine &= ~lanes;
    cell.stale &= ~lanes;
    ++cell.writers;
}

template <class... Parts>
void TraceBuilder::begin_key(const Parts&... parts) {
    key_.clear();
    (key_.append(reinterpret_cast<const char*>(&parts), sizeof parts), ...);
}

template <class Make>
const Op& TraceBuilder::intern(const Make& make) {
    const auto [place, added] = interned_.try_emplace(key_);
    if (added) place->second = &trace_->ops.emplace_back(make());
    return *place->second;
}

void TraceBuilder::restore(Slot slot, LaneMask lanes, u32 delta) {
    const u32 bytes = bytes_of(slot);
    begin_key('r', origin_.warp, slot, delta);
    key_.append(reinterpret_cast<const char*>(values_of(slot)), bytes);
    const Op& op = intern([&] {
        AlignedBytes& registers = trace_->block.warps[origin_.warp].registers;
        const auto kept = static_cast<Slot>(registers.size());
        registers.grow_to(kept + bytes);
        std::memcpy(registers.data() + kept, values_of(slot), bytes);
        restored_bytes_ += bytes;
        const bool wide = cell_bytes_of(slot) == sizeof(u64);
        const Handler move = delta != 0 ? affine_move(wide)
                                        : vectorized::integer(Operation::move, wide ? ptx::Type::b64 : ptx::Type::b32);
        return Op{.run = cell_bytes_of(slot) == 0 ? restore_predicate : move, .slots = {slot, kept}, .mode = delta};
    });
    lines_.push_back({{TraceStep::Kind::restore, op.run, &op, lanes & first_lanes(cell_count_)},
                      origin_,
                      delta == 0 ? cell_number(slot) : no_cell});
    Cell& cell = cells_[cell_number(slot)];
    cell.stale &= ~lanes;
    ++cell.writers;
}

void TraceBuilder::add_step(Handler run, const Op& op, LaneMask lanes) {
    lines_.push_back({{TraceStep::Kind::instruction, run, &op, lanes}, origin_});
}

void TraceBuilder::add_check(const Op& op, LaneMask active, LaneMask enabled) {
    if (op.unguarded == nullptr || is_fixed(op.guard_slot(), active)) return;
    read(op.guard_slot(), active);
    begin_key('c', op.guard, enabled);
    const auto make = [&] {
        return Op{.slots = {static_cast<u32>(enabled), static_cast<u32>(enabled >> 32)}, .guard = op.guard};
    };
    trace_->may_fail = true;
    lines_.push_back({{TraceStep::Kind::check, check_guard, &intern(make), active}, origin_});
}

u32 TraceBuilder::base_of(const WarpAccess& access, u32 delta) {
    if (access.region.space == Space::shared) return 0;
    const u64 before = access.lowest_address() - access.region.begin;
    deltas_.limit(delta, -DeltaTable::Wide{before}, access.region.size - access.span - before);
    std::vector<BlockTrace::Base>& bases = trace_->bases;
    const auto found = std::ranges::find_if(
        bases, [&](const BlockTrace::Base& base) { return base.delta == delta && base.region == access.region; });
    if (found != bases.end()) return static_cast<u32>(found - bases.begin());
    bases.push_back({access.region, delta});
    return static_cast<u32>(bases.size() - 1);
}

u32 TraceBuilder::pattern_of(const WarpAccess& access) {
    begin_key(access.kind, access.width, access.lanes);
    key_.append(offset_bytes(access, cell_count_));
    const auto [place, added] = patterns_.try_emplace(key_, static_cast<u32>(patterns_.size()));
    if (added) {
        Request request{.kind = access.kind, .width = access.width, .lanes = access.lanes};
        for (const u32 lane : Lanes{access.lanes}) request.addresses[lane] = access.address(lane);
        vectorized::learn(trace_->patterns.emplace_back(), request);
    }
    return place->second;
}

void TraceBuilder::add_known_transfer(const Op& op, const WarpAccess& access, u32 delta) {
    const auto& transfer = op.data_as<Transfer>();
    const u32 base = base_of(access, delta);
    const std::string_view offsets = offset_bytes(access, cell_count_);
    LatestTransfer& latest = latest_transfers_[op.pc];
    if (latest.known == nullptr || latest.lanes != access.lanes || latest.base != base || latest.offsets != offsets) {
        const u32 number = pattern_of(access);
        const AccessPattern& pattern = trace_->patterns[number];
        begin_key(op.pc, base, number);
        const Op& interned = intern([&] {
            return Op{
                .run = known_transfer(transfer, pattern), .slots = {op.slots[0], base}, .data = &pattern, .pc = op.pc};
        });
        latest = {&interned, access.lanes, base, number, std::string(offsets)};
    }
    const Op& known = *latest.known;
    u64 offset = access.first - access.region.begin;
    if (access.region.space == Space::shared) offset += launch_.kernel->shared_arrays[access.region.id].offset;
    if (access.region.space == Space::global && transfer.counted_width != 0)
        ++trace_->bases[base].requests[{transfer.counter, latest.pattern, access.first % launch_.machine().line_bytes}];
    lines_.push_back({{TraceStep::Kind::transfer, known.run, &known, access.lanes, offset}, origin_});
}

void TraceBuilder::add_sync_point(BlockTrace::SyncPoint sync_point) {
    sync_point.steps_before = static_cast<u32>(lines_.size());
    trace_->sync_points.push_back(sync_point);
}

bool TraceBuilder::is_too_long() const {
    return lines_.size() + trace_->sync_points.size() > most_trace_steps || restored_bytes_ > most_restored_bytes ||
           trace_->patterns.size() > most_trace_patterns || trace_->bases.size() > most_trace_bases;
}

std::unique_ptr<BlockTrace> TraceBuilder::finish() {
    BlockTrace& trace = *trace_;
    auto sync_point = trace.sync_points.begin();
    const auto place_sync_points = [&](std::size_t line) {
        for (; sync_point != trace.sync_points.end() && sync_point->steps_before == line; ++sync_point)
            sync_point->steps_before = static_cast<u32>(trace.steps.size());
    };
    trace.steps.reserve(lines_.size());
    trace.origins.reserve(lines_.size());
    for (std::size_t number = 0; number < lines_.size(); ++number) {
        place_sync_points(number);
        const auto& [step, origin, restores] = lines_[number];
        // A register that nothing else writes keeps its value from block to block.
        if (restores != no_cell && cells_[restores].writers == 1) {
            std::byte* registers = trace.block.warps[origin.warp].registers.data();
            std::memcpy(registers + step.op->slots[0], registers + step.op->slots[1], bytes_of(step.op->slots[0]));
            continue;
        }
        if (trace.turns.empty() || trace.turns.back().warp != origin.warp)
            trace.turns.push_back({origin.warp, static_cast<u32>(trace.steps.size())});
        ++trace.turns.back().steps;
        trace.steps.push_back(step);
        trace.origins.push_back(origin);
    }
    place_sync_points(lines_.size());
    trace.deltas = deltas_.all();
    // With no live lanes to wait for, an operation of the warp completes at once.
    for (Warp& warp : trace.block.warps) warp.live = 0;
    return std::move(trace_);
}

}  // namespace warpchalk
