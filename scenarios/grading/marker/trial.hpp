// One run of a solution: on one input, under one schedule.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "scenarios/grading/exercise/exercise.hpp"
#include "scenarios/scenario/host_scope.hpp"
#include "sim/compiled/kernel_request.hpp"
#include "sim/replay/replay.hpp"

namespace warpchalk::grading {

// Budgets count the PTX's accesses. The assembler regroups the lanes of an unrolled loop, which would cost a
// well-coalesced solution marks for nothing that its author can see.
enum class Counting : u8 { by_ptx, as_assembled };

class Trial {
public:
    // Throws what `record_kernels` throws. All but the settings must outlive it.
    Trial(const Exercise& exercise, const SourceFile& source, const Input& input, const Settings& settings,
          const KernelCompiler& compiler, Counting counting = Counting::by_ptx);

    const Scenario& scenario() const { return scenario_; }
    HostScope& host() { return host_; }
    Replay& replay() { return replay_; }
    const Report& report() const { return replay_.report(); }
    const std::shared_ptr<const Recording>& recording() const { return recording_; }

    // The same run in the optimised build, which has the estimates. It is made when it is first asked for.
    Trial& optimised();

    // Whether every launch ran to its end.
    bool finished() const;
    const host::Allocate& allocation(const std::string& buffer) const;
    std::vector<u64> shape(const std::string& buffer) const;

private:
    Counting counting_;
    std::function<std::unique_ptr<Trial>()> make_optimised_;
    std::unique_ptr<Trial> optimised_;
    Scenario scenario_;
    HostScope host_;
    std::shared_ptr<const Recording> recording_;
    Replay replay_;
};

}  // namespace warpchalk::grading
