// What handlers see of a BlockScript.
#pragma once

#include "sim/machine/op.hpp"
#include "sim/machine/paged_bytes.hpp"
#include "sim/model/address_space.hpp"

namespace warpchalk {

struct ScriptStep {
    Handler run = nullptr;
    const Op* op = nullptr;
    LaneMask lanes = 0;
    u64 offset = 0;  // Of a known access: its first lane's in the array, before any drift.
};

// An array of known accesses, as it lies for the block that is being played.
struct ScriptBase {
    std::byte* bytes = nullptr;
    u64 drift = 0;
    u32 load_listeners = 0;  // As Execution::listeners_of gives them.
    u32 store_listeners = 0;
    PagedBytes* paged = nullptr;  // This and the next are null for shared memory.
    const Region* region = nullptr;
};

struct ScriptPlace {
    const ScriptBase* bases = nullptr;
    const u64* drifts = nullptr;
};

}  // namespace warpchalk
