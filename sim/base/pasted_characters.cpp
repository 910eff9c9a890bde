#include "sim/base/pasted_characters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace warpchalk {

std::string pasted_character_hint(std::string_view line) {
    if (line.starts_with("```")) return "This line is a Markdown fence, as text pasted from a page has: delete it.";
    struct LookAlike {
        std::string_view character, name, plain;
    };
    static constexpr std::array<LookAlike, 21> look_alikes{{
        {"“", "a curly quote (“)", "\""},
        {"”", "a curly quote (”)", "\""},
        {"„", "a curly quote („)", "\""},
        {"‘", "a curly quote (‘)", "'"},
        {"’", "a curly quote (’)", "'"},
        {"–", "a dash (–)", "-"},
        {"—", "a dash (—)", "--"},
        {"−", "a typeset minus (−)", "-"},
        {"×", "a multiplication sign (×)", "*"},
        {"；", "a full-width semicolon (；)", ";"},
        {"，", "a full-width comma (，)", ","},
        {"（", "a full-width bracket (（)", "("},
        {"）", "a full-width bracket (）)", ")"},
        {"≤", "a typeset sign (≤)", "<="},
        {"≥", "a typeset sign (≥)", ">="},
        {"≠", "a typeset sign (≠)", "!="},
        {"\u202f", "a narrow non-breaking space", "a plain space"},
        {"\ufeff", "an invisible byte-order mark", "the line again"},
        {"\u00a0", "a non-breaking space", "a plain space"},
        {"\u3000", "a full-width space", "a plain space"},
        {"\u200b", "a zero-width space", "the line again"},
    }};
    const auto place = [&](const LookAlike& look_alike) { return line.find(look_alike.character); };
    const LookAlike& first = *std::ranges::min_element(look_alikes, {}, place);
    if (place(first) == std::string_view::npos) return {};
    return fmt::format("This line has {}, as text pasted from slides does: type {} instead.", first.name, first.plain);
}

}  // namespace warpchalk
