// Puts a thread's values into the text of a clause.
#pragma once

#include "sim/explain/clause_evaluation.hpp"

namespace warpchalk::inspect {

struct Explained {
    Explanation explanation;
    const Declaration* defines = nullptr;
    std::vector<const Declaration*> uses;
};

// Its definitions, subscripts and condition, in the order of evaluation.
std::vector<Explained> explain(const ProgramSource& source, const ClauseEvaluation& evaluation);
Explanation explain_access(const ProgramSource& source, const ClauseEvaluation& evaluation, const AccessSite& site);

}  // namespace warpchalk::inspect
