// Include this before any Highway header. Each target is another compilation of the file, so there are only three:
// AVX-512, AVX2 and the architecture's baseline.
#pragma once

#define HWY_DISABLED_TARGETS                                                                                         \
    (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_NEON_BF16 | HWY_ALL_SVE | \
     HWY_RVV)

// What <hwy/foreach_target.h> includes again for each target: the file, or the unit that it is part of.
#define HWY_TARGET_INCLUDE __BASE_FILE__

#include <hwy/detect_targets.h>
