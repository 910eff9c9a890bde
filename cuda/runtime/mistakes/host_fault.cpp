// Segmentation faults in the host's code that CUDA's memory explains.
#include <fmt/format.h>

#include "cuda/runtime/mistakes/mistakes.hpp"
#include "cuda/runtime/mistakes/phrases.hpp"

namespace warpchalk::runtime {
namespace {

// `free` and `delete` look for their own notes just before the memory.
bool is_host_free(const Allocation& allocation, Address address, const HostCallSite& site) {
    constexpr u64 heap_header_bytes = 16;
    const inspect::Excerpt line = session().sources().code_at(site.where());
    return address < allocation.address && allocation.address - address <= heap_header_bytes &&
           (line.mentions("free") || line.mentions("delete"));
}

Finding host_free_finding(const Allocation& allocation) {
    const Block* block = memory().block_holding(allocation.address);
    return {.kind = FindingKind::bad_free,
            .message = fmt::format(
                "The program crashed in the host's own free or delete, which was given {}. That memory is CUDA's.",
                name_phrase(allocation)),
            .advice = block != nullptr ? fmt::format("Free it with {}.", freeing_function(block->origin))
                                       : "It has been freed already."};
}

Finding device_pointer_finding(const std::string& access, bool was_write) {
    return {
        .kind = FindingKind::device_pointer,
        .message = fmt::format(
            "Host code {}, which is in device memory, and crashed. Only kernels can follow a device pointer.", access),
        .advice =
            fmt::format("{}, or allocate it with cudaMallocManaged, which both sides can use.",
                        was_write ? "Fill a host array and copy that over with cudaMemcpy and cudaMemcpyHostToDevice"
                                  : "First copy it to a host variable with cudaMemcpy and cudaMemcpyDeviceToHost")};
}

}  // namespace

std::optional<Finding> explain_host_fault(Address address, bool was_write, const HostCallSite& site) {
    const Place place = memory().locate(address);
    if (place.kind == Place::Kind::pageable) return std::nullopt;
    const Allocation* allocation = place.allocation;
    const std::string access = fmt::format(
        "{} {}", was_write ? "wrote to" : "read",
        allocation != nullptr ? position_phrase(*allocation, address) : fmt::format("address {:#x}", address));
    if (allocation == nullptr) return device_pointer_finding(access, was_write);

    Finding finding;
    if (is_host_free(*allocation, address, site)) {
        finding = host_free_finding(*allocation);
    } else if (place.kind == Place::Kind::device) {
        finding = device_pointer_finding(access, was_write);
    } else if (allocation->freed) {
        finding = {.kind = FindingKind::use_after_free,
                   .message = fmt::format("Host code {} after it was freed, and crashed.", access),
                   .advice = "Free it only after its last use."};
    } else {
        finding = {.kind = FindingKind::out_of_bounds,
                   .message = fmt::format("Host code {}, which has only {}, and crashed.", access,
                                          counted(allocation->size, "byte")),
                   .advice = "Check the index, and that the size of the allocation is in bytes."};
    }
    finding.related = history_of(*allocation);
    return finding;
}

}  // namespace warpchalk::runtime
