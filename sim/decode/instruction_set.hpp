// The table from opcodes to the families that decode them.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace warpchalk {

class Decoder;

class InstructionSet {
public:
    using Decode = void (*)(Decoder& decoder);
    // Which types an entry is for, by the instruction's last type: `add` belongs to three families.
    enum class Types : unsigned char { any, integer, floating, half };

    void add(std::string_view opcode, Decode family, Types types = Types::any);
    // A function that the driver supplies, such as `vprintf`. Its family is given the `call` instruction.
    void add_builtin(std::string_view function, Decode family);

    // Refuses an instruction that no family takes.
    void decode(Decoder& decoder) const;
    Decode builtin(std::string_view function) const;

private:
    std::map<std::pair<std::string, Types>, Decode> opcodes_;
    std::map<std::string, Decode, std::less<>> builtins_;
};

}  // namespace warpchalk
