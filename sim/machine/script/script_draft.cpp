#include "sim/machine/script/script_draft.hpp"

#include <cstring>

#include "sim/isa/transfer.hpp"
#include "sim/isa/vector/handlers.hpp"
#include "sim/machine/frames.hpp"
#include "sim/machine/special_registers.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t most_script_steps = std::size_t{1} << 18;
constexpr u64 most_restored_bytes = u64{8} << 20;
constexpr std::size_t most_script_patterns = 2048;

bool varies_by_block(const Preset& preset) {
    return preset.kind == Preset::Kind::special &&
           special_register(static_cast<u32>(preset.value)).varies == SpecialRegister::Varies::by_block;
}

// Slots 0 and 1 are the halves of the lanes in which the guard should hold.
void check_guard(const Op& op, Registers registers, LaneMask active, Execution& execution) {
    if ((op.guard_lanes(registers) & active) != (op.slots[0] | LaneMask{op.slots[1]} << 32)) execution.steered();
}

void restore_predicate(const Op& op, Registers registers, LaneMask active, Execution& /*execution*/) {
    registers.set_predicate(op.slots[0], registers.predicate(op.slots[1]), active);
}

}  // namespace

ScriptDraft::ScriptDraft(const Launch& launch, const Block& block)
    : launch_(launch),
      layout_(launch.kernel->functions[0].frame),
      cell_count_(cell_count_of(launch.machine())),
      slot_numbers_(layout_.bytes / sizeof(LaneMask)),
      cells_(layout_.slots.size() * block.warps.size()) {
    script_->block = block;
    for (u32 number = 0; number < layout_.slots.size(); ++number)
        slot_numbers_[layout_.slots[number].slot / sizeof(LaneMask)] = number;
    for (const Preset& preset : layout_.block_presets)
        if (varies_by_block(preset)) script_->presets.push_back(preset);
    for (const Warp& warp : block.warps) {
        fixed_values_.push_back(warp.registers);
        origin_.warp = warp.index;
        for (const Preset& preset : script_->presets) write(preset.slot, ~LaneMask{0});
    }
}

u32 ScriptDraft::bytes_of(Slot slot) const {
    const u32 cell_bytes = layout_.slots[index_of(slot)].cell_bytes;
    return cell_bytes == 0 ? sizeof(LaneMask) : cell_bytes * cell_count_;
}

void ScriptDraft::fix(Slot slot, LaneMask lanes, const std::byte* registers) {
    Cell& cell = cells_[cell_number(slot)];
    cell.varying &= ~lanes;
    cell.stale |= lanes;
    std::memcpy(fixed_values_[origin_.warp].data() + slot, registers + slot, bytes_of(slot));
}

void ScriptDraft::read(Slot slot, LaneMask lanes) {
    if ((cell_of(slot).stale & lanes) != 0) restore(slot);
}

void ScriptDraft::write(Slot slot, LaneMask lanes) {
    Cell& cell = cells_[cell_number(slot)];
    cell.varying |= lanes;
    cell.stale &= ~lanes;
    ++cell.writers;
}

template <class... Parts>
void ScriptDraft::begin_key(const Parts&... parts) {
    key_.clear();
    (key_.append(reinterpret_cast<const char*>(&parts), sizeof parts), ...);
}

template <class Make>
const Op& ScriptDraft::intern(const Make& make) {
    const auto [place, added] = interned_.try_emplace(key_);
    if (added) place->second = &script_->ops.emplace_back(make());
    return *place->second;
}

void ScriptDraft::restore(Slot slot) {
    const u32 bytes = bytes_of(slot);
    const std::byte* value = fixed_values_[origin_.warp].data() + slot;
    begin_key('r', origin_.warp, slot);
    key_.append(reinterpret_cast<const char*>(value), bytes);
    const Op& op = intern([&] {
        AlignedBytes& registers = script_->block.warps[origin_.warp].registers;
        const auto kept = static_cast<Slot>(registers.size());
        registers.grow_to(kept + bytes);
        std::memcpy(registers.data() + kept, value, bytes);
        restored_bytes_ += bytes;
        const u32 cell_bytes = layout_.slots[index_of(slot)].cell_bytes;
        const ptx::Type type = cell_bytes == sizeof(u64) ? ptx::Type::b64 : ptx::Type::b32;
        return Op{.run = cell_bytes == 0 ? restore_predicate : vectorized::integer(vectorized::IntegerOp::move, type),
                  .slots = {slot, kept}};
    });
    Cell& cell = cells_[cell_number(slot)];
    lines_.push_back({{op.run, &op, ~cell.varying & first_lanes(cell_count_)}, origin_, cell_number(slot)});
    cell.stale = 0;
    ++cell.writers;
}

