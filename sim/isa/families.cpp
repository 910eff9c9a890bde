#include "sim/isa/families.hpp"

#include <fmt/format.h>
#include <hwy/targets.h>

#include <cstdlib>

#include "sim/base/error.hpp"

namespace warpchalk {
namespace {

// For measuring and testing the code that older processors get.
void limit_vectors() {
    const char* setting = std::getenv("WARPCHALK_VECTORS");
    const std::string_view widest = setting != nullptr ? setting : "";
    if (widest.empty()) return;
    if (widest != "avx2" && widest != "baseline")
        throw InputError(fmt::format("WARPCHALK_VECTORS is '{}'; it may be avx2 or baseline", widest));
    hwy::DisableTargets(widest == "avx2" ? HWY_AVX3 : HWY_AVX3 | HWY_AVX2);
}

}  // namespace

const InstructionSet& instruction_set() {
    static const InstructionSet set = [] {
        InstructionSet isa;
        limit_vectors();
        define_async_copy(isa);
        define_atomics(isa);
        define_barriers(isa);
        define_bits(isa);
        define_carry(isa);
        define_comparison(isa);
        define_control_flow(isa);
        define_conversion(isa);
        define_device_runtime(isa);
        define_float_arithmetic(isa);
        define_half(isa);
        define_heap(isa);
        define_hints(isa);
        define_integer_arithmetic(isa);
        define_load_store(isa);
        define_logic(isa);
        define_matrix(isa);
        define_mbarrier(isa);
        define_move(isa);
        define_printing(isa);
        define_texture(isa);
        define_transcendental(isa);
        define_video(isa);
        define_warp_collectives(isa);
        return isa;
    }();
    return set;
}

}  // namespace warpchalk
