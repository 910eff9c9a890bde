// Marks as a person reads them.
#pragma once

#include <span>
#include <string>

#include "scenarios/grading/exercise/marks.hpp"
#include "sim/base/terminal_text.hpp"

namespace warpchalk::grading {

struct MarksTextOptions {
    Audience audience = Audience::student;
    Palette palette;
    std::string folder;  // Recordings in it are named without it.
};

// "2.5", or "?" where a handout cannot tell.
std::string earned_text(const Exercise& exercise, const Marks& marks, std::size_t criterion);
// "The score is 7 of 10."
std::string score_sentence(const Exercise& exercise, const Marks& marks);

// Each criterion, why it was not earned, and what to try.
std::string feedback_text(const Exercise& exercise, const StudentMarks& result, const MarksTextOptions& options);

// A row for each student.
std::string class_table(const Exercise& exercise, std::span<const StudentMarks> results,
                        const MarksTextOptions& options);

// The first reason for which it did not pass, on one line; empty if it passed.
std::string first_reason(const Exercise& exercise, const Marks& marks, Audience audience);

// What to tell of a criterion that was not earned, as plain lines: the reason and the advice.
std::string criterion_feedback(const Exercise& exercise, const Marks& marks, std::size_t criterion, Audience audience);

}  // namespace warpchalk::grading
