// What an instruction is, for all that does not execute it.
#pragma once

#include "sim/base/types.hpp"

namespace warpchalk {

enum class OpKind : u8 {
    compute,
    access,  // To memory, other than parameters passed by name.
    fence,
    // These steer the warp.
    branch,
    call,
    ret,
    exit,
    barrier,
    warp_sync,
};

}  // namespace warpchalk
