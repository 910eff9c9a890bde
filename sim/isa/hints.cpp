// PTX ISA, instructions that tune caches, registers or the overlap of launches, none of which is modelled:
// createpolicy, applypriority, discard, griddepcontrol, setmaxnreg, pmevent.
#include "sim/isa/families.hpp"
#include "sim/isa/operands.hpp"

namespace warpchalk {
namespace {

void decode_hint(Decoder& decoder) {
    for (const std::string& modifier : decoder.instruction().modifiers) decoder.take(modifier);
    emit_nothing(decoder);
}

// A policy is opaque, and the accesses that take one ignore it.
void decode_createpolicy(Decoder& decoder) {
    constexpr auto type = ptx::Type::b64;
    decode_hint(decoder);
    decoder.emit(vectorized::integer(Operation::move, type),
                 {decoder.destination(decoder.operand(0), type), decoder.constant(0, type)});
}

}  // namespace

void define_hints(InstructionSet& isa) {
    for (const char* opcode : {"applypriority", "discard", "griddepcontrol", "setmaxnreg", "pmevent"})
        isa.add(opcode, decode_hint);
    isa.add("createpolicy", decode_createpolicy);
}

}  // namespace warpchalk
