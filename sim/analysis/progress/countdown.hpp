// Tells how long a warp will stay in a loop whose counter moves towards its bound in even steps.
#pragma once

#include <map>
#include <optional>

#include "sim/analysis/flow/loops.hpp"
#include "sim/machine/warp_view.hpp"

namespace warpchalk {

class Countdown {
public:
    Countdown(const Kernel& kernel, const CodePaths& paths, std::span<const Loop> loops);

    // For the instructions of one warp.
    void on_executed(const WarpView& warp, LaneMask lanes);
    // The warp's count of instructions when its longest loop ends.
    std::optional<double> end() const;

private:
    struct Approach {
        const Loop* loop = nullptr;
        u64 times = 0;
        u64 first_instruction = 0;
        u64 latest_instruction = 0;
        double gap = 0;  // Between the two sides of the test.
        double step = 0;
        bool even = true;
    };

    std::map<Pc, Approach> tests_;
};

}  // namespace warpchalk
