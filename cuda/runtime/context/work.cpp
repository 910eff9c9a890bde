#include "cuda/runtime/context/work.hpp"

#include "cuda/runtime/context/context.hpp"
namespace warpchalk::runtime {

u64 Rows::span(const Extent& extent) const {
    u64 bytes = 0;
    require(!__builtin_add_overflow(checked_product(extent.depth - 1, slice_pitch),
                                    checked_product(extent.height - 1, pitch), &bytes) &&
            !__builtin_add_overflow(bytes, extent.width, &bytes));
    return bytes;
}

}  // namespace warpchalk::runtime
