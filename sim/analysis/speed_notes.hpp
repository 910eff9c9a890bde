// Advice on speed, from a launch's counts alone: at most one note of each kind, on the line that wastes most.
#pragma once

#include "sim/analysis/common/analysis.hpp"

namespace warpchalk {

// It must come last, since a launch that has an error gets no advice on speed.
std::unique_ptr<Analysis> make_speed_notes();

}  // namespace warpchalk
