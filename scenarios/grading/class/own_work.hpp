// A run of one's own solution, in the window or under `check`, outside marking.
#pragma once

#include "scenarios/grading/exercise/exercise.hpp"
#include "scenarios/grading/submission/solution_compiler.hpp"
#include "sim/model/recording.hpp"
#include "sim/model/run_control.hpp"

namespace warpchalk::grading {

struct OwnWork {
    std::shared_ptr<const CompiledKernel> kernel;
    std::exception_ptr failure;  // In its place: what a KernelCompiler would throw.
    std::string obstacle;        // Why marking would refuse it; empty if it would not.
};

// As for marking. What marking would refuse, such as `asm`, is compiled as any scenario's source is.
// `prepare` may set the compiler up.
OwnWork compile_own_work(const Exercise& exercise, const KernelRequest& request,
                         const std::function<void(SolutionCompiler&)>& prepare = {});

// `scenario`, but if it is an exercise's, its source is compiled in that way.
Scenario compiled_as_solution(Scenario scenario);

// Whether it is of a whole-program exercise that needs its own build or input, and so cannot be run as a scenario.
bool needs_exercises_build(const Scenario& scenario);
// As `record`, for any scenario. An exercise's source is built as a solution is.
Recording record_own_work(const Scenario& scenario, const KnobValues& knobs, const Settings& settings,
                          const CompileOptions& options, const RunControl& control = {});

}  // namespace warpchalk::grading
