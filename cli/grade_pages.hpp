// The web pages of `grade`, which are made once the marks are saved.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/option_values.hpp"
#include "scenarios/grading/class/class_marks.hpp"

namespace warpchalk::cli {

// Into each student's page. A build without gui/ leaves them their words.
void draw_failing_steps(const grading::Exercise& exercise, std::span<const grading::StudentMarks> results,
                        const grading::MarkingOptions& marking);

struct ClassPageOrder {
    std::string path;
    grading::Audience audience = grading::Audience::student;
    Share shard;
};

void save_class_page(const ClassPageOrder& order, const grading::Exercise& exercise,
                     std::span<const grading::Submission> submissions, std::vector<grading::StudentMarks> results,
                     const grading::MarkingOptions& marking);

}  // namespace warpchalk::cli
