#include "sim/reference/numbers/numbers_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/base/paths.hpp"
#include "sim/base/text_file.hpp"

namespace warpchalk::reference {

bool is_numbers_file(std::string_view path) {
    const auto endings = {".npy", ".npz", ".txt", ".csv", ".tsv", ".dat", ".raw"};
    return std::ranges::any_of(endings, [&](std::string_view ending) { return has_extension(path, ending); });
}

std::vector<Numbers> read_numbers_file(std::string_view bytes, std::string_view name) {
    try {
        if (bytes.starts_with(npy_signature)) return {read_npy(bytes)};
        if (bytes.starts_with("PK\x03\x04")) throw InputError("it is an archive. Save one array, with numpy.save");
        const std::string text = decode_text(bytes);
        if (text.find('\0') != std::string::npos)
            throw InputError("it is neither a .npy file nor text. Save it with numpy.save, or print it");
        return read_numbers_text(text);
    } catch (const InputError& reason) {
        throw InputError(fmt::format("{} cannot be read as numbers: {}.", name, reason.what()));
    }
}

}  // namespace warpchalk::reference
