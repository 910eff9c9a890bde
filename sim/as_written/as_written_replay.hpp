// Before a launch runs, its -G build is tried on the same memory, for the checks that the optimiser would defeat.
//
// A small launch is replayed whole, and any other in its first and last blocks. Each kernel has an allowance: once that
// is spent, only launches whose number is a power of two are replayed. All limits count instructions and not time, so
// the findings are the same on every computer.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "sim/analysis/common/as_written_checks.hpp"

namespace warpchalk {

class AsWrittenReplay {
public:
    explicit AsWrittenReplay(GlobalMemory& memory) : memory_(memory) {}

    AsWrittenChecks& checks() { return checks_; }
    void run(const Launch& launch, const Findings& findings);
    // After the real launch: replays the blocks that looked suspect in it, each with what it overwrote put back.
    void look_closer(const Launch& launch, const LaunchReport& counts, const Findings& findings);
    // Says which kernels were not replayed in full.
    void add_remarks(Report& report) const;

private:
    struct Account {
        const Kernel* as_written = nullptr;  // Null if it cannot be replayed.
        u64 launches = 0;
        u64 spent = 0;  // In warp instructions.
    };

    Account& account_of(const Kernel& kernel);
    const Kernel* as_written(const Kernel& kernel);
    std::vector<Finding*> replay(const Launch& launch, Account& account, const Findings& findings);
    void match_steps(const Launch& launch, const std::vector<Finding*>& fresh);

    GlobalMemory& memory_;
    std::map<const Program*, std::unique_ptr<Program>> programs_;  // By the optimised one.
    std::map<const Kernel*, Account> accounts_;
    Launch twin_;  // The latest replay, to which the analyses still refer.
    AsWrittenChecks checks_;
    std::set<std::string> sampled_;  // Names of kernels, as is the next.
    std::set<std::string> left_out_;
};

}  // namespace warpchalk
