// Which instructions of a kernel can make a bad number.
#pragma once

#include <set>

#include "sim/machine/kernel.hpp"

namespace warpchalk::numbers {

enum class Hazard : u8 {
    none,
    overflow,  // In the user's own code, and only if the source says that it is signed.
    division,
    floating,
    // A maths function is judged as a whole, where it gives its result: inside, `logf` takes its -inf from a constant.
    maths_result,
    matrix,
    atomic_sum,
};

struct NumberFacts {
    explicit NumberFacts(const Kernel& kernel);

    std::vector<Hazard> hazards;                      // By Pc.
    std::vector<bool> in_place;                       // By Pc: it has a hazard, and overwrites one of its operands.
    std::vector<std::vector<OperandUse>> parameters;  // By function: the registers that a maths function loads them to.
    std::vector<Pc> followed;                         // Those with a hazard, and those before one that is in place.
    std::set<ptx::Type> float_types;                  // In which it computes.
    bool divides = false;                             // By something other than a constant.
    bool prints = false;
};

// It may be `printf`, whose second argument is the address of the values.
inline bool may_print(const OpInfo& info) {
    return info.kind == OpKind::compute && info.operation == Operation::call && info.sources().size() == 4;
}

}  // namespace warpchalk::numbers
