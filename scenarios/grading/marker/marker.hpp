// Runs a solution on every input under every schedule, and judges each criterion.
#pragma once

#include "scenarios/grading/exercise/marks.hpp"
#include "scenarios/grading/marker/answers.hpp"

namespace warpchalk::grading {

// `source` is device code, and is trusted: see submission.hpp for a student's. One that does not compile, or does not
// suit the scenario, is refused.
Marks mark_source(const Exercise& exercise, const std::vector<Outputs>& answers, const SourceFile& source,
                  const KernelCompiler& compiler);

// Throws InputError unless the reference earns every criterion. A handout has none to check.
void check_reference(const Exercise& exercise, const std::vector<Outputs>& answers, const KernelCompiler& compiler);
// Likewise, of the marks that it got.
void require_reference_passed(const Exercise& exercise, const Marks& marks);

}  // namespace warpchalk::grading
