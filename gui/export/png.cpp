#include <png.h>

#include "gui/export/image.hpp"
#include "sim/base/error.hpp"

namespace warpchalk::gui {

std::string png_bytes(const Image& image) {
    png_image header{};
    header.version = PNG_IMAGE_VERSION;
    header.width = image.width;
    header.height = image.height;
    header.format = PNG_FORMAT_RGB;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
    std::string bytes(size, '\0');
    if (png_image_write_to_memory(&header, bytes.data(), &size, 0, image.rgb.data(), 0, nullptr) == 0) {
        throw InputError(std::string("Cannot encode the picture: ") + header.message);
    }
    bytes.resize(size);
    return bytes;
}

std::vector<u8> png_rgba(const std::string& bytes) {
    png_image header{};
    header.version = PNG_IMAGE_VERSION;
    if (png_image_begin_read_from_memory(&header, bytes.data(), bytes.size()) == 0) return {};
    header.format = PNG_FORMAT_RGBA;
    // As a browser takes it.
    header.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    std::vector<u8> pixels(PNG_IMAGE_SIZE(header));
    if (png_image_finish_read(&header, nullptr, pixels.data(), 0, nullptr) == 0) return {};
    return pixels;
}

}  // namespace warpchalk::gui