void ScriptDraft::add_step(Handler run, const Op& op, LaneMask lanes) {
    lines_.push_back({{run, &op, lanes}, origin_});
}

void ScriptDraft::add_check(const Op& op, LaneMask active, LaneMask enabled) {
    read(op.guard & ~1U, active);
    begin_key('c', op.guard, enabled);
    const auto make = [&] {
        return Op{.slots = {static_cast<u32>(enabled), static_cast<u32>(enabled >> 32)}, .guard = op.guard};
    };
    add_step(check_guard, intern(make), active);
}

void ScriptDraft::add_known_transfer(const Op& op, const WarpAccess& access) {
    const auto add_offsets = [&] {
        key_.append(reinterpret_cast<const char*>(access.offsets), access.dense ? 0 : cell_count_ * sizeof(s64));
    };
    begin_key('k', op.pc, access.first, access.lanes);
    add_offsets();
    const Op& known = intern([&] {
        begin_key(access.kind, access.width, access.lanes);
        add_offsets();
        AccessPattern*& pattern = patterns_[key_];
        if (pattern == nullptr) pattern = &script_->patterns.emplace_back();
        Request request{.kind = access.kind, .width = access.width, .lanes = access.lanes};
        for (const u32 lane : Lanes{access.lanes}) request.addresses[lane] = access.address(lane);
        const u64 offset =
            launch_.kernel->shared_arrays[access.region.id].offset + (access.first - access.region.begin);
        return Op{.run = vectorized::known_transfer(op.data_as<Transfer>(), request, *pattern),
                  .slots = {op.slots[0], static_cast<u32>(offset)},
                  .data = pattern,
                  .pc = op.pc};
    });
    add_step(known.run, known, access.lanes);
}

void ScriptDraft::add_meeting(BlockScript::Meeting meeting) {
    meeting.steps_before = static_cast<u32>(lines_.size());
    script_->meetings.push_back(meeting);
}

bool ScriptDraft::is_too_long() const {
    return lines_.size() + script_->meetings.size() > most_script_steps || restored_bytes_ > most_restored_bytes ||
           script_->patterns.size() > most_script_patterns;
}

std::unique_ptr<BlockScript> ScriptDraft::finish() {
    BlockScript& script = *script_;
    auto meeting = script.meetings.begin();
    const auto place_meetings = [&](std::size_t line) {
        for (; meeting != script.meetings.end() && meeting->steps_before == line; ++meeting)
            meeting->steps_before = static_cast<u32>(script.steps.size());
    };
    script.steps.reserve(lines_.size());
    script.origins.reserve(lines_.size());
    for (std::size_t number = 0; number < lines_.size(); ++number) {
        place_meetings(number);
        const auto& [step, origin, restores] = lines_[number];
        // A register that nothing else writes keeps its value from block to block.
        if (restores != no_cell && cells_[restores].writers == 1) {
            std::byte* registers = script.block.warps[origin.warp].registers.data();
            std::memcpy(registers + step.op->slots[0], registers + step.op->slots[1], bytes_of(step.op->slots[0]));
            continue;
        }
        if (script.turns.empty() || script.turns.back().warp != origin.warp)
            script.turns.push_back({origin.warp, static_cast<u32>(script.steps.size())});
        ++script.turns.back().steps;
        script.steps.push_back(step);
        script.origins.push_back(origin);
    }
    place_meetings(lines_.size());
    // With no live lanes to wait for, an operation of the warp completes at once.
    for (Warp& warp : script.block.warps) warp.live = 0;
    return std::move(script_);
}

}  // namespace warpchalk
