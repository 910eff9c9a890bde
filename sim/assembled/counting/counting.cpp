#include "sim/assembled/counting/counting.hpp"

#include "sim/assembled/accesses.hpp"
#include "sim/assembled/counting/loop_counts.hpp"

namespace warpchalk::assembled {

void count_as_assembled(Kernel& kernel) {
    const std::optional<MachineKernel> code = read_machine_kernel(kernel);
    if (!code) return;
    kernel.functions.front().assembled.spill_bytes = code->spill_bytes();
    const Machine& machine = kernel.program->machine();
    if (machine.warp_size != assembled_warp_size || machine.banks != assembled_warp_size) return;

    const std::vector<u32> widths = assembled_widths(kernel, *code);
    for (Pc pc = 0; pc < widths.size(); ++pc)
        if (widths[pc] != transfer_width(kernel.info[pc])) count_with_width(kernel, pc, widths[pc]);
    count_loops_as_assembled(kernel, *code);
}

}  // namespace warpchalk::assembled
