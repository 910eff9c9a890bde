// Atomics whose results nobody reads can be put off, so that blocks which run out of turn still take effect in order.
#pragma once

#include <span>
#include <vector>

#include "sim/machine/op.hpp"

namespace warpchalk {

struct UpdateLog {
    struct Lane {
        u64 offset;  // In the array.
        u64 operand;
    };

    // False if it leaves a float that is not finite.
    using Apply = bool (*)(const Op& op, std::byte* array, std::span<const Lane> lanes);

    struct Update {
        const Op* op = nullptr;
        Apply apply = nullptr;
        u32 allocation = 0;
        u32 lanes = 0;
    };

    std::span<const u8> covered;  // By allocation: 1 if its atomics go here.
    std::vector<Update> updates;
    std::vector<Lane> lanes;  // Of each in turn.
};

}  // namespace warpchalk
