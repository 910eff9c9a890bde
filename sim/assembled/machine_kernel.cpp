#include "sim/assembled/machine_kernel.hpp"

#include <algorithm>

#include "sim/assembled/accesses.hpp"

namespace warpchalk::assembled {
namespace {

// A kernel's instructions within one module, by their line of PTX.
class PcsByLine {
public:
    PcsByLine(const Kernel& kernel, u32 module) : kernel_(kernel) {
        for (Pc pc = 0; pc < kernel.info.size(); ++pc) {
            const OpInfo& info = kernel.info[pc];
            if (info.instruction != nullptr && kernel.functions[info.function].module == module)
                pcs_.emplace_back(info.instruction->ptx_line, pc);
        }
        std::ranges::sort(pcs_);
    }

    // Inline PTX may have several instructions on a line.
    Pc origin_of(const MachineInstruction& instruction, u32 line) const {
        const auto on_line = std::ranges::equal_range(pcs_, line, {}, &std::pair<u32, Pc>::first);
        if (on_line.empty()) return no_pc;
        for (const auto& [its_line, pc] : on_line)
            if (may_make_access(instruction, kernel_.info[pc])) return pc;
        return on_line.back().second;
    }

private:
    const Kernel& kernel_;
    std::vector<std::pair<u32, Pc>> pcs_;
};

void append_section(MachineKernel& code, const ListedSection& section, const PcsByLine& pcs) {
    const auto first = static_cast<u32>(code.instructions.size());
    for (const u32 begin : section.functions) code.functions.push_back(first + begin);
    s64 next = 0;
    for (const ListedInstruction& listed : section.instructions) {
        PlacedInstruction placed{read_instruction(listed.bits)};
        placed.pc = pcs.origin_of(placed, listed.ptx_line);
        const s64 target = ++next + placed.jump;
        if (placed.flow == Flow::branch || placed.flow == Flow::call) {
            if (target >= 0 && target < std::ssize(section.instructions)) {
                placed.target = first + static_cast<u32>(target);
                // The assembler leaves some long loops by a call.
                if (!std::ranges::binary_search(section.functions, target)) placed.flow = Flow::branch;
            } else {
                placed.flow = Flow::indirect_call;
            }
        }
        code.instructions.push_back(placed);
    }
}

}  // namespace

u32 MachineKernel::spill_bytes() const {
    u32 bytes = 0;
    for (const PlacedInstruction& instruction : instructions) {
        const std::optional<MachineAccess>& access = instruction.access;
        if (access && access->space == Space::local && access->kind == AccessKind::store && !instruction.is_ptx_access)
            bytes += access->width;
    }
    return bytes;
}

std::optional<MachineKernel> read_machine_kernel(const Kernel& kernel) {
    MachineKernel code;
    for (const KernelFunction& function : kernel.functions) {
        const MachineCode& made = kernel.program->image(function.module).machine_code;
        // A function that is inlined, or that the kernel holds a copy of, has no section to add.
        const bool has_section = !made.of_other_build && function.assembled.name == function.source->name;
        const std::optional<ListedSection> section =
            has_section ? find_in_listing(made.listing, function.source->name) : std::nullopt;
        if (section) append_section(code, *section, PcsByLine(kernel, function.module));
        if (code.instructions.empty()) return std::nullopt;
    }
    match_accesses(kernel, code);
    return code;
}

}  // namespace warpchalk::assembled
