// What one call asks of a generator.
#pragma once

#include "sim/base/types.hpp"

namespace warpchalk::curand {

enum class Distribution : u8 { bits, uniform, normal, log_normal, poisson };

struct Draw {
    Distribution distribution = Distribution::bits;
    bool wide = false;  // Its numbers have 64 bits.
    u64 count = 0;
    double mean = 0;
    double deviation = 0;

    u64 number_bytes() const { return wide ? 8 : 4; }
    bool is_of_rounded_normals() const { return distribution == Distribution::poisson && mean >= 2000; }
    bool is_of_normals() const {
        return distribution == Distribution::normal || distribution == Distribution::log_normal;
    }
};

}  // namespace warpchalk::curand
