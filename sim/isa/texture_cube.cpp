#include "sim/isa/texture_cube.hpp"

#include <algorithm>
#include <cmath>

namespace warpchalk {
namespace {

// The ways in which a face's columns and rows run.
struct FaceAxes {
    u32 across;
    int across_sign;
    u32 down;
    int down_sign;
};
constexpr std::array<FaceAxes, 6> face_axes{
    {{2, -1, 1, -1}, {2, 1, 1, -1}, {0, 1, 2, 1}, {0, 1, 2, -1}, {0, 1, 1, -1}, {0, -1, 1, -1}}};

// Ties go to the later axis, and a NaN is less than any number.
CubePoint projected(const std::array<f64, 3>& point) {
    const auto reach = [&](u32 axis) { return std::isnan(point[axis]) ? -1 : std::abs(point[axis]); };
    const u32 axis = reach(2) >= std::max(reach(0), reach(1)) ? 2 : reach(1) >= reach(0) ? 1 : 0;
    const u32 face = 2 * axis + (point[axis] < 0 ? 1 : 0);
    const FaceAxes& axes = face_axes[face];
    return {axes.across_sign * point[axes.across], axes.down_sign * point[axes.down], face};
}

}  // namespace

CubePoint point_on_cube(std::array<f32, 3> direction) {
    const f32 longest = std::fmax(std::abs(direction[2]), std::fmax(std::abs(direction[0]), std::abs(direction[1])));
    const auto flushed = [](f32 number) { return std::fpclassify(number) == FP_SUBNORMAL ? 0 : number; };
    const f32 scale = flushed(1 / flushed(longest));
    const auto scaled = [&](u32 axis) { return f64{flushed(direction[axis] * scale)}; };
    const CubePoint point = projected({scaled(0), scaled(1), scaled(2)});
    // The sum is exact once the bits that any normalised coordinate loses are gone.
    const auto from_edge = [](f64 x) { return std::isnan(x) ? 0.5 : (std::floor(x * 0x1p23) * 0x1p-23 + 1) / 2; };
    return {from_edge(point.x), from_edge(point.y), point.face};
}

std::optional<CubeTexel> folded_onto_cube(const CubeTexel& texel, s64 side) {
    const bool beside = texel.column < 0 || texel.column >= side;
    const bool above = texel.row < 0 || texel.row >= side;
    if (beside && above) return std::nullopt;
    if (!beside && !above) return texel;

    // In halves of a texel from the cube's centre. The next face's first texel lies one of those below this face.
    const auto face = static_cast<u32>(texel.face % 6);
    const FaceAxes& axes = face_axes[face];
    std::array<f64, 3> centre{};
    centre[face / 2] = static_cast<f64>(face % 2 == 0 ? side - 1 : 1 - side);
    centre[axes.across] = static_cast<f64>(axes.across_sign * (2 * texel.column + 1 - side));
    centre[axes.down] = static_cast<f64>(axes.down_sign * (2 * texel.row + 1 - side));
    const CubePoint point = projected(centre);
    const auto index = [&](f64 halves) { return (static_cast<s64>(halves) + side - 1) / 2; };
    return CubeTexel{index(point.x), index(point.y), texel.face - face + point.face};
}

}  // namespace warpchalk
