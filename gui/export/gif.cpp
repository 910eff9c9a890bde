#include "gui/export/gif.hpp"

#include <gif_lib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <stdexcept>
#include <unordered_map>
#include <vector>

namespace warpchalk::gui {
namespace {

constexpr u32 unchanged_pixel = ~0U;
// A colour earns a place in the palette while its pixels' squared errors add up to more than this.
constexpr u64 tolerable_error = 1500;

// The box round what differs between two frames.
struct FramePatch {
    u32 left = 0;
    u32 top = 0;
    u32 width = 0;
    u32 height = 0;
    std::vector<u32> pixels;  // 0xRRGGBB, or `unchanged_pixel`.
};

FramePatch patch_between(const Image& before, const Image& after) {
    const auto pixel_at = [&](u32 x, u32 y) {
        const std::size_t at = (std::size_t{y} * after.width + x) * 3;
        const u8* now = after.rgb.data() + at;
        if (!before.rgb.empty() && std::equal(now, now + 3, before.rgb.data() + at)) return unchanged_pixel;
        return u32{now[0]} << 16U | u32{now[1]} << 8U | now[2];
    };
    FramePatch patch{.left = after.width, .top = after.height};
    u32 right = 0;
    u32 bottom = 0;
    const std::size_t row_bytes = std::size_t{3} * after.width;
    for (u32 y = 0; y < after.height; ++y) {
        const u8* row = after.rgb.data() + y * row_bytes;
        if (!before.rgb.empty() && std::equal(row, row + row_bytes, before.rgb.data() + y * row_bytes)) continue;
        patch.top = std::min(patch.top, y);
        bottom = y + 1;
        for (u32 x = 0; x < patch.left; ++x) {
            if (pixel_at(x, y) != unchanged_pixel) patch.left = x;
        }
        for (u32 x = after.width; x > right; --x) {
            if (pixel_at(x - 1, y) != unchanged_pixel) right = x;
        }
    }
    patch.width = right - patch.left;
    patch.height = bottom - patch.top;
    for (u32 y = patch.top; y < bottom; ++y) {
        for (u32 x = patch.left; x < right; ++x) patch.pixels.push_back(pixel_at(x, y));
    }
    return patch;
}

u64 colour_distance(u32 one, u32 other) {
    u64 sum = 0;
    for (const u32 shift : {0U, 8U, 16U}) {
        const s64 difference = s64{static_cast<u8>(one >> shift)} - static_cast<u8>(other >> shift);
        sum += static_cast<u64>(difference * difference);
    }
    return sum;
}

struct IndexedPatch {
    std::vector<GifColorType> palette{{}};  // Entry 0 is transparent.
    std::vector<GifPixelType> pixels;
};

// Each entry is the colour that is served worst so far, so flat fills come out exact and never flicker.
IndexedPatch with_palette(const std::vector<u32>& pixels) {
    struct Shade {
        u32 colour = 0;
        u64 count = 0;
        u64 distance = 1U << 20U;
        GifPixelType entry = 0;
    };
    std::vector<Shade> shades{{.colour = unchanged_pixel, .distance = 0}};
    std::unordered_map<u32, u32> shade_of{{unchanged_pixel, 0}};
    std::vector<u32> pixel_shades;
    pixel_shades.reserve(pixels.size());
    u32 shade = 0;
    for (const u32 pixel : pixels) {
        if (pixel != shades[shade].colour) shade = shade_of.try_emplace(pixel, shades.size()).first->second;
        if (shade == shades.size()) shades.push_back({.colour = pixel});
        ++shades[shade].count;
        pixel_shades.push_back(shade);
    }
    IndexedPatch indexed;
    const auto error = [](const Shade& one) { return one.count * one.distance; };
    while (indexed.palette.size() < 256) {
        const Shade worst = *std::ranges::max_element(shades, {}, error);
        if (error(worst) <= tolerable_error) break;
        for (Shade& other : shades) {
            const u64 distance = colour_distance(other.colour, worst.colour);
            if (distance >= other.distance) continue;
            other.distance = distance;
            other.entry = static_cast<GifPixelType>(indexed.palette.size());
        }
        indexed.palette.push_back(
            {static_cast<u8>(worst.colour >> 16U), static_cast<u8>(worst.colour >> 8U), static_cast<u8>(worst.colour)});
    }
    indexed.palette.resize(std::max<std::size_t>(4, std::bit_ceil(indexed.palette.size())));
    indexed.pixels.reserve(pixels.size());
    for (const u32 index : pixel_shades) indexed.pixels.push_back(shades[index].entry);
    return indexed;
}

void require_gif_success(int result) {
    if (result == GIF_ERROR) throw std::runtime_error("giflib could not encode a frame");
}

}  // namespace

void GifWriter::start(const Image& frame) {
    const auto append = [](GifFileType* file, const GifByteType* bytes, int count) {
        static_cast<std::string*>(file->UserData)->append(bytes, bytes + count);
        return count;
    };
    int ignored = 0;
    file_.reset(EGifOpen(&bytes_, append, &ignored), [](GifFileType* file) { EGifCloseFile(file, nullptr); });
    if (!file_) throw std::bad_alloc();
    EGifSetGifVersion(file_.get(), true);
    require_gif_success(
        EGifPutScreenDesc(file_.get(), static_cast<int>(frame.width), static_cast<int>(frame.height), 8, 0, nullptr));
    constexpr std::array<u8, 3> for_ever{1, 0, 0};
    require_gif_success(EGifPutExtensionLeader(file_.get(), APPLICATION_EXT_FUNC_CODE));
    require_gif_success(EGifPutExtensionBlock(file_.get(), 11, "NETSCAPE2.0"));
    require_gif_success(EGifPutExtensionBlock(file_.get(), for_ever.size(), for_ever.data()));
    require_gif_success(EGifPutExtensionTrailer(file_.get()));
}

void GifWriter::write_waiting_frame() {
    const FramePatch patch = patch_between(shown_, waiting_);
    IndexedPatch indexed = with_palette(patch.pixels);
    // Browsers stretch a delay of under two hundredths to a tenth.
    const GraphicsControlBlock control{
        .DisposalMode = DISPOSE_DO_NOT,
        .UserInputFlag = false,
        .DelayTime = static_cast<int>(std::clamp(std::round(waiting_seconds_ * 100), 2.0, 65535.0)),
        .TransparentColor = 0};
    std::array<GifByteType, 4> extension{};
    EGifGCBToExtension(&control, extension.data());
    require_gif_success(EGifPutExtension(file_.get(), GRAPHICS_EXT_FUNC_CODE, extension.size(), extension.data()));
    const auto colours = static_cast<int>(indexed.palette.size());
    const ColorMapObject palette{colours, GifBitSize(colours), false, indexed.palette.data()};
    require_gif_success(EGifPutImageDesc(file_.get(), static_cast<int>(patch.left), static_cast<int>(patch.top),
                                         static_cast<int>(patch.width), static_cast<int>(patch.height), false,
                                         &palette));
    require_gif_success(EGifPutLine(file_.get(), indexed.pixels.data(), static_cast<int>(indexed.pixels.size())));
    shown_ = std::move(waiting_);
    waiting_ = {};
    waiting_seconds_ = 0;
}

void GifWriter::add(Image frame, double seconds) {
    if (!file_) {
        start(frame);
    } else if (frame.rgb != waiting_.rgb) {
        write_waiting_frame();
    }
    waiting_ = std::move(frame);
    waiting_seconds_ += seconds;
}

std::string GifWriter::finish(double seconds) {
    if (!file_) return {};
    waiting_seconds_ += seconds;
    write_waiting_frame();
    file_.reset();
    return std::move(bytes_);
}

}  // namespace warpchalk::gui
