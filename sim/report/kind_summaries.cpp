#include "sim/report/kind_summaries.hpp"

namespace warpchalk {

std::string_view summary_of(FindingKind kind) {
    switch (kind) {
        case FindingKind::out_of_bounds:
            return "An access lies outside its array, row or field.";
        case FindingKind::misaligned:
            return "An address is not a multiple of the size of its access.";
        case FindingKind::use_after_free:
            return "Memory is used after it was freed.";
        case FindingKind::host_pointer:
            return "A kernel uses a pointer to the host's memory.";
        case FindingKind::device_pointer:
            return "The host uses a pointer to the device's memory.";
        case FindingKind::uninitialized:
            return "A value is used that nothing has written.";
        case FindingKind::race:
            return "Nothing orders two accesses to one place, and one of them writes.";
        case FindingKind::barrier_divergence:
            return "Not all threads of a block reach the same barrier.";
        case FindingKind::warp_sync:
            return "A warp's operation names lanes that do not take part.";
        case FindingKind::invalid_launch:
            return "A GPU would refuse this launch.";
        case FindingKind::bad_copy:
            return "A copy has a wrong direction, size or pointer.";
        case FindingKind::bad_free:
            return "What is freed is not a live allocation of that kind.";
        case FindingKind::leak:
            return "An allocation is never freed.";
        case FindingKind::assertion:
            return "An assertion fails in a kernel.";
        case FindingKind::no_progress:
            return "A kernel is deadlocked, or never ends.";
        case FindingKind::arithmetic:
            return "A division by zero, an overflow, an infinity or a NaN spoils a result.";
        case FindingKind::bad_call:
            return "A call fails or is misused, and the program goes on.";
        case FindingKind::uncoalesced:
            return "A warp's accesses take more memory traffic than their bytes need.";
        case FindingKind::bank_conflict:
            return "A warp's accesses meet in one bank of shared memory.";
        case FindingKind::few_blocks:
            return "The grid has too few blocks to fill the GPU.";
        case FindingKind::low_occupancy:
            return "Too few warps are resident to hide latency.";
        case FindingKind::spills:
            return "Registers spill to local memory.";
        case FindingKind::crowded_atomics:
            return "Many atomics wait for one address.";
        case FindingKind::needless_double:
            return "Arithmetic on floats is done in double precision.";
        case FindingKind::copy_bound:
            return "Copies take longer than the kernels do.";
        case FindingKind::divergence:
            return "The lanes of a warp take different branches.";
    }
    return {};
}

}  // namespace warpchalk
