// The recorded PTX, made fit for the GPU that is present.
#pragma once

#include <string>

namespace warpchalk::gpu {

struct PtxTarget {
    int architecture = 90;     // sm_90
    int cuda_version = 13000;  // The newest that the driver supports, as cuDriverGetVersion gives it.
};

// Lowers `.version` and `.target` where they are newer than the driver and the GPU; an instruction that needs more is
// then refused by the driver, by name. Managed variables become plain ones, since no host code is there to share them.
std::string ptx_for(std::string ptx, const PtxTarget& target);

}  // namespace warpchalk::gpu
