// The faces of a cube texture, in the order +x, -x, +y, -y, +z, -z.
#pragma once

#include <array>
#include <optional>

#include "sim/base/types.hpp"

namespace warpchalk {

struct CubePoint {
    f64 x = 0;  // From 0 to 1.
    f64 y = 0;
    u32 face = 0;
};

// A GPU scales the direction by an approximate reciprocal, and we by the nearest, so the last bit may differ.
CubePoint point_on_cube(std::array<f32, 3> direction);

struct CubeTexel {
    s64 column = 0;
    s64 row = 0;
    s64 face = 0;  // Counted through all layers.
};

// A texel just beyond an edge is on the next face. Empty if it is beyond two.
std::optional<CubeTexel> folded_onto_cube(const CubeTexel& texel, s64 side);

}  // namespace warpchalk
