// A student's program writes its own recording, so all in it that can be worked out again is.
#pragma once

#include <map>
#include <string>

#include "scenarios/grading/program/solution_run.hpp"
#include "sim/model/recording.hpp"

namespace warpchalk::grading {

class RecordingVetter {
public:
    // Only counts and estimates depend on machine code, so it is assembled again only for an exercise with a budget.
    RecordingVetter(const Exercise& exercise, const BuiltSolution& solution);

    // Throws InputError if it is missing, cut short or inconsistent; and Unsupported if it is too large.
    Recording vetted(const SolutionRun& run, const Settings& settings);

private:
    void assemble_again(host::LoadProgram& program);

    const BuiltSolution& solution_;
    bool assembles_;
    std::map<std::vector<std::string>, std::vector<MachineCode>> assembled_;  // By PTX.
};

}  // namespace warpchalk::grading
