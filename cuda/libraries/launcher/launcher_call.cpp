#include "cuda/libraries/launcher/launcher_call.hpp"

#include <bit>
#include <cstring>
#include <random>

#include "cuda/runtime/context/unheeded_calls.hpp"
#include "cuda/runtime/work/issue.hpp"
#include "sim/isa/formats/float_format.hpp"

namespace warpchalk::runtime {
namespace {

using guessing::LauncherArgument;

u64 bits_as(const inspect::ElementType& type, f64 value) {
    if (type.kind != inspect::ElementType::Kind::floating) return static_cast<u64>(static_cast<s64>(value));
    if (type.size == 8) return std::bit_cast<u64>(value);
    return (type.size == 4                    ? single_format
            : type.name.ends_with("bfloat16") ? bfloat_format
                                              : half_format)
        .round(value);
}

// x86-64 passes six whole numbers and eight floats in registers, and the rest on the stack in their order. So one type
// of function serves for any launcher.
class MachineArguments {
public:
    void add(u64 bits, bool is_real) {
        if (is_real && reals_used_ < reals_.size())
            reals_[reals_used_++] = std::bit_cast<f64>(bits);
        else if (!is_real && wholes_used_ < wholes_.size())
            wholes_[wholes_used_++] = bits;
        else
            stack_.at(stack_used_++) = bits;
    }

    void pass_to(void (*function)()) const {
        using AnyLauncher = void (*)(u64, u64, u64, u64, u64, u64, f64, f64, f64, f64, f64, f64, f64, f64, Stack);
        std::apply(reinterpret_cast<AnyLauncher>(function), std::tuple_cat(wholes_, reals_, std::tuple<Stack>(stack_)));
    }

private:
    using Stack = std::array<u64, 32>;

    std::array<u64, 6> wholes_{};
    std::array<f64, 8> reals_{};
    Stack stack_{};
    std::size_t wholes_used_ = 0;
    std::size_t reals_used_ = 0;
    std::size_t stack_used_ = 0;
};

template <class Body>
bool call_for_launcher(const char* name, const SourceLine& where, Body body) {
    const auto charged = [&] {
        set_current_site({name, {where}});
        body();
    };
    const bool succeeded = call(charged, name) == cudaSuccess;
    heed_failed_call();
    return succeeded;
}

}  // namespace

// Floats are above 0, so that logarithms and roots have values.
std::vector<std::byte> LauncherCall::contents_of(std::size_t argument, u64 length) const {
    const LauncherArgument& array = plan_.arguments[argument];
    const inspect::ElementType& scalar = guessing::scalar_of(array.type);
    const guessing::LauncherKnob& largest = plan_.knobs[array.knob + 1];
    std::vector<std::byte> bytes(length * array.type.size);
    std::mt19937 random(static_cast<u32>(argument));
    for (u64 index = 0; index * scalar.size < bytes.size() && (array.is_shape || largest.value != 0); ++index) {
        constexpr u32 steps = 1024;
        const f64 value = array.is_shape     ? plan_.knobs[array.knob + index].value_in(trial_)
                          : largest.is_whole ? static_cast<f64>(random() % (static_cast<u64>(largest.value) + 1))
                                             : largest.value * static_cast<f64>(random() % steps + 1) / steps;
        const u64 bits = bits_as(scalar, value);
        std::memcpy(&bytes[index * scalar.size], &bits, scalar.size);
    }
    return bytes;
}

bool LauncherCall::make_arrays(std::span<const u64> lengths, u64 most_filled) {
    for (std::size_t index = 0; index < plan_.arguments.size(); ++index) {
        const LauncherArgument& array = plan_.arguments[index];
        if (!array.is_data() && !array.is_shape) continue;
        const u64 length = array.is_shape ? guessing::shape_rank : lengths[index];
        // Some solutions read a shape on the host, and others copy it from the device.
        const bool on_host = array.kind == LauncherArgument::Kind::host_array;
        const Origin origin = array.is_shape ? Origin::managed : on_host ? Origin::pinned : Origin::device;
        const auto allocate = [&] {
            addresses_[index] = memory().allocate(length * array.type.size, origin, array.name, 0, {array.type.name});
        };
        const auto fill = [&] {
            const std::vector<std::byte> bytes = contents_of(index, std::min(length, most_filled));
            submit_copy(linear_copy(pointer_to(addresses_[index]), bytes.data(), bytes.size(), cudaMemcpyDefault),
                        cudaStreamLegacy, true);
        };
        if (!call_for_launcher(array.is_shape ? "cudaMallocManaged"
                               : on_host      ? "cudaMallocHost"
                                              : "cudaMalloc",
                               where_, allocate) ||
            !call_for_launcher("cudaMemcpy", where_, fill))
            return false;
    }
    return call_for_launcher("cudaDeviceSynchronize", where_, [] { wait_for_device(); });
}

void LauncherCall::run(void (*function)()) const {
    MachineArguments machine;
    for (std::size_t index = 0; index < plan_.arguments.size(); ++index) {
        const LauncherArgument& argument = plan_.arguments[index];
        const bool is_number = argument.kind == LauncherArgument::Kind::number;
        // A half is a struct around a short.
        machine.add(is_number ? bits_as(argument.type, plan_.knobs[argument.knob].value_in(trial_)) : addresses_[index],
                    is_number && argument.type.kind == inspect::ElementType::Kind::floating && argument.type.size > 2);
    }
    machine.pass_to(function);
    call_for_launcher("cudaDeviceSynchronize", where_, [] { wait_for_device(); });
}

void LauncherCall::free_arrays() const {
    for (const Address address : addresses_) {
        if (address == 0) continue;
        call_for_launcher("cudaFree", where_, [&] {
            if (memory().block_holding(address) != nullptr) memory().release(address);
        });
    }
}

}  // namespace warpchalk::runtime
