#include "sim/decode/instruction_set.hpp"

#include "sim/decode/decoder.hpp"

namespace warpchalk {
namespace {

InstructionSet::Types family_of(ptx::Type type) {
    using Types = InstructionSet::Types;
    if (!ptx::is_float(type)) return Types::integer;
    return type == ptx::Type::f32 || type == ptx::Type::f64 ? Types::floating : Types::half;
}

}  // namespace

void InstructionSet::add(std::string_view opcode, Decode family, Types types) {
    opcodes_[{std::string(opcode), types}] = family;
}

void InstructionSet::add_builtin(std::string_view function, Decode family) {
    builtins_[std::string(function)] = family;
}

void InstructionSet::decode(Decoder& decoder) const {
    const ptx::Instruction& instruction = decoder.instruction();
    auto found = opcodes_.find({instruction.opcode, family_of(decoder.desc().source_type)});
    if (found == opcodes_.end()) found = opcodes_.find({instruction.opcode, Types::any});
    if (found == opcodes_.end()) decoder.refuse("it is not modelled");
    found->second(decoder);
}

InstructionSet::Decode InstructionSet::builtin(std::string_view function) const {
    const auto found = builtins_.find(function);
    return found == builtins_.end() ? nullptr : found->second;
}

}  // namespace warpchalk
