// The memory that the program has asked for. Device memory lies at addresses that the host cannot read; managed and
// pinned memory is the process's own, with unmapped gaps between allocations.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cuda/runtime/context/call.hpp"

struct CUmemPoolHandle_st {
    warpchalk::u64 most_bytes = 0;  // 0 for no limit.
    std::shared_ptr<warpchalk::u64> used_bytes = std::make_shared<warpchalk::u64>();
    warpchalk::u64 peak_bytes = 0;
    // These are kept only to be read back.
    warpchalk::u64 release_threshold = 0;
    std::array<int, 3> reuses{1, 1, 1};
};

namespace warpchalk::runtime {

// Which function made an allocation, and so which one frees it.
enum class Origin : u8 {
    device,
    managed,
    pinned,
    registered,
    array,
    mipmap,         // Its largest level.
    smaller_level,  // Of a mipmap.
    texture_object,
    surface_object,
    managed_variable,
    graph_condition,
    borrowed,  // From another process.
};

// For naming the elements of a CUDA array.
struct ArrayLayout {
    std::string element_type;
    std::vector<u64> extents;
};

struct Block {
    Address address = 0;
    u64 size = 0;
    Origin origin = Origin::device;
    unsigned flags = 0;
    HostCallSite site;
    std::shared_ptr<u64> pool_bytes;  // How much of its pool is in use, if it is from one. It may outlive the pool.
};

// What a pointer points to, or has most plausibly run out of.
struct Place {
    enum class Kind : u8 { pageable, device, managed, pinned };

    Kind kind = Kind::pageable;
    const Allocation* allocation = nullptr;  // Perhaps freed. Null for ordinary host memory and wild pointers.
};

// What graphs' allocations take. It is held until it is trimmed.
struct GraphMemory {
    std::shared_ptr<u64> used_bytes = std::make_shared<u64>();
    u64 held_bytes = 0;
    u64 peak_bytes = 0;

    // In the steps in which a pool grows.
    u64 needed_bytes() const { return round_up(*used_bytes, u64{32} << 20); }
};

class Memory {
public:
    static constexpr u64 device_bytes = 85'017'493'504;

    // Without a name, it takes the one that the call's source line gives it.
    Address allocate(u64 size, Origin origin, std::string name = {}, unsigned flags = 0, ArrayLayout layout = {});
    Address allocate_from_pool(u64 size, std::shared_ptr<u64> pool_bytes);
    // An address for a graph's node, at which each launch then allocates.
    Address plan_for_graph(u64 size);
    void allocate_as_planned(Address address, u64 size, std::string name);
    bool is_planned(Address address) const;
    bool starts_plan(Address address) const { return planned_.contains(address); }
    GraphMemory& of_graphs() { return of_graphs_; }
    void register_host_memory(Address address, u64 size, unsigned flags);
    void release(Address address);
    // All that a reset frees: not `__managed__` variables, nor what came from a pool.
    void release_all();

    const Block* block_holding(Address address) const;
    bool overlaps_a_block(Address address, u64 size) const;
    Place locate(Address address) const;
    const std::map<Address, Block>& blocks() const { return blocks_; }
    u64 device_bytes_used() const { return device_bytes_used_; }

private:
    Address map_host_memory(u64 size);
    void add(const Block& block, std::string name, ArrayLayout layout = {});

    AddressPlan plan_;
    Address next_mapping_ = 0;
    u64 device_bytes_used_ = 0;
    std::map<Address, Block> blocks_;
    std::map<Address, u64> planned_;  // Sizes.
    GraphMemory of_graphs_;
};

// `a * b`, failing the call if that overflows.
u64 checked_product(u64 a, u64 b, cudaError_t otherwise = cudaErrorInvalidValue);

}  // namespace warpchalk::runtime
