// An index as the quantities that vary in it, each with the distance that a step of it moves.
#pragma once

#include "sim/guess/indices/kernel_use.hpp"
#include "sim/machine/kernel.hpp"

namespace warpchalk::shapes {

struct Stride {
    guessing::Polynomial::Product factors;  // As the source has them: `N`, and `32` for `D`.
    u64 bytes = 1;

    // By the way in which they are written, and not by a chance of the numbers.
    bool is_multiple_of(const Stride& other) const;
    bool operator==(const Stride&) const = default;
};

// Bit n stands for axis n.
struct Axes {
    u32 thread = 0;
    u32 block = 0;

    u32 all() const { return thread | block; }
};

struct IndexTerm {
    enum class Kind : u8 {
        coordinate,  // Of the thread or the block.
        round,       // Of a loop that counts.
        stage,       // Anything else that is alike in a whole block, such as `k % 2`.
        other,
    };

    guessing::Atom atom;
    Kind kind = Kind::other;
    Axes axes;             // Those that it depends on.
    bool is_zero = false;  // The launch has only one thread, or one block, along its axis.
    bool is_step = false;  // Its last factor is the step of a loop, and not a product in the source.
    Stride stride;
    // After each product, outermost first: `(b * rows + r) * cols` gives `b` the strides `cols` and `rows * cols`.
    std::vector<Stride> levels;
};

// Empty if it is no sum of such terms.
std::vector<IndexTerm> terms_of(const guessing::Polynomial& index, const guessing::KernelUse& use,
                                const Launch& launch);

inline u32 along(Dim3 extent, u32 axis) {
    return axis == 0 ? extent.x : axis == 1 ? extent.y : extent.z;
}

}  // namespace warpchalk::shapes
