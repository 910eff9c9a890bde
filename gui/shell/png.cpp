#include <fmt/format.h>
#include <png.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "gui/shell/image.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::gui {

void write_png(const Image& image, const std::string& path) {
    png_image header{};
    header.version = PNG_IMAGE_VERSION;
    header.width = image.width;
    header.height = image.height;
    header.format = PNG_FORMAT_RGB;
    const std::string draft = fmt::format("{}.{}.part", path, getpid());
    std::string problem;
    if (png_image_write_to_file(&header, draft.c_str(), 0, image.rgb.data(), 0, nullptr) == 0) {
        problem = header.message;
    } else if (std::rename(draft.c_str(), path.c_str()) != 0) {
        problem = std::strerror(errno);
        std::remove(draft.c_str());
    }
    if (!problem.empty()) throw InputError(fmt::format("Cannot write {}: {}.", path, problem));
}

}  // namespace warpchalk::gui
