#include "sim/model/machine.hpp"

#include <fmt/format.h>

#include <array>
#include <vector>

#include "sim/base/error.hpp"
#include "sim/base/wording.hpp"

namespace warpchalk {
namespace {

constexpr std::array<Machine, 3> known_machines{{
    {.name = "h100",
     .title = "NVIDIA H100: warps of 32",
     .sector_noun = "sector",
     .warp_size = 32,
     .sector_bytes = 32,
     .line_bytes = 128,
     .banks = 32,
     .runs_warp_intrinsics = true},
    {.name = "chalkboard",
     .title = "Chalkboard: warps of 4",
     .sector_noun = "transaction",
     .warp_size = 4,
     .sector_bytes = 16,
     .line_bytes = 128,
     .banks = 4},
    // An illustration: no AMD hardware has checked it.
    {.name = "wave64",
     .title = "Wave64: warps of 64",
     .sector_noun = "sector",
     .warp_size = 64,
     .sector_bytes = 32,
     .line_bytes = 128,
     .banks = 32},
}};

std::string extent_problem(std::string_view what, std::string_view unit, Dim3 extent, Dim3 limit) {
    const std::array sizes{extent.x, extent.y, extent.z};
    const std::array limits{limit.x, limit.y, limit.z};
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        if (sizes[axis] == 0)
            return fmt::format("The {} has 0 {}s along {}; it needs at least 1.", what, unit, "xyz"[axis]);
        if (sizes[axis] > limits[axis])
            return fmt::format("The {} has {} along {}; the most is {}.", what, counted(sizes[axis], unit), "xyz"[axis],
                               with_commas(limits[axis]));
    }
    return {};
}

}  // namespace

std::span<const Machine> machines() {
    return known_machines;
}

const Machine& machine_named(std::string_view name) {
    std::vector<std::string> names;
    for (const Machine& machine : known_machines) {
        if (machine.name == name) return machine;
        names.emplace_back(machine.name);
    }
    throw InputError(fmt::format("there is no machine '{}'; the machines are {}", name, listed(names)));
}

std::string launch_problem(const Limits& limits, Dim3 grid, Dim3 block, u64 shared_bytes, u64 shared_limit) {
    if (block.count() > limits.threads_per_block)
        return fmt::format("The block has {}; the most is {}.", counted(block.count(), "thread"),
                           with_commas(limits.threads_per_block));
    if (std::string problem = extent_problem("block", "thread", block, limits.block); !problem.empty()) return problem;
    if (std::string problem = extent_problem("grid", "block", grid, limits.grid); !problem.empty()) return problem;
    if (shared_bytes > shared_limit)
        return fmt::format("Each block asks for {} of shared memory; the most is {}.", counted(shared_bytes, "byte"),
                           with_commas(shared_limit));
    return {};
}

}  // namespace warpchalk
