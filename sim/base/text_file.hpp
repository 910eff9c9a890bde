// Text files as people save them. Every source and scenario is read through here.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace warpchalk {

inline constexpr std::size_t max_text_file_bytes = std::size_t{16} << 20;

// Gives UTF-8 with no byte-order mark and "\n" between lines, from UTF-8, UTF-16 or Latin-1 (Windows-1252) with any
// line ending. Other encodings are taken for Latin-1, which garbles their comments and leaves their code alone.
std::string decode_text(std::string_view bytes);

// Whether `decode_text` would change no more than a mark and the line endings.
bool is_utf8_text(std::string_view bytes);

// To UTF-8 from an encoding that iconv knows, such as "CP437".
std::string to_utf8(std::string_view bytes, const char* encoding);

// The reverse of `decode_text`: in the encoding, and with the mark and the line ending, of a file's `earlier_bytes`.
// Text that Latin-1 cannot hold becomes UTF-8.
std::string encode_text(std::string_view text, std::string_view earlier_bytes);

// Throws InputError if the file cannot be read or is not text, and Unsupported if it is too large.
std::string read_text_file(const std::string& path);

}  // namespace warpchalk
