#include "sim/machine/special_registers.hpp"

#include "sim/machine/shared_size.hpp"
#include "sim/model/machine.hpp"

namespace warpchalk {
namespace {

using Varies = SpecialRegister::Varies;
using At = const ThreadPlace&;

Dim3 thread_index(At at) {
    return at.launch.block.coordinates(at.warp.index * at.launch.machine().warp_size + at.lane);
}

// This is not the timing model's clock: it only rises, with the instructions that the warp has executed.
u64 cycles(At at) {
    return (u64{at.launch.index} << 32) + at.warp.cycles;
}

u64 shared_bytes_granted(At at) {
    constexpr u64 unit_bytes = 128;
    return round_up(u64{padded_static_shared_bytes(*at.launch.kernel)} + at.launch.dynamic_shared_bytes, unit_bytes);
}

u64 always_zero(At /*at*/) {
    return 0;
}
u64 always_one(At /*at*/) {
    return 1;
}

const std::vector<SpecialRegister>& special_registers() {
    static const std::vector<SpecialRegister> all{
        {"%tid.x", Varies::by_thread, [](At at) -> u64 { return thread_index(at).x; }},
        {"%tid.y", Varies::by_thread, [](At at) -> u64 { return thread_index(at).y; }},
        {"%tid.z", Varies::by_thread, [](At at) -> u64 { return thread_index(at).z; }},
        {"%ntid.x", Varies::by_launch, [](At at) -> u64 { return at.launch.block.x; }},
        {"%ntid.y", Varies::by_launch, [](At at) -> u64 { return at.launch.block.y; }},
        {"%ntid.z", Varies::by_launch, [](At at) -> u64 { return at.launch.block.z; }},
        {"%ctaid.x", Varies::by_block, [](At at) -> u64 { return at.block.coordinates.x; }},
        {"%ctaid.y", Varies::by_block, [](At at) -> u64 { return at.block.coordinates.y; }},
        {"%ctaid.z", Varies::by_block, [](At at) -> u64 { return at.block.coordinates.z; }},
        {"%nctaid.x", Varies::by_launch, [](At at) -> u64 { return at.launch.grid.x; }},
        {"%nctaid.y", Varies::by_launch, [](At at) -> u64 { return at.launch.grid.y; }},
        {"%nctaid.z", Varies::by_launch, [](At at) -> u64 { return at.launch.grid.z; }},
        {"WARP_SZ", Varies::by_launch, [](At at) -> u64 { return at.launch.machine().warp_size; }},
        {"%laneid", Varies::by_thread, [](At at) -> u64 { return at.lane; }},
        {"%warpid", Varies::by_thread, [](At at) -> u64 { return at.warp.index; }},
        {"%nwarpid", Varies::by_launch,
         [](At at) -> u64 {
             return at.launch.machine().limits.threads_per_multiprocessor / at.launch.machine().warp_size;
         }},
        {"%smid", Varies::by_block,
         [](At at) -> u64 { return at.block.index % at.launch.machine().limits.multiprocessors; }},
        {"%nsmid", Varies::by_launch, [](At at) -> u64 { return at.launch.machine().limits.multiprocessors; }},
        {"%gridid", Varies::by_launch, [](At at) -> u64 { return u64{at.launch.index} + 1; }},
        {"%lanemask_eq", Varies::by_thread, [](At at) -> u64 { return lane_bit(at.lane); }},
        {"%lanemask_lt", Varies::by_thread, [](At at) -> u64 { return first_lanes(at.lane); }},
        {"%lanemask_le", Varies::by_thread, [](At at) -> u64 { return first_lanes(at.lane + 1); }},
        {"%lanemask_gt", Varies::by_thread, [](At at) -> u64 { return ~first_lanes(at.lane + 1); }},
        {"%lanemask_ge", Varies::by_thread, [](At at) -> u64 { return ~first_lanes(at.lane); }},
        {"%dynamic_smem_size", Varies::by_launch, [](At at) -> u64 { return at.launch.dynamic_shared_bytes; }},
        {"%total_smem_size", Varies::by_launch, shared_bytes_granted},
        // Cooperative groups find the grid's barrier here.
        {"%envreg1", Varies::by_launch, [](At at) -> u64 { return at.launch.workspace >> 32; }},
        {"%envreg2", Varies::by_launch, [](At at) -> u64 { return at.launch.workspace & 0xffff'ffffU; }},
        {"%clock", Varies::by_time, cycles},
        {"%clock64", Varies::by_time, cycles},
        {"%clock_hi", Varies::by_time, [](At at) -> u64 { return cycles(at) >> 32; }},
        {"%globaltimer", Varies::by_time, cycles},
        {"%globaltimer_lo", Varies::by_time, cycles},
        {"%globaltimer_hi", Varies::by_time, [](At at) -> u64 { return cycles(at) >> 32; }},
        // Without an explicit cluster, each block is one.
        {"%is_explicit_cluster", Varies::by_launch, always_zero},
        {"%clusterid.x", Varies::by_block, [](At at) -> u64 { return at.block.coordinates.x; }},
        {"%clusterid.y", Varies::by_block, [](At at) -> u64 { return at.block.coordinates.y; }},
        {"%clusterid.z", Varies::by_block, [](At at) -> u64 { return at.block.coordinates.z; }},
        {"%nclusterid.x", Varies::by_launch, [](At at) -> u64 { return at.launch.grid.x; }},
        {"%nclusterid.y", Varies::by_launch, [](At at) -> u64 { return at.launch.grid.y; }},
        {"%nclusterid.z", Varies::by_launch, [](At at) -> u64 { return at.launch.grid.z; }},
        {"%cluster_ctaid.x", Varies::by_launch, always_zero},
        {"%cluster_ctaid.y", Varies::by_launch, always_zero},
        {"%cluster_ctaid.z", Varies::by_launch, always_zero},
        {"%cluster_nctaid.x", Varies::by_launch, always_one},
        {"%cluster_nctaid.y", Varies::by_launch, always_one},
        {"%cluster_nctaid.z", Varies::by_launch, always_one},
        {"%cluster_ctarank", Varies::by_launch, always_zero},
        {"%cluster_nctarank", Varies::by_launch, always_one},
    };
    return all;
}

}  // namespace

std::optional<u32> find_special_register(std::string_view name) {
    const std::vector<SpecialRegister>& all = special_registers();
    for (u32 index = 0; index < all.size(); ++index)
        if (all[index].name == name) return index;
    return std::nullopt;
}

const SpecialRegister& special_register(u32 index) {
    return special_registers()[index];
}

}  // namespace warpchalk
