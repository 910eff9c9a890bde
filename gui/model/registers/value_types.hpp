// What the bits in a register mean. Where that is not known, the type has no name, and they are shown as they are.
#pragma once

#include "gui/model/registers/warp_history.hpp"

namespace warpchalk::gui {

inspect::ElementType type_in_register(ptx::Type type);

// PTX shuffles 32 bits of no type, so a value of 64 crosses in two halves.
struct ExchangedType {
    enum class Part : u8 { whole, upper, lower };

    inspect::ElementType type;
    Part part = Part::whole;
};

ExchangedType exchanged_type(const Kernel& kernel, const LaneExchange& exchange);

}  // namespace warpchalk::gui
