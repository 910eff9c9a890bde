// One run of a built solution on one input, in the sandbox.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cuda/runner/distrusted_run.hpp"
#include "scenarios/grading/program/built_solution.hpp"

namespace warpchalk::grading {

struct RunPlan {
    std::size_t input = 0;
    Settings settings;
    u64 processor_seconds = 0;  // 0 is no limit.
    u64 memory_bytes = u64{2} << 30;
    bool real_clock = false;
    std::optional<Disturbance> disturbance;
};

struct SolutionRun : DistrustedRun {
    std::vector<std::optional<std::string>> outputs;  // By the input's. A file that it did not write is empty.
};

// The program has the provided files and this input's data, and nothing else of the exercise.
SolutionRun run_solution(const Exercise& exercise, const BuiltSolution& solution, const RunPlan& plan);

// Throws InputError if it cannot be read.
std::string read_exercise_data(const Exercise& exercise, const std::string& file);

}  // namespace warpchalk::grading
