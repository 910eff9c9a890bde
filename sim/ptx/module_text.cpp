#include "sim/ptx/module_text.hpp"

#include "sim/base/text.hpp"

namespace warpchalk::ptx {

bool is_debug_build(std::string_view ptx) {
    while (!ptx.empty()) {
        const std::string_view line = without_outer_blanks(take_line(ptx));
        if (line.starts_with(".target")) return line.find("debug") != std::string_view::npos;
    }
    return false;
}

std::string unfused_ptx(std::string ptx) {
    constexpr std::string_view multiply = "mul";
    for (std::size_t at = 0; (at = ptx.find("mul.", at)) != std::string::npos;) {
        const bool is_opcode = at != 0 && std::string_view(" \t\n{;").find(ptx[at - 1]) != std::string_view::npos;
        at += multiply.size();
        const std::string_view modifiers = std::string_view(ptx).substr(at);
        const bool unrounded =
            modifiers.starts_with(".f") || modifiers.starts_with(".sat") || modifiers.starts_with(".bf16");
        if (is_opcode && unrounded) ptx.insert(at, ".rn");
    }
    return ptx;
}

bool may_have_local_atomic(std::string_view ptx) {
    const auto has = [&](std::string_view text) { return ptx.find(text) != std::string_view::npos; };
    return has("__local_depot") && (has("atom.") || has("\tred."));
}

}  // namespace warpchalk::ptx
