// Says what was assumed of a file's kernels, and keeps each guess's faults from being laid on them.
#pragma once

#include "scenarios/bare/kernel_guess.hpp"
#include "scenarios/scenario/guess.hpp"

namespace warpchalk::guessing {

struct GuessedLaunch {
    KernelGuess guess;
    std::map<std::string, std::string> names;  // Of its knobs and buffers, by key.
};

class GuessedKernels final : public Guess {
public:
    // `launches` are in the scenario's order.
    GuessedKernels(std::vector<GuessedLaunch> launches, std::vector<Unchecked> left_out, Told told,
                   std::vector<std::string> remarks)
        : launches_(std::move(launches)),
          left_out_(std::move(left_out)),
          told_(std::move(told)),
          remarks_(std::move(remarks)) {}

    std::vector<std::string> assumed(const Scenario& scenario, const KnobValues& knobs) const override;
    std::vector<Unchecked> left_out() const override { return left_out_; }
    std::vector<Caveat> qualify(const Scenario& scenario, const KnobValues& knobs, Report& report) const override;

private:
    std::vector<GuessedLaunch> launches_;
    std::vector<Unchecked> left_out_;
    Told told_;
    std::vector<std::string> remarks_;  // On the file as a whole.
};

}  // namespace warpchalk::guessing
