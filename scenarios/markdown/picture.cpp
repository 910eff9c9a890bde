#include "scenarios/markdown/picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "sim/base/digest.hpp"
#include "sim/base/error.hpp"
#include "sim/base/files.hpp"
#include "sim/base/paths.hpp"

namespace warpchalk::markdown {
namespace {

constexpr u64 most_picture_bytes = u64{8} << 20;
constexpr u32 longest_picture_side = 4096;
constexpr std::string_view png_signature = "\x89PNG\r\n\x1a\n";

[[noreturn]] void refuse_picture(const std::string& written, std::string_view why) {
    throw InputError(fmt::format("the picture {} {}", written, why));
}

// Hidden folders hold caches and keys, and ".." leads out.
bool stays_in_sight(const std::filesystem::path& path) {
    return !path.empty() && path.is_relative() &&
           std::none_of(path.begin(), path.end(), [](const auto& name) { return name.native().starts_with('.'); });
}

u32 big_endian_at(std::string_view bytes, std::size_t at) {
    u32 number = 0;
    for (const char byte : bytes.substr(at, 4)) number = number << 8 | static_cast<u8>(byte);
    return number;
}

// Without the chunks that hold no pixels, such as its maker's name, or anything after its end. Empty if it is damaged.
std::string bare_png(std::string_view bytes) {
    constexpr std::size_t frame = 12;  // A chunk's length, name and checksum.
    std::string kept(png_signature);
    for (bytes.remove_prefix(kept.size()); bytes.size() >= frame && big_endian_at(bytes, 0) <= bytes.size() - frame;) {
        const std::string_view chunk = bytes.substr(0, frame + big_endian_at(bytes, 0));
        const std::string_view name = chunk.substr(4, 4);
        if ((name == "IHDR" && chunk.size() == frame + 13) != (kept.size() == png_signature.size())) break;
        if (name == "IHDR" || name == "PLTE" || name == "tRNS" || name == "IDAT" || name == "IEND") kept += chunk;
        if (name == "IEND") return kept;
        bytes.remove_prefix(chunk.size());
    }
    return {};
}

}  // namespace

std::string picture_path(const std::string& written) {
    const std::filesystem::path path = std::filesystem::path(written).lexically_normal();
    if (written.find("://") != std::string::npos || written.starts_with("data:") || !stays_in_sight(path))
        refuse_picture(written, "must be a file within this file's folder, and not hidden");
    if (!has_extension(written, ".png")) refuse_picture(written, "is not supported: save it as a .png");
    return path;
}

Picture read_picture(const std::string& folder, const std::string& written) {
    std::error_code missing;
    const std::filesystem::path file =
        std::filesystem::canonical(std::filesystem::path(folder) / picture_path(written), missing);
    if (folder.empty() || missing || !is_file(file)) refuse_picture(written, "is missing");
    if (!stays_in_sight(file.lexically_relative(std::filesystem::canonical(folder, missing))))
        refuse_picture(written, "is a link that leads out of this file's folder");
    std::string bytes;
    try {
        bytes = read_file(file, most_picture_bytes, png_signature);
    } catch (const Unsupported&) {
        refuse_picture(written, fmt::format("is larger than {} MiB", most_picture_bytes >> 20));
    } catch (const InputError&) {
        refuse_picture(written, "cannot be read");
    }
    if (!bytes.starts_with(png_signature)) refuse_picture(written, "is not a PNG");
    Picture picture{.png = bare_png(bytes)};
    if (picture.png.empty()) refuse_picture(written, "is damaged");
    picture.width = big_endian_at(picture.png, 16);
    picture.height = big_endian_at(picture.png, 20);
    if (std::min(picture.width, picture.height) == 0 || std::max(picture.width, picture.height) > longest_picture_side)
        refuse_picture(written, fmt::format("must have from 1 to {} pixels each way", longest_picture_side));
    picture.digest = Digest().add(std::as_bytes(std::span(picture.png))).value();
    return picture;
}

}  // namespace warpchalk::markdown
