#include "sim/decode/local_layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/base/wording.hpp"
#include "sim/machine/array_addresses.hpp"
#include "sim/ptx/names.hpp"

namespace warpchalk {
namespace {

std::optional<u64> offset_from_stack_pointer(const ptx::Function& function, const ptx::Instruction& instruction) {
    using Kind = ptx::Operand::Kind;
    const std::vector<ptx::Operand>& operands = instruction.operands;
    if (instruction.opcode != "add" || operands.size() != 3 || operands[1].kind != Kind::reg ||
        operands[2].kind != Kind::integer)
        return std::nullopt;
    const std::string& name = function.registers[operands[1].index].name;
    return name == "%SP" || name == "%SPL" ? std::optional(operands[2].bits) : std::nullopt;
}

}  // namespace

LocalLayout::LocalLayout(Kernel& kernel, u32 function)
    : kernel_(kernel), function_(function), source_(*kernel.functions[function].source) {
    for (u32 variable = 0; variable < source_.variables.size(); ++variable) {
        if (source_.variables[variable].space != Space::local) continue;
        place(variable);
        if (retags_.empty() && ptx::is_local_depot(source_.variables[variable].name)) split_depot(variable);
    }
}

u32 LocalLayout::add_array(LocalArray array) {
    if (kernel_.local_arrays.size() >= local_address::max_arrays)
        throw Unsupported(fmt::format("kernel {} has more than the limit of {} local arrays", kernel_.name,
                                      with_commas(local_address::max_arrays)));
    kernel_.local_arrays.push_back(std::move(array));
    return static_cast<u32>(kernel_.local_arrays.size() - 1);
}

u32 LocalLayout::place(u32 variable) {
    if (!arrays_.contains(variable)) {
        const ptx::Variable& declared = source_.variables[variable];
        const u64 offset = round_up(bytes_, std::max(declared.alignment, 1U));
        if (declared.size > local_address::max_stack_bytes || offset + declared.size > local_address::max_stack_bytes)
            throw Unsupported(fmt::format("{} needs more than the {} bytes of local memory that a thread can have",
                                          ptx::function_name(source_.name),
                                          with_commas(local_address::max_stack_bytes)));
        arrays_[variable] =
            add_array({function_, declared.name, 0, static_cast<u32>(offset), static_cast<u32>(declared.size)});
        bytes_ = static_cast<u32>(round_up(offset + declared.size, local_address::frame_alignment));
    }
    return kernel_.local_arrays[arrays_[variable]].offset;
}

Address LocalLayout::address_of(u32 variable) {
    const u32 offset = place(variable);
    return local_address::of(arrays_[variable], offset);
}

void LocalLayout::split_depot(u32 variable) {
    const u32 whole = arrays_[variable];
    const LocalArray depot = kernel_.local_arrays[whole];
    for (const ptx::Instruction& instruction : source_.instructions)
        if (const std::optional<u64> offset = offset_from_stack_pointer(source_, instruction);
            offset && *offset < depot.size)
            retags_[*offset] = 0;
    for (auto part = retags_.begin(); part != retags_.end(); ++part) {
        const auto begin = static_cast<u32>(part->first);
        const auto end = static_cast<u32>(std::next(part) == retags_.end() ? depot.size : std::next(part)->first);
        const u32 array = add_array({function_, depot.symbol, begin, depot.offset + begin, end - begin});
        part->second = u64{array - whole} << local_address::array_shift;
    }
}

u64 LocalLayout::retag(const ptx::Instruction& instruction) const {
    if (retags_.empty()) return 0;
    const std::optional<u64> offset = offset_from_stack_pointer(source_, instruction);
    const auto found = offset ? retags_.find(*offset) : retags_.end();
    return found == retags_.end() ? 0 : found->second;
}

}  // namespace warpchalk
