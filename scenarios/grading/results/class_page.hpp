// A class at a glance: one web page of its marks, its commonest faults and its estimated times.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "scenarios/grading/exercise/marks.hpp"

namespace warpchalk::grading {

// Whether its output is right on every input. Only such a solution is timed.
bool is_right(const Exercise& exercise, const Marks& marks);

// What every Marks::seconds of a class is of.
struct TimedInput {
    std::size_t input = 0;  // A public one.
    std::optional<f64> reference_seconds;
};

struct ClassPageOptions {
    Audience audience = Audience::student;
    TimedInput timed;
    std::string part;  // "3 of 8", for a shard.
    // The path of a student's feedback from the page's folder. Without it, there are no links.
    std::function<std::string(const std::string& student)> feedback_path;
};

std::string class_page(const Exercise& exercise, std::span<const StudentMarks> results,
                       const ClassPageOptions& options);

}  // namespace warpchalk::grading
