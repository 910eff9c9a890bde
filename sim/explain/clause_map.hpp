// Which clause of the source each instruction of a function belongs to.
// A -G build gives a line one `.loc` however many clauses it has, so there the clauses are told apart by walking the
// code's branches in step with the source's. The optimised build keeps no such order: there, an access may be that
// of any clause on its line, and only where it lands can tell which.
#pragma once

#include "sim/inspect/program_source.hpp"

namespace warpchalk::inspect {

struct OpPlace {
    const SourceFunction* function = nullptr;
    const Clause* clause = nullptr;  // Null for an instruction of no clause.
    u32 owner = 0;                   // The debug scope of its function, which may have been inlined.
    u32 inline_depth = 0;
    u32 start = 0;                    // The clause's first instruction that does work.
    bool works = false;               // It is neither a plain jump nor a copy that joins two paths.
    bool settles = false;             // The branch that acts on the clause's whole condition.
    bool finished = false;            // After it, the clause's variables have their new values.
    std::vector<OpPlace> candidates;  // Of an optimised access: one for each clause of a line that has several.
};

// By instruction. `debug` is null for an optimised function.
std::vector<OpPlace> map_clauses(const ProgramSource& source, const Kernel& kernel, u32 function,
                                 const ptx::DebugFunction* debug);

}  // namespace warpchalk::inspect
