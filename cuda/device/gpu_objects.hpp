// The driver's objects for what a recording describes. They live until the process ends.
#pragma once

#include <span>

#include "cuda/device/driver.hpp"
#include "cuda/device/ptx_rewriting.hpp"
#include "sim/isa/formats/texture_descriptor.hpp"
#include "sim/machine/program.hpp"

namespace warpchalk::gpu {

enum class Fusing : u8 { allowed, forbidden };

// Assembles and links the modules. Throws Unsupported, with the driver's words, if it refuses them.
CUmodule load_modules(std::span<const ModuleImage> modules, const PtxTarget& target, Fusing fusing);

// Throws Unsupported unless it can lie over pitched memory.
CUtexObject create_texture(const TextureDescriptor& descriptor);

}  // namespace warpchalk::gpu
