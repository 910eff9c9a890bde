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
    if constexpr (HWY_ARCH_X86) hwy::DisableTargets(widest == "avx2" ? HWY_AVX3 : HWY_AVX3 | HWY_AVX2);
}

}  // namespace

InstructionSet& instruction_set() {
    static InstructionSet set = [] {
        InstructionSet isa;
        limit_vectors();
#define WARPCHALK_DEFINE_FAMILY(name) define_##name(isa);
        WARPCHALK_FAMILIES(WARPCHALK_DEFINE_FAMILY)
        return isa;
    }();
    return set;
}

}  // namespace warpchalk
