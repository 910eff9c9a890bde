#include "sim/decode/frame_builder.hpp"

#include <fmt/format.h>

#include "sim/base/aligned_bytes.hpp"
#include "sim/base/error.hpp"
#include "sim/machine/special_registers.hpp"
#include "sim/ptx/names.hpp"

namespace warpchalk {
namespace {

constexpr u32 max_frame_bytes = 64 << 20;

}  // namespace

FrameBuilder::FrameBuilder(const ptx::Function& function, u32 cell_count)
    : function_(function), cell_count_(cell_count) {
    layout_.registers.assign(function.registers.size(), FrameLayout::no_slot);
}

Slot FrameBuilder::fresh(u8 cell_bytes) {
    if (layout_.bytes > max_frame_bytes)
        throw Unsupported(fmt::format("the registers of {} take more than the limit of {} MiB a warp",
                                      ptx::function_name(function_.name), max_frame_bytes >> 20));
    Slot slot = layout_.bytes;
    if (cell_bytes != 0) {
        layout_.bytes += cell_bytes * cell_count_;
    } else {
        if (next_predicate_ % AlignedBytes::alignment == 0) {
            next_predicate_ = layout_.bytes;
            layout_.bytes += AlignedBytes::alignment;
        }
        slot = next_predicate_;
        next_predicate_ += sizeof(LaneMask);
    }
    unset_[slot] = cell_bytes;
    layout_.slots.push_back({slot, cell_bytes});
    return slot;
}

Slot FrameBuilder::of_register(u32 index) {
    Slot& slot = layout_.registers[index];
    if (slot == FrameLayout::no_slot) slot = fresh(cell_bytes_of(function_.registers[index].type));
    return slot;
}

Slot FrameBuilder::of_preset(Preset preset) {
    const auto [place, added] = presets_.try_emplace({preset.kind, preset.cell_bytes, preset.size, preset.value}, 0);
    if (!added) return place->second;
    preset.slot = place->second = fresh(preset.cell_bytes);
    unset_.erase(preset.slot);
    const bool by_block = preset.kind == Preset::Kind::special &&
                          special_register(static_cast<u32>(preset.value)).varies == SpecialRegister::Varies::by_block;
    (by_block ? layout_.block_presets : layout_.presets).push_back(preset);
    return preset.slot;
}

Slot FrameBuilder::carry() {
    if (carry_ == FrameLayout::no_slot) carry_ = fresh(0);
    return carry_;
}

ParamSlots FrameBuilder::of_param(u32 variable) {
    const auto [place, added] = params_.try_emplace(variable);
    if (added) {
        place->second.first = layout_.bytes;
        for (u64 bytes = 0; bytes < function_.variables[variable].size; bytes += 4, ++place->second.words) fresh(4);
    }
    return place->second;
}

void FrameBuilder::clear_on_entry(const std::vector<Slot>& slots) {
    for (const Slot slot : slots)
        if (const auto found = unset_.find(slot); found != unset_.end())
            layout_.block_presets.push_back({.cell_bytes = found->second, .slot = slot});
}

}  // namespace warpchalk
