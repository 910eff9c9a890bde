#include "cuda/runtime/context/arrays.hpp"

#include <algorithm>
#include <utility>

#include "cuda/runtime/context/context.hpp"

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

}  // namespace warpchalk::runtime
