// The kernels run in a simulation of their own, so that neither the report nor the recording shows them.
#include "cuda/libraries/curand/normals.hpp"

#include <algorithm>
#include <span>
#include <stdexcept>

#include "sim/device/simulation.hpp"
#include "sim/model/address_space.hpp"

namespace warpchalk::curand {

extern const char shaping_ptx[];  // Made by the build.

namespace {

constexpr u32 shaping_block = 256;
constexpr u64 pairs_per_launch = u64{1} << 16;

struct ShapingDevice {
    Simulation simulation{Settings{.build = Build::optimised, .checks = Checks::bounds}};
    AddressPlan plan;
    const Address words = allocate(pairs_per_launch * 4 * sizeof(u64));
    const Address numbers = allocate(pairs_per_launch * 2 * sizeof(double));

    ShapingDevice() { apply(host::LoadProgram{.modules = {ModuleImage{.ptx = shaping_ptx}}}); }

    void apply(host::Action action) {
        if (simulation.apply({std::move(action)}) != Outcome::done)
            throw std::logic_error("the kernel that makes normals failed. " + simulation.report().unsupported);
    }

    Address allocate(u64 size) {
        const Address address = plan.take(size);
        apply(host::Allocate{.address = address, .size = size});
        return address;
    }
};

}  // namespace

std::vector<std::byte> normals_of(const std::vector<u64>& words, Method method, const Draw& draw) {
    // Never destroyed, since calls come from destructors too.
    static ShapingDevice& device = *new ShapingDevice;
    const u64 words_per_pair = method == Method::box_muller && draw.wide ? 4 : 2;
    const u64 pair_bytes = 2 * draw.number_bytes();
    const u64 pairs = words.size() / words_per_pair;
    std::vector<std::byte> numbers(pairs * pair_bytes);
    for (u64 first = 0; first < pairs; first += pairs_per_launch) {
        const Shaping shaping{.words = device.words,
                              .numbers = device.numbers,
                              .pairs = std::min(pairs - first, pairs_per_launch),
                              .mean = draw.mean,
                              .deviation = draw.deviation,
                              .method = method,
                              .exponentiates = draw.distribution == Distribution::log_normal ? 1U : 0U};
        const auto given = std::span(words).subspan(first * words_per_pair, shaping.pairs * words_per_pair);
        const auto arguments = std::as_bytes(std::span(&shaping, 1));
        device.apply(host::CopyIn{.to = device.words, .bytes = {std::as_bytes(given)}});
        device.apply(host::LaunchKernel{.kernel = draw.wide ? "shape_doubles" : "shape_floats",
                                        .grid = {static_cast<u32>((shaping.pairs + shaping_block - 1) / shaping_block)},
                                        .block = {shaping_block},
                                        .arguments = {arguments.begin(), arguments.end()}});
        device.simulation.read(device.numbers,
                               std::span(numbers).subspan(first * pair_bytes, shaping.pairs * pair_bytes));
    }
    return numbers;
}

}  // namespace warpchalk::curand
