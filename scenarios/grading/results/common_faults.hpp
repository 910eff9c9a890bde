// The kinds of fault that cost a class marks, and how many students have each.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "scenarios/grading/exercise/marks.hpp"

namespace warpchalk::grading {

struct FaultKind {
    std::string name;  // "race", "The output is wrong with ragged tiles", "It does not compile"
    bool is_finding = false;
    std::optional<std::size_t> criterion;  // The first that it cost; none if nothing ran.
};

// Each once. One wrong output fails several criteria, so only the first counts.
std::vector<FaultKind> fault_kinds(const Exercise& exercise, const Marks& marks, Audience audience);

struct CommonFault {
    FaultKind kind;  // As the example has it.
    std::size_t students = 0;
    const StudentMarks* example = nullptr;  // One of those with the line that most of them share.
    std::size_t alike = 0;                  // How many have that line; 0 if there is none.
};

// The commonest comes first.
std::vector<CommonFault> common_faults(const Exercise& exercise, std::span<const StudentMarks> results,
                                       Audience audience);

// The first message under an obstacle's heading, with the line that it quotes.
std::string first_message(const std::string& obstacle);

}  // namespace warpchalk::grading
