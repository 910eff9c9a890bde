// PTX ISA, "Special Registers". Not modelled: performance counters, and clusters of more than one block.
#pragma once

#include <optional>
#include <string_view>

#include "sim/machine/block.hpp"

namespace warpchalk {

// Where a thread stands.
struct ThreadPlace {
    const Launch& launch;
    const Block& block;
    const Warp& warp;
    u32 lane;
};

struct SpecialRegister {
    // What its value changes with.
    enum class Varies : u8 { by_launch, by_thread, by_block, by_time };

    std::string_view name;
    Varies varies;
    u64 (*value)(const ThreadPlace& place);
};

std::optional<u32> find_special_register(std::string_view name);
const SpecialRegister& special_register(u32 index);

}  // namespace warpchalk
