#include "cuda/runtime/mistakes/phrases.hpp"

#include <fmt/format.h>

#include "sim/ptx/names.hpp"

namespace warpchalk::runtime {

std::string name_phrase(const Allocation& allocation) {
    if (!allocation.name.empty()) return ptx::variable_name(allocation.name);
    if (allocation.allocated_at.known())
        return fmt::format("the allocation from line {}", allocation.allocated_at.line);
    return "an allocation";
}

std::string position_phrase(const Allocation& allocation, Address address) {
    const std::string name = name_phrase(allocation);
    if (address < allocation.address)
        return fmt::format("{} before {}", counted(allocation.address - address, "byte"), name);
    return address == allocation.address
               ? name
               : fmt::format("byte {} of {}", with_commas(address - allocation.address), name);
}

std::vector<RelatedLine> history_of(const Allocation& allocation) {
    const std::string subject = allocation.name.empty() ? "it" : name_phrase(allocation);
    std::vector<RelatedLine> lines;
    if (allocation.allocated_at.known()) {
        lines.push_back({allocation.allocated_at,
                         fmt::format("{} is allocated here, with {}.", subject, counted(allocation.size, "byte"))});
    }
    if (allocation.freed && allocation.freed_at.known()) lines.push_back({allocation.freed_at, "it is freed here."});
    return lines;
}

bool holds_cuda_pointer(Address address) {
    return address % sizeof(Address) == 0 && is_readable(address, sizeof(Address)) &&
           memory().block_holding(*static_cast<const Address*>(pointer_to(address))) != nullptr;
}

std::string advice_on_host_address(Address address) {
    if (modules().find_variable(pointer_to(address)) != nullptr) {
        return "In host code, the name of a __device__ or __constant__ variable is not its address on the device. Use "
               "cudaMemcpyToSymbol, cudaMemcpyFromSymbol or cudaGetSymbolAddress.";
    }
    if (holds_cuda_pointer(address)) {
        return "This is the address of a variable that holds a device pointer. Pass the pointer itself, without the &.";
    }
    return "Pass the pointer that cudaMalloc gave.";
}

std::string_view freeing_function(Origin origin) {
    switch (origin) {
        case Origin::device:
        case Origin::managed:
            return "cudaFree";
        case Origin::pinned:
            return "cudaFreeHost";
        case Origin::registered:
            return "cudaHostUnregister";
        case Origin::array:
            return "cudaFreeArray";
        case Origin::mipmap:
        case Origin::smaller_level:
            return "cudaFreeMipmappedArray";
        case Origin::texture_object:
            return "cudaDestroyTextureObject";
        case Origin::surface_object:
            return "cudaDestroySurfaceObject";
        case Origin::borrowed:
            return "cudaIpcCloseMemHandle";
        case Origin::managed_variable:
        case Origin::graph_condition:
            break;
    }
    return {};
}

}  // namespace warpchalk::runtime
