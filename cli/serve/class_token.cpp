#include "cli/serve/class_token.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/base/user_folders.hpp"

namespace warpchalk::serve {
namespace {

constexpr std::size_t token_length = 12;

std::string checked_token(std::string_view token, std::string_view origin) {
    const bool is_plain =
        lower_case(token).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string::npos;
    if (token.size() < token_length || !is_plain)
        throw InputError(fmt::format("{} must hold {} or more letters, digits and dashes", origin, token_length));
    return std::string(token);
}

// It is typed from a projector, so no two of its characters look alike.
std::string random_token() {
    constexpr std::string_view alphabet = "abcdefghjkmnpqrstuvwxyz23456789";
    std::random_device source("/dev/urandom");
    std::uniform_int_distribution<std::size_t> choose(0, alphabet.size() - 1);
    std::string token(token_length, ' ');
    std::ranges::generate(token, [&] { return alphabet[choose(source)]; });
    return token;
}

}  // namespace

std::string class_token(bool needed, bool renew) {
    if (const char* given = std::getenv("WARPCHALK_TOKEN"); given != nullptr && *given != '\0') {
        if (renew) throw InputError("--new-token cannot change the token that WARPCHALK_TOKEN gives");
        return checked_token(given, "WARPCHALK_TOKEN");
    }
    if (!needed && !renew) return "";
    const std::string path = user_data_folder() + "/class-token";
    if (renew || !path_exists(path)) {
        const mode_t usual = umask(S_IRWXG | S_IRWXO);
        save_with_folders(path, random_token() + '\n');
        umask(usual);
    }
    return checked_token(words_between(read_text_file(path) + " ?", " \n").front(), path);
}

}  // namespace warpchalk::serve
