// Normals, with the GPU's own logarithm and sine. The build turns this into PTX, which the simulator runs.
#include <curand_kernel.h>

#include "cuda/libraries/curand/shaping.hpp"

using warpchalk::curand::Method;
using warpchalk::curand::Shaping;

namespace {

using Word = unsigned long long;

__device__ void make_pair(Method method, const Word* words, Word pair, float2& made) {
    const Word a = words[2 * pair];
    const Word b = words[2 * pair + 1];
    if (method == Method::box_muller) {
        made = _curand_box_muller(unsigned(a), unsigned(b));
    } else if (method == Method::box_muller_of_uniforms) {
        const float radius = sqrtf(-2 * logf(float(__longlong_as_double(a))));
        const float angle = float(__longlong_as_double(b)) * CURAND_2PI;
        made = {__sinf(angle) * radius, __cosf(angle) * radius};
    } else if (method == Method::inverse) {
        made = {_curand_normal_icdf(unsigned(a)), _curand_normal_icdf(unsigned(b))};
    } else {
        made = {_curand_normal_icdf(a), _curand_normal_icdf(b)};
    }
}

__device__ void make_pair(Method method, const Word* words, Word pair, double2& made) {
    const Word* const own = words + (method == Method::box_muller ? 4 : 2) * pair;
    if (method == Method::box_muller) {
        made = _curand_box_muller_double(unsigned(own[0]), unsigned(own[1]), unsigned(own[2]), unsigned(own[3]));
    } else if (method == Method::box_muller_of_uniforms) {
        const double radius = sqrt(-2 * log(__longlong_as_double(own[0])));
        const double half_turns = 2 * __longlong_as_double(own[1]);
        sincospi(half_turns, &made.x, &made.y);
        made = {made.x * radius, made.y * radius};
    } else if (method == Method::inverse) {
        made = {_curand_normal_icdf_double(unsigned(own[0])), _curand_normal_icdf_double(unsigned(own[1]))};
    } else {
        made = {_curand_normal_icdf_double(own[0]), _curand_normal_icdf_double(own[1])};
    }
}

template <typename Pair>
__device__ void shape(const Shaping& shaping) {
    using Number = decltype(Pair::x);
    const Word pair = blockIdx.x * blockDim.x + threadIdx.x;
    if (pair >= shaping.pairs) return;
    Pair made;
    make_pair(shaping.method, reinterpret_cast<const Word*>(shaping.words), pair, made);
    const auto scaled = [&](Number normal) { return fma(normal, Number(shaping.deviation), Number(shaping.mean)); };
    made = {scaled(made.x), scaled(made.y)};
    if (shaping.exponentiates) made = {exp(made.x), exp(made.y)};
    reinterpret_cast<Pair*>(shaping.numbers)[pair] = made;
}

}  // namespace

extern "C" __global__ void shape_floats(Shaping shaping) {
    shape<float2>(shaping);
}

extern "C" __global__ void shape_doubles(Shaping shaping) {
    shape<double2>(shaping);
}
