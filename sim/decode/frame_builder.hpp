// Gives slots to a function's registers and constants as its instructions ask for them.
#pragma once

#include <map>
#include <tuple>

#include "sim/machine/frame_layout.hpp"
#include "sim/ptx/module.hpp"

namespace warpchalk {

class FrameBuilder {
public:
    FrameBuilder(const ptx::Function& function, u32 cell_count);

    Slot fresh(u8 cell_bytes);
    Slot of_register(u32 index);
    // Equal presets share a slot; `preset.slot` is ignored.
    Slot of_preset(Preset preset);
    Slot carry();
    ParamSlots of_param(u32 variable);
    Slot word_of(ParamSlots param, u32 word) const { return param.slot_of(word, cell_count_); }

    // Has these slots zeroed whenever the frame is made, unless they get a value anyway.
    void clear_on_entry(const std::vector<Slot>& slots);

    FrameLayout& layout() { return layout_; }

private:
    const ptx::Function& function_;
    u32 cell_count_;
    FrameLayout layout_;
    Slot next_predicate_ = 0;
    Slot carry_ = FrameLayout::no_slot;
    std::map<Slot, u8> unset_;  // The cell size of each slot that has no preset.
    std::map<std::tuple<Preset::Kind, u8, u8, u64>, Slot> presets_;
    std::map<u32, ParamSlots> params_;
};

}  // namespace warpchalk
