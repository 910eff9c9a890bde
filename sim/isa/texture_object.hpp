// What the instructions on textures and on surfaces share: their operands, and finding the object behind a handle.
#pragma once

#include <span>
#include <string>

#include "sim/base/function_ref.hpp"
#include "sim/decode/decoder.hpp"
#include "sim/isa/formats/texture_descriptor.hpp"
#include "sim/machine/execution.hpp"

namespace warpchalk {

// The operand `[handle, {coordinates}]`. A coordinate that its geometry lacks is 0.
struct ObjectOperand {
    u32 signature = TextureDescriptor::texture_signature;
    TextureDescriptor::Shape shape = TextureDescriptor::Shape::plane;  // As the instruction has it.
    Slot handle = 0;
    std::array<Slot, 3> place{};
    Slot layer = 0;
};

// Takes the geometry too.
ObjectOperand decode_object_operand(Decoder& decoder, std::size_t index, u32 signature, ptx::Type coordinate);

// Gives the lanes of each object its levels. There are none if it is dead or has another shape, which is reported.
void for_each_object(const Op& op, const ObjectOperand& operand, Registers registers, LaneMask active,
                     Execution& execution,
                     FunctionRef<void(LaneMask lanes, std::span<const TextureDescriptor> levels)> visit);

// Reports a lane's mistake with the texels of an object.
void report_texel_misuse(const Op& op, const TextureDescriptor& object, Misuse misuse, Execution& execution);
// "the surface over image"
std::string object_title(const Op& op, const TextureDescriptor& object, Execution& execution);

}  // namespace warpchalk
