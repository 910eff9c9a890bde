#include "sim/base/text_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <iconv.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <optional>

#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/function_ref.hpp"
#include "sim/base/text.hpp"

namespace warpchalk {
namespace {

constexpr const char* utf8 = "UTF-8";
constexpr const char* windows_1252 = "CP1252";

// In GBK, Big5 and Shift JIS a character may end in the byte of a backslash, which would join the next line of code to
// its comment. This stands for such a byte.
constexpr std::string_view half_character = "＼";

// Stands in for some bytes that cannot be converted. With no `length`, the conversion fails.
struct Replacement {
    std::size_t length = 0;
    std::string text;
};

std::optional<std::string> recoded(std::string_view bytes, const char* from, const char* to,
                                   FunctionRef<Replacement(std::string_view rest)> replace) {
    iconv_t opened = iconv_open(to, from);
    if (opened == reinterpret_cast<iconv_t>(-1))
        throw Unsupported(fmt::format("iconv cannot convert {} to {}", from, to));
    const std::unique_ptr<void, decltype(&iconv_close)> converter(opened, iconv_close);
    std::string result(3 * bytes.size(), '\0');
    char* in = const_cast<char*>(bytes.data());
    char* out = result.data();
    for (std::size_t unread = bytes.size(), room = result.size(); unread != 0;) {
        if (iconv(opened, &in, &unread, &out, &room) == 0) break;
        const auto [length, text] = replace({in, unread});
        if (length == 0) return std::nullopt;
        in += length;
        unread -= length;
        out = std::ranges::copy(text, out).out;
        room -= text.size();
    }
    result.resize(static_cast<std::size_t>(out - result.data()));
    return result;
}

// The five bytes that Windows-1252 leaves undefined stand for the control characters of the same numbers, so that any
// file can be written back as it was.
Replacement undefined_byte_for(std::string_view rest) {
    const bool is_control = rest >= "\u0080" && rest < "\u00a0";
    return is_control ? Replacement{2, std::string(rest.substr(1, 1))} : Replacement{};
}

std::optional<std::string> from_utf8(std::string_view text, const char* encoding) {
    return recoded(text, utf8, encoding, [](std::string_view) { return Replacement{}; });
}

// What stands in for a byte is kept from iconv, since musl's would write an asterisk for it and go on.
std::optional<std::string> as_windows_1252(std::string_view text) {
    std::string bytes;
    for (std::size_t at = 0; !text.empty();) {
        const std::string_view rest = text.substr(at);
        const Replacement byte =
            rest.starts_with(half_character) ? Replacement{half_character.size(), "\\"} : undefined_byte_for(rest);
        if (byte.length == 0 && !rest.empty()) {
            ++at;
            continue;
        }
        const std::optional<std::string> plain = from_utf8(text.substr(0, at), windows_1252);
        if (!plain) return std::nullopt;
        bytes += *plain + byte.text;
        text = rest.substr(std::min(byte.length, rest.size()));
        at = 0;
    }
    return bytes;
}

struct TextForm {
    const char* encoding = utf8;
    std::string_view mark;
};

TextForm form_of_text(std::string_view bytes) {
    if (bytes.starts_with("\xff\xfe")) return {"UTF-16LE", bytes.substr(0, 2)};
    if (bytes.starts_with("\xfe\xff")) return {"UTF-16BE", bytes.substr(0, 2)};
    // Code starts with an ASCII character, which gives away UTF-16 that has no mark.
    if (bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0)) return {bytes[0] == 0 ? "UTF-16BE" : "UTF-16LE"};
    const bool is_utf8 = from_utf8(bytes, "UTF-16LE").has_value();
    return {is_utf8 ? utf8 : windows_1252, bytes.substr(0, bytes.starts_with("\xef\xbb\xbf") ? 3 : 0)};
}

std::string as_utf8(std::string_view bytes, const TextForm& form) {
    bytes.remove_prefix(form.mark.size());
    return form.encoding == utf8 ? std::string(bytes) : to_utf8(bytes, form.encoding);
}

}  // namespace

std::string to_utf8(std::string_view bytes, const char* encoding) {
    return *recoded(bytes, encoding, utf8, [&](std::string_view rest) -> Replacement {
        if (encoding == windows_1252) return {1, {'\xc2', rest[0]}};
        return {std::min<std::size_t>(rest.size(), 2), rest.size() > 1 ? "\ufffd" : ""};
    });
}

std::string decode_text(std::string_view bytes) {
    const TextForm form = form_of_text(bytes);
    const std::string decoded = as_utf8(bytes, form);
    std::string text;
    text.reserve(decoded.size());
    char before = 0;
    for (const char letter : decoded) {
        const bool ends_line = letter == '\r' || letter == '\n';
        if (ends_line && form.encoding == windows_1252 && before == '\\' && text.size() > 1 &&
            is_continuation(text.end()[-2]))
            text.replace(text.size() - 1, 1, half_character);
        if (letter != '\n' || before != '\r') text += ends_line ? '\n' : letter;
        before = letter;
    }
    return text;
}

bool is_utf8_text(std::string_view bytes) {
    return form_of_text(bytes).encoding == utf8;
}

std::string encode_text(std::string_view text, std::string_view earlier_bytes) {
    const TextForm form = form_of_text(earlier_bytes);
    const bool crlf = as_utf8(earlier_bytes, form).find("\r\n") != std::string::npos;
    std::string lines = fmt::to_string(fmt::join(split_lines(text), crlf ? "\r\n" : "\n"));
    if (form.encoding == windows_1252) return as_windows_1252(lines).value_or(lines);
    const std::optional<std::string> bytes = from_utf8(lines, form.encoding);
    return bytes ? std::string(form.mark) + *bytes : lines;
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
