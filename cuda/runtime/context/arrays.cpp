#include "cuda/runtime/context/arrays.hpp"

#include <algorithm>
#include <utility>

#include "cuda/runtime/context/handles.hpp"
#include "cuda/runtime/mistakes/mistakes.hpp"

namespace warpchalk::runtime {

bool is_within(std::initializer_list<u64> sizes, std::span<const int> limits) {
    return std::ranges::equal(sizes, limits, [](u64 size, int limit) { return std::cmp_less_equal(size, limit); });
}

void require_plain_format(const cudaChannelFormatDesc& format) {
    const auto kind = static_cast<unsigned>(format.f);
    if (kind > cudaChannelFormatKindNone && kind <= cudaChannelFormatKindUnsignedNormalized1010102)
        refuse("A packed, planar or compressed texture format");
    const bool even = format.z == format.w && (format.y == 0 ? format.w == 0 : format.y == format.x) &&
                      (format.w == 0 || format.w == format.x);
    const bool sized = format.x == 16 || format.x == 32 || (format.x == 8 && kind != cudaChannelFormatKindFloat);
    require(even && sized && kind < cudaChannelFormatKindNone, cudaErrorInvalidChannelDescriptor);
}

Rows rows_of_array(cudaArray_const_t handle, cudaPos position, const Extent& extent) {
    const cudaArray& array = handles<cudaArray>().at(handle);
    const Extent whole{array.extent.width * element_bytes(array.format), std::max<u64>(array.extent.height, 1),
                       std::max<u64>(array.extent.depth, 1)};
    if (!ends_by(position.x, extent.width, whole.width) || !ends_by(position.y, extent.height, whole.height) ||
        !ends_by(position.z, extent.depth, whole.depth)) {
        refuse_copy_outside_array(array.rows.address, whole, position, extent);
    }
    return rows_at(array.rows, position);
}

}  // namespace warpchalk::runtime
