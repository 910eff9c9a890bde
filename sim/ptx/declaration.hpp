// PTX ISA, "Variables": declarations and their initialisers.
#pragma once

#include <vector>

#include "sim/ptx/lexer.hpp"
#include "sim/ptx/module.hpp"

namespace warpchalk::ptx {

// A few characters can ask for much memory, as `.reg .b32 %r<9999999>` does. All such requests are counted here.
class Allowance {
public:
    explicit Allowance(std::size_t text_bytes) : left_((u64{64} << 20U) + u64{64} * text_bytes) {}

    // Throws Unsupported when it is used up.
    void spend(const Lexer& lexer, u64 bytes);

private:
    u64 left_;
};

// What comes between the state space and the first name.
struct DeclaredType {
    Type type = Type::b8;
    u32 vector = 1;
    u32 alignment = 0;  // 0 if none is given.
};

std::optional<Space> parse_space(std::string_view directive);
DeclaredType parse_declared_type(Lexer& lexer);
// From just after the name: the extents and the initialiser.
Variable parse_variable(Lexer& lexer, std::string_view name, Space space, const DeclaredType& type,
                        Allowance& allowance);
// From just after `.attribute`. None of them matters here.
void skip_attributes(Lexer& lexer);

}  // namespace warpchalk::ptx
