// An array as the picture that it holds.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "gui/model/threads/cells.hpp"

namespace warpchalk::gui {
namespace {

using Shades = std::array<double, 3>;

class PixelReader {
public:
    PixelReader(const ThreadsScene& scene, const ShownArray& shown, u64 channels)
        : scene_(scene), shown_(shown), bytes_(static_cast<std::size_t>(shown.size * channels)) {
        const inspect::ElementType& element = shown.array.element;
        const bool coloured = element.fields.size() >= 3;
        for (u32 i = 0; i < (coloured || channels > 1 ? 3 : 1); ++i) {
            parts_.push_back(coloured ? element.fields[i]
                                      : inspect::Field{.offset = i * shown.size + shown.field,
                                                       .type = inspect::type_at(shown.array, shown.address(shown.first),
                                                                                shown.width)});
        }
    }

    bool of_bytes() const { return parts_.front().type.size == 1; }

    std::optional<Shades> read(u64 element) {
        const Address address = shown_.address(shown_.first + static_cast<s64>(element)) - shown_.field;
        if (!read_array(scene_, shown_.array, address, bytes_)) return std::nullopt;
        Shades shades{};
        for (std::size_t i = 0; i < parts_.size(); ++i) {
            const auto shade = inspect::numeric_value(parts_[i].type, std::span(bytes_).subspan(parts_[i].offset));
            if (!shade || !std::isfinite(*shade)) return std::nullopt;
            std::fill(shades.begin() + static_cast<std::ptrdiff_t>(i), shades.end(), *shade);
        }
        return shades;
    }

private:
    const ThreadsScene& scene_;
    const ShownArray& shown_;
    std::vector<std::byte> bytes_;
    std::vector<inspect::Field> parts_;  // Red, green and blue; or grey.
};

// Of a folded cell, the mean of its first pixel and its middle one, which is enough to calm a fine pattern.
std::optional<Shades> shades_of_cell(PixelReader& reader, const CellWindow& window, u64 channels, u64 cell) {
    const u64 first = window.element(cell);
    std::optional<Shades> shades = reader.read(first);
    const u64 middle = first + window.fold_rows / 2 * window.width + window.fold_columns / channels / 2 * channels;
    if (!shades || middle == first || window.cell(middle) != cell) return shades;
    if (const std::optional<Shades> other = reader.read(middle)) {
        for (std::size_t i = 0; i < other->size(); ++i) (*shades)[i] = (*shades)[i] / 2 + (*other)[i] / 2;
    }
    return shades;
}

}  // namespace

void colour_as_image(const ThreadsScene& scene, ShownArray& shown, const CellWindow& window, u64 channels,
                     std::span<Cell> cells) {
    if (cells.empty() || !stand_at_array(scene, shown.array, cells.front().block, scene.moment.position)) return;
    PixelReader reader(scene, shown, channels);
    std::vector<std::optional<Shades>> pixels(cells.size());
    double low = 0;
    double high = reader.of_bytes() ? 255 : 1;
    for (std::size_t i = 0; i < cells.size(); ++i) {
        if (!cells[i].blank) pixels[i] = shades_of_cell(reader, window, channels, i);
        if (!pixels[i]) continue;
        low = std::min(low, std::ranges::min(*pixels[i]));
        high = std::max(high, std::ranges::max(*pixels[i]));
    }
    shown.range = fmt::format("black is {:.4g}, white {:.4g}", low, high);
    for (std::size_t i = 0; i < cells.size(); ++i) {
        if (!pixels[i]) continue;
        u32 colour = 0;
        for (const double shade : *pixels[i])
            colour = colour << 8 | static_cast<u32>(std::lround((shade / 2 - low / 2) / (high / 2 - low / 2) * 255));
        cells[i].tint = {Tint::Tone::pixel, static_cast<float>(colour >> 8 & 0xff) / 255, colour};
    }
}

}  // namespace warpchalk::gui
