#include "gui/shell/export/web_font.hpp"

#include <zlib.h>

#include <vector>

#include "sim/base/error.hpp"
#include "sim/base/types.hpp"

namespace warpchalk::gui {
namespace {

struct FontTable {
    std::string_view tag;
    std::string_view checksum;
    std::string_view bytes;
};

std::size_t big_endian(std::string_view bytes) {
    std::size_t number = 0;
    for (const char byte : bytes) number = number << 8U | static_cast<u8>(byte);
    return number;
}

std::string big_endian_word(std::size_t number) {
    return {static_cast<char>(number >> 24U), static_cast<char>(number >> 16U), static_cast<char>(number >> 8U),
            static_cast<char>(number)};
}

std::vector<FontTable> needed_tables(std::string_view font) {
    const auto part = [font](std::size_t offset, std::size_t size) {
        if (offset + size > font.size()) throw InputError("one of warpchalk's fonts is damaged");
        return font.substr(offset, size);
    };
    std::vector<FontTable> tables;
    for (std::size_t i = 0; i < big_endian(part(4, 2)); ++i) {
        const std::string_view entry = part(12 + 16 * i, 16);
        const std::string_view tag = entry.substr(0, 4);
        if (std::string_view("BASE DSIG GDEF GPOS GSUB SVG ").find(tag) != std::string_view::npos) continue;
        tables.push_back({tag, entry.substr(4, 4), part(big_endian(entry.substr(8, 4)), big_endian(entry.substr(12)))});
    }
    return tables;
}

// WOFF stores a table as it is unless zlib makes it smaller.
std::string packed_table(std::string_view bytes) {
    uLongf size = compressBound(bytes.size());
    std::string packed(size, '\0');
    const int result = compress(reinterpret_cast<Bytef*>(packed.data()), &size,
                                reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    return result == Z_OK && size < bytes.size() ? packed.substr(0, size) : std::string(bytes);
}

std::string base64_text(std::string_view bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        const std::string_view group = bytes.substr(at, 3);
        const std::size_t bits = big_endian(group) << (8 * (3 - group.size()));
        for (std::size_t i = 0; i < 4; ++i) text += i <= group.size() ? digits[bits >> (18 - 6 * i) & 63U] : '=';
    }
    return text;
}

}  // namespace

std::string web_font_address(std::string_view truetype) {
    const std::vector<FontTable> tables = needed_tables(truetype);
    const auto padded = [](std::size_t size) { return (size + 3) / 4 * 4; };
    const std::size_t start = 44 + 20 * tables.size();
    std::size_t unpacked_size = 12 + 16 * tables.size();
    std::string directory;
    std::string data;
    for (const FontTable& table : tables) {
        const std::string packed = packed_table(table.bytes);
        directory.append(table.tag).append(big_endian_word(start + data.size())).append(big_endian_word(packed.size()));
        directory.append(big_endian_word(table.bytes.size())).append(table.checksum);
        data += packed;
        data.resize(padded(data.size()));
        unpacked_size += padded(table.bytes.size());
    }
    std::string header = "wOFF" + std::string(truetype.substr(0, 4)) + big_endian_word(start + data.size()) +
                         big_endian_word(tables.size() << 16U) + big_endian_word(unpacked_size);
    header.resize(44);
    return "data:font/woff;base64," + base64_text(header + directory + data);
}

}  // namespace warpchalk::gui
