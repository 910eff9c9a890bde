// Repeats a check with each kind of vector code that this processor can run.
#pragma once

#include <catch2/catch_test_macros.hpp>

#include "sim/base/types.hpp"
#include "sim/isa/vector/targets.hpp"

#include <hwy/targets.h>

namespace warpchalk::testing {

template <class Check>
void on_every_target(const Check& check) {
    for (const s64 target : hwy::SupportedAndGeneratedTargets()) {
        INFO(hwy::TargetName(target));
        hwy::SetSupportedTargetsForTest(target);
        hwy::GetChosenTarget().Update(target);
        check();
    }
    hwy::SetSupportedTargetsForTest(0);
}

}  // namespace warpchalk::testing
