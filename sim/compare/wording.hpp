// A Comparison in words, for the terminal and the window, and as JSON.
#pragma once

#include <span>
#include <string>

#include "sim/base/terminal_text.hpp"
#include "sim/compare/comparison.hpp"

namespace warpchalk::compare {

// "NVIDIA H100 80GB HBM3, driver 580.178.04 (CUDA 13.0), recorded on 2026-12-25"
std::string origin_text(const Provenance& origin, bool recorded);
// "The simulator and the GPU agree bit for bit."
std::string verdict_text(const Comparison& comparison);
// "identical", or "3 differ, as expected: the order of atomics"
std::string array_verdict_text(const ArrayComparison& array);
// "y[3]: simulated 1, GPU 1.0000001, 1 ULP apart; written by thread 3 of block 0, at k.cu:5"
std::string difference_text(const Cell& cell);
// "4.21 µs", "1.35 ms"
std::string duration_text(f64 microseconds);

std::string comparison_text(const Comparison& comparison, const Palette& palette = {});
std::string comparison_json(const Comparison& comparison);

}  // namespace warpchalk::compare
