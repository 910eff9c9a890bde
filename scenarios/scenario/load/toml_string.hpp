// The one part of writing TOML that needs care.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace warpchalk {

// In quotes, so that `parse_toml` gives the same text back if it is UTF-8.
inline std::string in_toml_quotes(std::string_view text) {
    std::string quoted = "\"";
    for (const char letter : text) {
        const auto code = static_cast<unsigned char>(letter);
        if (letter == '"' || letter == '\\') quoted += '\\';
        quoted += code >= ' ' && code != 0x7f ? std::string(1, letter) : fmt::format("\\u{:04x}", code);
    }
    return quoted + '"';
}

}  // namespace warpchalk
