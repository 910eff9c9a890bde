// Finds the numbers in which two versions of an array differ, and gives each the cause that the evidence supports.
#pragma once

#include <functional>

#include "sim/compare/comparison.hpp"
#include "sim/compare/evidence.hpp"
#include "sim/compare/scalars.hpp"

namespace warpchalk::compare {

// One array after a launch.
struct ArrayVersions {
    inspect::Array array;  // Its element has a size.
    std::vector<std::byte> simulated;
    std::vector<std::byte> real;
    std::vector<std::byte> unfused;   // The GPU's with no multiply and add fused. Empty where that changed nothing.
    std::vector<ByteView> reordered;  // The simulator's under other schedules, once they have been tried.
    u64 first_written = 0;            // An offset.
};

// What is known of the launch as a whole.
struct Circumstances {
    InstructionTraits traits;
    std::optional<Cause> reported;  // What an error that the simulator found in the kernel explains.
    // Whether the simulator's word is an address that a GPU has elsewhere, such as a function's.
    std::function<bool(u64)> is_address;
};

struct ArrayVerdict {
    ArrayComparison comparison;
    std::vector<Address> addresses;  // Of its `differences`, whose writers are left to the caller.
    // The GPU's version, but for addresses: what the simulator should go on from.
    std::vector<std::byte> adopted;
};

ArrayVerdict compare_array(const ArrayVersions& versions, const Circumstances& circumstances);

}  // namespace warpchalk::compare
