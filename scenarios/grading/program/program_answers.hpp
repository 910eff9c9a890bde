// What a whole program is measured against: from the exercise's reference, or in a handout from files.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "scenarios/grading/program/derivation.hpp"

namespace warpchalk::grading {

struct ProgramAnswer {
    std::vector<std::string> outputs;  // By the input's.
    Derivation derivation;
    MemoryUse use;
    std::map<std::string, f64> measures;  // Of relative budgets, by name.
    u64 processor_seconds = 0;            // That a run may take.
};

struct ProgramAnswers {
    std::vector<ProgramAnswer> inputs;
    std::shared_ptr<const BuiltSolution> reference;  // Null in a handout.
    u64 processor_seconds = 0;                       // That marking may take, beyond what any submission gets.
    std::optional<f64> reference_seconds;            // Its Marks::seconds, once it is checked.
};

// Builds and runs the reference, or reads a handout's files. Throws InputError if the reference is unfit to mark by.
ProgramAnswers program_answers(const Exercise& exercise);

// Those files, for the public inputs.
FolderContents public_answer_files(const Exercise& exercise, const ProgramAnswers& answers);

}  // namespace warpchalk::grading
