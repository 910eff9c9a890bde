// Device malloc and free, and with them new and delete. Every block is an allocation with bounds of its own.
// Not modelled: the allocator's overhead for each block, so a GPU's heap fills a little sooner.
#include "sim/isa/heap.hpp"

#include <fmt/format.h>

#include <new>

#include "sim/isa/families.hpp"

namespace warpchalk {
namespace {

std::string why_not_freeable(const GlobalMemory& memory, Address address) {
    const std::optional<Region> region =
        space_of(address) == Space::global ? memory.region_near(address) : std::nullopt;
    if (!region || memory.allocations()[region->id].kind != AllocationKind::heap)
        return "freed a pointer that did not come from malloc in a kernel.";
    const Allocation& allocation = memory.allocations()[region->id];
    if (address != allocation.address)
        return fmt::format("freed a pointer {} bytes from the start of a block.",
                           static_cast<s64>(address - allocation.address));
    return allocation.freed ? fmt::format("freed a block that was already freed on line {}.", allocation.freed_at.line)
                            : "";
}

u64 device_malloc(const BuiltinCall& call) {
    return allocate_on_heap(call, call.argument(0));
}

u64 device_free(const BuiltinCall& call) {
    free_on_heap(call, call.argument(0));
    return 0;
}

}  // namespace

Address allocate_on_heap(const BuiltinCall& call, u64 size) {
    GlobalMemory& memory = call.execution.memory();
    // An H100's allocator keeps this share of any heap for itself.
    constexpr u64 kept_in_thousand = 85;
    const u64 whole = call.execution.launch().heap_bytes;
    const u64 limit = whole - whole / 1000 * kept_in_thousand;
    if (size > limit - std::min(limit, memory.heap_bytes())) return 0;
    if (size > memory.room()) return 0;
    const SourceLine& where = call.execution.view(call.op).where();
    return memory.allocate({.size = size, .kind = AllocationKind::heap, .allocated_at = where}).address;
}

bool free_on_heap(const BuiltinCall& call, Address address) {
    if (address == 0) return true;
    if (std::string problem = why_not_freeable(call.execution.memory(), address); !problem.empty()) {
        call.report(FindingKind::bad_free, std::move(problem));
        return false;
    }
    call.execution.memory().free(address, call.execution.view(call.op).where());
    call.execution.forget_regions();
    return true;
}

void define_heap(InstructionSet& isa) {
    isa.add_builtin("malloc", decode_builtin<device_malloc, 1>);
    isa.add_builtin("free", decode_builtin<device_free, 1>);
}

}  // namespace warpchalk
