// Runs a whole program on every input, and judges each criterion.
#pragma once

#include "scenarios/grading/exercise/marks.hpp"
#include "scenarios/grading/program/program_answers.hpp"

namespace warpchalk::grading {

// `memory_bytes` is for each run.
Marks mark_program(const Exercise& exercise, const ProgramAnswers& answers, const BuiltSolution& solution,
                   u64 memory_bytes = RunPlan{}.memory_bytes);

// `program_answers`, and throws InputError unless the reference earns every criterion by them.
ProgramAnswers checked_program_answers(const Exercise& exercise);

// The public input on which times are compared: the one that gives the reference most to do.
std::size_t timed_program_input(const Exercise& exercise, const ProgramAnswers& answers);

}  // namespace warpchalk::grading
