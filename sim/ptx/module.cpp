#include "sim/ptx/module.hpp"

#include <algorithm>

namespace warpchalk::ptx {

std::string Instruction::spelling() const {
    std::string text = opcode;
    for (const std::string& modifier : modifiers) text += "." + modifier;
    return text;
}

bool Instruction::has_modifier(std::initializer_list<std::string_view> words) const {
    return std::ranges::any_of(modifiers, [&](std::string_view modifier) {
        return std::ranges::find(words, modifier.substr(0, modifier.find("::"))) != words.end();
    });
}

}  // namespace warpchalk::ptx
