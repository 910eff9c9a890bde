// What the special function unit gives, bit for bit. Each result has at most the 24 bits of an f32.
#pragma once

#include "sim/base/types.hpp"

namespace warpchalk {

// These two take any number, and look at its first 24 bits.
f64 interpolated_reciprocal(f64 x);
f64 interpolated_reciprocal_root(f64 x);

}  // namespace warpchalk
