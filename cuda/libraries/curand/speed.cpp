#include "cuda/libraries/curand/speed.hpp"

namespace warpchalk::curand {

// The generators that were not measured count as the default one, and Poisson numbers as normals.
runtime::LibrarySpeed speed_of(curandRngType_t type, const Draw& draw, bool seeds) {
    struct Rates {
        double seeding = 0;
        double uniform = 0;  // Numbers a second, as are the rest.
        double normal = 0;
        double wide_uniform = 0;
        double wide_normal = 0;
    };
    const Rates rates = type == CURAND_RNG_PSEUDO_PHILOX4_32_10 ? Rates{14e-6, 770e9, 510e9, 198e9, 173e9}
                        : type == CURAND_RNG_PSEUDO_MRG32K3A    ? Rates{760e-6, 355e9, 290e9, 308e9, 156e9}
                                                                : Rates{180e-6, 268e9, 66e9, 88e9, 27.6e9};
    const bool plain = draw.distribution == Distribution::bits || draw.distribution == Distribution::uniform;
    const double rate =
        draw.wide ? (plain ? rates.wide_uniform : rates.wide_normal) : (plain ? rates.uniform : rates.normal);
    return {.host_seconds = 4e-6,
            .fixed_seconds = 2e-6 + (seeds ? rates.seeding : 0),
            .arithmetic_seconds = static_cast<double>(draw.count) / rate};
}

}  // namespace warpchalk::curand
