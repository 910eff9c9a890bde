#include "cuda/runtime/context/memory.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <new>

#include "cuda/runtime/context/context.hpp"

namespace warpchalk::runtime {
namespace {

constexpr u64 mapping_gap = u64{4} << 20;
constexpr u64 process_address_bytes = u64{1} << 47;

bool is_host_visible(Origin origin) {
    return origin == Origin::managed || origin == Origin::pinned || origin == Origin::registered ||
           origin == Origin::managed_variable;
}

AllocationKind allocation_kind(Origin origin) {
    if (!is_host_visible(origin)) return AllocationKind::device;
    return origin == Origin::pinned || origin == Origin::registered ? AllocationKind::pinned : AllocationKind::managed;
}

[[noreturn]] void fail_for_want_of_memory(u64 size) {
    const HostCallSite& site = current_site();
    session().leave_unchecked(
        {fmt::format("what the program would have done with the memory of {}{}", site.call, site.at_text()),
         fmt::format("{}{} failed because this computer cannot hold another {}. An H100 may have room.", site.call,
                     site.at_text(), counted(size, "byte")),
         site.where()});
    throw Failure{cudaErrorMemoryAllocation};
}

// Gives whether the host's first writes to it will be seen.
bool watch(const Block& block) {
    const bool unset = session().checks_all() && (block.origin == Origin::managed || block.origin == Origin::pinned);
    const bool managed = allocation_kind(block.origin) == AllocationKind::managed;
    const bool drawn = session().notes_calls() && managed;
    const auto reasons = static_cast<u8>((unset ? WatchedMemory::unset : 0) | (drawn ? WatchedMemory::untouched : 0) |
                                         (managed ? WatchedMemory::away : 0));
    // The host cannot write to this, and the device must not.
    if (block.origin == Origin::registered && is_denied(block.address, block.size, 'w')) return false;
    if (block.origin == Origin::registered ? session().watch().add_registered(block.address, block.size)
                                           : session().watch().add(block.address, block.size, reasons))
        return unset;
    session().remark(
        "Linux would not let all managed and pinned memory be watched, so the host's use of some of it was not "
        "checked.");
    return false;
}

}  // namespace

u64 checked_product(u64 a, u64 b, cudaError_t otherwise) {
    u64 product = 0;
    require(!__builtin_mul_overflow(a, b, &product), otherwise);
    return product;
}

// Addresses are used once.
Address Memory::map_host_memory(u64 size) {
    next_mapping_ = std::max(next_mapping_, mappings_begin) + mapping_gap;
    void* wanted = next_mapping_ + size < mappings_end ? pointer_to(next_mapping_) : nullptr;
    void* mapped = mmap(wanted, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED) fail_for_want_of_memory(size);
    next_mapping_ += round_up(size, mapping_gap);
    return address_of(mapped);
}

void Memory::add(const Block& block, std::string name, ArrayLayout layout) {
    const bool visible = is_host_visible(block.origin);
    const bool starts_unset = visible && watch(block);
    session().apply(
        host::Allocate{.address = block.address,
                       .size = block.size,
                       .kind = allocation_kind(block.origin),
                       .name = name.empty() ? session().sources().allocation_name(block.site.call, block.site.callers)
                                            : std::move(name),
                       .element_type = std::move(layout.element_type),
                       .host_storage = visible
                                           ? static_cast<std::byte*>(pointer_to(session().watch().reach(block.address)))
                                           : nullptr,
                       .starts_unset = starts_unset,
                       .extents = std::move(layout.extents)},
        block.site);
    if (!visible) device_bytes_used_ += block.size;
    blocks_[block.address] = block;
}

Address Memory::allocate(u64 size, Origin origin, std::string name, unsigned flags, ArrayLayout layout) {
    const bool visible = is_host_visible(origin);
    if (size > device_bytes - device_bytes_used_) {
        // Managed and pinned memory are bounded by a GPU's host, of which only the address space is known.
        require(visible && size < process_address_bytes, cudaErrorMemoryAllocation);
        fail_for_want_of_memory(size);
    }
    const Address address = visible ? map_host_memory(size) : plan_.take(size);
    try {
        add({address, size, origin, flags, origin == Origin::managed_variable ? HostCallSite{} : current_site()},
            std::move(name), std::move(layout));
    } catch (const std::bad_alloc&) {
        session().watch().remove(address);
        if (visible) munmap(pointer_to(address), size);
        fail_for_want_of_memory(size);
    }
    return address;
}

Address Memory::allocate_from_pool(u64 size, std::shared_ptr<u64> pool_bytes) {
    const Address address = allocate(size, Origin::device);
    *pool_bytes += size;
    blocks_[address].pool_bytes = std::move(pool_bytes);
    return address;
}

Address Memory::plan_for_graph(u64 size) {
    require(size <= device_bytes, cudaErrorMemoryAllocation);
    return planned_.emplace(plan_.take(size), size).first->first;
}

void Memory::allocate_as_planned(Address address, u64 size, std::string name) {
    require(size <= device_bytes - device_bytes_used_, cudaErrorMemoryAllocation);
    add({address, size, Origin::device, 0, current_site(), of_graphs_.used_bytes}, std::move(name));
    *of_graphs_.used_bytes += size;
    of_graphs_.held_bytes = std::max(of_graphs_.held_bytes, of_graphs_.needed_bytes());
    of_graphs_.peak_bytes = std::max(of_graphs_.peak_bytes, of_graphs_.held_bytes);
}

bool Memory::is_planned(Address address) const {
    const auto after = planned_.upper_bound(address);
    return after != planned_.begin() && address - std::prev(after)->first < std::prev(after)->second;
}

void Memory::register_host_memory(Address address, u64 size, unsigned flags) {
    add({address, size, Origin::registered, flags, current_site()}, {});
}

void Memory::release(Address address) {
    const Block block = std::move(blocks_.extract(address).mapped());
    session().apply(host::Free{address}, current_site());
    session().watch().remove(address);
    context().lent.forget(address);
    if (block.pool_bytes) *block.pool_bytes -= block.size;
    if (!is_host_visible(block.origin)) {
        device_bytes_used_ -= block.size;
    } else if (block.origin != Origin::registered) {
        munmap(pointer_to(address), block.size);
    }
}

void Memory::release_all() {
    for (auto each = blocks_.begin(); each != blocks_.end();) {
        const Block& block = (each++)->second;
        if (block.origin != Origin::managed_variable && !block.pool_bytes) release(block.address);
    }
}

const Block* Memory::block_holding(Address address) const {
    const auto after = blocks_.upper_bound(address);
    if (after == blocks_.begin()) return nullptr;
    const Block& block = std::prev(after)->second;
    return address - block.address < block.size ? &block : nullptr;
}

bool Memory::overlaps_a_block(Address address, u64 size) const {
    const auto after = blocks_.upper_bound(address);
    return block_holding(address) != nullptr || (after != blocks_.end() && after->first - address < size);
}

Place Memory::locate(Address address) const {
    const Simulation& simulation = session().simulation();
    if (address >= device_addresses_begin - mapping_gap && address < device_addresses_end) {
        return {Place::Kind::device, simulation.allocation_near(address)};
    }
    // The gaps belong to the nearer allocation, which the simulator knows even once it is freed.
    const bool in_our_range = address >= mappings_begin && address < next_mapping_ + mapping_gap;
    if (block_holding(address) == nullptr && !in_our_range) return {};
    const Allocation* allocation = simulation.allocation_near(address);
    if (allocation == nullptr) return {};
    return {allocation->kind == AllocationKind::pinned ? Place::Kind::pinned : Place::Kind::managed, allocation};
}

}  // namespace warpchalk::runtime
