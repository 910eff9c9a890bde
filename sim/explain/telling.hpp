// Words a Visit as explanations.
#pragma once

#include "sim/explain/visit.hpp"

namespace warpchalk::inspect {

struct Told {
    Explanation explanation;
    const Declaration* defines = nullptr;
    std::vector<const Declaration*> uses;
};

// Its definitions, subscripts and condition, in the order of evaluation.
std::vector<Told> tell(const ProgramSource& source, const Visit& visit);
Explanation tell_site(const ProgramSource& source, const Visit& visit, const Site& site);

}  // namespace warpchalk::inspect
