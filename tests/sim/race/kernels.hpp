// Small kernels whose races are known.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "sim/device/simulation.hpp"
#include "tests/support/support.hpp"

namespace warpchalk::testing {

inline const std::vector<Schedule> every_schedule{Schedule::in_order, Schedule::round_robin, Schedule::shuffled,
                                                  Schedule::thread_by_thread, Schedule::reversed};

// The body starts on line 1. It has the arrays `a` (0, 1, 2, ...), `b` (zeros) and `s` (shared), and the indices `t`
// (in the block) and `i` (in the grid).
inline Recording record_body(std::string_view body, u32 blocks, u32 threads, const Settings& settings) {
    return record_inline(
        fmt::format("__global__ void k(int* a, int* b) {{ __shared__ int s[256]; const int t = threadIdx.x; "
                    "const int i = blockIdx.x * blockDim.x + t; {} }}\n",
                    body),
        fmt::format("buffer = [{{name = 'a', type = 'int', size = 1024, fill = 'i'}}, {{name = 'b', type = 'int', size "
                    "= 1024, fill = '0'}}]\n"
                    "launch = [{{kernel = 'k', grid = {}, block = {}, args = ['a', 'b']}}]\n",
                    blocks, threads),
        settings);
}

inline std::vector<Finding> races_of(const Report& report) {
    std::vector<Finding> races = report.findings;
    std::erase_if(races, [](const Finding& finding) { return finding.kind != FindingKind::race; });
    return races;
}

inline std::set<u32> lines_of(const std::vector<Finding>& findings) {
    std::set<u32> lines;
    for (const Finding& finding : findings) {
        lines.insert(finding.where.line);
        for (const RelatedLine& related : finding.related)
            if (related.thread) lines.insert(related.where.line);
    }
    return lines;
}

}  // namespace warpchalk::testing
