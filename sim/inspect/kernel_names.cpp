#include "sim/inspect/kernel_names.hpp"

#include "sim/base/paths.hpp"

namespace warpchalk::inspect {

Array describe_as_in_kernel(const Launch& launch, const Region& region, Allocation allocation) {
    Array array = describe_array(launch, region, &allocation);
    const bool is_variable = allocation.kind == AllocationKind::constant || allocation.kind == AllocationKind::variable;
    if (is_variable || allocation.name.empty() || has_extension(array.declared_at.file, ".toml")) return array;
    allocation.name.clear();
    Array as_parameter = describe_array(launch, region, &allocation);
    return as_parameter.name.empty() ? array : as_parameter;
}

}  // namespace warpchalk::inspect
