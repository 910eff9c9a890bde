#include "sim/base/text_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <filesystem>
#include <optional>

#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/types.hpp"

namespace warpchalk {
namespace {

void append_utf8(std::string& text, char32_t code) {
    const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x1'0000 ? 2 : 3;
    constexpr std::array<u32, 4> lead{0x00, 0xc0, 0xe0, 0xf0};
    text += static_cast<char>(lead[trailing] | code >> (6 * trailing));
    for (int i = trailing - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
}

bool is_utf8(std::string_view bytes) {
    int owed = 0;
    for (const char letter : bytes) {
        const int ones = std::countl_one(static_cast<u8>(letter));
        if ((owed > 0) != (ones == 1) || ones > 4) return false;
        owed = ones == 1 ? owed - 1 : std::max(ones - 1, 0);
    }
    return owed == 0;
}

// The five bytes that it leaves undefined stand for themselves, so that any file can be written back as it was.
constexpr std::u16string_view windows_1252_from_0x80 = u"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
static_assert(windows_1252_from_0x80.size() == 32);

// In GBK, Big5 and Shift JIS a character may end in the byte of a backslash, which would join the next line of code to
// its comment. This stands for such a byte.
constexpr char32_t half_character = U'＼';

std::string from_windows_1252(std::string_view bytes) {
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        const u8 byte = static_cast<u8>(bytes[at]);
        const bool ends_line = at + 1 < bytes.size() && (bytes[at + 1] == '\r' || bytes[at + 1] == '\n');
        if (byte == '\\' && at > 0 && static_cast<u8>(bytes[at - 1]) >= 0x80 && ends_line) {
            append_utf8(text, half_character);
        } else {
            append_utf8(text, byte >= 0x80 && byte < 0xa0 ? windows_1252_from_0x80[byte - 0x80] : byte);
        }
    }
    return text;
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
    const auto unit = [&](std::size_t at) -> char32_t {
        if (at + 1 >= bytes.size()) return 0;
        const u32 first = static_cast<u8>(bytes[at]);
        const u32 second = static_cast<u8>(bytes[at + 1]);
        return big_endian ? first << 8 | second : second << 8 | first;
    };
    std::string text;
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
        char32_t code = unit(at);
        if ((code & 0xfc00) == 0xd800 && (unit(at + 2) & 0xfc00) == 0xdc00) {
            at += 2;
            code = 0x1'0000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
        }
        append_utf8(text, code >= 0xd800 && code < 0xe000 ? U'\ufffd' : code);
    }
    return text;
}

std::u32string code_points(std::string_view utf8) {
    std::u32string codes;
    for (const char letter : utf8) {
        const u8 byte = static_cast<u8>(letter);
        const int ones = std::countl_one(byte);
        if (ones != 1 || codes.empty()) codes += char32_t{0};
        codes.back() = codes.back() << 6 | (byte & (0xffU >> ones));
    }
    return codes;
}

std::optional<std::string> to_windows_1252(std::string_view text) {
    std::string bytes;
    for (char32_t code : code_points(text)) {
        if (code == half_character) code = '\\';
        const std::size_t special =
            code <= 0xffff ? windows_1252_from_0x80.find(static_cast<char16_t>(code)) : std::u16string_view::npos;
        if (special == std::u16string_view::npos && code > 0xff) return std::nullopt;
        bytes += static_cast<char>(special != std::u16string_view::npos ? 0x80 + special : code);
    }
    return bytes;
}

std::string to_utf16(std::string_view text, bool big_endian) {
    std::string bytes;
    const auto append = [&](char32_t unit) {
        for (const int shift : {big_endian ? 8 : 0, big_endian ? 0 : 8}) bytes += static_cast<char>(unit >> shift);
    };
    for (const char32_t code : code_points(text)) {
        if (code > 0xffff) append(0xd800 | (code - 0x1'0000) >> 10);
        append(code > 0xffff ? 0xdc00 | (code & 0x3ff) : code);
    }
    return bytes;
}

struct TextForm {
    enum class Encoding : u8 { utf8, windows_1252, utf16_little, utf16_big };

    Encoding encoding = Encoding::utf8;
    std::string_view mark;
};

TextForm form_of_text(std::string_view bytes) {
    using enum TextForm::Encoding;
    if (bytes.starts_with("\xff\xfe")) return {utf16_little, bytes.substr(0, 2)};
    if (bytes.starts_with("\xfe\xff")) return {utf16_big, bytes.substr(0, 2)};
    // Code starts with an ASCII character, which gives away UTF-16 that has no mark.
    if (bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0)) return {bytes[0] == 0 ? utf16_big : utf16_little};
    return {is_utf8(bytes) ? utf8 : windows_1252, bytes.substr(0, bytes.starts_with("\xef\xbb\xbf") ? 3 : 0)};
}

std::string as_utf8(std::string_view bytes) {
    using enum TextForm::Encoding;
    const TextForm form = form_of_text(bytes);
    bytes.remove_prefix(form.mark.size());
    if (form.encoding == utf8) return std::string(bytes);
    return form.encoding == windows_1252 ? from_windows_1252(bytes) : from_utf16(bytes, form.encoding == utf16_big);
}

}  // namespace

std::string decode_text(std::string_view bytes) {
    const std::string decoded = as_utf8(bytes);
    std::string text;
    text.reserve(decoded.size());
    char before = 0;
    for (const char letter : decoded) {
        if (letter != '\n' || before != '\r') text += letter == '\r' ? '\n' : letter;
        before = letter;
    }
    return text;
}

bool is_utf8_text(std::string_view bytes) {
    return form_of_text(bytes).encoding == TextForm::Encoding::utf8;
}

std::string encode_text(std::string_view text, std::string_view earlier_bytes) {
    using enum TextForm::Encoding;
    const bool crlf = as_utf8(earlier_bytes).find("\r\n") != std::string::npos;
    std::string lines;
    for (const char letter : text) lines.append(crlf && letter == '\n' ? "\r" : "").push_back(letter);
    const TextForm form = form_of_text(earlier_bytes);
    if (form.encoding == windows_1252) return to_windows_1252(lines).value_or(lines);
    return std::string(form.mark) + (form.encoding == utf8 ? lines : to_utf16(lines, form.encoding == utf16_big));
}

std::string read_text_file(const std::string& path) {
    // One that came in an archive has no writer, and opening it would never end. A shell's own lie under /dev.
    if (std::error_code unreadable; std::filesystem::is_fifo(path, unreadable) && !path.starts_with("/dev/"))
        throw InputError(fmt::format("{} is a named pipe, and not a text file", path));
    std::string text = decode_text(read_file(path, max_text_file_bytes));
    if (text.find('\0') != std::string::npos) throw InputError(fmt::format("{} is not a text file", path));
    return text;
}

}  // namespace warpchalk
