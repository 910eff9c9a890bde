#include "sim/advice/padding.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "sim/advice/sampled_accesses.hpp"

namespace warpchalk::advice {
namespace {

// Tensor cores read rows that start at multiples of this.
constexpr u64 matrix_row_alignment = 16;

struct Passes {
    u64 on_line = 0;
    u64 ideal_on_line = 0;
    u64 all = 0;
};

// Empty if some access would be misaligned.
std::optional<Passes> passes_with(const Machine& machine, std::span<const SampledAccess> accesses, u64 row_bytes,
                                  u64 extra_bytes) {
    Passes passes;
    for (const SampledAccess& access : accesses) {
        if (extra_bytes % (access.is_matrix ? matrix_row_alignment : access.request.width) != 0) return std::nullopt;
        Request moved = access.request;
        for (const u32 lane : Lanes{moved.lanes})
            moved.addresses[lane] += (moved.addresses[lane] - access.region.begin) / row_bytes * extra_bytes;
        const AccessCost cost = shared_cost(machine, moved);
        passes.all += cost.transactions * access.times;
        if (!access.on_line) continue;
        passes.on_line += cost.transactions * access.times;
        passes.ideal_on_line += cost.ideal * access.times;
    }
    return passes;
}

u64 excess_on_line(const Machine& machine, const SampledAccess& access) {
    if (!access.on_line || access.region.space != Space::shared) return 0;
    const AccessCost cost = shared_cost(machine, access.request);
    return static_cast<u64>(cost.transactions - cost.ideal) * access.times;
}

// All accesses to the array that has most conflicts on the line.
std::vector<SampledAccess> of_worst_array(const Machine& machine, std::vector<SampledAccess> accesses) {
    std::map<Address, u64> excess;
    for (const SampledAccess& access : accesses) excess[access.region.begin] += excess_on_line(machine, access);
    const auto worst = std::ranges::max_element(excess, {}, [](const auto& entry) { return entry.second; });
    if (worst == excess.end() || worst->second == 0) return {};
    std::erase_if(accesses, [&](const SampledAccess& access) { return access.region.begin != worst->first; });
    return accesses;
}

// A flat array has rows where the lanes that conflict are always the same number of bytes apart. Else 0.
u64 stride_of_conflicts(const Machine& machine, std::span<const SampledAccess> accesses) {
    u64 stride = 0;
    for (const SampledAccess& access : accesses) {
        if (excess_on_line(machine, access) == 0) continue;
        const Request& request = access.request;
        const Address first = request.addresses[lowest_lane(request.lanes)];
        u64 apart = 0;
        for (const u32 lane : Lanes{request.lanes})
            apart =
                std::gcd(apart, std::max(first, request.addresses[lane]) - std::min(first, request.addresses[lane]));
        if (apart <= request.width || (stride != 0 && apart != stride)) return 0;
        stride = apart;
    }
    return stride;
}

u64 spare_shared_bytes(const Launch& launch) {
    const Limits& limits = launch.machine().limits;
    const u64 used = u64{launch.kernel->static_shared_bytes} + launch.dynamic_shared_bytes;
    const u64 most =
        used > limits.shared_bytes_per_block ? limits.shared_bytes_per_block_opt_in : limits.shared_bytes_per_block;
    return most - std::min(used, most);
}

}  // namespace

std::optional<Padding> tried_padding(const Subject& subject) {
    const Machine& machine = subject.launch.machine();
    const std::vector<SampledAccess> accesses = of_worst_array(machine, sample_accesses(subject));
    if (accesses.empty()) return std::nullopt;
    Padding padding{.array = inspect::describe_array(subject.launch, accesses.front().region, nullptr),
                    .for_matrices = std::ranges::any_of(accesses, &SampledAccess::is_matrix)};
    const u64 element = padding.array.element.size;
    if (element == 0 || padding.array.name.empty()) return std::nullopt;
    const u64 row_bytes = padding.array.extents.size() > 1 ? padding.array.extents.back() * element
                                                           : stride_of_conflicts(machine, accesses);
    if (row_bytes <= element || row_bytes % element != 0) return std::nullopt;
    padding.row = row_bytes / element;

    const Passes before = *passes_with(machine, accesses, row_bytes, 0);
    const u64 rows = (accesses.front().region.size + row_bytes - 1) / row_bytes;
    // Padding by a whole round of the banks is the same as none.
    const u64 round_bytes = u64{machine.banks} * Machine::bank_bytes;
    Passes best = before;
    for (u64 extra = 1; extra * element < round_bytes; ++extra) {
        if (rows * extra * element > spare_shared_bytes(subject.launch)) break;
        const std::optional<Passes> passes = passes_with(machine, accesses, row_bytes, extra * element);
        if (!passes || passes->all >= best.all) continue;
        best = *passes;
        padding.extra = extra;
    }
    if (2 * (best.on_line - best.ideal_on_line) > before.on_line - before.ideal_on_line) return std::nullopt;
    padding.passes_before = before.on_line;
    padding.passes_after = best.on_line;
    padding.passes_ideal = best.ideal_on_line;
    return padding;
}

}  // namespace warpchalk::advice
