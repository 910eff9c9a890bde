#include "sim/model/listing.hpp"

#include <utility>

#include "sim/base/text.hpp"

namespace warpchalk {
namespace {

constexpr std::size_t digits_in_word = 16;

void append_word(std::string& text, u64 word) {
    std::array<char, digits_in_word> digits{};
    for (std::size_t at = digits.size(); at-- > 0; word >>= 4) digits[at] = "0123456789abcdef"[word & 15];
    text.append(digits.data(), digits.size());
}

std::optional<ListedSection> read_section(const std::vector<std::string_view>& fields) {
    if (fields.size() != 4) return std::nullopt;
    ListedSection section{.name = std::string(fields[0])};
    std::string_view digits = fields[3];
    u32 line = 0;
    for (const std::string_view word : split(fields[2], " ")) {
        const std::optional<s32> step = number_in<s32>(word);
        if (!step || digits.size() < 2 * digits_in_word) return std::nullopt;
        ListedInstruction& instruction = section.instructions.emplace_back();
        instruction.ptx_line = line += static_cast<u32>(*step);
        for (u64& bits : instruction.bits) {
            if (!read_number(digits.substr(0, digits_in_word), bits, 16).is_end()) return std::nullopt;
            digits.remove_prefix(digits_in_word);
        }
    }
    for (const std::string_view word : split(fields[1], " ")) {
        const std::optional<u32> begin = number_in<u32>(word);
        if (!begin || *begin >= section.instructions.size()) return std::nullopt;
        if (section.functions.empty() ? *begin != 0 : *begin <= section.functions.back()) return std::nullopt;
        section.functions.push_back(*begin);
    }
    return section;
}

}  // namespace

void add_to_listing(std::string& listing, const ListedSection& section) {
    listing += section.name;
    char separator = '\t';
    for (const u32 begin : section.functions) (listing += std::exchange(separator, ' ')) += std::to_string(begin);
    separator = '\t';
    u32 line = 0;
    for (const ListedInstruction& instruction : section.instructions) {
        listing += std::exchange(separator, ' ');
        listing += std::to_string(static_cast<s32>(instruction.ptx_line - std::exchange(line, instruction.ptx_line)));
    }
    listing += '\t';
    for (const ListedInstruction& instruction : section.instructions)
        for (const u64 word : instruction.bits) append_word(listing, word);
    listing += '\n';
}

std::optional<ListedSection> find_in_listing(std::string_view listing, std::string_view name) {
    while (!listing.empty()) {
        const std::string_view line = take_line(listing);
        if (line.substr(0, line.find('\t')) == name) return read_section(split(line, "\t"));
    }
    return std::nullopt;
}

}  // namespace warpchalk
